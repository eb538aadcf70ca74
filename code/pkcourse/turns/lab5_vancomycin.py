"""The your-turn tasks of Lab 5."""

from pkcourse.lesson import Given, Mistake, Step, Turn

steady_auc = Turn(
    Step(
        "heading_for",
        "heading_for = 2 * usual / clearance",
        [Mistake("one dose", "heading_for = usual / clearance", "There are two doses in a day.")],
        ask="What daily AUC is he heading for, at steady state?",
        unit="mg·h/L",
        decimals=0,
        says="He has 2 × {usual:g} mg a day, and we divide that by {clearance:.3f} L/h.",
    ),
    Step(
        "dose",
        "dose = middle * clearance / 2",
        [
            Mistake(
                "daily dose",
                "dose = middle * clearance",
                "That is the whole day's dose, which is given in two halves.",
            )
        ],
        ask="What dose every 12 h, before rounding, would put it in the middle of the window?",
        unit="mg",
        decimals=0,
        says="He needs {middle:g} × {clearance:.3f} mg a day, in two doses.",
    ),
    givens=[
        Given("Dose every 12 h", "usual", "mg"),
        Given("Typical clearance", "clearance", "L/h", decimals=3),
        Given("Middle of the window", "middle = (LOW + HIGH) / 2", "mg·h/L"),
    ],
    hint="The daily dose is twice the dose. For the second part, solve the equation for it.",
    moral="At steady state the AUC is in proportion to the dose, whatever the volumes are.",
)

doubted_model = Turn(
    Step(
        "weights",
        "weights = priors * evidence / (priors @ evidence)",
        [
            Mistake(
                "prior left out",
                "weights = evidence / evidence.sum()",
                "Those are the weights for equal prior probabilities.",
            ),
            Mistake(
                "not normalised", "weights = priors * evidence", "The weights must sum to one."
            ),
            Mistake(
                "evidence left out",
                "weights = priors",
                "Those are the prior probabilities. Multiply each by its model's evidence.",
            ),
        ],
        ask="What are the three models' weights now?",
        decimals=2,
        says="Prior times evidence gives {priors * evidence:.4f}. Divide each by their sum.",
    ),
    Step(
        "risk",
        "risk = weights @ risks",
        [
            Mistake(
                "selection",
                "risk = risks[weights.argmax()]",
                "That is the most probable model's risk alone.",
            ),
            Mistake("no weights", "risk = risks.mean()", "The models are not equally probable."),
        ],
        ask="Each risk is that model's chance of too high an AUC. What is the averaged risk?",
        decimals=3,
        says="Multiply each model's risk by its weight, and add: the products are "
        "{weights * risks:.3f}.",
    ),
    givens=[
        Given("Prior probability", "priors = np.array([0.1, 0.45, 0.45])"),
        Given("Evidence", "evidence = np.exp([fit.log_evidence for fit in fits_2])", decimals=4),
        Given("Risk", "risks = np.array([f.ccdf(HIGH) for f in each_2[:3]])", decimals=3),
    ],
    rows=["Buelga", "Goti", "Thomson"],
    hint="A weight is in proportion to prior probability times evidence.",
    moral="When a level hardly tells the models apart, the weights are mostly the prior ones.",
)

