"""Your-turn tasks for Chapter 1."""

from pkcourse.lesson import Given, Mistake, Step, Turn

PARTICLES = ["Slow", "Middle", "Fast"]
EQUAL_SHARES = "You gave the particles equal shares, but their weights differ."

two_centres = Turn(
    Step(
        "his_map",
        "his_map = mu[his_weights.argmax()]",
        [
            Mistake(
                "her MAP",
                "his_map = mu[1]",
                "That is the middle particle's prediction. Which particle is heaviest for him?",
            ),
            Mistake(
                "predictive mean for MAP",
                "his_map = his_weights @ mu",
                "That is his predictive mean. A MAP forecast uses one particle only.",
            ),
            Mistake(
                "weight kept",
                "his_map = his_weights.max() * mu[his_weights.argmax()]",
                "The weight only chooses the particle. Do not multiply by it.",
            ),
        ],
        ask="On what level is his MAP forecast centred?",
        unit="mg/L",
        decimals=2,
        says="His heaviest particle is the slow one, so the MAP forecast is its prediction.",
    ),
    Step(
        "his_mean",
        "his_mean = his_weights @ mu",
        [Mistake("weights ignored", "his_mean = mu.mean()", EQUAL_SHARES)],
        ask="What is his predictive mean?",
        unit="mg/L",
        decimals=2,
        says="Multiply each prediction by its weight, to get {his_weights * mu:.3f}, and add.",
    ),
    givens=[
        Given("Posterior weight", "his_weights = np.array([0.5, 0.3, 0.2])"),
        Given("Prediction", "mu", "mg/L", decimals=3),
    ],
    rows=PARTICLES,
    hint="The MAP forecast uses only the heaviest particle. The predictive mean uses all three.",
    python_hint="`w.argmax()` is the position of the largest weight, and `w @ x` a weighted mean.",
    moral="His MAP forecast is above his predictive mean. The MAP can lie on either side.",
)

auc_spread = Turn(
    Step(
        "aucs",
        "aucs = DOSE / clearances",
        [Mistake("multiplied", "aucs = DOSE * clearances", "Divide the dose by the clearance.")],
        ask="What is the AUC for each particle?",
        unit="mg·h/L",
        decimals=1,
        says="Each is the dose, {DOSE} mg, divided by a clearance.",
    ),
    Step(
        "auc_mean",
        "auc_mean = weights @ aucs",
        [
            Mistake(
                "plug-in",
                "auc_mean = DOSE / (weights @ clearances)",
                "That is the AUC at the mean clearance. Average the three AUCs instead.",
            ),
            Mistake("weights ignored", "auc_mean = aucs.mean()", EQUAL_SHARES),
        ],
        ask="What is the mean of her true AUC?",
        unit="mg·h/L",
        decimals=1,
        says="Multiply each AUC by its weight, to get {weights * aucs:.2f}, and add.",
    ),
    Step(
        "auc_sd",
        "auc_sd = np.sqrt(weights @ (aucs - auc_mean) ** 2)",
        [Mistake("weights ignored", "auc_sd = aucs.std()", EQUAL_SHARES)],
        ask="What is its SD?",
        unit="mg·h/L",
        decimals=1,
        says="The deviations from the mean are {aucs - auc_mean:.1f}. The weighted mean of their "
        "squares is the between variance, {auc_sd**2:.0f}, and the SD is its square root.",
    ),
    givens=[
        Given("Dose", "DOSE", "mg"),
        Given("Clearance", "clearances", "L/h"),
        Given("Weight", "weights"),
    ],
    rows=PARTICLES,
    hint="Follow the worked example, with the AUCs in place of the predictions. There is no "
    "within variance to add.",
    python_hint="`weights @ x` is the weighted mean of `x`, and `x**2` is its square.",
    moral="A plug-in would give her AUC an SD of zero, as if we knew it exactly.",
)

low_level = Turn(
    Step(
        "map_chance",
        "map_chance = chances[weights.argmax()]",
        [
            Mistake(
                "largest chance",
                "map_chance = chances.max()",
                "MAP uses the particle with the largest weight, not the largest chance.",
            )
        ],
        ask="What is the chance of a level below the floor, by the MAP forecast?",
        decimals=4,
        tolerance=0.0005,
        says="It is the chance for the heaviest particle alone.",
    ),
    Step(
        "predictive_chance",
        "predictive_chance = weights @ chances",
        [
            Mistake("weights ignored", "predictive_chance = chances.mean()", EQUAL_SHARES),
            Mistake(
                "chances added",
                "predictive_chance = chances.sum()",
                "Multiply each chance by its particle's weight before you add them.",
            ),
        ],
        ask="What is it by the predictive?",
        decimals=3,
        says="Multiply each chance by its weight, to get {weights * chances:.4f}, and add.",
    ),
    givens=[
        Given("Floor", "floor = THRESHOLD / 2", "mg/L"),
        Given("Weight", "weights"),
        Given("Chance below the floor", "chances = stats.norm.cdf(floor, mu, SD_NEXT)", decimals=4),
    ],
    rows=PARTICLES,
    hint="MAP keeps one particle's chance. The predictive is the weighted mean of all three.",
    python_hint="`weights.argmax()` is the position of the heaviest particle.",
    moral="Fast clearances carry the risk of a low level, as slow ones carry that of a high one.",
)

