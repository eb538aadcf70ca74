"""Exercises for Lab 5, on invented patients and the lab's vancomycin models."""

import numpy as np

from pkcourse.bank.common import TABLE_TOLERANCE, normalised, three_weights, upper_tail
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

AREA = "Compute and forecast a daily AUC"
LOSS = "Choose a dose by its expected loss"
DOUBT = "Carry doubt about the model and the kidneys into a dose"
SAMPLE = "Choose a sample by what it would be worth"
WARD = "Compare strategies by simulation"


@exercise("An area from three levels", part="lab5", level="easy", objective=AREA)
def trapezoid_auc(rng: Rng) -> Numeric:
    trough, peak, hour = pick(rng, 8, 18, 0.5), pick(rng, 28, 45, 0.5), pick(rng, 4, 7)
    middle = tidy(round(trough + (peak - trough) * pick(rng, 0.3, 0.45, 0.05), 1))
    widths, heights = np.array([2, hour - 2, 12 - hour]), np.array([trough, peak, middle, trough])
    parts = widths * (heights[:-1] + heights[1:]) / 2
    return Numeric(
        prompt=f"""A patient is at steady state on vancomycin every 12 h. The concentration is
        {trough} mg/L as an infusion starts, {peak} mg/L when it ends 2 h later, and {middle} mg/L
        at {hour} h from the start. By the next dose it is back at the trough. Join these points
        by straight lines. The area under each line is a trapezoid: its width times the mean of its
        two heights. What is the daily AUC?""",
        inputs=dict(trough=trough, peak=peak, middle=middle, hour=hour),
        answer=2 * parts.sum(),
        unit="mg·h/L",
        decimals=0,
        mistakes=[
            Mistake("one interval", parts.sum(), "That is the area for one dose. A day has two."),
            Mistake(
                "infusion left out",
                2 * parts[1:].sum(),
                "There is area under the rising curve too, while the infusion runs.",
            ),
            Mistake(
                "trough all day", 24 * trough, "The concentration is above the trough all day."
            ),
        ],
        solution=f"""The three trapezoids are {listed(widths)} h wide, and their areas are
        {listed(parts, ".1f")} mg·h/L. A day has two such intervals, so double their sum of
        {half_up(parts.sum()):.1f}.""",
    )


@exercise("When the kidneys slow", part="lab5", level="easy", objective=AREA)
def auc_after_kidney_change(rng: Rng) -> Numeric:
    dose, auc = pick(rng, 750, 1500, 250), pick(rng, 420, 580, 10)
    before, after = pick(rng, 85, 120, 5), pick(rng, 40, 70, 5)
    new_dose = dose - pick(rng, 250, 500, 250)
    answer = auc * new_dose / dose * before / after
    return Numeric(
        prompt=f"""On {dose} mg of vancomycin every 12 h, a patient's daily AUC at steady state was
        {auc} mg·h/L. The creatinine clearance then falls from {before} to {after} mL/min, and the
        dose is cut to {new_dose} mg. In Buelga's model clearance is proportional to creatinine
        clearance. What is the AUC at the new steady state?""",
        inputs=dict(dose=dose, auc=auc, before=before, after=after, new_dose=new_dose),
        answer=answer,
        unit="mg·h/L",
        decimals=0,
        mistakes=[
            Mistake("kidneys ignored", auc * new_dose / dose, "The clearance has changed as well."),
            Mistake("dose ignored", auc * before / after, "The dose has changed as well."),
            Mistake(
                "ratio upside down",
                auc * new_dose / dose * after / before,
                "Does a lower clearance give less exposure, or more?",
            ),
        ],
        solution=f"""The AUC is the daily dose over the clearance, so it is multiplied by the ratio
        of the doses and divided by that of the clearances: {auc} × ({new_dose} / {dose}) ×
        ({before} / {after}).""",
    )


