"""Exercises for Lab 1, on the records of its 59 infants."""

from functools import cache

import numpy as np

from pkcourse.bank.common import TABLE_TOLERANCE, upper_tail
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
from pkforecast import Fit, Patient, datasets, models

RECORD = "Compute a concentration from a real dosing record"
DOSING = "Choose a dose by its probability of reaching a target"
CALIBRATION = "Judge forecasts against held-out levels"


@cache
def _infants() -> list[Patient]:
    return list(datasets.phenobarbital().values())


@cache
def _fit(place: int, levels: int) -> Fit:
    return models.phenobarbital.fit(_infants()[place].first_levels(levels))


def _any_infant(rng: Rng) -> tuple[int, Patient]:
    place = pick(rng, 0, len(_infants()) - 1)
    return place, _infants()[place]


@exercise("The chance of hitting the window", part="lab1", level="medium", objective=DOSING)
def target_attainment(rng: Rng) -> Numeric:
    place, infant = _any_infant(rng)
    fit = _fit(place, len(infant.levels))
    typical = models.phenobarbital.typical_values(infant)["CL"]
    median = tidy(round(1000 * typical * np.exp(fit.eta_mean[0]), 1))
    log_sd = tidy(round(fit.eta_cov[0, 0] ** 0.5, 2))
    low, high = pick(rng, 15, 20), pick(rng, 25, 30)
    dose = tidy(round(median * 12 * pick(rng, low + 1, high - 1) / 1000, 1))
    centre = 1000 * dose / (12 * median)
    z = np.log(np.array([low, high]) / centre) / log_sd
    above = upper_tail(z, 0, 1)
    require(above[0] - above[1] < 0.96 and above[1] > 0.01)
    return Numeric(
        prompt=rf"""Given all the levels of infant {infant.id} in the phenobarbital study, the
        posterior of clearance is close to log-normal, with median {median} mL/h and log-scale SD
        {log_sd}. A dose of $D$ = {dose} mg is to be given every $\tau$ = 12 h, so that the average
        concentration at steady state is $D / (CL\,\tau)$. What is the probability that this lies
        in a target window of {low} to {high} mg/L?""",
        inputs=dict(median=median, log_sd=log_sd, dose=dose, interval=12, low=low, high=high),
        answer=100 * (above[0] - above[1]),
        unit="%",
        decimals=1,
        relative_tolerance=TABLE_TOLERANCE / 2,
        mistakes=[
            Mistake(
                "MAP plug-in",
                100,
                "The central forecast is in the window, but clearance is not known exactly.",
            ),
            Mistake(
                "window missed",
                100 * (1 - above[0] + above[1]),
                "That is the probability of falling outside the window.",
            ),
            Mistake(
                "one limit only",
                100 * above[0],
                "You removed the concentrations that are too low, but not those that are too high.",
            ),
        ],
        solution=rf"""In L/h the median clearance is {median / 1000:.4f}, so the median
        concentration is {centre:.2f} mg/L. Its logarithm is a constant minus $\ln CL$, and so is
        normal with the same SD, {log_sd}. The window's ends lie at $z$ = {listed(z, ".3f")}, which
        leaves {1 - above[0]:.1%} below and {above[1]:.1%} above.

        The best dose would put the median half way between the window's ends on the log scale.
        That centre, {np.sqrt(low * high):.1f} mg/L, makes the two risks equal.""",
    )


@exercise("Reading a PIT histogram", part="lab1", level="medium", objective=CALIBRATION)
def pit_histogram(rng: Rng) -> Choice:
    # For each fault: the shares of PIT values in the lowest and highest tenths, and its picture.
    faults = {
        "too narrow": (pick(rng, 17, 24), pick(rng, 17, 24), "too many values at both ends"),
        "too wide": (pick(rng, 2, 4), pick(rng, 2, 4), "too few values at both ends"),
        "too high": (pick(rng, 24, 34), pick(rng, 2, 4), "an excess at the low end only"),
        "too low": (pick(rng, 2, 4), pick(rng, 24, 34), "an excess at the high end only"),
    }
    fault = list(faults)[rng.integers(len(faults))]
    lowest, highest, picture = faults[fault]
    return Choice(
        prompt=f"""A level's PIT value is the forecast probability of a level at or below it. Among
        thousands of virtual infants, {lowest}% of PIT values fall in the lowest tenth of the range
        and {highest}% in the highest tenth. What is the main fault of the forecasts?""",
        inputs=dict(lowest=lowest, highest=highest),
        answer=f"They are {fault}.",
        mistakes=[
            Mistake(
                f"read as {name}", f"They are {name}.", f"Forecasts that are {name} give {sign}."
            )
            for name, (_, _, sign) in faults.items()
            if name != fault
        ],
        solution=f"""Calibrated forecasts put 10% of PIT values in each tenth. A low value means
        that the level fell low in its forecast, and a high value that it fell high. Here we see
        {picture}, so these forecasts are {fault}. Compare the two faults that the lab showed. The
        MAP forecast is too narrow, and so fills both ends. An unrecorded missed dose makes
        levels lower than forecast, and fills the low end.""",
    )


