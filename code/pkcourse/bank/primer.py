"""Exercises for the primer."""

import numpy as np

from pkcourse.bank.common import (
    Z95,
    Z975,
    normalised,
    three_weights,
    upper_tail,
    variance_for_sd,
    weighted_sum,
)
from pkcourse.exercise import (
    Choice,
    Mistake,
    Numeric,
    Rng,
    exercise,
    half_up,
    listed,
    pick,
    require,
    tidy,
)

KINETICS = "Relate clearance, volume and half-life"
POPULATION = "Read a population model"
UPDATE = "Update a prior with Bayes' rule"
FORECAST = "Turn a posterior into a forecast"
TARGET = "Tell a true concentration from a measured level"


@exercise("From clearance to half-life", part="primer", level="easy", objective=KINETICS)
def half_life(rng: Rng) -> Numeric:
    clearance, volume = pick(rng, 2, 9, 0.1), pick(rng, 25, 70)
    k = clearance / volume
    return Numeric(
        prompt=f"""A drug follows a one-compartment model, with clearance $CL$ = {clearance} L/h
        and volume $V$ = {volume} L. How long does its concentration take to halve?""",
        inputs=dict(clearance=clearance, volume=volume),
        answer=np.log(2) / k,
        unit="h",
        mistakes=[
            Mistake(
                "ln 2 left out",
                1 / k,
                "In that time the concentration falls to 37% of its starting value, not to half.",
            ),
            Mistake(
                "ratio upside down",
                np.log(2) * k,
                "Check the units of your ratio. A larger clearance should shorten the half-life.",
            ),
            Mistake(
                "base-10 logarithm",
                np.log10(2) / k,
                "The decay is a power of e, so undoing it takes the natural logarithm.",
            ),
        ],
        solution=rf"""The fraction of the volume cleared per hour is $k = CL/V$ =
        {half_up(k):.4f} /h. The concentration has halved when $e^{{-kt}} = 1/2$, that is at
        $t = \ln 2 / k$. The dose does not enter, and doubling both $CL$ and $V$ would leave the
        half-life as it is.""",
    )


@exercise("Doses add up", part="primer", level="medium", objective=KINETICS)
def third_trough(rng: Rng) -> Numeric:
    dose, volume = pick(rng, 200, 600, 50), pick(rng, 25, 50)
    half_life, interval = pick(rng, 8, 20), pick(rng, 6, 12, 2)
    start, fraction = dose / volume, 0.5 ** (interval / half_life)
    left = start * fraction ** np.array([3, 2, 1])
    steady = start * fraction / (1 - fraction)
    return Numeric(
        prompt=f"""An intravenous bolus of {dose} mg is given every {interval} h to a patient with
        $V$ = {volume} L and a half-life of {half_life} h, who had no drug before. What is the
        concentration just before the fourth dose?""",
        inputs=dict(dose=dose, interval=interval, volume=volume, half_life=half_life),
        answer=left.sum(),
        unit="mg/L",
        mistakes=[
            Mistake(
                "earlier doses left out", left[2], "Part of each earlier dose is still there too."
            ),
            Mistake("steady state assumed", steady, "That is the trough after very many doses."),
            Mistake("peak for trough", left.sum() + start, "The fourth dose is not yet given."),
            Mistake("doses aged alike", 3 * left[2], "Each dose has decayed for its own time."),
        ],
        solution=f"""Each dose adds $D/V$ = {half_up(start):.3f} mg/L, and a fraction {fraction:.4f}
        of whatever is there survives each interval. The three doses are three, two and one
        intervals old, so they leave {listed(left, ".3f")} mg/L. By superposition these add. Later
        troughs climb further, towards {steady:.2f} mg/L at steady state.""",
    )


