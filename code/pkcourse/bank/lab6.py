"""Exercises for Lab 6, on invented backtests and patients who change."""

import numpy as np

from pkcourse.bank.common import TABLE_TOLERANCE, upper_tail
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
)

BACKTEST = "Read a backtest at each horizon"
FORGET = "Work out how a forecast forgets a level"
FAIR = "Compare remedies fairly, and say what the data can bear"
AGAIN = "Decide when to measure again"


@exercise("The coverage that a total hides", part="lab6", level="easy", objective=BACKTEST)
def hidden_far_coverage(rng: Rng) -> Numeric:
    near, far = pick(rng, 150, 260, 10), pick(rng, 24, 48)
    near_inside = round(near * pick(rng, 0.89, 0.94, 0.01))
    far_inside = round(far * pick(rng, 0.58, 0.78, 0.02))
    total, inside = near + far, near_inside + far_inside
    return Numeric(
        prompt=f"""A backtest forecasts {total} levels, and {inside} of them fall inside their 90%
        intervals. Of the {near} levels taken within a week of the one before, {near_inside} are
        inside. What is the coverage at longer horizons?""",
        inputs=dict(total=total, inside=inside, near=near, near_inside=near_inside),
        answer=100 * far_inside / far,
        unit="%",
        decimals=1,
        mistakes=[
            Mistake(
                "all horizons", 100 * inside / total, "That is the coverage of all the levels."
            ),
            Mistake(
                "share of all the levels",
                100 * far_inside / total,
                "Divide by the number of levels at the longer horizons alone.",
            ),
            Mistake("misses", 100 - 100 * far_inside / far, "That is the share that was missed."),
        ],
        solution=f"""There are {total} − {near} = {far} levels at longer horizons, and {inside} −
        {near_inside} = {far_inside} of them are inside. The overall coverage of
        {half_up(inside / total):.0%} hides this, because most of the levels are near ones.""",
    )


@exercise("What the earlier levels added", part="lab6", level="easy", objective=BACKTEST)
def gain_over_the_prior(rng: Rng) -> Numeric:
    fitted = [pick(rng, 0.25, 0.6, 0.01) for _ in range(3)]
    prior = [pick(rng, 0.1, 0.35, 0.01) for _ in range(3)]
    gains = np.log(fitted) - np.log(prior)
    require(gains.mean() > 0.3)
    return Numeric(
        prompt=f"""Three levels are each forecast twice. The forecasts that use the patients'
        earlier levels give them densities of {listed(fitted)} per mg/L. The prior forecasts give
        the same levels densities of {listed(prior)} per mg/L. What is the mean gain in log score
        over the prior? Use natural logarithms.""",
        inputs=dict(fitted=fitted, prior=prior),
        answer=gains.mean(),
        unit="",
        decimals=2,
        mistakes=[
            Mistake(
                "total", gains.sum(), "That is the total gain. Divide by the number of levels."
            ),
            Mistake(
                "no logarithms",
                np.mean(fitted) - np.mean(prior),
                "A log score is the logarithm of the density. Take logarithms before subtracting.",
            ),
            Mistake("base ten", gains.mean() / np.log(10), "Use ln, and not the log to base ten."),
        ],
        solution=f"""Each gain is the logarithm of the first density minus that of the second. They
        are {listed(gains, ".3f")}. Their mean is above zero, so the earlier levels helped.""",
    )


@exercise("A clearance, weeks later", part="lab6", level="medium", objective=FORGET)
def clearance_weeks_later(rng: Rng) -> Numeric:
    typical, now = pick(rng, 10, 14), pick(rng, 20, 27)
    lasting, passing = pick(rng, 0.15, 0.3, 0.01), pick(rng, 0.2, 0.35, 0.01)
    rho, weeks = pick(rng, 0.5, 0.8, 0.05), pick(rng, 2, 5)
    share = lasting**2 / (lasting**2 + passing**2)
    kept, difference = share + (1 - share) * rho**weeks, np.log(now / typical)
    return Numeric(
        prompt=f"""The typical clearance of a drug is {typical} L/h. This week a patient's is known
        to be {now} L/h. On the log scale, the lasting effect has an SD of {lasting} and the passing
        effect an SD of {passing}. The passing effect has a correlation of {rho} from one week to
        the next. What is the median forecast of his clearance {weeks} weeks later?""",
        inputs=dict(
            typical=typical, now=now, lasting=lasting, passing=passing, rho=rho, weeks=weeks
        ),
        answer=typical * np.exp(kept * difference),
        unit="L/h",
        decimals=1,
        mistakes=[
            Mistake(
                "nothing forgotten", now, "That is the stable model's forecast. Let some fade."
            ),
            Mistake(
                "everything fades",
                typical * np.exp(rho**weeks * difference),
                "Only the passing share of his difference fades. The lasting share stays.",
            ),
            Mistake(
                "one week",
                typical * np.exp((share + (1 - share) * rho) * difference),
                "The passing share is multiplied by the correlation once for every week.",
            ),
        ],
        solution=f"""His log clearance is ln({now} / {typical}) = {difference:.3f} above the typical
        value. The lasting share is {lasting}² / ({lasting}² + {passing}²) = {share:.3f}, so the
        share kept is {share:.3f} + {1 - share:.3f} × {half_up(rho**weeks):.3f} =
        {half_up(kept):.3f}. The forecast is {typical} times the exponential of
        {half_up(kept):.3f} × {difference:.3f}.""",
    )


