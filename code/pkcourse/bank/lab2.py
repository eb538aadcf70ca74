"""Exercises for Lab 2. Their numbers are the glycopyrronium trial's, or come from fits to it."""

from functools import cache

import numpy as np

import pkforecast as pk
from pkcourse.bank.common import (
    TABLE_TOLERANCE,
    normalised,
    three_weights,
    upper_tail,
    weighted_sum,
)
from pkcourse.exercise import (
    Choice,
    Mistake,
    Numeric,
    Rng,
    Written,
    exercise,
    half_up,
    listed,
    pick,
    require,
    tidy,
)
from pkforecast.response import Curve, CurveFit, uniform

DOSE_RESPONSE = "Use a dose-response model average for a decision"


def fitted(curve: Curve) -> CurveFit:
    """Fit the trial's five means, with the lab's priors."""
    return curve.fit(*pk.datasets.glycopyrronium(), baseline=(1.25, 0.5), width=0.5)


@cache
def emax_fit(ed50: float | None = None) -> CurveFit:
    """The Emax model with its ED50 held at one value, or else with the lab's prior for it."""
    prior = uniform(0.1, 150) if ed50 is None else pk.Particles([ed50])
    return fitted(Curve(lambda x, half: x / (half + x), prior))


@cache
def log_linear_fit() -> CurveFit:
    return fitted(Curve(lambda x: np.log1p(x) / np.log1p(100)))


def rounded(values: list, places: int) -> list[float]:
    return [round(float(value), places) for value in values]


@exercise("Most of the effect", part="lab2", level="easy", objective=DOSE_RESPONSE)
def dose_for_effect(rng: Rng) -> Numeric:
    ed50, percent = pick(rng, 12, 40), pick(rng, 60, 90, 5)
    baseline, emax = rounded(emax_fit(ed50).beta[0].tolist(), 3)
    fraction = percent / 100
    return Numeric(
        prompt=rf"""One of the curves that fit the glycopyrronium trial well gives the mean FEV1 at
        dose $x$ as $E_0 + E_{{\max}}\, x / (ED_{{50}} + x)$, with $E_0$ = {baseline} L,
        $E_{{\max}}$ = {emax} L and $ED_{{50}}$ = {ed50} µg. On this curve, what dose gives
        {percent}% of the largest possible gain over placebo?""",
        inputs=dict(baseline=baseline, emax=emax, ed50=ed50, percent=percent),
        answer=ed50 * fraction / (1 - fraction),
        unit="µg",
        decimals=1,
        mistakes=[
            Mistake(
                "effect taken as proportional",
                ed50 * fraction / 0.5,
                "You scaled the dose in proportion to the effect, but the curve flattens.",
            ),
            Mistake(
                "ratio upside down",
                ed50 * (1 - fraction) / fraction,
                "More than half of the gain must need more than the ED50.",
            ),
        ],
        solution=rf"""The fraction of the largest gain is $p = x / (ED_{{50}} + x)$, whatever $E_0$
        and $E_{{\max}}$ are. So $x = ED_{{50}}\, p / (1 - p)$ = {ed50} ×
        {fraction / (1 - fraction):.3f}. The dose is proportional to $ED_{{50}}$: the trial leaves
        that uncertain several times over, and so the dose is just as uncertain.""",
    )