in_window = Turn(
    Step(
        "each_inside",
        "each_inside = below_top - below_bottom",
        [
            Mistake(
                "bottom forgotten",
                "each_inside = below_top",
                "Those chances include the levels that are below the window. Take them away.",
            )
        ],
        ask="What is each particle's chance of a level inside the window?",
        decimals=3,
        says="Each is the chance below the top, minus the chance below the bottom.",
    ),
    Step(
        "inside",
        "inside = weights @ each_inside",
        [
            Mistake(
                "MAP plug-in",
                "inside = each_inside[weights.argmax()]",
                "That is the MAP forecast's chance. Every particle counts, by its weight.",
            ),
            Mistake("weights ignored", "inside = each_inside.mean()", EQUAL_SHARES),
        ],
        ask="What is the predictive chance of a level inside it?",
        decimals=3,
        says="Multiply each chance by its weight, to get {weights * each_inside:.3f}, and add. "
        "The MAP forecast would have promised {each_inside[weights.argmax()]:.2f}.",
    ),
    Step(
        "likely",
        "likely = inside > 0.5",
        ask="Is the level more likely to be inside the window than outside it?",
        says="{inside:.3f} is {'more' if likely else 'less'} than a half.",
    ),
    givens=[
        Given("Weight", "weights"),
        Given("Below 2.5 mg/L", "below_bottom = stats.norm.cdf(2.5, mu, SD_NEXT)", decimals=3),
        Given("Below 3.5 mg/L", "below_top = stats.norm.cdf(3.5, mu, SD_NEXT)", decimals=3),
    ],
    rows=PARTICLES,
    hint="A level is inside the window if it is below the top, but not below the bottom.",
    python_hint="Subtracting one array from another works particle by particle.",
    moral="The chance of any range is found as a tail is: particle by particle, then averaged.",
)

late_gap = Turn(
    Step(
        "late",
        "late = concentration(late_time, outer)",
        [
            Mistake(
                "start left out",
                "late = np.exp(-outer * late_time / VOLUME)",
                "Those are the fractions that remain. Multiply by the starting concentration.",
            )
        ],
        ask="What do the slow and the fast particle predict at that time?",
        unit="mg/L",
        decimals=3,
        says="The curve starts at {DOSE / VOLUME:g} mg/L, and the fractions that remain are "
        "{late * VOLUME / DOSE:.4f}.",
    ),
    Step(
        "gap_in_sds",
        "gap_in_sds = (late[0] - late[1]) / SD_NEXT",
        [
            Mistake(
                "gap in mg/L",
                "gap_in_sds = late[0] - late[1]",
                "That is the gap in mg/L. Now divide it by the error SD.",
            )
        ],
        ask="How many error SDs apart are they?",
        decimals=1,
        says="The gap is {late[0] - late[1]:.3f} mg/L, and we divide it by {SD_NEXT:g} mg/L. "
        "At {T_EARLY:g} h the gap was {gap(T_EARLY) / SD_NEXT:.1f} SDs, and at {T_SEEN:g} h this "
        "assay would give {gap(T_SEEN) / SD_NEXT:.1f}.",
    ),
    givens=[
        Given("Dose", "DOSE", "mg"),
        Given("Volume", "VOLUME", "L"),
        Given("Time", "late_time = 24", "h"),
        Given("Error SD", "SD_NEXT", "mg/L"),
        Given("Clearance", "outer = np.array([clearances[0], clearances[2]])", "L/h"),
    ],
    rows=["Slow", "Fast"],
    hint="Put each clearance into the equation for the concentration, and then subtract.",
    python_hint="`concentration(late_time, outer)` gives both, and `late[0]` is the first.",
    moral="A sample can be too late as well as too early: once most of the drug has gone, the "
    "curves are close together again.",
)

