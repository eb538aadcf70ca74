"""Exercises for Chapter 2: model averaging."""

from dataclasses import asdict, dataclass

import numpy as np
from scipy import special

from pkcourse.bank.common import (
    TABLE_TOLERANCE,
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
from pkforecast import Forecast

WEIGHTS = "Compute model probabilities and say what they mean"
MOMENTS = "Find the mean and variance of a model average"
TAILS = "Take tails and intervals from the mixture"
LIMITS = "Judge when a model average can be trusted"


@dataclass(frozen=True)
class Models:
    """Three normal forecasts, the least probable of which is also the highest and the widest.

    The moments are short decimals, and are tidied so that every machine rounds them alike.
    """

    weights: list[float]
    means: list[float]
    sds: list[float]

    @classmethod
    def drawn(cls, rng: Rng) -> "Models":
        first = pick(rng, 30, 50)
        means = [first, first + pick(rng, 2, 7), first + pick(rng, 14, 24)]
        sds = [pick(rng, 4, 6, 0.5), pick(rng, 4, 6, 0.5), pick(rng, 6, 9, 0.5)]
        return cls(three_weights(rng), means, sds)

    @property
    def mean(self) -> float:
        return tidy(np.dot(self.weights, self.means))

    @property
    def within(self) -> float:
        return tidy(np.dot(self.weights, np.square(self.sds)))

    @property
    def between(self) -> float:
        return tidy(np.dot(self.weights, np.subtract(self.means, self.mean) ** 2))

    @property
    def sd(self) -> float:
        return np.sqrt(self.within + self.between)

    def __str__(self) -> str:
        return (
            "Emax, sigmoid Emax and linear models have posterior probabilities "
            f"{listed(self.weights)}. Their forecasts of a new patient's response at the target "
            f"exposure are normal, with means of {listed(self.means)} units and SDs of "
            f"{listed(self.sds)} units."
        )


@exercise("From evidence to weights", part="2", level="medium", objective=WEIGHTS)
def model_weight(rng: Rng) -> Numeric:
    prior, base = three_weights(rng), pick(rng, -900, -780)
    log_evidence = [tidy(base + pick(rng, low, low + 1.5, 0.1)) for low in (-1, 0.6, -1.5)]
    relative = np.exp(np.subtract(log_evidence, max(log_evidence)))
    weights = normalised(prior * relative)
    return Numeric(
        prompt=f"""Models A, B and C have prior probabilities {listed(prior)}. The natural
        logarithms of their marginal likelihoods are {listed(log_evidence)}. What is the posterior
        probability of model B?""",
        inputs=dict(prior=prior, log_evidence=log_evidence),
        answer=100 * weights[1],
        unit="%",
        decimals=1,
        mistakes=[
            Mistake(
                "prior left out",
                100 * normalised(relative)[1],
                "You compared the evidence alone, as though the models had equal priors.",
            ),
            Mistake(
                "logs used as evidence",
                100 * normalised(np.multiply(prior, log_evidence))[1],
                "That is the prior, or very near it. Go back from logarithms to likelihoods "
                "before you weight.",
            ),
            Mistake(
                "differences halved",
                100 * normalised(prior * np.sqrt(relative))[1],
                "Halving is for criteria such as BIC. These are log likelihoods already.",
            ),
        ],
        solution=f"""Taking exp of these numbers directly gives zero on a computer. Only ratios
        matter, so subtract the largest first, and then take exp. The relative marginal
        likelihoods are {listed(relative, ".4f")}. Multiplying by the priors gives
        {listed(prior * relative, ".4f")}, and dividing by their sum gives
        {listed(weights, ".1%")}.""",
    )


@exercise("What a weight means", part="2", level="easy", objective=WEIGHTS)
def meaning_of_a_weight(rng: Rng) -> Choice:
    return Choice(
        prompt="""Of three candidate exposure-response models, the Emax model has posterior
        probability 0.95. What follows?""",
        answer="Priors and data together favour it strongly over the other two candidates.",
        mistakes=[
            Mistake(
                "relative taken as absolute",
                "It fits the data well, so there is little need to look at its residuals.",
                "Weights sum to one even when every candidate fits badly.",
            ),
            Mistake(
                "weight taken as coverage",
                "Its prediction intervals will hold about 95% of future patients' responses.",
                "A weight compares models. It is not a statement about any interval.",
            ),
            Mistake(
                "small weights dismissed",
                "The other two candidates can add little, in proportion, to any tail probability.",
                "Suppose that the Emax model's own tail is almost zero. Where is the rest from?",
            ),
        ],
        solution="""A model's posterior probability assumes that one of the candidates is right,
        and depends on the priors. The best of three poor models can reach 0.95, so we must still
        check how well it fits, and how often its intervals hold what happens. The remaining 0.05
        can still supply nearly all of a small tail probability.""",
    )


@exercise("The averaged mean", part="2", level="easy", objective=MOMENTS)
def averaged_mean(rng: Rng) -> Numeric:
    models = Models.drawn(rng)
    precision_weights = normalised(np.divide(models.weights, np.square(models.sds)))
    return Numeric(
        prompt=f"{models} What is the mean of the model-averaged forecast?",
        inputs=asdict(models),
        answer=models.mean,
        unit="response units",
        relative_tolerance=0.002,
        mistakes=[
            Mistake(
                "model selection",
                models.means[0],
                "That is the most probable model's forecast. Averaging keeps the others too.",
            ),
            Mistake(
                "weights ignored",
                np.mean(models.means),
                "You gave the models equal shares, but their probabilities differ.",
            ),
            Mistake(
                "precision weighting",
                precision_weights @ models.means,
                "You gave the narrower forecasts more weight. A model's weight is its posterior "
                "probability alone.",
            ),
        ],
        solution=rf"""The mean of a mixture is $\mu = \sum_m w_m \mu_m$ =
        {weighted_sum(models.weights, models.means, "g")}. The SDs do not enter. The result lies
        {models.mean - models.means[0]:.2f} units above what selecting the most probable model
        would give.""",
    )


@exercise("The averaged SD", part="2", level="medium", objective=MOMENTS)
def averaged_sd(rng: Rng) -> Numeric:
    models = Models.drawn(rng)
    within, between = models.within, models.between
    squares = np.subtract(models.means, models.mean) ** 2
    return Numeric(
        prompt=f"{models} What is the SD of the model-averaged forecast?",
        inputs=asdict(models),
        answer=models.sd,
        unit="response units",
        mistakes=[
            Mistake(
                "between variance dropped",
                np.sqrt(within),
                "That is the spread within the models. They also disagree about the mean.",
            ),
            Mistake(
                "SDs averaged",
                np.dot(models.weights, models.sds),
                "Averaging SDs mixes the wrong quantity, and leaves out the models' disagreement.",
            ),
            Mistake(
                "within variance dropped",
                np.sqrt(between),
                "That is the spread of the models' means. Each model is uncertain in itself too.",
            ),
            Mistake(
                "SD for variance",
                np.sqrt(np.dot(models.weights, models.sds) + between),
                "The models' spreads are given as SDs, but the within term averages variances.",
            ),
            variance_for_sd(within + between),
        ],
        solution=rf"""The mean is $\mu$ = {models.mean:.2f}. The within variance is
        $\sum_m w_m v_m$ = {weighted_sum(models.weights, np.square(models.sds), "g")} =
        {half_up(within):.2f}. The between variance is $\sum_m w_m (\mu_m - \mu)^2$ =
        {weighted_sum(models.weights, squares, ".2f")} = {between:.2f}.

        The SD is the square root of their sum, {half_up(within + between):.2f}. Disagreement
        between the models accounts for {between / (within + between):.0%} of the variance.""",
    )


@exercise("Predictions, not parameters", part="2", level="medium", objective=MOMENTS)
def average_predictions(rng: Rng) -> Numeric:
    weight, exposure = pick(rng, 0.55, 0.75, 0.05), pick(rng, 20, 60, 5)
    weights = [weight, tidy(1 - weight)]
    emax, ec50 = [pick(rng, 50, 70), pick(rng, 110, 160)], [pick(rng, 4, 10), pick(rng, 50, 90)]
    effects = np.multiply(emax, exposure) / np.add(ec50, exposure)
    blended = np.dot(weights, emax) * exposure / (np.dot(weights, ec50) + exposure)
    return Numeric(
        prompt=rf"""Two models give the mean response at exposure $x$ as
        $E_{{\max}}\, x / (EC_{{50}} + x)$, and have posterior probabilities {listed(weights)}.
        Their values of $E_{{\max}}$ are {listed(emax)} units, and of $EC_{{50}}$ {listed(ec50)}
        mg/L; take these as known within each model. What is the model-averaged mean response at
        {exposure} mg/L?""",
        inputs=dict(weights=weights, emax=emax, ec50=ec50, exposure=exposure),
        answer=effects @ weights,
        unit="response units",
        decimals=1,
        mistakes=[
            Mistake(
                "parameters averaged",
                blended,
                "You averaged the parameters. That makes a third curve, which neither model "
                "proposed.",
            ),
            Mistake(
                "model selection",
                effects[0],
                "That is the more probable model's prediction. Averaging keeps the other too.",
            ),
            Mistake(
                "weights ignored",
                effects.mean(),
                "You gave the models equal shares, but their probabilities differ.",
            ),
        ],
        solution=f"""Predict with each model, then average:
        {weighted_sum(weights, effects, ".2f")}. Averaging the parameters gives
        {half_up(blended):.1f} units instead, from a third curve that neither model proposed.
        Between models of different forms it could not even be attempted: a linear model has no
        plateau to average.""",
    )


@exercise("The averaged tail", part="2", level="medium", objective=TAILS)
def averaged_tail(rng: Rng) -> Numeric:
    models = Models.drawn(rng)
    threshold = models.means[0] + pick(rng, 8, 14)
    tails = upper_tail(threshold, models.means, models.sds)
    return Numeric(
        prompt=f"""{models} What is the model-averaged probability of a response above
        {threshold} units?""",
        inputs=asdict(models) | dict(threshold=threshold),
        answer=100 * tails @ models.weights,
        unit="%",
        decimals=1,
        relative_tolerance=TABLE_TOLERANCE,
        mistakes=[
            Mistake(
                "model selection",
                100 * tails[0],
                "That is the most probable model's tail. A less probable model can matter more.",
            ),
            Mistake(
                "mixture taken as normal",
                100 * upper_tail(threshold, models.mean, models.sd),
                "You used one normal curve with the right mean and SD, but those do not fix a "
                "mixture's tails.",
            ),
            Mistake(
                "weights ignored",
                100 * tails.mean(),
                "You gave the three tails equal shares, but the models' probabilities differ.",
            ),
        ],
        solution=f"""For the three models the threshold lies at $z$ =
        {listed(np.subtract(threshold, models.means) / models.sds, ".2f")}, with upper tails
        {listed(tails, ".4f")}. Probabilities, unlike quantiles, can be averaged:
        {weighted_sum(models.weights, tails, ".4f")}. Selecting the most probable model would
        report {tails[0]:.2%}.""",
    )


@exercise("Whose tail is it?", part="2", level="medium", objective=TAILS)
def tail_share(rng: Rng) -> Numeric:
    models = Models.drawn(rng)
    threshold = models.means[0] + pick(rng, 10, 16)
    tails = upper_tail(threshold, models.means, models.sds)
    parts = tails * models.weights
    require(normalised(parts)[2] > 0.5)
    return Numeric(
        prompt=f"""{models} What share of the model-averaged probability of a response above
        {threshold} units comes from the linear model?""",
        inputs=asdict(models) | dict(threshold=threshold),
        answer=100 * normalised(parts)[2],
        unit="%",
        decimals=0,
        mistakes=[
            Mistake(
                "weight for share",
                100 * models.weights[2],
                "That is the model's share of the whole forecast, not of this tail.",
            ),
            Mistake(
                "own tail for share",
                100 * tails[2],
                "That is the tail probability if the linear model is right, not its share.",
            ),
            Mistake(
                "weights ignored",
                100 * normalised(tails)[2],
                "You compared the three tails without weighting them by the models' probabilities.",
            ),
        ],
        solution=f"""The models' own tails are {listed(tails, ".4f")}. Times the weights, they
        contribute {listed(parts, ".4f")}, which sum to {parts.sum():.4f}. The share is the last
        contribution divided by that sum.

        This is Bayes' rule again: it is the probability that the linear model would have if you
        learnt only that a response had exceeded the threshold. The least probable model supplies
        most of the risk, so its extrapolation is the one to examine.""",
    )


@exercise("The end of an interval", part="2", level="hard", objective=TAILS)
def averaged_upper_limit(rng: Rng) -> Numeric:
    models = Models.drawn(rng)
    limits = np.add(models.means, np.multiply(Z975, models.sds))
    averaged = limits @ models.weights
    answer = float(Forecast(models.means, models.sds, models.weights).icdf(0.975))
    tails = upper_tail(answer, models.means, models.sds)
    require(normalised(tails * models.weights)[2] > 0.9)
    left_above = upper_tail(averaged, models.means, models.sds) @ models.weights
    return Numeric(
        prompt=f"""{models} What is the upper end of the equal-tailed 95% interval of the
        model-averaged forecast? Use trial and error, or let a program search.""",
        inputs=asdict(models),
        answer=answer,
        unit="response units",
        decimals=1,
        mistakes=[
            Mistake(
                "averaged endpoints",
                averaged,
                "You averaged the models' limits. It is their CDFs that can be averaged.",
            ),
            Mistake(
                "mixture taken as normal",
                models.mean + Z975 * models.sd,
                "Mean plus 1.96 SD suits a normal distribution, but this mixture is skewed.",
            ),
            Mistake(
                "model selection",
                limits[0],
                "That is the most probable model's limit. The linear model reaches further.",
            ),
            Mistake(
                "widest limit",
                limits[2],
                "That limit leaves 2.5% of one model above it, and far less of the mixture.",
            ),
        ],
        solution=rf"""Solve $\sum_m w_m F_m(q) = 0.975$ for $q$. So far out, nearly all of the tail
        belongs to the linear model, which must then have about 0.025 / {models.weights[2]} =
        {0.025 / models.weights[2]:.3f} of its own probability above $q$: a good first guess. At
        $q$ = {answer:.2f} the three tails are {listed(tails, ".4f")}, and their weighted sum is
        0.025.

        Averaging the models' own limits gives {averaged:.1f} units, which leaves {left_above:.1%}
        above it instead of 2.5%.""",
    )


@exercise("What can be averaged?", part="2", level="easy", objective=LIMITS)
def matching_targets(rng: Rng) -> Choice:
    return Choice(
        prompt="""You need a model-averaged interval for a new patient's response at one exposure.
        Model A's program gives a distribution for a new patient's response there. Model B's gives
        a distribution for the population's mean response there. What should you do?""",
        answer="Add between-patient and residual variation to B's forecast, then average.",
        mistakes=[
            Mistake(
                "targets mixed",
                "Average them as they are, since both are in the same units of response.",
                "The units match, but do the two distributions describe the same unknown?",
            ),
            Mistake(
                "mean for patient",
                "Remove between-patient and residual variation from A's forecast, then average.",
                "The two would then match, but would they answer the question that was asked?",
            ),
            Mistake(
                "precision weighting",
                "Give B more weight, since its distribution is narrower, then average.",
                "Weights come from priors and evidence. Ask why B's distribution is narrow.",
            ),
        ],
        solution="""Every component must forecast the same quantity, and it must be the one you
        need. Uncertainty about a population mean shrinks towards zero as a study grows, but
        patients go on differing from each other. Mixing in B's distribution as it stands would
        give an interval that is too narrow for a patient.""",
    )


@exercise("Copies join the set", part="2", level="medium", objective=WEIGHTS)
def duplicated_model(rng: Rng) -> Numeric:
    linear, copies = pick(rng, 0.2, 0.6, 0.01), pick(rng, 2, 5)
    emax = tidy(1 - linear)
    total = linear + (copies + 1) * emax
    return Numeric(
        prompt=f"""With equal priors, a linear model and an Emax model have posterior probabilities
        {linear} and {emax}. A colleague adds {copies} more models, which are the Emax model written
        in other ways, with exactly its marginal likelihood. All the models are again given equal
        priors. What is the linear model's posterior probability now?""",
        inputs=dict(linear=linear, emax=emax, copies=copies),
        answer=100 * linear / total,
        unit="%",
        decimals=1,
        mistakes=[
            Mistake(
                "candidate set ignored",
                100 * linear,
                "The data are the same, but what has happened to the prior on the Emax shape?",
            ),
            Mistake(
                "evidence left out",
                100 / (copies + 2),
                "That is the new prior probability. The evidence still counts.",
            ),
            Mistake(
                "original not counted",
                100 * linear / (linear + copies * emax),
                "The first Emax model is still in the set, beside its copies.",
            ),
        ],
        solution=f"""With equal priors, weights are in proportion to marginal likelihoods: {linear}
        for the linear model, and {emax} for each of {copies + 1} Emax models. They sum to
        {total:.2f}, so the linear model has {linear} / {total:.2f}.

        No new data arrived. Equal priors over a list are not neutral, since they favour whichever
        shape is listed most often. Give each shape a prior, and divide it among its versions.""",
    )


@exercise("A vaguer prior", part="2", level="hard", objective=WEIGHTS)
def wider_parameter_prior(rng: Rng) -> Numeric:
    weight, old = pick(rng, 0.6, 0.95, 0.01), pick(rng, 100, 200, 50)
    factor = pick(rng, 3, 12)
    odds = weight / (1 - weight) / factor
    return Numeric(
        prompt=rf"""An Emax model has posterior probability {weight} against its only rival, a
        linear model. Its prior for $E_{{\max}}$ is uniform from zero to {old} units, and the
        likelihood is negligible above that range. To be "less informative", you extend the range
        to {old * factor} units and change nothing else. What is the Emax model's posterior
        probability now?""",
        inputs=dict(weight=weight, old_limit=old, new_limit=old * factor),
        answer=100 * odds / (1 + odds),
        unit="%",
        decimals=1,
        mistakes=[
            Mistake(
                "prior width ignored",
                100 * weight,
                "The parameter's posterior is unchanged, but the marginal likelihood averages "
                "over its prior.",
            ),
            Mistake(
                "not normalised",
                100 * weight / factor,
                "The factor acts on the odds. The two probabilities must still sum to one.",
            ),
            Mistake(
                "vagueness rewarded",
                100 * weight * factor / (weight * factor + 1 - weight),
                "The added prior mass lies where the fit is poor. Does that help the model?",
            ),
        ],
        solution=f"""The marginal likelihood is the likelihood averaged over the prior. The prior
        density is now {factor} times lower wherever the likelihood matters, so the marginal
        likelihood is {factor} times lower too. The odds fall from {odds * factor:.3f} to
        {half_up(odds):.3f}, and the probability is the odds divided by one plus the odds.

        The Emax model's own forecasts have not moved, because the data rule out the added range.
        Had they left it open, its forecasts beyond the data would have changed as well.""",
    )


@exercise("AIC weights", part="2", level="medium", objective=WEIGHTS)
def aic_weight(rng: Rng) -> Numeric:
    simple, gain, n = pick(rng, 180, 320, 0.1), pick(rng, 0.5, 5, 0.1), pick(rng, 30, 120, 10)
    deviances = [simple, tidy(simple - gain)]
    difference = 2 - gain

    def weight_if(excess: float) -> float:
        return 100 / (1 + np.exp(excess / 2))

    return Numeric(
        prompt=rf"""An Emax model and a sigmoid Emax model, which has one more parameter, are
        fitted to {n} patients. Their minimised values of $-2 \ln L$ are {listed(deviances)}. What
        is the AIC weight of the sigmoid model?""",
        inputs=dict(patients=n, deviances=deviances),
        answer=weight_if(difference),
        unit="%",
        decimals=1,
        mistakes=[
            Mistake(
                "penalty left out",
                weight_if(-gain),
                "The larger model always fits at least as well. AIC charges for its parameter.",
            ),
            Mistake(
                "BIC for AIC",
                weight_if(np.log(n) - gain),
                "That is the BIC weight. AIC's penalty does not depend on the number of patients.",
            ),
            Mistake(
                "difference not halved",
                weight_if(2 * difference),
                "AIC is on the scale of minus twice the log likelihood. Undo that factor.",
            ),
        ],
        solution=rf"""AIC is $-2 \ln L$ plus twice the number of parameters, so the sigmoid
        model's AIC minus the Emax model's is $\Delta$ = 2 − {gain} = {difference:.1f}. Weights are
        in proportion to $e^{{-\mathrm{{AIC}}/2}}$, which gives $1 / (1 + e^{{\Delta/2}})$.

        BIC charges $\ln n$ for the parameter and gives {weight_if(np.log(n) - gain):.1f}%. The two
        answer different questions: AIC estimates predictive accuracy, while BIC roughly
        approximates a marginal likelihood.""",
    )


@exercise("When every candidate is wrong", part="2", level="hard", objective=LIMITS)
def stacking_or_probabilities(rng: Rng) -> Choice:
    return Choice(
        prompt="""Neither of two candidate models is true. One predicts a little better than the
        other, and a blend of their forecasts predicts better than either. As the study grows very
        large, what happens to the posterior model probabilities and to the stacking weights?""",
        answer="The probabilities go to one and zero; the stacking weights settle on a blend.",
        mistakes=[
            Mistake(
                "probabilities taken as a blend",
                "Both the probabilities and the stacking weights settle on the best blend.",
                "Each new patient multiplies the odds again. What does a small, steady edge do?",
            ),
            Mistake(
                "stacking taken as selection",
                "Both the probabilities and the stacking weights go to one and zero.",
                "Stacking chooses weights so that the combined forecast predicts new data well.",
            ),
            Mistake(
                "roles swapped",
                "The probabilities settle on a blend; the stacking weights go to one and zero.",
                "Ask what question each set of weights is chosen to answer.",
            ),
        ],
        solution="""Each patient multiplies the posterior odds by the ratio of the two models'
        densities, so even a slight edge ends in near certainty, and averaging turns into selection.
        Posterior probabilities ask which candidate is true, assuming that one is. Stacking asks
        which mixture predicts held-out data best, and so can keep both. Neither can vouch for
        exposures outside the data.""",
    )


@exercise("The averaged variance in code", part="2", level="medium", objective=MOMENTS)
def code_mixture_variance(rng: Rng) -> Function:
    def mixture_variance(weights: np.ndarray, means: np.ndarray, sds: np.ndarray) -> float:
        mean = np.sum(weights * means)
        within = np.sum(weights * sds**2)
        between = np.sum(weights * (means - mean) ** 2)
        return within + between

    return Function(
        prompt="""Models with posterior probabilities `weights` give forecasts with the `means` and
        `sds` in two more arrays. Write a function for the variance of the model-averaged
        forecast.""",
        answer=mixture_variance,
        probes=[list(vars(Models.drawn(rng)).values()) for _ in range(3)],
        mistakes=[
            Mistake(
                "between variance dropped",
                lambda w, means, sds: w @ sds**2,
                "Your function has the spread within the models, but not their disagreement.",
            ),
            Mistake(
                "SD for variance",
                lambda w, means, sds: mixture_variance(w, means, np.sqrt(sds)),
                "The arguments are SDs, but the within term averages variances.",
            ),
            Mistake(
                "weights squared",
                lambda w, means, sds: w**2 @ sds**2,
                "That is the variance of a weighted sum of independent draws. In a mixture, just "
                "one model produces the response.",
            ),
            Mistake(
                "SD returned",
                lambda w, means, sds: np.sqrt(mixture_variance(w, means, sds)),
                "Your function returns the standard deviation. The question asks for the variance.",
            ),
        ],
        solution="""This is the law of total variance, with the model as the unknown. It holds for
        components of any shape, as long as their variances are finite.""",
    )


@exercise("A mixture quantile in code", part="2", level="hard", objective=TAILS)
def code_mixture_quantile(rng: Rng) -> Function:
    def mixture_quantile(
        weights: np.ndarray, means: np.ndarray, sds: np.ndarray, p: float
    ) -> float:
        from scipy.optimize import brentq
        from scipy.special import ndtr, ndtri

        def excess(q: float) -> float:
            return np.sum(weights * ndtr((q - means) / sds)) - p

        own = means + sds * ndtri(p)
        return brentq(excess, own.min() - 1, own.max() + 1)

    return Function(
        prompt="""Models with posterior probabilities `weights` give normal forecasts with the
        `means` and `sds` in two more arrays. Write a function for the value below which the
        model-averaged forecast has probability `p`. Simulation is too rough, so search for it.
        `brentq(f, low, high)`, from `scipy.optimize`, does the trial and error: it returns the
        value between `low` and `high` at which your function `f` is zero.""",
        answer=mixture_quantile,
        probes=[[*vars(Models.drawn(rng)).values(), p] for p in (0.05, 0.5, 0.975)],
        mistakes=[
            Mistake(
                "averaged endpoints",
                lambda w, means, sds, p: w @ (means + sds * special.ndtri(p)),
                "Your function averages the models' quantiles. It is CDFs that can be averaged.",
            ),
            Mistake(
                "mixture taken as normal",
                lambda w, means, sds, p: w @ means + special.ndtri(p) * Models(w, means, sds).sd,
                "Your function uses one normal curve. A mean and SD do not fix a mixture's shape.",
            ),
        ],
        solution="""The mixture's CDF is the weighted average of the models' CDFs, and it only
        rises, so it crosses `p` once. The crossing lies between the smallest and the largest of
        the models' own quantiles, so the search can start from just outside those two. `ndtr`
        and `ndtri` are the standard normal CDF and its inverse.""",
    )


@exercise("A confident extrapolation", part="2", level="medium", objective=LIMITS)
def confident_extrapolation(rng: Rng) -> Written:
    return Written(
        prompt="""A study observed exposures up to 40 mg/L. Three models, all of which level off,
        agree closely at 120 mg/L, and their average has a narrow interval there. A colleague says:
        "We have allowed for model uncertainty, so this interval can be trusted." Reply in three or
        four sentences, and propose two checks.""",
        rubric=[
            "Says that averaging covers only the candidates, and that they all assume a plateau.",
            "Says that the weights reflect fit up to 40 mg/L, and cannot vouch for 120 mg/L.",
            "Proposes a check that could fail, such as adding a plausible model with no plateau.",
            "Proposes a second, such as varying the priors or collecting higher exposures.",
        ],
        solution="""The average allows only for the disagreement among its candidates, and these
        three agree because they share the assumption of a plateau. Their weights were earned below
        40 mg/L and say little about 120 mg/L. I would add a model that fits the observed range but
        goes on rising, and see how far the interval and the decision move. I would also vary the
        priors on models and parameters, showing each model's forecast beside the average. If the
        decision changes, what is needed is data at higher exposure.""",
    )


@exercise("Evidence on a grid", part="2", level="medium", objective=WEIGHTS)
def grid_evidence(rng: Rng) -> Numeric:
    prior, rival = three_weights(rng), pick(rng, 3, 8)
    likelihoods = [pick(rng, 1, 4), pick(rng, 5, 12), pick(rng, 14, 30)]
    evidence = tidy(np.dot(prior, likelihoods))
    require(abs(evidence / rival - 1) > 0.1)
    return Numeric(
        prompt=f"""A linear model allows three slopes, with prior weights {listed(prior)}. Their
        likelihoods for a study's data are {listed(likelihoods)}, in some common unit. A rival model
        has no unknown parameter, and its likelihood in that unit is {rival}. What is the Bayes
        factor for the linear model against the rival?""",
        inputs=dict(prior=prior, likelihoods=likelihoods, rival=rival),
        answer=evidence / rival,
        mistakes=[
            Mistake(
                "best fit for evidence",
                max(likelihoods) / rival,
                "That credits the model with its best slope, as though it had known it in advance.",
            ),
            Mistake(
                "prior left out",
                np.mean(likelihoods) / rival,
                "You averaged the likelihoods equally, but the slopes' prior weights differ.",
            ),
            Mistake(
                "ratio upside down",
                rival / evidence,
                "That is the Bayes factor for the rival against the linear model.",
            ),
        ],
        solution=f"""The evidence is the likelihood averaged over the prior:
        {weighted_sum(prior, likelihoods, "g")} = {evidence:g}. The rival has nothing to average
        over, so the Bayes factor is {evidence:g} / {rival}, and the data favour the
        {"linear model" if evidence > rival else "rival"}. The linear model's best slope fits
        better than the rival does, but had the least prior weight. Its Occam factor is
        {evidence:g} / {max(likelihoods)} = {half_up(evidence / max(likelihoods)):.2f}.""",
    )


@exercise("The price of averaging", part="2", level="easy", objective=LIMITS)
def price_of_averaging(rng: Rng) -> Choice:
    return Choice(
        prompt="""A combination is forbidden if its forecast risk is above a small limit. In
        simulated studies of a combination that is really safe, averaged intervals cover the truth
        better than the selected model's, yet averaging forbids it far more often. What should you
        do before you choose between the methods?""",
        answer="Simulate an unsafe combination too, and weigh missed hazards against false alarms.",
        mistakes=[
            Mistake(
                "coverage taken as enough",
                "Nothing more: the method with the better coverage makes the better decisions.",
                "An interval can hold the truth and still reach across the threshold.",
            ),
            Mistake(
                "one world taken as enough",
                "Nothing more: the method with fewer false alarms makes the better decisions.",
                "A rule that allows everything would raise no false alarms at all.",
            ),
            Mistake(
                "small weights dismissed",
                "Drop the low-weight model that causes the alarms, and then average the rest.",
                "What would happen in a world where that model is the right one?",
            ),
        ],
        solution="""A safe world can show only one kind of error. Averaging raises false alarms
        there because it keeps alive a model that the data have not ruled out, and for the same
        reason it misses fewer hazards where that model is right. Which method is better depends on
        how likely each world is, and on what each error costs.""",
    )