@exercise("Is a higher dose worth testing?", part="lab2", level="medium", objective=DOSE_RESPONSE)
def gain_from_higher_dose(rng: Rng) -> Numeric:
    dose, fits = pick(rng, 150, 400, 5), [log_linear_fit(), emax_fit()]
    weights = rounded(pk.model_probabilities([fit.log_evidence for fit in fits]).tolist(), 2)
    further = [fit.gain(dose, over=100) for fit in fits]
    means = rounded([1000 * gain.mean() for gain in further], 1)
    sds = rounded([1000 * gain.std() for gain in further], 1)
    worthwhile = round(means[0] * pick(rng, 1.25, 1.65, 0.01))
    tails = upper_tail(worthwhile, means, sds)
    require(tails[1] * weights[1] > 2 * tails[0] * weights[0])
    average = pk.Forecast(means, sds, weights)
    return Numeric(
        prompt=f"""The glycopyrronium trial stopped at 100 µg, and you are considering {dose} µg. A
        log-linear model and an Emax model, fitted to the trial, have posterior probabilities
        {listed(weights)}. Their posteriors for the further gain in mean FEV1 have means
        {listed(means)} mL and SDs {listed(sds)} mL. Taking each as normal, what is the
        model-averaged probability that the further gain exceeds {worthwhile} mL?""",
        inputs=dict(weights=weights, means=means, sds=sds, worthwhile=worthwhile),
        answer=100 * tails @ weights,
        unit="%",
        decimals=1,
        relative_tolerance=TABLE_TOLERANCE,
        mistakes=[
            Mistake(
                "model selection",
                100 * tails[0],
                "That takes the log-linear shape for granted, which is the very point in doubt.",
            ),
            Mistake(
                "mixture taken as normal",
                100 * upper_tail(worthwhile, average.mean(), average.std()),
                "You used one normal curve with the right mean and SD, but those do not fix a "
                "mixture's tails.",
            ),
            Mistake(
                "weights ignored",
                100 * tails.mean(),
                "You gave the models equal shares, but their probabilities differ.",
            ),
        ],
        solution=f"""The two models give tails of {listed(tails, ".4f")}, and the average is
        {weighted_sum(weights, tails, ".4f")}. Most of that comes from the less probable model,
        Emax, although it expects no more gain on average. Its forecast is wider because it admits
        doubt about where the curve bends, which the log-linear model fixes in advance.""",
    )


@exercise("What arm means can support", part="lab2", level="easy", objective=DOSE_RESPONSE)
def arm_means(rng: Rng) -> Choice:
    return Choice(
        prompt="""Dose-response models are fitted to the glycopyrronium trial's mean FEV1 at each
        dose, with the standard errors of those means, and then averaged. What does the 90% band
        round the averaged curve describe?""",
        answer="The mean FEV1 at that dose, in a population like the trial's.",
        mistakes=[
            Mistake(
                "mean for patient",
                "The FEV1 at that dose of a new patient like those in the trial.",
                "A standard error shrinks as a trial grows. Do differences between patients?",
            ),
            Mistake(
                "mean for new estimate",
                "The mean FEV1 that a new trial of this size would observe at that dose.",
                "A new trial would have sampling error of its own. Is that in the band?",
            ),
            Mistake(
                "within variance dropped",
                "The range of the models' best-fitting curves at that dose.",
                "Even a single model would have a band, since its parameters are uncertain.",
            ),
        ],
        solution="""The band carries uncertainty about the parameters and about the model, so it
        describes the underlying mean. A new trial's estimate would add its own standard error. A
        patient's FEV1 would add the far larger variation between patients, which these models
        never saw.""",
    )


@exercise("Two arms and no curve", part="lab2", level="easy", objective=DOSE_RESPONSE)
def two_arms(rng: Rng) -> Numeric:
    doses, y, se = pk.datasets.glycopyrronium()
    arm = pick(rng, 1, 4)
    means, errors = [tidy(1000 * y[i]) for i in (0, arm)], [tidy(1000 * se[i]) for i in (0, arm)]
    gain, sd = means[1] - means[0], np.hypot(*errors)
    wanted = round(gain) + pick(rng, -35, 35)
    return Numeric(
        prompt=f"""In the glycopyrronium trial, placebo and {doses[arm]:g} µg gave mean FEV1 values
        of {listed(means)} mL, with standard errors of {listed(errors)} mL. Treat the two arms as
        independent, with flat priors. What is the probability that the true mean gain over placebo
        exceeds {wanted} mL?""",
        inputs=dict(means=means, errors=errors, wanted=wanted),
        answer=100 * upper_tail(wanted, gain, sd),
        unit="%",
        decimals=1,
        relative_tolerance=TABLE_TOLERANCE,
        mistakes=[
            Mistake(
                "placebo taken as exact",
                100 * upper_tail(wanted, gain, errors[1]),
                "The placebo mean is uncertain too, and the gain is a difference of the two.",
            ),
            Mistake(
                "standard errors added",
                100 * upper_tail(wanted, gain, sum(errors)),
                "It is the variances of independent means that add, not their standard errors.",
            ),
            Mistake(
                "wrong tail",
                100 * upper_tail(gain, wanted, sd),
                "That is the probability of a smaller gain.",
            ),
        ],
        solution=rf"""The observed gain is {gain:g} mL, and its standard error is
        $\sqrt{{{errors[0]}^2 + {errors[1]}^2}}$ = {sd:.1f} mL. The wanted gain lies at $z$ =
        {(wanted - gain) / sd:.2f}, so the probability of more is
        {"above" if wanted < gain else "below"} one half. No curve was assumed, which makes this the
        benchmark for any dose-response model.""",
    )