@exercise("A fast clearer", part="primer", level="medium", objective=POPULATION)
def population_percentile(rng: Rng) -> Numeric:
    per_kg, variance, weight = (
        pick(rng, 0.06, 0.12, 0.005),
        pick(rng, 0.04, 0.2, 0.01),
        pick(rng, 50, 95),
    )
    typical, omega = per_kg * weight, np.sqrt(variance)
    return Numeric(
        prompt=rf"""A population model gives clearance as $CL = b \, W e^{{\eta}}$, where $W$
        is body weight, $b$ = {per_kg} L/h/kg, and $\eta$ is normal with mean zero and
        variance {variance}. Among patients who weigh {weight} kg, what clearance is exceeded by
        only 5%?""",
        inputs=dict(per_kg=per_kg, variance=variance, weight=weight),
        answer=typical * np.exp(Z95 * omega),
        unit="L/h",
        mistakes=[
            Mistake(
                "variance for SD",
                typical * np.exp(Z95 * variance),
                "The model quotes a variance. Take its square root to get the SD.",
            ),
            Mistake(
                "symmetric limit",
                typical * (1 + Z95 * omega),
                "You treated clearance as normal. It is its logarithm that is normal.",
            ),
            Mistake(
                "two-sided z",
                typical * np.exp(Z975 * omega),
                "That limit leaves 2.5% above it. All of the 5% belongs in one tail here.",
            ),
            Mistake("typical value", typical, "Half of these patients exceed that clearance."),
        ],
        solution=rf"""The typical clearance at this weight is {per_kg} × {weight} =
        {typical:.3f} L/h. The SD of $\eta$ is the root of its variance, {omega:.4f}, so its 95th
        percentile is 1.645 × {omega:.4f} = {Z95 * omega:.4f}. The exponential keeps patients in
        the same order, so the same percentile of clearance is the typical value times
        exp({Z95 * omega:.4f}) = {np.exp(Z95 * omega):.3f}.""",
    )


@exercise("One level, three candidates", part="primer", level="medium", objective=UPDATE)
def posterior_weight(rng: Rng) -> Numeric:
    middle, gap, sigma = pick(rng, 5, 9, 0.1), pick(rng, 0.7, 1.3, 0.1), pick(rng, 0.5, 0.8, 0.05)
    predictions = [tidy(middle + 1.2 * gap), middle, tidy(middle - gap)]
    largest, second, smallest = three_weights(rng)
    prior, level = [smallest, largest, second], tidy(middle + pick(rng, 0.4, 1.1, 0.05))
    residuals = level - np.array(predictions)
    likelihood = np.exp(-0.5 * (residuals / sigma) ** 2)
    product = prior * likelihood
    posterior, average = normalised(product), product.sum()
    fit, change = ("better", "rises") if posterior[0] > prior[0] else ("worse", "falls")
    return Numeric(
        prompt=f"""A patient's clearance is low, typical or high, with prior probabilities
        {listed(prior)}. At the sampling time these would give concentrations of
        {listed(predictions)} mg/L. The level measured is {level} mg/L, and its error is normal
        with SD {sigma} mg/L. What is the posterior probability that clearance is low?""",
        inputs=dict(prior=prior, predictions=predictions, level=level, sigma=sigma),
        answer=100 * posterior[0],
        unit="%",
        decimals=1,
        relative_tolerance=0.01,
        mistakes=[
            Mistake(
                "prior left out",
                100 * normalised(likelihood)[0],
                "You compared the likelihoods alone, as though the three were equally common.",
            ),
            Mistake("level left out", 100 * prior[0], "That is the probability before the level."),
            Mistake(
                "SD for variance",
                100 * normalised(prior * np.exp(-0.5 * residuals**2 / sigma))[0],
                "Divide each residual by the SD before you square it.",
            ),
        ],
        solution=rf"""The residuals, level minus prediction, are {listed(residuals, ".2f")} mg/L.
        Dividing them by the SD gives each $z$, and $e^{{-z^2/2}}$ is then
        {listed(likelihood, ".4f")}. These will do as likelihoods, because the rest of the normal
        curve's formula is the same for all three.

        Multiplying by the prior gives {listed(product, ".4f")}, with sum {average:.4f}.
        Dividing by that sum gives posterior probabilities of {listed(posterior, ".1%")}.

        The sum is the average likelihood. Low clearance fits the level {fit} than that average,
        so its probability {change} from the prior's {prior[0]:.0%}.""",
    )