@exercise("Which remedy?", part="lab6", level="easy", objective=FAIR)
def remedy_for_old_levels(rng: Rng) -> Choice:
    return Choice(
        prompt="""In a large backtest, a model's 90% intervals hold 90% of the levels taken within
        days of the one before, but only 70% of those taken months later. The misses fall on both
        sides. Which change is most likely to give the right coverage at both horizons?""",
        answer="Let each patient's clearance drift from week to week.",
        mistakes=[
            Mistake(
                "wider error",
                "Raise the residual error until the far intervals hold 90%.",
                "What would that do to the near intervals, which are right already?",
            ),
            Mistake(
                "flattened prior",
                "Flatten the prior, so that each patient's own levels count for more.",
                "Does this model trust old levels too little, or too much?",
            ),
            Mistake(
                "MAP",
                "Forecast from the MAP, so that unlikely clearances are left out.",
                "That leaves out a source of doubt. Would the intervals widen, or narrow?",
            ),
        ],
        solution="""The fault grows with the horizon, so the remedy must too. Only drift makes a
        forecast less sure as its levels grow old. A wider error would make the near intervals too
        wide, and the other two changes make the model lean harder on what it has seen.""",
    )


@exercise("Tomorrow is another occasion", part="lab6", level="hard", objective=FORGET)
def coverage_without_occasions(rng: Rng) -> Numeric:
    today, change = pick(rng, 0.04, 0.1, 0.005), pick(rng, 0.12, 0.25, 0.01)
    reach, sd = 1.645 * today, np.hypot(today, change)

    def within(spread: float) -> float:
        return float(100 * (1 - 2 * upper_tail(reach, 0, spread)))

    return Numeric(
        prompt=f"""After several levels, the logarithm of a child's AUC today is normal with an SD
        of {today}. A model with no occasions uses that SD for tomorrow too, so its interval
        reaches 1.645 of these SDs to either side of the mean. In truth the log AUC changes
        overnight by an independent normal amount, with a mean of zero and an SD of {change}. What
        is the chance that tomorrow's AUC falls inside the model's interval?""",
        inputs=dict(today=today, change=change),
        answer=within(sd),
        unit="%",
        decimals=1,
        relative_tolerance=TABLE_TOLERANCE,
        mistakes=[
            Mistake("SDs added", within(today + change), "Variances add, but SDs do not."),
            Mistake(
                "one tail",
                50 + within(sd) / 2,
                "The AUC can miss on either side, so take away both tails.",
            ),
            Mistake("as promised", 90, "That is what the model promises. Allow for the change."),
        ],
        solution=f"""The interval reaches 1.645 × {today} = {half_up(reach):.4f} to either side. The
        true SD for tomorrow is the square root of {today}² + {change}², which is {sd:.4f}. The
        limits are thus only {reach / sd:.3f} true SDs from the mean, and we want the normal area
        between them.""",
    )