five_particles = Turn(
    Step(
        "edge",
        "edge = five[0] + five[-1]",
        [
            Mistake(
                "one edge only",
                "edge = five[-1]",
                "That is the highest particle's weight. Add the lowest particle's too.",
            )
        ],
        ask="What is the edge weight?",
        decimals=2,
        says="It is {five[0]:.2f} on the lowest clearance, plus {five[-1]:.2f} on the highest.",
    ),
    Step(
        "ess",
        "ess = 1 / np.sum(five**2)",
        [
            Mistake(
                "reciprocal left out",
                "ess = np.sum(five**2)",
                "That is the sum of the squared weights. Now divide one by it.",
            )
        ],
        ask="What is the effective sample size?",
        decimals=1,
        says="The squared weights add up to {np.sum(five**2):.4f}, and we divide one by that.",
    ),
    Step(
        "add",
        "add = 'faster' if five[-1] > five[0] else 'slower'",
        ask="Which are most needed: faster clearances, or slower ones?",
        options=["faster", "slower"],
        says="The weights are still rising when the particles run out, so the patient's "
        "clearance may well be above all five.",
    ),
    givens=[
        Given("Clearance", "five_clearances = np.array([2, 3, 4, 5, 6])", "L/h"),
        Given("Weight", "five = np.array([0.06, 0.09, 0.13, 0.25, 0.47])", decimals=2),
    ],
    rows=["A", "B", "C", "D", "E"],
    hint="The edges are the lowest and the highest clearance. For the effective sample size, "
    "square the weights, add them, and divide one by the sum.",
    python_hint="`five[0]` is the first weight, `five[-1]` the last, and `np.sum` adds.",
    moral="Weight piled against an edge means that the support is too narrow.",
)

three_draws = Turn(
    Step(
        "ratios",
        "ratios = prior_at * likelihood_at / proposal_at",
        [
            Mistake(
                "proposal left out",
                "ratios = prior_at * likelihood_at",
                "That suits an even grid. Divide by the proposal density too.",
            ),
            Mistake(
                "multiplied by proposal",
                "ratios = prior_at * likelihood_at * proposal_at",
                "A value that is offered often should count for less each time, so divide.",
            ),
        ],
        ask="What is each draw's weight, before rescaling?",
        decimals=3,
        says="Each is the prior density, times the likelihood, divided by the proposal density.",
    ),
    Step(
        "draw_weights",
        "draw_weights = ratios / ratios.sum()",
        [
            Mistake(
                "likelihood alone",
                "draw_weights = likelihood_at / likelihood_at.sum()",
                "The likelihood alone is right only for draws from the prior.",
            )
        ],
        ask="What are the weights, rescaled to sum to one?",
        decimals=2,
        says="Divide each by their sum, {ratios.sum():.3f}.",
    ),
    givens=[
        Given("Prior", "prior_at = np.array([0.20, 0.22, 0.24])", decimals=2),
        Given("Likelihood", "likelihood_at = np.array([0.30, 0.90, 0.60])", decimals=2),
        Given("Proposal", "proposal_at = np.array([0.50, 2.00, 2.00])", decimals=2),
    ],
    rows=["First", "Second", "Third"],
    hint="Multiply the first two columns, and divide by the third.",
    python_hint="`x / x.sum()` rescales `x` to sum to one.",
    moral="The second draw fits the levels best, but it is not the heaviest. Values like it are "
    "drawn so often that they have to share their weight.",
)

hundred_samples = Turn(
    Step(
        "sd_hundred",
        "sd_hundred = SD_SEEN * np.sqrt(RHO + (1 - RHO) / samples)",
        [
            Mistake(
                "taken as independent",
                "sd_hundred = SD_SEEN / np.sqrt(samples)",
                "That is for independent errors. The shared part does not shrink.",
            )
        ],
        ask="What is the error SD of their average?",
        unit="mg/L",
        decimals=3,
        says="The bracket comes to {RHO + (1 - RHO) / samples:.3f}. Multiply the SD of one level "
        "by its square root.",
    ),
    Step(
        "worth",
        "worth = (SD_SEEN / sd_hundred) ** 2",
        [
            Mistake(
                "SDs for variances",
                "worth = SD_SEEN / sd_hundred",
                "It is the variance that is divided by the number of samples, so square that.",
            )
        ],
        ask="How many independent samples would give the same SD?",
        decimals=1,
        says="Averaging n independent samples divides the variance by n, so n is "
        "{SD_SEEN**2:.3f} divided by {sd_hundred**2:.3f}.",
    ),
    givens=[
        Given("Error SD of one level", "SD_SEEN", "mg/L"),
        Given("Shared fraction, ρ", "RHO"),
        Given("Samples", "samples = 100"),
    ],
    hint="The equation gives a variance, so take its square root. Then compare that variance "
    "with the variance of one level.",
    python_hint="`np.sqrt(x)` is the square root of `x`, and `x**2` its square.",
    moral="No number of samples can average away an error that they all share.",
)