@exercise("What will the laboratory report?", part="primer", level="easy", objective=TARGET)
def measured_sd(rng: Rng) -> Numeric:
    true_sd, sigma = pick(rng, 0.8, 2.5, 0.05), pick(rng, 0.4, 1.2, 0.05)
    require(true_sd > sigma)
    variance = true_sd**2 + sigma**2
    return Numeric(
        prompt=f"""A patient's true concentration tomorrow morning has a posterior SD of
        {true_sd} mg/L. The assay adds an independent error with SD {sigma} mg/L. What is the SD
        of the level that the laboratory will report?""",
        inputs=dict(true_sd=true_sd, sigma=sigma),
        answer=np.sqrt(variance),
        unit="mg/L",
        mistakes=[
            Mistake(
                "SDs added",
                true_sd + sigma,
                "Independent errors partly cancel, so their standard deviations do not add.",
            ),
            Mistake(
                "within variance dropped",
                true_sd,
                "That describes the true concentration. The report also carries assay error.",
            ),
            Mistake(
                "between variance dropped",
                sigma,
                "That would be right only if the true concentration were known.",
            ),
            variance_for_sd(variance),
        ],
        solution=f"""By the law of total variance, the variance of the level is the variance
        within a given true concentration, {sigma}² = {sigma**2:.4f}, plus the variance between
        possible true concentrations, {true_sd}² = {true_sd**2:.4f}. The sum is {variance:.4f},
        and the SD is its square root. The assay supplies {sigma**2 / variance:.0%} of the
        variance, and a perfect one would bring the SD down only to {true_sd} mg/L.""",
    )


@exercise("True or measured?", part="primer", level="easy", objective=TARGET)
def true_or_measured(rng: Rng) -> Choice:
    return Choice(
        prompt="""Toxicity depends on the concentration in the patient's blood. Suppose that
        residual error comes wholly from the assay. Which sources of variation belong in the
        probability that tomorrow's concentration is toxic?""",
        answer="Uncertainty about the patient's parameters, but not assay error.",
        mistakes=[
            Mistake(
                "measured for true",
                "Uncertainty about the patient's parameters, and assay error too.",
                "That forecasts the laboratory's report. Can a noisy assay poison anyone?",
            ),
            Mistake(
                "MAP plug-in",
                "Assay error, but not uncertainty about the patient's parameters.",
                "That treats the patient's clearance and volume as known exactly.",
            ),
            Mistake(
                "point forecast",
                "Neither, once the parameters have been estimated from a level.",
                "A level narrows the posterior, but it does not shrink it to a point.",
            ),
        ],
        solution="""The true concentration follows from the patient's parameters, so it is
        uncertain only because they are. Tomorrow's assay error changes the report and not the
        patient, so it belongs only in a forecast of the *level*. The errors of earlier levels
        still matter, because they are the reason that we do not know the parameters exactly.""",
    )


@exercise("Evidence meets prior odds", part="primer", level="medium", objective=UPDATE)
def unequal_prior_odds(rng: Rng) -> Numeric:
    prior, factor = pick(rng, 0.05, 0.4, 0.01), pick(rng, 2, 9, 0.5)
    odds = prior / (1 - prior) * factor
    require(abs(odds - 1) > 0.02)
    size, leader = ("more", "A") if odds > 1 else ("less", "B")
    return Numeric(
        prompt=f"""Only two models, A and B, are in play. Before the data, model A has probability
        {prior}. The marginal likelihood of the data is {factor} times as large under A as under
        B. What is the posterior probability of A?""",
        inputs=dict(prior=prior, factor=factor),
        answer=100 * odds / (1 + odds),
        unit="%",
        decimals=1,
        relative_tolerance=0.01,
        mistakes=[
            Mistake(
                "prior left out",
                100 * factor / (1 + factor),
                "That would be right if the two models had started equally probable. They did not.",
            ),
            Mistake("odds for probability", 100 * odds, "Those are odds, not a probability."),
            Mistake(
                "not normalised",
                100 * prior * factor,
                "Prior times evidence must still be divided by its sum over both models.",
            ),
        ],
        solution=f"""Posterior odds are prior odds times the ratio of marginal likelihoods:
        ({prior} / {tidy(1 - prior)}) × {factor} = {half_up(odds):.4f}. A probability is the odds
        divided by one plus the odds. The data favour A, by a ratio that is {size} than the prior
        odds against it, {half_up((1 - prior) / prior):.2f}, so {leader} is the more probable
        model.""",
    )