@exercise("What does the coverage show?", part="lab1", level="hard", objective=CALIBRATION)
def coverage_evidence(rng: Rng) -> Written:
    return Written(
        prompt="""In the phenobarbital study, 90% intervals made from each infant's first level hold
        75 of 96 later levels by MAP and 82 by the posterior predictive forecast. Their root mean
        squared errors are about equal. The population model was fitted to these same infants. What
        can you conclude, and what can you not? Answer in four or five sentences.""",
        rubric=[
            "Says that predictive coverage is nearer to 90% than the MAP's.",
            "Says that the gain lies in the spread, not in the accuracy of the centre.",
            "Notes that the sample is small, or that one infant's levels are not independent.",
            "Notes that reusing the infants flatters both methods, and asks for new patients.",
        ],
        solution="""The predictive intervals come nearer to their promise, 85% against 78%, and
        their shortfall could be chance. The equal errors show that the centres are much the same,
        so any gain is in honesty about spread. The difference is only seven levels, and levels
        from one infant tend to miss together, so we should judge it by resampling infants. The
        prior has already seen the held-out levels, which flatters both methods. Showing that
        either is calibrated would take new patients.""",
    )


@exercise("What is left of three doses", part="lab1", level="easy", objective=RECORD)
def infant_concentration(rng: Rng) -> Numeric:
    _, infant = _any_infant(rng)
    require(len(infant.doses) > 3)
    doses, times = ([tidy(x) for x in values[:3]] for values in (infant.amounts, infant.dose_times))
    time = int(times[-1]) + pick(rng, 2, 11)
    require(time < infant.dose_times[3])
    typical = models.phenobarbital.typical_values(infant)
    clearance, volume = tidy(round(1000 * typical["CL"], 1)), tidy(round(typical["V"], 2))
    k = clearance / 1000 / volume
    elapsed = time - np.array(times)
    left = doses * np.exp(-k * elapsed)
    return Numeric(
        prompt=f"""Infant {infant.id} in the phenobarbital study was given intravenous doses of
        {listed(doses)} mg at {listed(times)} h. A typical infant with the same weight and Apgar
        score has $CL$ = {clearance} mL/h and $V$ = {volume} L. What concentration does a
        one-compartment model with these values predict at {time} h, before the next dose?""",
        inputs=dict(doses=doses, times=times, clearance=clearance, volume=volume, time=time),
        answer=left.sum() / volume,
        unit="mg/L",
        mistakes=[
            Mistake(
                "accumulation ignored",
                left[-1] / volume,
                "That is the latest dose alone. Most of each earlier dose is still there.",
            ),
            Mistake(
                "one clock for all doses",
                sum(doses) * np.exp(-k * time) / volume,
                "Each dose has been decaying only since its own time, not since the first dose.",
            ),
            Mistake(
                "elimination ignored",
                sum(doses) / volume,
                "That is all the drug that was given. A little of it has been eliminated.",
            ),
        ],
        solution=f"""In L/h the clearance is {clearance / 1000:.4f}, so $k = CL/V$ =
        {half_up(k):.5f} /h. The doses were given {listed(elapsed, "g")} h earlier, and
        $D e^{{-kt}}$ leaves {listed(left, ".3f")} mg of them. Their sum is divided by the volume.
        Only {1 - left.sum() / sum(doses):.0%} of the drug has gone, so a level at this time would
        say more about volume than about clearance.""",
    )


@exercise("The PIT of a held-out level", part="lab1", level="medium", objective=CALIBRATION)
def held_out_pit(rng: Rng) -> Numeric:
    place, infant = _any_infant(rng)
    held_out = pick(rng, 0, len(infant.levels) - 1)
    used = pick(rng, 0, held_out)
    time, level = tidy(infant.times[held_out]), tidy(infant.values[held_out])
    true = _fit(place, used).forecast(time, measured=False)
    residual = np.sqrt(_fit(place, used).forecast(time).variance() - true.variance())
    mean, true_sd, error_sd = (
        tidy(round(float(x), 1)) for x in (true.mean(), true.std(), residual)
    )
    sd = np.hypot(true_sd, error_sd)

    def pit(spread: float) -> float:
        return float(100 * (1 - upper_tail(level, mean, spread)))

    require(2 < pit(sd) < 98 and abs(abs(pit(sd) - 50) - 45) > 0.1)  # clearly in or out
    known = ["no level", "the first level"][used] if used < 2 else "earlier levels"
    return Numeric(
        prompt=f"""Infant {infant.id} in the phenobarbital study had a level of {level} mg/L at
        {time} h. A forecast that used {known} gave the true concentration then a mean of {mean}
        mg/L and an SD of {true_sd} mg/L. Residual error has an SD of {error_sd} mg/L. Taking the
        predictive distribution of the level to be normal, what is this level's PIT value, the
        forecast probability of a level at or below it?""",
        inputs=dict(level=level, time=time, mean=mean, true_sd=true_sd, error_sd=error_sd),
        answer=pit(sd),
        unit="%",
        decimals=1,
        relative_tolerance=TABLE_TOLERANCE / 2,
        mistakes=[
            Mistake("wrong tail", 100 - pit(sd), "That is the probability of a higher level."),
            Mistake(
                "MAP plug-in",
                pit(error_sd),
                "You used residual error alone, but the true concentration is uncertain too.",
            ),
            Mistake("SDs added", pit(true_sd + error_sd), "Variances add, and SDs do not."),
        ],
        solution=rf"""A measured level carries both kinds of uncertainty, so its SD is
        $\sqrt{{{true_sd}^2 + {error_sd}^2}}$ = {sd:.3f} mg/L. The level lies at $z$ =
        {(level - mean) / sd:.3f}, and the PIT value is the normal probability below that. The
        central 90% interval runs from a PIT of 5% to one of 95%, so this level is
        {"inside" if 5 <= pit(sd) <= 95 else "outside"} it.""",
    )