@exercise("A prior for ED50", part="lab2", level="hard", objective=DOSE_RESPONSE)
def ed50_prior(rng: Rng) -> Numeric:
    values = [pick(rng, 8, 20), pick(rng, 35, 55, 5), pick(rng, 80, 140, 10)]
    prior, fits = three_weights(rng)[::-1], [emax_fit(value) for value in values]
    evidence = rounded([np.exp(fit.log_evidence - fits[0].log_evidence) for fit in fits], 3)
    chances = rounded([fit.gain(50).ccdf(0.1) for fit in fits], 2)
    posterior = normalised(np.multiply(prior, evidence))
    with_equal_priors = normalised(evidence) @ chances
    return Numeric(
        prompt=f"""An Emax model for the glycopyrronium trial allows three values of $ED_{{50}}$:
        {listed(values)} µg. Their marginal likelihoods, relative to the first, are
        {listed(evidence)}. Given each value, the probability that 50 µg raises mean FEV1 by enough
        is {listed(chances)}. A sceptic gives the three values prior weights of {listed(prior)}.
        What is the sceptic's posterior probability that 50 µg is enough?""",
        inputs=dict(values=values, evidence=evidence, chances=chances, prior=prior),
        answer=100 * posterior @ chances,
        unit="%",
        decimals=1,
        mistakes=[
            Mistake(
                "prior left out",
                100 * with_equal_priors,
                "That is the answer for equal prior weights, which are not the sceptic's.",
            ),
            Mistake(
                "evidence left out",
                100 * np.dot(prior, chances),
                "You weighted by the prior alone. The trial has changed those weights.",
            ),
            Mistake(
                "best value plugged in",
                100 * chances[np.argmax(evidence)],
                "That takes the best-fitting ED50 as known. The other two remain possible.",
            ),
        ],
        solution=f"""Prior times marginal likelihood, rescaled to sum to one, gives weights of
        {listed(posterior, ".3f")}. The probability is
        {weighted_sum(posterior.round(3), chances, ".2f")}.

        Equal prior weights would give {half_up(with_equal_priors):.1%}, which is higher. The
        sceptic leans to a large $ED_{{50}}$, and a curve that rises slowly has gained less by
        50 µg. The trial weakens that opinion, but five means are too few to erase it.""",
    )


@exercise("Reporting a borderline dose", part="lab2", level="medium", objective=DOSE_RESPONSE)
def borderline_dose(rng: Rng) -> Written:
    return Written(
        prompt="""A dose of glycopyrronium passes if its mean gain is large enough with probability
        0.8. For 50 µg, an Emax model gives 0.74 with a uniform prior for $ED_{50}$ and 0.85 with a
        log-uniform one. An average of five models gives 0.86, and its heaviest member is a
        log-linear curve whose bend was fixed in advance. A colleague writes: "Model averaging
        removes the arbitrary choices, and shows that 50 µg passes." Reply in three or four
        sentences, and say what you would report.""",
        rubric=[
            "Says that one model falls on both sides of the rule as its prior changes.",
            "Says that fixing the log-linear curve's bend is itself a strong prior.",
            "Says that averaging keeps every candidate's priors, and so cannot remove them.",
            "Reports 50 µg as borderline, with the range of results or a way to settle it.",
        ],
        solution="""The Emax model alone passes or fails 50 µg according to its prior, so the
        disagreement is not only about which model to use. An average inherits the priors of all its
        members, and this one leans on a curve that was told where to bend, which is the strongest
        prior of all. I would repeat the average with that bend unknown, under each prior, and
        report the whole range. Until that range clears 0.8, I would call 50 µg borderline, and keep
        a higher dose beside it in the next trial.""",
    )