@exercise("Counting patients", part="primer", level="easy", objective=UPDATE)
def counted_patients(rng: Rng) -> Numeric:
    slow, slow_high, other_high = pick(rng, 100, 300, 20), pick(rng, 40, 80, 5), pick(rng, 5, 25, 5)
    from_slow, from_others = slow * slow_high / 100, (1000 - slow) * other_high / 100
    return Numeric(
        prompt=f"""Of 1000 patients, {slow} clear a drug slowly. A high level is reported for
        {slow_high}% of those patients, and for {other_high}% of the others. One patient has a high
        level. What is the probability that she clears the drug slowly?""",
        inputs=dict(slow=slow, slow_high=slow_high, other_high=other_high),
        answer=100 * from_slow / (from_slow + from_others),
        unit="%",
        decimals=1,
        mistakes=[
            Mistake(
                "likelihood for posterior",
                slow_high,
                "That is how often a slow patient has a high level. The question is the other way "
                "round: how many of the patients with a high level are slow?",
            ),
            Mistake(
                "prior left out",
                100 * slow_high / (slow_high + other_high),
                "That would be right if half of the patients were slow. Count each group first.",
            ),
            Mistake(
                "not normalised",
                from_slow / 10,
                "You divided by all the patients. She is one of those who have a high level.",
            ),
        ],
        solution=f"""Count the patients who have a high level. They are {slow_high}% of the {slow}
        slow patients, which is {from_slow:g}, and {other_high}% of the other {1000 - slow}, which
        is {from_others:g}. She is one of these {from_slow + from_others:g}, and {from_slow:g} of
        them are slow.""",
    )


@exercise("Let every particle predict", part="primer", level="medium", objective=FORECAST)
def low_level_chance(rng: Rng) -> Numeric:
    limit, sigma = pick(rng, 4, 10), pick(rng, 0.8, 1.5, 0.1)
    gaps = [pick(rng, 1, 2, 0.1), pick(rng, 0.2, 0.8, 0.1), -pick(rng, 0.3, 1.5, 0.1)]
    predictions = [tidy(limit + gap) for gap in gaps]
    weights = three_weights(rng)
    chances = np.round(1 - upper_tail(limit, predictions, sigma), 3)
    return Numeric(
        prompt=f"""Three particles have posterior weights of {listed(weights)}. They predict true
        concentrations of {listed(predictions)} mg/L tomorrow. Allowing for residual error, their
        chances of giving a level below {limit} mg/L are {listed(chances, ".3f")}. What is the
        probability that tomorrow's level is below that limit?""",
        inputs=dict(weights=weights, predictions=predictions, limit=limit),
        answer=100 * (weights @ chances),
        unit="%",
        decimals=1,
        mistakes=[
            Mistake(
                "weights ignored",
                100 * chances.mean(),
                "That counts the three particles equally. Multiply each chance by its weight.",
            ),
            Mistake(
                "true for measured",
                100 * weights[2],
                "That is the probability that the true concentration is below the limit. A level "
                "also has an error.",
            ),
            Mistake(
                "heaviest particle only",
                100 * chances[0],
                "That trusts the most probable particle alone. The other two count as well.",
            ),
        ],
        solution=f"""Multiply each particle's chance by its weight, and add:
        {weighted_sum(weights, chances)} = {half_up(weights @ chances):.4f}. The true concentration
        is a different question. Only the third particle puts that below the limit, so its
        probability is that particle's weight, {weights[2]}.""",
    )