two_levels = Turn(
    Step(
        "her_k",
        "her_k = np.log(first / second) / 8",
        [
            Mistake(
                "whole interval",
                "her_k = np.log(first / second) / 12",
                "The two levels are 8 h apart, not 12.",
            ),
            Mistake(
                "common logarithm",
                "her_k = np.log10(first / second) / 8",
                "Use the natural logarithm, ln.",
            ),
        ],
        ask="What is her elimination rate constant?",
        unit="/h",
        decimals=4,
        says="The levels are 8 h apart, so k is ln({first} / {second}) / 8.",
    ),
    Step(
        "her_peak",
        "her_peak = second * np.exp(10 * her_k)",
        [
            Mistake(
                "forwards",
                "her_peak = second * np.exp(-10 * her_k)",
                "The peak came before the trough, so it is higher.",
            ),
            Mistake(
                "back to the start",
                "her_peak = second * np.exp(12 * her_k)",
                "The peak is at the end of the infusion, 10 h before the trough.",
            ),
        ],
        ask="What was her peak, at the end of the 2 h infusion?",
        unit="mg/L",
        decimals=1,
        says="Go back 10 h from the trough: {second} × exp(10 × {her_k:.4f}).",
    ),
    Step(
        "her_auc",
        "her_auc = 2 * (her_peak + second + (her_peak - second) / her_k)",
        [
            Mistake(
                "one dose",
                "her_auc = her_peak + second + (her_peak - second) / her_k",
                "That is the area for one dose. A day has two.",
            ),
            Mistake(
                "infusion left out",
                "her_auc = 2 * (her_peak - second) / her_k",
                "There is area under the rising curve too, while the infusion runs.",
            ),
        ],
        ask="What is her daily AUC?",
        unit="mg·h/L",
        decimals=0,
        says="Each dose gives {her_peak + second:.1f} during the infusion and "
        "{(her_peak - second) / her_k:.1f} after it, and there are two doses a day.",
    ),
    Step(
        "her_dose",
        "her_dose = ward.rounded(current * aim / her_auc)",
        [
            Mistake(
                "ratio upside down",
                "her_dose = ward.rounded(current * her_auc / aim)",
                "Her AUC is above the aim, so she needs less.",
            )
        ],
        ask="Which dose every 12 h comes nearest to the aim?",
        options=[500, 750, 1000, 1250, 1500],
        unit="mg",
        says="{current} × {aim} / {her_auc:.0f} is {current * aim / her_auc:.0f} mg.",
    ),
    givens=[
        Given("Her dose every 12 h", "current = 1000", "mg"),
        Given("Level 4 h after a dose began", "first = 34", "mg/L"),
        Given("Trough, 12 h after it began", "second = 19", "mg/L"),
        Given("Aim", "aim = 500", "mg·h/L"),
    ],
    hint="k is the natural logarithm of the levels' ratio, over the hours between them. The peak "
    "is the trough times exp(10 k).",
    moral="Her trough is within the traditional 15 to 20 mg/L, and yet her AUC is too high.",
)

perfect_knowledge = Turn(
    Step(
        "value",
        "value = without - best",
        [Mistake("loss, not value", "value = best", "That is the loss that is left.")],
        ask="What is the value of the best single level?",
        decimals=3,
        says="It lowers the expected loss from {without:.3f} to {best:.3f}.",
    ),
    Step(
        "share",
        "share = value / (without - perfect)",
        [
            Mistake(
                "share that is left",
                "share = (best - perfect) / (without - perfect)",
                "That is the share that the level leaves ungained.",
            )
        ],
        ask="What share is that of the value of perfect knowledge?",
        decimals=2,
        says="Perfect knowledge is worth {without - perfect:.3f}.",
    ),
    givens=[
        Given("Expected loss with no level", "without", decimals=3),
        Given("With the best single level", "best = with_level.min()", decimals=3),
        Given("With perfect knowledge", "perfect", decimals=3),
    ],
    hint="A value is a fall in the expected loss, from what it is with no level.",
    moral="The value of perfect knowledge caps what any number of levels could add.",
)

_FITS = """
fits, weights = fit_three(pk.read_patients(ward.BED_7)["bed7"])
"""

bed_seven = Turn(
    Step(
        "weights",
        _FITS,
        [
            Mistake(
                "evidence left out",
                _FITS + "weights = np.ones(3) / 3",
                "Those are the prior probabilities. Let her levels weigh the models.",
            )
        ],
        ask="What are the three models' weights?",
        labels=["Buelga", "Goti", "Thomson"],
        decimals=2,
        says="Each is the model's evidence for her two levels, over the sum of the three.",
    ),
    Step(
        "dose",
        """
        def forecast_for(amount):
            plan = pk.regimen(amount, start=48, every=12, count=4, duration=2)
            return pk.average([fit.auc(72, 96, regimen=plan) for fit in fits], weights)

        dose = least_loss([forecast_for(amount) for amount in AMOUNTS])
        """,
        ask="Which dose every 12 h has the least expected loss?",
        options="AMOUNTS",
        unit="mg",
        says="Its expected loss is {expected_loss(forecast_for(dose)):.2f}.",
    ),
    Step(
        "chance",
        """
        auc = forecast_for(dose)
        chance = auc.cdf(HIGH) - auc.cdf(LOW)
        """,
        [
            Mistake(
                "one limit",
                "chance = forecast_for(dose).ccdf(LOW)",
                "That counts an AUC above the window as a success.",
            )
        ],
        ask="What is its chance of the window?",
        decimals=2,
        says="The AUC is too low with a chance of {auc.cdf(LOW):.2f}, and too high with "
        "{auc.ccdf(HIGH):.2f}.",
    ),
    kernel=True,
    hint="`fit_three` gives the fits and their weights. Make an averaged forecast for each of "
    "`AMOUNTS`, with `pk.regimen`, `fit.auc` and `pk.average`, and pass the list to `least_loss`.",
    moral="As kidneys recover the old dose becomes too small, and the forecast says by how much.",
)