@exercise("The chance of the window", part="lab5", level="medium", objective=AREA)
def auc_window_chance(rng: Rng) -> Numeric:
    median, spread = pick(rng, 3, 6, 0.1), pick(rng, 0.16, 0.3, 0.01)
    dose = pick(rng, 750, 1500, 250)
    centre = 2 * dose / median
    require(400 < centre < 600)
    z_low, z_high = np.log(np.array([400, 600]) / centre) / spread
    above_low, above_high = upper_tail([z_low, z_high], 0, 1)
    return Numeric(
        prompt=f"""After one level, a patient's vancomycin clearance has a log-normal posterior with
        median {median} L/h and log-scale SD {spread}. On {dose} mg every 12 h, what is the chance
        that the daily AUC at steady state lies between 400 and 600 mg·h/L?""",
        inputs=dict(median=median, spread=spread, dose=dose),
        answer=100 * (above_low - above_high),
        unit="%",
        decimals=1,
        relative_tolerance=TABLE_TOLERANCE,
        mistakes=[
            Mistake("plug-in", 100, "That takes the clearance as known. Allow for its spread."),
            Mistake("no upper limit", 100 * above_low, "An AUC above the window is a miss too."),
            Mistake("no lower limit", 100 - 100 * above_high, "An AUC below it is a miss too."),
        ],
        solution=f"""The AUC is the daily dose over the clearance, so it is log-normal too, with the
        same log-scale SD and a median of {2 * dose} / {median} = {centre:.1f} mg·h/L. On the log
        scale the limits are {z_low:.3f} and {z_high:.3f} SDs from that. Take the normal area
        between them.""",
    )


@exercise("An expected loss", part="lab5", level="medium", objective=LOSS)
def expected_auc_loss(rng: Rng) -> Numeric:
    aucs = [pick(rng, 250, 370, 10), pick(rng, 450, 550, 10), pick(rng, 660, 850, 10)]
    middle, low, high = three_weights(rng)
    cost = pick(rng, 2, 4)
    short, excess = (400 - aucs[0]) / 100, (aucs[2] - 600) / 100
    return Numeric(
        prompt=f"""On one dose of vancomycin, three particles give daily AUCs of {listed(aucs)}
        mg·h/L, with weights {listed([low, middle, high])}. The loss is zero from 400 to 600 mg·h/L.
        Outside that, each 100 mg·h/L costs 1 below the window and {cost} above it, in proportion.
        What is the dose's expected loss?""",
        inputs=dict(aucs=aucs, weights=[low, middle, high], cost=cost),
        answer=low * short + high * cost * excess,
        decimals=3,
        mistakes=[
            Mistake(
                "loss at the centre",
                0,
                "That is the loss of the most probable AUC. Average the particles' losses.",
            ),
            Mistake("equal costs", low * short + high * excess, "An excess costs more."),
            Mistake(
                "no weights", (short + cost * excess) / 3, "The particles are not equally probable."
            ),
        ],
        solution=f"""The three losses are {short:g}, 0 and {cost} × {excess:g} = {cost * excess:g}.
        Their weighted sum is {low} × {short:g} + {high} × {cost * excess:g}.""",
    )


@exercise("Three models, one trough", part="lab5", level="medium", objective=DOUBT)
def averaged_auc_risk(rng: Rng) -> Numeric:
    densities = [pick(rng, 0.02, 0.09, 0.005) for _ in range(3)]
    risks = [pick(rng, 2, 12), pick(rng, 35, 65), pick(rng, 15, 30)]
    weights = normalised(densities)
    return Numeric(
        prompt=f"""Buelga's, Goti's and Thomson's models start equally probable. They gave a
        patient's trough densities of {listed(densities)} per mg/L. After that level, they put the
        chance of too high an AUC at {listed([f"{risk}%" for risk in risks])}. What is the averaged
        chance?""",
        inputs=dict(densities=densities, risks=risks),
        answer=weights @ risks,
        unit="%",
        decimals=1,
        mistakes=[
            Mistake("prior weights", np.mean(risks), "The level has changed the models' weights."),
            Mistake("selection", risks[weights.argmax()], "That is one model's chance alone."),
            Mistake(
                "not normalised",
                np.dot(densities, risks),
                "Densities are not yet weights: they must be made to sum to one.",
            ),
        ],
        solution=f"""With equal priors the weights are the densities over their sum:
        {listed(weights, ".3f")}. Weight the three chances by these.""",
    )


