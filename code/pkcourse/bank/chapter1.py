"""Exercises for Chapter 1: MAP and posterior predictive forecasts."""

from collections import defaultdict
from dataclasses import asdict, dataclass, replace

import numpy as np

from pkcourse.bank.common import (
    TABLE_TOLERANCE,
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
    Function,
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

FORECASTS = "Compute and contrast MAP and posterior predictive forecasts"
VARIANCE = "Split predictive variance into within and between parts"
DECISIONS = "Take probabilities and decisions from the whole predictive distribution"
DIAGNOSTICS = "Check what a forecast rests on"

BOLUS = r"$C(t) = (D/V)\, e^{-CL\,t/V}$"


@dataclass(frozen=True)
class Case:
    """One bolus, and a posterior for clearance on three particles."""

    dose: int
    volume: int
    clearances: list[float]
    weights: list[float]
    time: float

    @classmethod
    def drawn(cls, rng: Rng) -> "Case":
        middle, gap = pick(rng, 5, 7, 0.5), pick(rng, 1.5, 3, 0.5)
        largest, *others = three_weights(rng)
        slow, fast = rng.permutation(others).tolist()
        clearances = [tidy(middle - gap), middle, tidy(middle + gap)]
        dose, volume, time = pick(rng, 400, 800, 50), pick(rng, 30, 50), pick(rng, 6, 10)
        return cls(dose, volume, clearances, [slow, largest, fast], time)

    def concentration(self, clearance: float | np.ndarray) -> np.ndarray:
        return self.dose / self.volume * np.exp(-clearance * self.time / self.volume)

    @property
    def curves(self) -> np.ndarray:
        return self.concentration(np.array(self.clearances))

    @property
    def mean_clearance(self) -> float:
        return tidy(np.dot(self.weights, self.clearances))

    def alert_rules(self, sigma: float) -> dict[tuple[bool, bool], list[tuple[float, int]]]:
        """Clear-cut pairs of threshold and limit (%), by whether MAP and the predictive alert."""
        rules = defaultdict(list)
        curves = self.curves
        for threshold in np.round(curves[1] + sigma * np.arange(-1, 3, 0.4), 1):
            tails = 100 * upper_tail(threshold, curves, sigma)
            by_map, predictive = float(tails[1]), float(tails @ self.weights)
            for limit in (10, 15, 20, 25, 30, 40, 50, 60):
                if threshold > 0 and min(abs(by_map - limit), abs(predictive - limit)) > 2:
                    rules[by_map > limit, predictive > limit].append((tidy(threshold), limit))
        return rules

    def __str__(self) -> str:
        return (
            f"After an intravenous bolus of $D$ = {self.dose} mg, concentration follows {BOLUS}, "
            f"with $V$ = {self.volume} L. The posterior for $CL$ has three particles, "
            f"{listed(self.clearances)} L/h, with weights {listed(self.weights)}."
        )


CLASSIC = Case(400, 40, [4, 6, 8], [0.25, 0.5, 0.25], 8)


@exercise("The MAP forecast", part="1", level="easy", objective=FORECASTS)
def map_forecast(rng: Rng) -> Numeric:
    case = Case.drawn(rng)
    case = replace(case, weights=rng.permutation(case.weights).tolist())
    weight, best = max(zip(case.weights, case.clearances, strict=True))
    return Numeric(
        prompt=f"{case} On what concentration is the MAP forecast for {case.time} h centred?",
        inputs=asdict(case),
        answer=float(case.concentration(best)),
        unit="mg/L",
        mistakes=[
            Mistake(
                "predictive mean for MAP",
                case.curves @ case.weights,
                "That is the posterior predictive mean. A MAP forecast uses one particle only.",
            ),
            Mistake(
                "mean-CL plug-in",
                case.concentration(case.mean_clearance),
                "You used the posterior mean of clearance. MAP uses the posterior mode.",
            ),
            Mistake(
                "weight kept",
                case.concentration(best) * weight,
                "The weight serves only to choose the particle. It does not scale the forecast.",
            ),
        ],
        solution=f"""The particle with the most weight is $CL$ = {best} L/h, so
        $k = CL/V$ = {half_up(best / case.volume):.4f} /h. The curve starts at $D/V$ =
        {half_up(case.dose / case.volume):.3f} mg/L, and by {case.time} h a fraction $e^{{-kt}}$ =
        {np.exp(-best * case.time / case.volume):.4f} of that remains. The other two particles play
        no part, although together they hold {1 - weight:.0%} of the weight.""",
    )


@exercise("A mode and a mean", part="1", level="easy", objective=FORECASTS)
def mode_and_mean(rng: Rng) -> Choice:
    curves, weights = CLASSIC.curves, CLASSIC.weights

    def option(clearance: float, mean: float) -> str:
        return f"MAP clearance {clearance} L/h; predictive mean {mean:.3f} mg/L."

    return Choice(
        prompt=f"""{CLASSIC} What are the MAP clearance and the posterior predictive mean of the
        level at {CLASSIC.time} h?""",
        inputs=asdict(CLASSIC),
        answer=option(6, curves @ weights),
        mistakes=[
            Mistake(
                "MAP plug-in",
                option(6, curves[1]),
                "That concentration comes from one clearance. The predictive mean uses all three.",
            ),
            Mistake(
                "weights ignored",
                option(6, curves.mean()),
                "You gave the three forecasts equal shares, but their weights differ.",
            ),
            *(
                Mistake(
                    f"largest forecast for mode{also}",
                    option(4, mean),
                    "MAP picks the particle with the most weight, not the highest concentration.",
                )
                # Every mean goes with both clearances, so counting the options gives no clue.
                for also, mean in [
                    ("", curves @ weights),
                    (", and MAP plug-in", curves[1]),
                    (", and weights ignored", curves.mean()),
                ]
            ),
        ],
        solution=f"""The MAP clearance is the particle with the largest weight. The predictive mean
        averages the three particles' forecasts: {weighted_sum(weights, curves)} =
        {curves @ weights:.3f} mg/L. That is a little above the MAP forecast of {curves[1]:.3f}
        mg/L. So small a gap between the centres says nothing about how far the tails differ.""",
    )


@exercise("The predictive mean", part="1", level="easy", objective=FORECASTS)
def predictive_mean(rng: Rng) -> Numeric:
    case = Case.drawn(rng)
    plug_in = case.concentration(case.mean_clearance)
    return Numeric(
        prompt=f"""{case} Residual error has mean zero. What is the posterior predictive mean of
        the level at {case.time} h?""",
        inputs=asdict(case),
        answer=case.curves @ case.weights,
        unit="mg/L",
        mistakes=[
            Mistake(
                "MAP plug-in",
                case.curves[1],
                "That is the MAP forecast. The other two particles carry weight too.",
            ),
            Mistake(
                "mean-CL plug-in",
                plug_in,
                "You averaged the clearances and then forecast. Through a curve, the order of "
                "those two steps matters.",
            ),
            Mistake(
                "weights ignored",
                case.curves.mean(),
                "You gave the three forecasts equal shares, but their weights differ.",
            ),
        ],
        solution=f"""Forecast first, then average. The three particles give
        {listed(case.curves, ".3f")} mg/L, so the mean is
        {weighted_sum(case.weights, case.curves)}. Averaging first would give $CL$ =
        {case.mean_clearance} L/h and a forecast of {plug_in:.2f} mg/L, which is too low
        because the curve is convex in $CL$.""",
    )


@exercise("Why the plug-in misses", part="1", level="medium", objective=FORECASTS)
def why_plug_in_misses(rng: Rng) -> Choice:
    return Choice(
        prompt=f"""Concentration follows {BOLUS}, with only $CL$ uncertain and with additive
        residual error of mean zero. The posterior for $CL$ is symmetric. How does the forecast at
        the posterior mean of $CL$ compare with the posterior predictive mean?""",
        answer="It is lower, because the concentration is a convex function of $CL$.",
        mistakes=[
            Mistake(
                "mean passed through a curve",
                "It is the same, because the posterior for $CL$ is symmetric about its mean.",
                "Symmetry would be enough for a straight line. Sketch concentration against CL.",
            ),
            Mistake(
                "slope for curvature",
                "It is higher, because the concentration is a falling function of $CL$.",
                "A falling straight line would leave no gap, so the slope cannot be the cause.",
            ),
            Mistake(
                "noise blamed",
                "It is lower, because the plug-in leaves out the residual error.",
                "An error with mean zero widens a forecast but cannot move its mean.",
            ),
        ],
        solution="""Lowering $CL$ by some amount raises the concentration by more than raising
        $CL$ by that amount lowers it, so the gains outweigh the losses on average. That holds for
        any convex curve (one that bends upwards), whatever the posterior's shape, and is known as
        Jensen's inequality. For a curve that bends downwards the gap is reversed, and for one
        that bends both ways it depends on where the posterior lies.""",
    )


@exercise("Two sources of variance", part="1", level="easy", objective=VARIANCE)
def variance_sources(rng: Rng) -> Choice:
    return Choice(
        prompt="""You forecast one patient's next level with a model in which only $CL$ is
        unknown. Which two sources make up the posterior predictive variance?""",
        answer="Residual error at a given $CL$, and the spread of forecasts over the posterior.",
        mistakes=[
            Mistake(
                "prior for posterior",
                "Residual error at a given $CL$, and the spread of forecasts over the population.",
                "That is the variance before any level. This patient's levels have changed it.",
            ),
            Mistake(
                "within variance dropped",
                "The spread of forecasts over the population, and doubt about the model's form.",
                "Suppose that CL and the model were known. Could you give the next level exactly?",
            ),
            Mistake(
                "model uncertainty assumed",
                "The spread of forecasts over the posterior, and doubt about the model's form.",
                "The predictive averages within one model, and treats that model as right.",
            ),
        ],
        solution=r"""The law of total variance gives $\sigma^2 + \sum_i w_i (\mu_i - \mu)^2$. The
        first term is the *within* variance, which would remain if $CL$ were known. The second is
        the *between* variance, which comes from the particles' disagreement and tends to shrink
        as levels accumulate. MAP keeps only the first, and neither allows for a wrong model.""",
    )


@exercise("The predictive SD", part="1", level="medium", objective=VARIANCE)
def predictive_sd(rng: Rng) -> Numeric:
    case, sigma = Case.drawn(rng), pick(rng, 0.3, 0.7, 0.05)
    mean = case.curves @ case.weights
    squares = (case.curves - mean) ** 2
    between = squares @ case.weights
    total = sigma**2 + between
    return Numeric(
        prompt=f"""{case} Residual error is additive, with SD {sigma} mg/L. What is the posterior
        predictive SD of the level at {case.time} h?""",
        inputs=asdict(case) | dict(sigma=sigma),
        answer=np.sqrt(total),
        unit="mg/L",
        mistakes=[
            Mistake(
                "MAP plug-in",
                sigma,
                "That is the SD of the MAP forecast. It leaves out the particles' disagreement.",
            ),
            Mistake(
                "within variance dropped",
                np.sqrt(between),
                "That is the SD of the true concentration. A level also carries residual error.",
            ),
            Mistake(
                "SDs added",
                sigma + np.sqrt(between),
                "You have both sources, but it is variances that add, not standard deviations.",
            ),
            Mistake(
                "SD for variance",
                np.sqrt(sigma + between),
                "The residual error is given as an SD. What must happen before it joins a sum of "
                "variances?",
            ),
            variance_for_sd(total),
        ],
        solution=rf"""The particles forecast {listed(case.curves, ".3f")} mg/L, with weighted mean
        {mean:.3f}. The between variance is the weighted mean of their squared deviations:
        {weighted_sum(case.weights, squares)} = {between:.4f}.

        The within variance is $\sigma^2$ = {sigma**2:.4f}. The total is {total:.4f}, and the SD
        is its square root. A MAP forecast would report only {sigma**2 / total:.0%} of this
        variance.""",
    )


@exercise("Which tail is heavier?", part="1", level="medium", objective=DECISIONS)
def heavier_tail(rng: Rng) -> Choice:
    sigma, threshold = 0.4, 4
    tails = upper_tail(threshold, CLASSIC.curves, sigma)
    predictive = tails @ CLASSIC.weights
    return Choice(
        prompt=f"""{CLASSIC} Residual error is normal, with SD {sigma} mg/L. Which forecast gives
        the larger probability that the level at {CLASSIC.time} h exceeds {threshold} mg/L, and
        how large is it?""",
        inputs=asdict(CLASSIC) | dict(sigma=sigma, threshold=threshold),
        answer=f"The posterior predictive forecast, with about {predictive:.0%}.",
        mistakes=[
            Mistake(
                "one particle's tail",
                f"The posterior predictive forecast, with about {tails[0]:.0%}.",
                "That is the tail if the slowest clearance were certain. How much weight has it?",
            ),
            Mistake(
                "weights ignored",
                f"The posterior predictive forecast, with about {tails.mean():.0%}.",
                "You gave the three tails equal shares, but their weights differ.",
            ),
            Mistake(
                "narrower taken as riskier",
                f"The MAP forecast, with about {predictive:.0%}.",
                "How many residual SDs lie between the MAP forecast and the threshold?",
            ),
            Mistake(
                "one particle's tail, taken for MAP's",
                f"The MAP forecast, with about {tails[0]:.0%}.",
                "That is the tail of the slowest clearance. Which particle does MAP use?",
            ),
            Mistake(
                "MAP plug-in",
                f"Neither: their means are close, so both give about {tails[1]:.1%}.",
                "A tail depends on the spread as well as the centre. Look at the slowest particle.",
            ),
        ],
        solution=f"""The particles forecast {listed(CLASSIC.curves, ".3f")} mg/L, and their
        probabilities of exceeding the threshold are {listed(tails, ".4f")}. MAP keeps only the
        middle one. The predictive probability is {weighted_sum(CLASSIC.weights, tails, ".4f")} =
        {predictive:.3f}, nearly all of it from the slowest clearance, which MAP discards.""",
    )


@exercise("The chance of a high level", part="1", level="medium", objective=DECISIONS)
def threshold_probability(rng: Rng) -> Numeric:
    case, sigma = Case.drawn(rng), pick(rng, 0.3, 0.6, 0.05)
    threshold = tidy(round(case.curves[1] + pick(rng, 1.4, 2.4, 0.1) * sigma, 1))
    tails = upper_tail(threshold, case.curves, sigma)
    mean = case.curves @ case.weights
    sd = np.sqrt(sigma**2 + (case.curves - mean) ** 2 @ case.weights)
    require(tails @ case.weights > 0.05)
    return Numeric(
        prompt=f"""{case} Residual error is normal, with SD {sigma} mg/L. What is the posterior
        predictive probability that the level at {case.time} h exceeds {threshold} mg/L?""",
        inputs=asdict(case) | dict(sigma=sigma, threshold=threshold),
        answer=100 * tails @ case.weights,
        unit="%",
        decimals=1,
        relative_tolerance=TABLE_TOLERANCE,
        mistakes=[
            Mistake(
                "MAP plug-in",
                100 * tails[1],
                "That is the MAP probability. It ignores the chance that clearance is slow.",
            ),
            Mistake(
                "mixture taken as normal",
                100 * upper_tail(threshold, mean, sd),
                "You used one normal curve with the right mean and SD, but a mixture has another "
                "shape. Work particle by particle.",
            ),
            Mistake(
                "wrong tail",
                100 - 100 * tails @ case.weights,
                "That is the probability of a level below the threshold.",
            ),
        ],
        solution=rf"""The particles forecast {listed(case.curves, ".3f")} mg/L, so the threshold
        lies at $z$ = {listed((threshold - case.curves) / sigma, ".2f")}. The upper tails
        $1 - \Phi(z)$ are {listed(tails, ".4f")}.

        Probabilities average with the posterior weights:
        {weighted_sum(case.weights, tails, ".4f")}. The MAP forecast keeps only the middle tail,
        and so reports {tails[1]:.1%}.""",
    )


@exercise("Does the alert fire?", part="1", level="medium", objective=DECISIONS)
def alert_decision(rng: Rng) -> Choice:
    case, sigma = Case.drawn(rng), pick(rng, 0.3, 0.6, 0.05)
    options = {
        (True, True): "Both forecasts raise the alert.",
        (True, False): "Only the MAP forecast raises the alert.",
        (False, True): "Only the posterior predictive forecast raises the alert.",
        (False, False): "Neither forecast raises the alert.",
    }
    # Draw the answer first and then a rule that leads to it, so that no guess beats another.
    rules = case.alert_rules(sigma)
    require(len(rules) == len(options))
    fires = list(options)[rng.integers(len(options))]
    threshold, limit = rules[fires][rng.integers(len(rules[fires]))]
    tails = 100 * upper_tail(threshold, case.curves, sigma)
    by_map, predictive = tails[1], tails @ case.weights
    map_side, predictive_side = ("above" if alert else "below" for alert in fires)
    slips = {
        (not fires[0], fires[1]): (
            "MAP tail misjudged",
            "Check the MAP probability: one normal curve, about the heaviest particle's forecast.",
        ),
        (fires[0], not fires[1]): (
            "predictive tail misjudged",
            "Check the predictive probability: every particle's tail counts, by its weight.",
        ),
        (not fires[0], not fires[1]): (
            "both tails misjudged",
            "Work out each particle's probability of a level above the threshold, then try again.",
        ),
    }
    return Choice(
        prompt=f"""{case} Residual error is normal, with SD {sigma} mg/L. A rule raises an alert
        when the probability that the level at {case.time} h exceeds {threshold} mg/L is more than
        {limit}%. Which forecasts raise it?""",
        inputs=asdict(case) | dict(sigma=sigma, threshold=threshold, limit=limit),
        answer=options[fires],
        mistakes=[Mistake(name, options[key], hint) for key, (name, hint) in slips.items()],
        solution=f"""The particles forecast {listed(case.curves, ".3f")} mg/L, with upper tails of
        {listed(tails / 100, ".1%")}. MAP uses the middle one, {by_map:.1f}%, which is {map_side}
        the limit. The predictive probability is their weighted average, {predictive:.1f}%, which
        is {predictive_side} the limit. The choice of method changes a decision only when the two
        fall on opposite sides of it.""",
    )


@exercise("What a MAP interval really holds", part="1", level="hard", objective=DECISIONS)
def map_interval_coverage(rng: Rng) -> Numeric:
    case, sigma = Case.drawn(rng), pick(rng, 0.3, 0.7, 0.05)
    low, high = case.curves[1] - Z975 * sigma, case.curves[1] + Z975 * sigma
    inside = upper_tail(low, case.curves, sigma) - upper_tail(high, case.curves, sigma)
    return Numeric(
        prompt=f"""{case} Residual error is normal, with SD {sigma} mg/L. A report gives the MAP
        forecast for {case.time} h, plus or minus 1.96 residual SDs, as a 95% interval. What is the
        posterior predictive probability that the level falls inside it?""",
        inputs=asdict(case) | dict(sigma=sigma),
        answer=100 * inside @ case.weights,
        unit="%",
        decimals=1,
        relative_tolerance=0.01,
        mistakes=[
            Mistake(
                "MAP plug-in",
                95,
                "That is what the interval claims. It holds only if the MAP clearance is right.",
            ),
            Mistake(
                "other particles left out",
                100 * inside[1] * case.weights[1],
                "With residual error, the other two particles can land in the interval as well.",
            ),
            Mistake(
                "one limit only",
                100 - 100 * upper_tail(high, case.curves, sigma) @ case.weights,
                "You removed the levels above the interval, but not those below it.",
            ),
        ],
        solution=f"""The particles forecast {listed(case.curves, ".3f")} mg/L, so the interval runs
        from {low:.3f} to {high:.3f} mg/L. For each particle, subtract its normal CDF at the lower
        limit from that at the upper limit, which gives {listed(inside, ".3f")}.

        The weighted average is {weighted_sum(case.weights, inside)}. The interval keeps its
        promise for one particle and breaks it for the other two.""",
    )


@exercise("The largest dose that is safe enough", part="1", level="hard", objective=DECISIONS)
def largest_dose(rng: Rng) -> Numeric:
    volume, median, log_sd = pick(rng, 30, 50), pick(rng, 4, 7, 0.1), pick(rng, 0.15, 0.35, 0.01)
    time, limit = pick(rng, 8, 12, 2), pick(rng, 2, 5, 0.5)
    slow = median * np.exp(-Z95 * log_sd)

    def dose_for(clearance: float) -> float:
        return limit * volume * np.exp(clearance * time / volume)

    require(dose_for(slow) < 1500)
    return Numeric(
        prompt=rf"""After a bolus $D$, concentration follows {BOLUS}, with $V$ = {volume} L. The
        posterior for $CL$ is log-normal, with median clearance {median} L/h and log-scale SD
        {log_sd}. What is the largest dose for which the *true* concentration at {time} h exceeds
        {limit} mg/L with probability at most 5%?""",
        inputs=dict(volume=volume, median=median, log_sd=log_sd, time=time, limit=limit),
        answer=dose_for(slow),
        unit="mg",
        decimals=0,
        mistakes=[
            Mistake(
                "MAP plug-in",
                dose_for(median),
                "You plugged in the central clearance. That dose exceeds the limit half the time.",
            ),
            Mistake(
                "wrong tail",
                dose_for(median * np.exp(Z95 * log_sd)),
                "Which patients have the high concentrations: fast clearers or slow ones?",
            ),
            Mistake(
                "two-sided z",
                dose_for(median * np.exp(-Z975 * log_sd)),
                "That dose leaves a risk of 2.5%. All of the 5% may go in one tail.",
            ),
        ],
        solution=rf"""Concentration falls as clearance rises, so its 95th percentile comes from the
        5th percentile of clearance: {median} × exp(−1.645 × {log_sd}) = {slow:.3f} L/h. Set the
        concentration at that clearance equal to the limit $c$ and solve: $D = c\,V e^{{CL\,t/V}}$.

        Plugging in the central clearance would allow {dose_for(median):.0f} mg, with an even
        chance of going over. The difference is the price of not knowing $CL$, and another level
        could win some of it back.""",
    )


@exercise("When to take the sample", part="1", level="medium", objective=DIAGNOSTICS)
def best_sampling_time(rng: Rng) -> Choice:
    volume, clearance = pick(rng, 30, 60), pick(rng, 3, 8, 0.5)
    k = clearance / volume
    # In units of 1/k. The best of the three may be the first, the second or the last.
    multiples = [(1, 3, 6), (0.1, 1, 5), (0.05, 0.25, 1)][rng.integers(3)]
    times = np.round(4 * np.array(multiples) / k) / 4
    best = times[multiples.index(1)]
    gaps = np.exp(-0.9 * k * times) - np.exp(-1.1 * k * times)
    early = "The level is high then, but how much would it differ if clearance were halved?"
    late = "By then the curves differ by large ratios, but by how many mg/L?"
    return Choice(
        prompt=f"""Concentration follows {BOLUS}, with $V$ = {volume} L known and $CL$ thought to
        be near {clearance} L/h. Residual error has the same SD, in mg/L, at every concentration.
        You may take one level. At which of these times would it say most about $CL$?""",
        inputs=dict(volume=volume, clearance=clearance),
        answer=f"At {best:g} h.",
        mistakes=[
            *(Mistake("too early", f"At {time:g} h.", early) for time in times if time < best),
            *(Mistake("too late", f"At {time:g} h.", late) for time in times if time > best),
            Mistake(
                "timing ignored",
                "At any time, since the error is the same.",
                "The noise is the same, but the gap between different clearances' curves is not.",
            ),
        ],
        solution=f"""A level is informative when different clearances predict concentrations that
        are far apart compared with the error. Early on, the curves have not yet parted, and late
        on they are all near zero. The gap is widest at about $t = V/CL$ = {half_up(1 / k):.1f} h.

        To check this, compare clearances 10% below and 10% above {clearance} L/h. At
        {listed(times, "g")} h their curves differ by {listed(gaps, ".1%")} of the starting
        concentration.""",
    )


@exercise("How many particles count?", part="1", level="easy", objective=DIAGNOSTICS)
def effective_sample_size(rng: Rng) -> Numeric:
    raw = [pick(rng, 1, 4), pick(rng, 5, 15), pick(rng, 30, 70), pick(rng, 8, 25), pick(rng, 1, 5)]
    weights = normalised(raw)
    squares = tidy(weights @ weights)
    return Numeric(
        prompt=f"""After a level is taken into account, five particles have weights in proportion
        to {listed(raw)}. What is their effective sample size?""",
        inputs=dict(relative_weights=raw),
        answer=1 / squares,
        mistakes=[
            Mistake(
                "particles counted",
                len(raw),
                "That is the number of particles. All count in full only if the weights are equal.",
            ),
            Mistake(
                "reciprocal left out",
                squares,
                "That is the sum of the squared weights. Can there be less than one particle?",
            ),
            Mistake(
                "not normalised",
                1 / np.dot(raw, raw),
                "The formula expects weights that sum to one.",
            ),
        ],
        solution=rf"""Divide by the total, {sum(raw)}, to get weights of {listed(weights, ".3f")}.
        The effective sample size is $1 / \sum_i w_i^2$ = 1 / {half_up(squares):.4f}. It would be 5
        for equal weights and 1 if a single particle held everything. So few effective particles
        cannot describe a tail: the remedy is more particles where the posterior lies.""",
    )


@exercise("Weights for drawn particles", part="1", level="medium", objective=FORECASTS)
def importance_weight(rng: Rng) -> Numeric:
    prior, likelihood, proposal = ([pick(rng, 0.05, 0.4, 0.01) for _ in range(3)] for _ in range(3))
    product = np.multiply(prior, likelihood)
    ratios = product / proposal
    require(ratios[0] > 0.05 * ratios.sum())
    return Numeric(
        prompt=f"""Three clearances are drawn for importance sampling. At those values the prior
        density is {listed(prior)}, the likelihood is {listed(likelihood)}, and the density of the
        proposal from which they were drawn is {listed(proposal)}. What share of the total weight
        goes to the first?""",
        inputs=dict(prior=prior, likelihood=likelihood, proposal=proposal),
        answer=100 * normalised(ratios)[0],
        unit="%",
        decimals=1,
        relative_tolerance=0.01,
        mistakes=[
            Mistake(
                "proposal left out",
                100 * normalised(product)[0],
                "Those are the weights for an even grid. Draws crowd where the proposal is high.",
            ),
            Mistake(
                "prior taken for proposal",
                100 * normalised(likelihood)[0],
                "The likelihood alone is right only for draws from the prior.",
            ),
            Mistake(
                "multiplied by proposal",
                100 * normalised(product * proposal)[0],
                "A value that is drawn too often should count for less each time, not more.",
            ),
        ],
        solution=f"""Prior times likelihood, {listed(product, ".4f")}, says how much each value
        deserves. The proposal says how often it is drawn, so divide by that, to get
        {listed(ratios, ".4f")}. The first weight is the first of these over their sum,
        {half_up(ratios.sum()):.4f}. A real calculation does the same with thousands of draws.""",
    )


@exercise("Which mode?", part="1", level="hard", objective=DIAGNOSTICS)
def mode_and_scale(rng: Rng) -> Numeric:
    mode, log_sd = pick(rng, 3, 9, 0.1), pick(rng, 0.2, 0.5, 0.01)
    return Numeric(
        prompt=rf"""A program works with $\ln CL$, whose posterior is normal. It reports the mode
        as a MAP clearance of {mode} L/h, with log-scale SD {log_sd}. A second program has the very
        same posterior, but maximises the density of $CL$ itself. What MAP clearance does it
        report?""",
        inputs=dict(mode=mode, log_sd=log_sd),
        answer=mode * np.exp(-(log_sd**2)),
        unit="L/h",
        mistakes=[
            Mistake(
                "Jacobian left out",
                mode,
                "The median is the same on both scales, but the peak of the density moves.",
            ),
            Mistake(
                "mean for mode",
                mode * np.exp(log_sd**2 / 2),
                "That is the posterior mean of clearance, not the peak of its density.",
            ),
            Mistake(
                "SD for variance",
                mode * np.exp(-log_sd),
                "The shift is in the right direction, but it depends on the log-scale variance.",
            ),
        ],
        solution=f"""The first program compares ranges of clearance with equal ratios, which are
        wider at high clearances. The second compares ranges of equal width, so its peak is lower.
        With a log-scale SD of $s$ it is lower by the factor $e^{{-s^2}}$, which gives
        {mode} × exp(−{log_sd}²).

        Both programs are right, and their MAP forecasts differ. Their posterior predictive
        forecasts agree, because they add up all the probability, however it is cut into ranges.""",
    )


@exercise("A tail probability in code", part="1", level="medium", objective=DECISIONS)
def code_tail_probability(rng: Rng) -> Function:
    def tail_probability(
        forecasts: np.ndarray, weights: np.ndarray, sigma: float, threshold: float
    ) -> float:
        from scipy.stats import norm

        tails = norm.sf(threshold, loc=forecasts, scale=sigma)
        return np.sum(weights * tails)

    def probe() -> list:
        middle = pick(rng, 3, 6, 0.1)
        forecasts = [tidy(middle + shift) for shift in (0, pick(rng, 1, 2, 0.1), -1)]
        return [forecasts, three_weights(rng), pick(rng, 0.3, 0.7, 0.05), tidy(middle + 0.8)]

    return Function(
        prompt="""Particles predict the concentrations in the array `forecasts` and have posterior
        `weights` that sum to one. Residual error is normal, with SD `sigma`. Write a function for
        the posterior predictive probability, from 0 to 1, that the level exceeds `threshold`.""",
        answer=tail_probability,
        probes=[probe() for _ in range(3)],
        mistakes=[
            Mistake(
                "MAP plug-in",
                lambda c, w, sigma, limit: upper_tail(limit, c[w.argmax()], sigma),
                "Your function uses only the heaviest particle. Every particle has a tail.",
            ),
            Mistake(
                "mean plug-in",
                lambda c, w, sigma, limit: upper_tail(limit, w @ c, sigma),
                "Your function averages the forecasts first, which throws away their spread.",
            ),
            Mistake(
                "within variance dropped",
                lambda c, w, sigma, limit: w @ (c > limit),
                "That is the probability for the true concentration. A level has residual error.",
            ),
            Mistake(
                "wrong tail",
                lambda c, w, sigma, limit: 1 - w @ upper_tail(limit, c, sigma),
                "Your function gives the probability of a level below the threshold.",
            ),
        ],
        solution="""Find each particle's tail, then average with the weights. For the first
        step, `norm.sf` gives the area above a value, for a normal curve with a given mean (`loc`)
        and SD (`scale`).""",
    )


@exercise("From a level to a forecast in code", part="1", level="hard", objective=FORECASTS)
def code_update_and_forecast(rng: Rng) -> Function:
    def updated_mean(
        now: np.ndarray, later: np.ndarray, prior: np.ndarray, level: float, sigma: float
    ) -> float:
        weights = prior * np.exp(-0.5 * ((level - now) / sigma) ** 2)
        return np.sum(weights * later) / np.sum(weights)

    def probe() -> list:
        start = pick(rng, 8, 12, 0.1)
        now, later = (np.round(start * np.exp(-np.array([0.1, 0.15, 0.2]) * t), 2) for t in (4, 8))
        level = tidy(round(start * pick(rng, 0.48, 0.62, 0.01), 1))
        return [now, later, three_weights(rng), level, pick(rng, 0.5, 0.9, 0.05)]

    return Function(
        prompt="""Particles with `prior` weights predict the concentrations in the array `now` at
        the sampling time, and those in `later` at a future time. One `level` is measured, with
        normal error of SD `sigma`. Write a function for the posterior predictive mean at the
        future time.""",
        answer=updated_mean,
        probes=[probe() for _ in range(3)],
        mistakes=[
            Mistake(
                "prior left out",
                lambda now, later, prior, y, sigma: updated_mean(now, later, prior**0, y, sigma),
                "Your weights come from the likelihood alone. The prior weights are not equal.",
            ),
            Mistake(
                "level left out",
                lambda now, later, prior, y, sigma: prior @ later,
                "That is the prior predictive mean. The level has not changed your weights.",
            ),
            Mistake(
                "SD for variance",
                lambda now, later, prior, y, sigma: updated_mean(now, later, prior, y, sigma**0.5),
                "In the normal likelihood, a squared residual is divided by the variance.",
            ),
            Mistake(
                "MAP plug-in",
                lambda now, later, p, y, sigma: later[
                    (np.log(p) - ((y - now) / sigma) ** 2 / 2).argmax()
                ],
                "Your function keeps only the heaviest particle. The mean uses them all.",
            ),
        ],
        solution="""Multiply each prior weight by the likelihood of the level, normalise, and
        average the later forecasts. The constant in front of the normal curve's formula is the
        same for every particle, so it cancels in the division and can be left out.""",
    )


@exercise("Say what is conditioned on", part="1", level="medium", objective=VARIANCE)
def report_a_forecast(rng: Rng) -> Written:
    return Written(
        prompt="""After one level, a colleague estimates a patient's clearance by MAP and writes:
        "The next level will be 3.0 ± 0.4 mg/L, so a level above 4 mg/L is all but impossible."
        The 0.4 mg/L is the residual SD. In three or four sentences, say what is wrong, what you
        would report instead, and what your report would still assume.""",
        rubric=[
            "Says that ± 0.4 treats clearance as known, so that the between variance is missing.",
            "Says that the risk of a high level is understated, as slow clearances are ignored.",
            "Proposes a posterior predictive probability or quantile interval.",
            "Names something that is still assumed, such as the volume, the doses or the model.",
        ],
        solution="""The statement holds only if the MAP clearance is the patient's true clearance:
        it has the within variance and none of the between variance. After one level, slower
        clearances remain plausible, and they are just the ones that give high levels, so the tail
        is understated. I would report the posterior predictive probability of exceeding 4 mg/L,
        with an interval from the mixture's quantiles. I would add that these still take the
        volume, the dosing history, the residual SD and the model's structure as known.""",
    )


@exercise("Two error SDs for one assay", part="1", level="hard", objective=DIAGNOSTICS)
def two_error_sds(rng: Rng) -> Written:
    return Written(
        prompt="""An analysis weights its particles with a residual SD of 0.934 mg/L, but forecasts
        the next level, from the same assay, with an SD of 0.4 mg/L. It finds a far larger chance
        of a high level by the posterior predictive forecast than by MAP. Explain how each of the
        two SDs widens that gap, and how you would find out whether the conclusion stands.""",
        rubric=[
            "The large SD in the update leaves much posterior weight on slow clearance.",
            "The small SD in the forecast makes the MAP tail very thin.",
            "Proposes repeating the analysis with one SD in both steps, and comparing decisions.",
        ],
        solution="""The large SD makes the level look uninformative, so much weight stays on slow
        clearance and the predictive tail is heavy. The small SD then makes the MAP forecast, whose
        only spread is residual, very narrow. Both choices widen the gap. Unless there is a reason
        for the errors to differ, I would repeat the analysis with each SD used in both steps and
        see whether the decision changes. A real gap can survive this check: with a precise assay,
        a sample taken very early still says little about clearance.""",
    )