@exercise("The week of the next level", part="lab6", level="hard", objective=AGAIN)
def week_of_the_next_level(rng: Rng) -> Choice:
    stable, plateau = pick(rng, 0.5, 2, 0.5), pick(rng, 14, 24)
    weight, week = pick(rng, 0.3, 0.7, 0.05), pick(rng, 1, 5)
    rho = pick(rng, 0.65, 0.8, 0.05)
    drifting = [round(plateau * (1 - rho**ahead), 1) for ahead in range(1, 6)]
    averaged = (1 - weight) * stable + weight * np.array(drifting)
    accepted = int(averaged[week - 1])  # the limit follows the week, so no week is a good guess
    require(abs(averaged - accepted).min() > 0.15 and accepted > stable)
    require(week == 1 + np.argmax(averaged > accepted))
    require(drifting[max(week - 2, 0)] > accepted)  # so that the weights matter
    early = "The averaged risk is still acceptable then. Did you use the drifting model alone?"
    late = "The averaged risk has passed the limit before then."
    return Choice(
        prompt=f"""Under a stable model, a patient's risk of being out of range is {stable}% in
        every week. Under a drifting model, his risks in the next five weeks are
        {listed(drifting)}%. The drifting model has a weight of {weight}, and the stable model has
        the rest. He is to be measured in the first week in which the averaged risk is over
        {accepted}%. Which week is that?""",
        inputs=dict(stable=stable, drifting=drifting, weight=weight, accepted=accepted),
        answer=f"Week {week}.",
        mistakes=[
            Mistake(f"week {other}", f"Week {other}.", early if other < week else late)
            for other in range(1, 6)
            if other != week
        ],
        order=[f"Week {each}." for each in range(1, 6)],
        solution=f"""Each week's risk is {1 - weight:.2f} times the stable model's plus {weight}
        times the drifting model's. That gives {listed(averaged, ".2f")}%, and the first of these
        over {accepted}% is in week {week}.""",
    )


@exercise("Forgetting in code", part="lab6", level="medium", objective=FORGET)
def code_share_kept(rng: Rng) -> Function:
    def share_kept(lasting_sd: float, passing_sd: float, rho: float, weeks: float) -> float:
        lasting = lasting_sd**2 / (lasting_sd**2 + passing_sd**2)
        return lasting + (1 - lasting) * rho**weeks

    def by_sds(lasting_sd: float, passing_sd: float, rho: float, weeks: float) -> float:
        return share_kept(lasting_sd**0.5, passing_sd**0.5, rho, weeks)

    def all_fades(lasting_sd: float, passing_sd: float, rho: float, weeks: float) -> float:
        return rho**weeks

    def one_week(lasting_sd: float, passing_sd: float, rho: float, weeks: float) -> float:
        return share_kept(lasting_sd, passing_sd, rho, 1)

    probes = [
        [
            pick(rng, 0.1, 0.2, 0.01),
            pick(rng, 0.25, 0.4, 0.01),
            pick(rng, 0.4, 0.9, 0.05),
            pick(rng, 2, 8),
        ]
        for _ in range(3)
    ]
    return Function(
        prompt="""A patient's log clearance is known exactly this week. Return the share of its
        difference from the typical value that a forecast keeps `weeks` later. The lasting and
        passing effects have the given SDs, and `rho` is the correlation between one week's passing
        effect and the next.""",
        answer=share_kept,
        probes=probes,
        mistakes=[
            Mistake("SDs for variances", by_sds, "Share the difference by variances, not by SDs."),
            Mistake("everything fades", all_fades, "The lasting share should not fade."),
            Mistake("one week", one_week, "The passing share fades again in every week."),
        ],
        solution="The lasting share stays, and the rest is multiplied by `rho` once a week.",
    )


@exercise("A backtest too good to trust", part="lab6", level="medium", objective=FAIR)
def backtest_review(rng: Rng) -> Written:
    return Written(
        prompt="""A colleague estimates a drifting model from the records of forty patients, and
        backtests it on the same records, with every covariate as it was recorded. More than a
        month ahead, its 90% intervals hold 18 of 20 levels, which come from six patients. The
        stable model's hold 15. She concludes that drift is proved, and that the model can be
        trusted a month ahead on the ward. Give four reasons for caution, with a check for each.""",
        rubric=[
            "The difference is three levels from six patients: resample patients to see its range",
            "The model was tuned to these patients: estimate it on some, and test it on others",
            "A ward does not know future covariates: hold them at their last values and test again",
            "Any wider interval covers more: compare log scores, and try a wider residual error",
        ],
        solution="""The two models differ by only three levels, and levels from one patient are not
        independent, so she should bootstrap whole patients. The model has met these patients
        before, so she should estimate it on some and test it on the rest. Her forecasts knew the
        covariates a month ahead, so she should hold those at their last known values. And a higher
        coverage may only mean wider intervals, so she should compare log scores at every horizon,
        with a simple rival such as a wider error.""",
    )