@exercise("What is a level worth?", part="lab5", level="hard", objective=SAMPLE)
def value_of_a_level(rng: Rng) -> Numeric:
    slow, right = pick(rng, 0.3, 0.5, 0.05), pick(rng, 80, 95, 5)
    excess, short = pick(rng, 2.5, 4, 0.1), pick(rng, 1.5, 2.4, 0.1)
    keep, cut, error = slow * excess, (1 - slow) * short, 1 - right / 100
    # Only then is it best to follow the level, whichever way it points.
    require(error * max(keep, cut) < (1 - error) * min(keep, cut))
    without, after = min(keep, cut), error * (keep + cut)
    return Numeric(
        prompt=f"""A patient clears vancomycin either slowly, with probability {slow}, or quickly.
        Keeping the dose costs {excess} in a slow patient, and cutting it costs {short} in a quick
        one; the right choice costs nothing. A level would point to the right kind of patient
        {right}% of the time, whichever kind this is. How far does it lower the expected loss?""",
        inputs=dict(slow=slow, excess=excess, short=short, right=right),
        answer=without - after,
        decimals=3,
        mistakes=[
            Mistake("perfect level", without, "That is the value of a level that never misleads."),
            Mistake(
                "loss, not value", after, "That is the loss that is left. How far did it fall?"
            ),
            Mistake(
                "worse dose as the baseline",
                max(keep, cut) - after,
                "Without the level you would still choose the better of the two doses.",
            ),
        ],
        solution=f"""Without the level, keeping costs {slow} × {excess} = {keep:.3f} and cutting
        {1 - slow:g} × {short} = {cut:.3f}, so the best loses {without:.3f}. With it, the better
        choice after either result is to follow it. That errs in {100 - right}% of each kind of
        patient, and loses {error:g} × ({keep:.3f} + {cut:.3f}) = {half_up(after):.4f}. The value is
        the difference.""",
    )


@exercise("Is the gain real?", part="lab5", level="hard", objective=WARD)
def paired_simulation_error(rng: Rng) -> Numeric:
    size, gained = pick(rng, 800, 2000, 100), pick(rng, 90, 180)
    lost = gained - pick(rng, 10, 60)
    mean = (gained - lost) / size
    error = 100 * np.sqrt(((gained + lost) / size - mean**2) / size)
    return Numeric(
        prompt=f"""Two dosing strategies treat the same {size} virtual patients. In {gained} of them
        only the new strategy hits the window, and in {lost} only the old one does. Score a patient
        plus one if only the new hit, minus one if only the old did, and otherwise zero. The gain in
        the share who hit the window is the mean score. What is its standard error?""",
        inputs=dict(size=size, gained=gained, lost=lost),
        answer=error,
        unit="percentage points",
        decimals=2,
        mistakes=[
            Mistake("the gain itself", 100 * mean, "That is the gain. How uncertain is it?"),
            Mistake(
                "SD for standard error",
                error * np.sqrt(size),
                "That is the spread between patients. The gain is a mean over many of them.",
            ),
            Mistake(
                "net count only",
                100 * np.sqrt(mean * (1 - mean) / size),
                "Patients who lose add to the noise, just as those who gain do.",
            ),
        ],
        solution=f"""Each patient's difference is 1, 0 or −1. Its mean is {gained - lost} / {size} =
        {half_up(mean):.4f}, and its mean square is {gained + lost} / {size}. The variance is the
        mean square less the squared mean. Divide that by {size}, take the root, and multiply
        by 100. The gain of {half_up(100 * mean):.2f} points is {100 * mean / error:.1f} standard
        errors.""",
    )


@exercise("A promise that was not kept", part="lab5", level="easy", objective=DOUBT)
def unforeseen_kidneys(rng: Rng) -> Choice:
    return Choice(
        prompt="""Forecasts of tomorrow's vancomycin AUC, averaged over three models, are well
        calibrated in patients whose kidney function holds. On a ward where it often changes
        overnight, their intervals miss far too often, on both sides. What would help most?""",
        answer="Average over scenarios for tomorrow's kidney function as well.",
        mistakes=[
            Mistake(
                "more models",
                "Average over more published models of the kinetics as well.",
                "What would each of those assume about tomorrow's kidneys?",
            ),
            Mistake(
                "more levels",
                "Measure a second level each day, to pin down today's clearance.",
                "That narrows the interval. Does it say what the kidneys will do next?",
            ),
            Mistake(
                "more particles",
                "Use more particles, so that the tails are computed more exactly.",
                "The same computation is calibrated elsewhere. What differs on this ward?",
            ),
        ],
        solution="""Every model carries today's kidney function forward, so all of them leave out
        the same source of doubt. Only a statement about the future input can put it in.""",
    )


