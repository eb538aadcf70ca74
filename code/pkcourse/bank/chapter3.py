"""Exercises for Chapter 3: the forecast horizon."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from pkcourse.bank.common import TABLE_TOLERANCE, Z95, Z975, upper_tail, variance_for_sd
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

RANGE = "Tell interpolation from extrapolation"
GROWTH = "Work out how variance changes with the horizon"
SCALES = "Read intervals on the log scale and in mg/L"
ASSUMPTIONS = "Name and check the assumptions behind an extrapolation"
REPEATED = "Forecast under repeated doses, and compare scenarios"

LINE = (
    r"The log of a level at horizon $h$ is $a - kh + \varepsilon$. Here $a$ is the log of the "
    r"starting concentration, $k$ is the rate, and the error $\varepsilon$ is independent of both."
)


@dataclass(frozen=True)
class Decline:
    """Log-linear decline from a concentration that is taken as exact."""

    start: float
    k: float
    k_sd: float
    sigma: float
    horizon: float

    @classmethod
    def drawn(cls, rng: Rng) -> "Decline":
        k, k_sd = pick(rng, 0.06, 0.14, 0.01), pick(rng, 0.012, 0.025, 0.001)
        require(k > 4 * k_sd)
        return cls(pick(rng, 10, 30), k, k_sd, pick(rng, 0.1, 0.2, 0.01), pick(rng, 8, 18))

    @property
    def median(self) -> float:
        return self.start * np.exp(-self.k * self.horizon)

    @property
    def rate_sd(self) -> float:
        """The part of the log-scale SD that comes from not knowing k."""
        return self.horizon * self.k_sd

    @property
    def log_sd(self) -> float:
        return np.hypot(self.rate_sd, self.sigma)

    @property
    def working(self) -> str:
        return (
            f"The median is {self.start} × exp(−{self.k} × {self.horizon}) = {self.median:.3f} "
            rf"mg/L. The log-scale variance is $h^2 V_k + \sigma^2$ = {self.rate_sd**2:.4f} + "
            f"{self.sigma**2:.4f}, so the log-scale SD is $s$ = {self.log_sd:.4f}."
        )

    def __str__(self) -> str:
        return (
            f"A concentration is now exactly {self.start} mg/L, and with no further dose it falls "
            f"as $e^{{-kh}}$ over a horizon $h$. The rate $k$ is normal, with mean {self.k} /h and "
            f"SD {self.k_sd} /h. A level has independent normal error on the log scale, with SD "
            f"{self.sigma}."
        )


@exercise("Between two samples, at twice the dose", part="3", level="easy", objective=RANGE)
def twice_the_dose(rng: Rng) -> Choice:
    return Choice(
        prompt="""A patient's levels were measured 2 h and 10 h after a 200 mg dose. You are asked
        for the level 6 h after a 400 mg dose. What kind of forecast is that?""",
        answer="Interpolation in time since the dose, but extrapolation in dose.",
        mistakes=[
            Mistake(
                "only time considered",
                "Interpolation in every respect, since the time lies between the samples.",
                "Time is not the only input with an observed range.",
            ),
            Mistake(
                "assumption taken as evidence",
                "Interpolation in every respect, since concentration is proportional to dose.",
                "Could levels from a single dose size show whether that is true?",
            ),
            Mistake(
                "time range misread",
                "Extrapolation both in time since the dose and in dose.",
                "Interpolation does not need a sample at that very time, only samples either side.",
            ),
        ],
        solution="""Six hours lies inside the sampled times, but 400 mg lies outside the doses
        seen. Doubling the fitted curve assumes that concentration is in proportion to dose, which
        these data cannot test. If elimination is saturable, the level will more than double.
        Knowledge of the drug may well support the forecast, but then the support comes from that
        knowledge and should be stated.""",
    )


@exercise("A line through two points", part="3", level="easy", objective=RANGE)
def two_point_forecast(rng: Rng) -> Numeric:
    first, second = pick(rng, 10, 20, 0.5), pick(rng, 5, 9, 0.1)
    early, late, horizon = pick(rng, 1, 3), pick(rng, 8, 12), pick(rng, 3, 10)
    k = np.log(first / second) / (late - early)
    require(0.04 < k < 0.16)
    return Numeric(
        prompt=f"""After a bolus, a concentration is {first} mg/L at {early} h and {second} mg/L at
        {late} h. Taking both as exact, and the decline as a single exponential, what is the
        concentration at {late + horizon} h?""",
        inputs=dict(first=first, early=early, second=second, late=late, target=late + horizon),
        answer=second * np.exp(-k * horizon),
        unit="mg/L",
        mistakes=[
            Mistake(
                "straight line in mg/L",
                second - (first - second) / (late - early) * horizon,
                "You extended a straight line in mg/L. The line is straight on the log scale.",
            ),
            Mistake(
                "time for horizon",
                second * np.exp(-k * (late + horizon)),
                "Starting from the last sample, count only the time that has passed since then.",
            ),
            Mistake(
                "wrong interval for k",
                second * np.exp(-np.log(first / second) / late * horizon),
                "The fall took place between the two samples, not between the dose and the second.",
            ),
        ],
        solution=f"""The rate is $k$ = ln({first} / {second}) / {late - early} = {k:.5f} /h. The
        horizon from the last sample is $h$ = {horizon} h, so the forecast is {second} ×
        exp(−{k:.5f} × {horizon}).

        This is an extrapolation. Two parameters always fit two points exactly, so the perfect fit
        is no evidence that the same slope continues.""",
    )


@exercise("Variance at a horizon", part="3", level="medium", objective=GROWTH)
def log_sd_with_covariance(rng: Rng) -> Numeric:
    a_sd, k_sd = pick(rng, 0.1, 0.25, 0.01), pick(rng, 0.015, 0.03, 0.001)
    correlation = pick(rng, 0.3, 0.8, 0.1) * pick(rng, -1, 1, 2)
    sigma, h = pick(rng, 0.08, 0.15, 0.01), pick(rng, 6, 18)
    covariance = correlation * a_sd * k_sd
    independent, cross = a_sd**2 + (h * k_sd) ** 2 + sigma**2, 2 * h * covariance
    return Numeric(
        prompt=f"""{LINE} The posterior SD of $a$ is {a_sd}, that of $k$ is {k_sd} /h, and their
        correlation is {correlation}. The error's SD is {sigma}. What is the predictive SD of the
        log level at $h$ = {h} h?""",
        inputs=dict(a_sd=a_sd, k_sd=k_sd, correlation=correlation, sigma=sigma, horizon=h),
        answer=np.sqrt(independent - cross),
        decimals=3,
        mistakes=[
            Mistake(
                "covariance dropped",
                np.sqrt(independent),
                "You treated the start and the rate as independent.",
            ),
            Mistake(
                "covariance sign",
                np.sqrt(independent + cross),
                "Check the sign of the covariance term: it is subtracted from the others.",
            ),
            Mistake(
                "within variance dropped",
                np.sqrt(independent - cross - sigma**2),
                "That is the SD of the line itself. A level also carries residual error.",
            ),
            Mistake("MAP plug-in", sigma, "That treats both the start and the rate as known."),
            variance_for_sd(independent - cross),
        ],
        solution=rf"""The covariance is the correlation times both SDs: $C_{{ak}}$ =
        {covariance:.6f}. The four terms of $V_a + h^2 V_k - 2 h C_{{ak}} + \sigma^2$ are
        {a_sd**2:.4f}, {(h * k_sd) ** 2:.4f}, {half_up(-cross):.4f} and {sigma**2:.4f}. They sum to
        {independent - cross:.4f}, and the SD is the square root.

        With a positive covariance, lines that start high also fall fast, so the two errors partly
        cancel. With a negative one they reinforce each other.""",
    )


@exercise("Where the band is narrowest", part="3", level="medium", objective=GROWTH)
def narrowest_horizon(rng: Rng) -> Numeric:
    a_sd, k_sd = pick(rng, 0.1, 0.3, 0.01), pick(rng, 0.015, 0.035, 0.001)
    correlation = pick(rng, 0.3, 0.8, 0.05)
    best = correlation * a_sd / k_sd
    return Numeric(
        prompt=f"""{LINE} The posterior SD of $a$ is {a_sd}, that of $k$ is {k_sd} /h, and their
        correlation is {correlation}. At what horizon is the log-scale variance smallest?""",
        inputs=dict(a_sd=a_sd, k_sd=k_sd, correlation=correlation),
        answer=best,
        unit="h",
        mistakes=[
            Mistake(
                "variance assumed to grow",
                0,
                "Variance need not rise from the start. Look at the covariance term.",
            ),
            Mistake(
                "factor of two",
                2 * best,
                "There the variance has climbed back to its starting value. It is least sooner.",
            ),
            Mistake(
                "SD for variance",
                best * k_sd,
                "Check the units of your ratio: it should be divided by a variance, not an SD.",
            ),
            Mistake(
                "correlation left out",
                a_sd / k_sd,
                "That would be right only if the start and the rate were perfectly correlated.",
            ),
        ],
        solution=rf"""The variance $V_a + h^2 V_k - 2 h C_{{ak}} + \sigma^2$ is a parabola in $h$.
        The covariance is the correlation times both SDs, and the lowest point of the parabola
        is at $h = C_{{ak}} / V_k$ =
        {half_up(correlation * a_sd * k_sd):.6f} / {k_sd**2:.6f}.

        Lines that start high fall fast, so they converge before they fan out. A line fitted only
        to past levels usually has a negative covariance when $a$ is its value at the last sample.
        Its narrowest point then lies in the past, among the data.""",
    )


@exercise("Back from the log scale", part="3", level="medium", objective=SCALES)
def upper_limit_at_horizon(rng: Rng) -> Numeric:
    case = Decline.drawn(rng)
    median, log_sd = case.median, case.log_sd
    return Numeric(
        prompt=f"""{case} What is the upper limit of the 90% prediction interval for the
        level {case.horizon} h from now?""",
        inputs=asdict(case),
        answer=median * np.exp(Z95 * log_sd),
        unit="mg/L",
        mistakes=[
            Mistake(
                "MAP plug-in",
                median * np.exp(Z95 * case.sigma),
                "You treated the rate as known. Its uncertainty grows with the horizon.",
            ),
            Mistake(
                "symmetric limit",
                median * (1 + Z95 * log_sd),
                "The interval is symmetric on the log scale. Find the limit there, then go back.",
            ),
            Mistake(
                "SDs added",
                median * np.exp(Z95 * (case.rate_sd + case.sigma)),
                "You have both sources, but it is variances that add, not standard deviations.",
            ),
            Mistake(
                "95% for 90%",
                median * np.exp(Z975 * log_sd),
                "That is the end of a 95% interval. A 90% interval leaves 5% in each tail.",
            ),
        ],
        solution=f"""{case.working}

        On the log scale the limits are 1.645 SDs from the mean. In mg/L they are the median
        divided and multiplied by $e^{{1.645 s}}$ = {np.exp(Z95 * log_sd):.4f}. The lower limit is
        {median * np.exp(-Z95 * log_sd):.2f} mg/L: the interval reaches further above the median
        than below it.""",
    )


@exercise("Must the interval widen?", part="3", level="easy", objective=SCALES)
def must_it_widen(rng: Rng) -> Choice:
    return Choice(
        prompt="""With no further dose, the variance of a log level grows with the square of the
        horizon. Must the 90% interval in mg/L grow wider too?""",
        answer="No. The ratio of its limits grows, but a falling median can still narrow it.",
        mistakes=[
            Mistake(
                "scales confused",
                "Yes. The exponential is increasing, so a wider log interval is wider in mg/L.",
                "That holds for two intervals with the same centre. Does the centre stay put?",
            ),
            Mistake(
                "widening taken as a law",
                "Yes. An interval that narrows without new data shows an error in the model.",
                "How unsure are you, in mg/L, of the concentration a month after one dose?",
            ),
            Mistake(
                "narrower taken as better known",
                "No. The rate becomes better known as time passes, which can narrow the interval.",
                "No new level has been measured, so nothing more is known about the rate.",
            ),
        ],
        solution=r"""With median $m$ and log-scale SD $s$, the width is $m (e^{zs} - e^{-zs})$. The
        bracket grows with the horizon, while $m$ decays exponentially, and either can win. An
        interval from 8 to 12 mg/L may become one from 1 to 3 mg/L: half as wide, although its
        limits now differ threefold. Which scale matters depends on the decision.""",
    )


@exercise("What the plug-in misses far ahead", part="3", level="easy", objective=GROWTH)
def plug_in_far_ahead(rng: Rng) -> Choice:
    return Choice(
        prompt=f"""{LINE} A plug-in forecast fixes $a$ and $k$ at their estimates. Why does it
        understate the log-scale uncertainty more and more at distant horizons?""",
        answer="It omits the error in $k$, whose effect is multiplied by the horizon.",
        mistakes=[
            Mistake(
                "intercept blamed",
                "It omits the error in $a$, whose effect is multiplied by the horizon.",
                "An error in the start shifts the whole line by the same amount.",
            ),
            Mistake(
                "noise assumed to accumulate",
                "It omits the way that residual errors pile up from one hour to the next.",
                "In this model a level has one residual error, however far ahead it lies.",
            ),
            Mistake(
                "model uncertainty assumed",
                "It omits other model structures, which the predictive forecast includes.",
                "The posterior predictive forecast assumes the very same straight line.",
            ),
        ],
        solution=r"""The plug-in variance is $\sigma^2$ at every horizon. The predictive variance
        adds $V_a + h^2 V_k - 2 h C_{ak}$, in which the $h^2$ term comes to dominate: a small error
        in a slope becomes a large error in a distant value. Both forecasts assume the same
        structure, so both can be too narrow if that is wrong.""",
    )


@exercise("Still above the threshold?", part="3", level="medium", objective=SCALES)
def probability_at_horizon(rng: Rng) -> Numeric:
    case = Decline.drawn(rng)
    threshold = tidy(round(case.median * np.exp(pick(rng, 0.7, 1.5, 0.1) * case.log_sd), 1))
    gap = np.log(threshold / case.median)
    return Numeric(
        prompt=f"""{case} What is the predictive probability that the level {case.horizon} h from
        now exceeds {threshold} mg/L?""",
        inputs=asdict(case) | dict(threshold=threshold),
        answer=100 * upper_tail(gap, 0, case.log_sd),
        unit="%",
        decimals=1,
        relative_tolerance=TABLE_TOLERANCE,
        mistakes=[
            Mistake(
                "MAP plug-in",
                100 * upper_tail(gap, 0, case.sigma),
                "You treated the rate as known. Slow elimination is what keeps a level high.",
            ),
            Mistake(
                "within variance dropped",
                100 * upper_tail(gap, 0, case.rate_sd),
                "That is the probability for the true concentration. A level has error too.",
            ),
            Mistake(
                "wrong tail",
                100 * upper_tail(-gap, 0, case.log_sd),
                "That is the probability of a level below the threshold.",
            ),
        ],
        solution=rf"""{case.working}

        On the log scale the threshold lies ln({threshold} / {case.median:.3f}) = {gap:.4f} above
        the centre, so $z$ = {gap / case.log_sd:.3f} and the probability is $1 - \Phi(z)$. A
        plug-in forecast would give {upper_tail(gap, 0, case.sigma):.1%}.""",
    )


@exercise("How long to wait", part="3", level="hard", objective=SCALES)
def waiting_time(rng: Rng) -> Numeric:
    start, threshold = pick(rng, 12, 30), pick(rng, 1, 4, 0.5)
    k, k_sd = pick(rng, 0.08, 0.16, 0.01), pick(rng, 0.012, 0.025, 0.001)
    require(k > 4 * k_sd)
    fall, slow = np.log(start / threshold), k - Z95 * k_sd
    return Numeric(
        prompt=f"""A concentration is now exactly {start} mg/L and falls as $e^{{-kh}}$ over a
        horizon $h$. The rate $k$ is normal, with mean {k} /h and SD {k_sd} /h. A procedure can go
        ahead once the *true* concentration is below {threshold} mg/L with probability 95%. How
        long must it wait?""",
        inputs=dict(start=start, k=k, k_sd=k_sd, threshold=threshold),
        answer=fall / slow,
        unit="h",
        decimals=1,
        mistakes=[
            Mistake(
                "MAP plug-in",
                fall / k,
                "You treated the rate as known. At that time the probability is only one half.",
            ),
            Mistake(
                "wrong tail",
                fall / (k + Z95 * k_sd),
                "Which patients are still above the threshold: fast eliminators or slow ones?",
            ),
            Mistake(
                "two-sided z",
                fall / (k - Z975 * k_sd),
                "That wait gives 97.5%. Only one tail is a risk here.",
            ),
            Mistake(
                "uncertainty frozen",
                fall / k * (1 + Z95 * k_sd / k),
                "You used the uncertainty at the plug-in time, but it grows while you wait.",
            ),
        ],
        solution=f"""The concentration is below the threshold when $kh$ exceeds
        ln({start} / {threshold}) = {fall:.4f}. For that to have probability 95%, it must hold at
        the 5th percentile of the rate, {k} − 1.645 × {k_sd} = {slow:.5f} /h. So $h$ =
        {fall:.4f} / {slow:.5f}.

        The plug-in wait is {fall / k:.1f} h. Either answer assumes that a single exponential
        continues all the way down; a slower late phase would make both too short.""",
    )


@exercise("Uncertainty by the gradient", part="3", level="hard", objective=GROWTH)
def first_order_sd(rng: Rng) -> Numeric:
    amplitude, amplitude_sd = pick(rng, 8, 16), pick(rng, 0.8, 2, 0.1)
    k, k_sd = pick(rng, 0.1, 0.18, 0.01), pick(rng, 0.015, 0.025, 0.001)
    sigma, h = pick(rng, 0.2, 0.5, 0.05), pick(rng, 5, 10)
    decay = np.exp(-k * h)
    from_a, from_k = (decay * amplitude_sd) ** 2, (decay * amplitude * h * k_sd) ** 2
    total = from_a + from_k + sigma**2
    return Numeric(
        prompt=rf"""A level is $Y = A e^{{-kh}} + \varepsilon$, with three independent normal terms.
        $A$ has mean {amplitude} mg/L and SD {amplitude_sd} mg/L, $k$ has mean {k} /h and SD
        {k_sd} /h, and $\varepsilon$ has mean zero and SD {sigma} mg/L. By first-order propagation
        (the delta method), what is the SD of $Y$ at $h$ = {h} h?""",
        inputs=dict(
            amplitude=amplitude, amplitude_sd=amplitude_sd, k=k, k_sd=k_sd, sigma=sigma, horizon=h
        ),
        answer=np.sqrt(total),
        unit="mg/L",
        decimals=3,
        mistakes=[
            Mistake("MAP plug-in", sigma, "That treats both the start and the rate as known."),
            Mistake(
                "rate taken as known",
                np.sqrt(from_a + sigma**2),
                "You allowed for the doubt about the start, but not for that about the rate.",
            ),
            Mistake(
                "within variance dropped",
                np.sqrt(from_a + from_k),
                "That is the SD of the true concentration. A level also carries residual error.",
            ),
            Mistake(
                "gradient not squared",
                np.sqrt((from_a + from_k) / decay + sigma**2),
                "The parameters' variances are multiplied by the square of the fraction left.",
            ),
            variance_for_sd(total),
        ],
        solution=rf"""At the means, the fraction left is $e^{{-kh}}$ = {decay:.4f}, so the forecast
        is centred on {amplitude * decay:.3f} mg/L. One SD of $A$ moves it by {decay:.4f} ×
        {amplitude_sd} mg/L, and one SD of $k$ moves it by {amplitude * decay:.3f} × {h} × {k_sd}
        mg/L. The squares of these effects are {from_a:.4f} and {from_k:.4f}. With $\sigma^2$ =
        {sigma**2:.4f}, the variance is {half_up(total):.4f}.

        At $h = 0$ the SD was {np.hypot(amplitude_sd, sigma):.3f} mg/L. The method treats the
        curve as straight near the means, so check it by simulation when $h$ times the SD of $k$ is
        not small.""",
    )


@exercise("The mean is not the median", part="3", level="hard", objective=SCALES)
def mean_at_horizon(rng: Rng) -> Numeric:
    case = Decline.drawn(rng)
    median, log_sd = case.median, case.log_sd
    return Numeric(
        prompt=f"{case} What is the predictive *mean* of the level {case.horizon} h from now?",
        inputs=asdict(case),
        answer=median * np.exp(log_sd**2 / 2),
        unit="mg/L",
        decimals=3,
        relative_tolerance=0.002,
        mistakes=[
            Mistake(
                "median for mean",
                median,
                "That is the median. The distribution in mg/L is skewed, so its mean differs.",
            ),
            Mistake(
                "MAP plug-in",
                median * np.exp(case.sigma**2 / 2),
                "You allowed for the skew from residual error, but treated the rate as known.",
            ),
            Mistake(
                "within variance dropped",
                median * np.exp(case.rate_sd**2 / 2),
                "That is the mean true concentration. Error on the log scale moves the mean too.",
            ),
            Mistake(
                "SD for variance",
                median * np.exp(log_sd / 2),
                "The correction depends on the log-scale variance, not the SD.",
            ),
        ],
        solution=f"""{case.working}

        A log-normal mean is the median times $e^{{s^2/2}}$ = {np.exp(log_sd**2 / 2):.4f}. Since
        $s$ grows with the horizon, the mean draws further and further above the plug-in curve in
        proportion, held up by the patients who eliminate slowly.""",
    )


@exercise("A patient who drifts", part="3", level="medium", objective=GROWTH)
def process_noise(rng: Rng) -> Numeric:
    k_sd, drift = pick(rng, 0.008, 0.02, 0.001), pick(rng, 0.03, 0.07, 0.005)
    sigma, h = pick(rng, 0.08, 0.15, 0.01), pick(rng, 8, 24)
    fixed = (h * k_sd) ** 2 + sigma**2
    total = fixed + h * drift**2
    return Numeric(
        prompt=f"""A log concentration is known now, and falls at a rate whose posterior SD is
        {k_sd} /h. It also wanders: each hour adds a new, independent step with mean zero and SD
        {drift}. A level has log-scale error with SD {sigma}. All three sources are independent.
        What is the SD of the log level {h} h from now?""",
        inputs=dict(k_sd=k_sd, step_sd=drift, sigma=sigma, horizon=h),
        answer=np.sqrt(total),
        decimals=3,
        mistakes=[
            Mistake("process noise dropped", np.sqrt(fixed), "You left out the hourly wandering."),
            Mistake(
                "steps taken as one slope",
                np.sqrt(fixed + (h * drift) ** 2),
                "You scaled the steps like a slope, but independent steps partly cancel.",
            ),
            Mistake(
                "slope taken as steps",
                np.sqrt(h * (k_sd**2 + drift**2) + sigma**2),
                "An error in the rate is the same error every hour, so it never cancels itself.",
            ),
            variance_for_sd(total),
        ],
        solution=rf"""An error in the rate acts in the same direction every hour and contributes
        $h^2 V_k$ = {(h * k_sd) ** 2:.4f}. Independent steps add their variances and contribute
        {h} × {drift}² = {half_up(h * drift**2):.4f}. Residual error enters once, as $\sigma^2$ =
        {sigma**2:.4f}. The total is {half_up(total):.4f}.

        The three grow as $h^2$, as $h$ and not at all. More levels today would shrink the first,
        but could do nothing about steps that have not yet happened.""",
    )


@exercise("An interval's width in code", part="3", level="medium", objective=SCALES)
def code_interval_width(rng: Rng) -> Function:
    def interval_width(start: float, k: float, k_sd: float, sigma: float, h: float) -> float:
        median = start * np.exp(-k * h)
        log_sd = np.sqrt(h**2 * k_sd**2 + sigma**2)
        return median * (np.exp(1.645 * log_sd) - np.exp(-1.645 * log_sd))

    return Function(
        prompt="""A concentration is now exactly `start` mg/L and falls as $e^{-kh}$. The rate is
        normal, with mean `k` and SD `k_sd`, and a level has independent normal error on the log
        scale, with SD `sigma`. Write a function for the width, in mg/L, of the 90%
        prediction interval for the level at horizon `h`.""",
        answer=interval_width,
        probes=[list(vars(Decline.drawn(rng)).values()) for _ in range(3)],
        mistakes=[
            Mistake(
                "MAP plug-in",
                lambda start, k, k_sd, sigma, h: interval_width(start, k, 0, sigma, h),
                "Your function treats the rate as known. Its uncertainty grows with the horizon.",
            ),
            Mistake(
                "horizon not squared",
                lambda start, k, k_sd, sigma, h: interval_width(start, k, k_sd / h**0.5, sigma, h),
                "Multiplying a quantity by h multiplies its variance by more than h.",
            ),
            Mistake(
                "log-scale width",
                lambda start, k, k_sd, sigma, h: 2 * Z95 * np.hypot(h * k_sd, sigma),
                "That is the width on the log scale. Take each limit back to mg/L first.",
            ),
            Mistake(
                "symmetric limit",
                lambda c, k, k_sd, sigma, h: (
                    c * np.exp(-k * h) * 2 * Z95 * np.hypot(h * k_sd, sigma)
                ),
                "Your interval is symmetric in mg/L, but it should be so on the log scale.",
            ),
        ],
        solution="""Find both limits on the log scale, turn each into mg/L, and then subtract.
        Try your function over a range of horizons: the width can fall while the log-scale SD
        rises.""",
    )


@exercise("Two assumptions to check", part="3", level="medium", objective=ASSUMPTIONS)
def two_assumptions(rng: Rng) -> Written:
    return Written(
        prompt="""A one-compartment model fits a patient's levels from the first 8 h closely. It is
        used to forecast the level at 72 h, during repeated dosing, and gives a narrow interval.
        Name two assumptions that the forecast rests on. For each, say how you would check it, and
        which way the forecast would err if it failed.""",
        rubric=[
            "Names one of: structure, stable parameters, known doses, error model, enough data.",
            "Gives a workable check for it, and the likely effect of its failure.",
            "Names a second, different assumption.",
            "Gives a workable check for that, and the likely effect of its failure.",
        ],
        solution="""One assumption is the structure. A slow second phase could hide behind the
        first 8 h, and the drug would then accumulate above the forecast; I would compare a
        two-phase scenario and take a later level. Another is that clearance stays the same. If
        kidney function declines, the forecast will again be too low, so I would follow creatinine
        and rerun it with a lower clearance. Equally good answers concern future doses being given
        as planned, the error model, or how much of the fit comes from the prior. The narrow
        interval takes all of these for granted, so it is evidence for none of them.""",
    )


@exercise("Wider, so more realistic?", part="3", level="medium", objective=ASSUMPTIONS)
def wider_or_narrower(rng: Rng) -> Written:
    return Written(
        prompt="""Two programs forecast the same level, 24 h ahead. One colleague prefers the first
        because its 90% interval is wider, "so more realistic". Another prefers the second because
        it is narrower, "so less uncertain". In three or four sentences, say how you would
        decide.""",
        rubric=[
            "Says that width alone shows neither realism nor accuracy.",
            "Checks that the target, the scale and what is conditioned on are the same.",
            "Proposes testing both on levels measured later, at about this horizon.",
            "Asks whether the difference would change the decision.",
        ],
        solution="""Width alone decides nothing: an interval can be narrow because it leaves out a
        source of variance, or wide about the wrong centre. I would first check that both describe
        the same thing, true or measured, given the same doses. Then I would use both to forecast
        many levels about 24 h ahead, and see whose 90% intervals hold about 90% of them. Success at
        4 h would not show this. Last, I would see whether the two lead to different decisions for
        this patient.""",
    )


def _dosing(rng: Rng) -> tuple[int, int, int, str]:
    """A dose, an interval and a volume, and the sentence that gives them."""
    dose, interval, volume = pick(rng, 200, 500, 50), pick(rng, 8, 12, 4), pick(rng, 35, 60, 5)
    sentence = (
        f"A patient starts on an intravenous bolus of {dose} mg every {interval} h. The drug "
        f"follows one compartment, with $V$ = {volume} L."
    )
    return dose, interval, volume, sentence


def _trough(rise: float, kept: Any, count: float) -> Any:
    """The trough if each dose adds ``rise``, and an interval leaves the fraction ``kept``."""
    return rise * kept * (1 - kept**count) / (1 - kept)


@exercise("Uncertainty that accumulates", part="3", level="hard", objective=REPEATED)
def accumulated_sd(rng: Rng) -> Numeric:
    dose, interval, volume, dosing = _dosing(rng)
    clearances = [pick(rng, 1, 1.5, 0.1), pick(rng, 2, 3, 0.1)]
    weight, count = pick(rng, 0.2, 0.7, 0.05), pick(rng, 5, 10)
    weights, rise = [weight, tidy(1 - weight)], dose / volume
    kept = np.exp(-np.array(clearances) / volume * interval)

    def variance(doses: float) -> float:
        return float(np.cov(_trough(rise, kept, doses), aweights=weights, ddof=0))

    troughs = _trough(rise, kept, count)
    return Numeric(
        prompt=f"""{dosing} The posterior for the clearance has two particles, {listed(clearances)}
        L/h, with weights {listed(weights)}. What is the posterior SD of the *true* trough, one
        interval after dose number {count}?""",
        inputs=dict(
            dose=dose,
            interval=interval,
            volume=volume,
            clearances=clearances,
            weights=weights,
            count=count,
        ),
        answer=np.sqrt(variance(count)),
        unit="mg/L",
        mistakes=[
            Mistake(
                "earlier doses dropped",
                np.sqrt(variance(1)),
                "That counts only the latest dose. Some of every earlier dose is still there.",
            ),
            Mistake(
                "steady state assumed",
                np.sqrt(variance(np.inf)),
                "That is the SD at steady state, which a slow clearance takes longer to reach.",
            ),
            Mistake("MAP plug-in", 0, "That treats the clearance as known."),
            variance_for_sd(variance(count)),
        ],
        solution=rf"""Each dose adds {dose} / {volume} = {rise:.3f} mg/L. An interval leaves the
        fraction $r = e^{{-CL \, \tau / V}}$, which is {listed(kept, ".4f")} for the two particles.
        After $n$ doses the trough is {rise:.3f} × $(r + r^2 + \dots + r^n)$, or
        {listed(troughs, ".3f")} mg/L. Their weighted mean is {weights @ troughs:.3f} mg/L, and
        the weighted mean of their squared distances from it is {variance(count):.3f}.

        After the first dose the SD was only {np.sqrt(variance(1)):.2f} mg/L. The posterior is the
        same, but the slower particle keeps more of every dose, so the two troughs draw apart.""",
    )


@exercise("A missed dose", part="3", level="medium", objective=REPEATED)
def missed_dose(rng: Rng) -> Numeric:
    dose, interval, volume, dosing = _dosing(rng)
    clearance, count = pick(rng, 1, 2.5, 0.1), pick(rng, 6, 10)
    age = pick(rng, 2, 4)  # intervals from the missed dose to the trough
    missed, rise, kept = count + 1 - age, dose / volume, np.exp(-clearance / volume * interval)
    full, lost = _trough(rise, kept, count), rise * kept**age
    return Numeric(
        prompt=f"""{dosing} Take the clearance to be exactly {clearance} L/h. Dose number {missed}
        is missed, and all the others are given on time. What is the true trough one interval after
        dose number {count}?""",
        inputs=dict(
            dose=dose,
            interval=interval,
            volume=volume,
            clearance=clearance,
            missed=missed,
            count=count,
        ),
        answer=full - lost,
        unit="mg/L",
        mistakes=[
            Mistake("missed dose forgotten", full, "That is the trough if every dose is given."),
            Mistake(
                "whole dose subtracted",
                full - rise,
                "Had the dose been given, part of it would have been eliminated by now.",
            ),
            Mistake(
                "interval miscounted",
                full - lost / kept,
                "Count the intervals from the missed dose to the trough, not to the last dose.",
            ),
            Mistake(
                "earlier doses dropped",
                _trough(rise, kept, age - 1),
                "A missed dose does not empty the body. The doses before it still count.",
            ),
        ],
        solution=rf"""Each dose adds {dose} / {volume} = {rise:.3f} mg/L, and an interval leaves the
        fraction $r = e^{{-CL \, \tau / V}}$ = {kept:.4f}. With all $n$ = {count} doses the trough
        would be {rise:.3f} × $(r + r^2 + \dots + r^n)$ = {full:.3f} mg/L. The missed dose would by
        then be {age} intervals old, so subtract {rise:.3f} × $r^{age}$ = {lost:.3f} mg/L.

        The shortfall fades as the dose itself would have done. With an uncertain clearance, do the
        same sum for each particle and keep the weights.""",
    )


@exercise("A dose that was charted but not given", part="3", level="medium", objective=REPEATED)
def charted_not_given(rng: Rng) -> Choice:
    return Choice(
        prompt="""A patient's chart shows four doses, but the third was never given. A trough is
        measured after the fourth, and the clearance is estimated from it and the chart. All later
        doses are given as planned. How does the forecast of next week's trough err?""",
        answer="It is too low, because the low level was put down to a fast clearance.",
        mistakes=[
            Mistake(
                "posterior left alone",
                "It is too high, because it counts a dose that the patient never had.",
                "That dose would be nearly gone in a week. What else did the level inform?",
            ),
            Mistake(
                "error assumed to fade",
                "It is about right, because the dose would have been eliminated by then.",
                "The dose fades, but does its effect on the estimate?",
            ),
            Mistake(
                "direction reversed",
                "It is too high, because the low level was put down to a slow clearance.",
                "For the same doses, which clearance gives the lower trough?",
            ),
        ],
        solution="""The level is lower than four doses would give, and a model that believes the
        chart can explain that only by faster elimination. The error in the clearance stays after
        the dose itself has ceased to matter, so later troughs are forecast too low, and the dose
        may be raised when it should not be. A doubt about a past dose calls for a new fit; a doubt
        about a future dose needs only a new forecast.""",
    )