@exercise("Expected loss in code", part="lab5", level="medium", objective=LOSS)
def code_window_loss(rng: Rng) -> Function:
    def window_loss(aucs: np.ndarray, weights: np.ndarray, low: float, high: float) -> float:
        losses = np.maximum(low - aucs, 0) + 2 * np.maximum(aucs - high, 0)
        return weights @ losses / 100

    def unweighted(aucs: np.ndarray, weights: np.ndarray, low: float, high: float) -> float:
        return window_loss(aucs, np.ones(len(aucs)) / len(aucs), low, high)

    def at_the_mean(aucs: np.ndarray, weights: np.ndarray, low: float, high: float) -> float:
        return window_loss(np.array([weights @ aucs]), np.ones(1), low, high)

    def equal_costs(aucs: np.ndarray, weights: np.ndarray, low: float, high: float) -> float:
        return weights @ abs(aucs - np.clip(aucs, low, high)) / 100

    probes = [
        [
            [pick(rng, 450, 550, 10), pick(rng, 200, 340, 10), pick(rng, 670, 900, 10)],
            three_weights(rng),
            pick(rng, 350, 400, 50),
            pick(rng, 600, 650, 50),
        ]
        for _ in range(3)
    ]
    return Function(
        prompt="""Find the expected loss of a dose from its particles' AUCs and weights. The loss is
        zero from `low` to `high`. Outside that, each 100 mg·h/L costs 1 below and 2 above, in
        proportion.""",
        answer=window_loss,
        probes=probes,
        mistakes=[
            Mistake("no weights", unweighted, "Your function gives the particles equal weights."),
            Mistake("loss of the mean", at_the_mean, "Average the losses, and not the AUCs."),
            Mistake("equal costs", equal_costs, "An excess should cost twice a shortfall."),
        ],
        solution="Find each particle's loss, and then take the weighted mean.",
    )


@exercise("Advice to the ward", part="lab5", level="hard", objective=WARD)
def ward_advice(rng: Rng) -> Written:
    return Written(
        prompt="""In a simulated vancomycin ward, MAP dosing and model-averaged dosing put about the
        same share of patients inside the AUC window. The MAP forecasts promised nearly all, and the
        averaged ones promised about what was achieved. A manager concludes that averaging is of no
        use. Reply in three or four sentences.""",
        rubric=[
            "Agrees that the share inside the window shows no gain",
            "Notes that this share ignores the side and the size of a miss, which a loss counts",
            "Gives a use for an honest probability, such as deciding to take another level",
            "Says that the result holds only for the patients that were simulated",
        ],
        solution="""On that one score the manager is right. But it counts a narrow miss and a
        dangerous excess alike, so the mean losses should be compared too. A forecast that admits a
        real chance of missing also tells the ward when another level is worth taking, which the MAP
        cannot. And all of this holds only for the kinds of patient that were simulated.""",
    )


@exercise("An AUC from two levels", part="lab5", level="medium", objective=AREA)
def auc_from_two_levels(rng: Rng) -> Numeric:
    trough = pick(rng, 8, 17, 0.5)
    early = tidy(round(trough * pick(rng, 1.8, 2.6, 0.05), 1))
    k = np.log(early / trough) / 8
    peak = trough * np.exp(10 * k)
    rising, falling = peak + trough, (peak - trough) / k
    return Numeric(
        prompt=f"""A patient is at steady state on vancomycin, infused over 2 h every 12 h. A level
        4 h after the start of a dose is {early} mg/L, and the trough 8 h later is {trough} mg/L.
        What is the daily AUC, by the two-level method?""",
        inputs=dict(early=early, trough=trough),
        answer=2 * (rising + falling),
        unit="mg·h/L",
        decimals=0,
        mistakes=[
            Mistake("one dose", rising + falling, "That is the area for one dose. A day has two."),
            Mistake(
                "infusion left out",
                2 * falling,
                "There is area under the rising curve too, while the infusion runs.",
            ),
            Mistake(
                "level for the peak",
                2 * (early + trough + (early - trough) / k),
                "The first level is not the peak, which came when the infusion ended.",
            ),
        ],
        solution=f"""The rate constant is ln({early} / {trough}) / 8 = {k:.4f} /h. The peak was 10 h
        before the trough, so it was {trough} × exp(10 × {k:.4f}) = {peak:.2f} mg/L. The area is
        {rising:.1f} mg·h/L during the infusion and {falling:.1f} after it, and a day has two
        doses.""",
    )
