"""Time fits, forecasts and backtests, beside PyMC's NUTS if it is installed."""

import importlib.util
import logging
import tracemalloc
from dataclasses import replace

import numpy as np
from scipy.special import ndtr
from timing import seconds

import pkforecast as pk

MODEL = pk.models.phenobarbital
HOUR, THRESHOLD = 132.0, 30.0  # the forecast: P(level at 132 h > 30 mg/L)
THOMSON = pk.models.vancomycin["Thomson"]
ADULT = pk.Patient(
    "adult",
    [pk.Dose(0, 2000, 2), *pk.regimen(1250, start=12, every=12, count=9, duration=1.5)],
    [pk.Level(35.5, 13)],
    {"WGT": 80, "CRCL": {0: 100, 40: 70, 62: 45}},
)
BUSULFAN, DRIFTING = pk.models.busulfan, pk.models.quinidine["drifting"]
CHILD = pk.Patient(
    "child",
    pk.regimen(80, start=0, every=24, count=4, duration=3),
    list(map(pk.Level, [3.25, 4, 6, 8], [4.9, 3.6, 1.9, 0.85])),
)


def one_infant(patient):
    fit = MODEL.fit(patient)
    return fit.eta_mean, float(fit.forecast(HOUR).ccdf(THRESHOLD))


def virtual_study(infants, count):
    """Simulate, fit without the last level and forecast it. Returns the coverage."""
    rng = np.random.default_rng(1)
    patients = [MODEL.simulate(infants[i % len(infants)], rng)[0] for i in range(count)]
    fits = MODEL.fit_all(patient.first_levels(-1) for patient in patients)
    pairs = zip(fits, patients, strict=True)
    return np.mean([pk.coverage(fit.forecast(p.times[-1]), p.values[-1]) for fit, p in pairs])


def direct(patient, eta, times, exp=np.exp):
    """The concentration as a plain sum over doses, for the peer and for the reference."""
    typical = MODEL.typical_values(patient)
    clearance, volume = typical["CL"] * exp(eta[0]), typical["V"] * exp(eta[1])
    since = np.asarray(times)[..., None] - patient.dose_times
    terms = patient.amounts * (since > 0) * exp(-clearance / volume * np.maximum(since, 0))
    return terms.sum(axis=-1) / volume.squeeze()


def summarise(patient, eta, weights=None):
    c = direct(patient, eta.T[..., None], HOUR)
    tail = ndtr((c - THRESHOLD) / (MODEL.error.proportional * c))
    return np.average(eta, 0, weights), np.average(tail, 0, weights)


def dense_grid(patient):
    axis = np.linspace(-1.2, 1.2, 401)
    eta = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    weights = np.exp(-0.5 * eta**2 @ (1 / MODEL.omega.diagonal()))
    for t, y in zip(patient.times, patient.values, strict=True):
        c = direct(patient, eta.T[..., None], t)
        weights *= np.exp(-0.5 * ((y / c - 1) / MODEL.error.proportional) ** 2) / c
    return summarise(patient, eta, weights)


def nuts(model, levels_given):
    """Four chains of 1,000 draws after 1,000 of tuning, on one core; only sampling is timed."""
    import pymc as pm

    logging.getLogger("pymc").setLevel(logging.ERROR)
    with pm.Model():
        z = pm.Normal("z", shape=len(model.omega))
        eta = pm.Deterministic("eta", np.linalg.cholesky(model.omega) @ z)
        if model.occasions:  # only the first, which holds all the levels
            sds = np.array(list(model.occasions.variability.values()))
            eta = pm.Deterministic("first", eta + sds * pm.Normal("kappa", shape=len(sds)))
        c, observed = levels_given(eta, pm.math)
        sd = pm.math.sqrt(model.error.additive**2 + (model.error.proportional * c) ** 2)
        pm.Normal("level", c, sd, observed=observed)
        trace = pm.sample(
            chains=4, cores=1, random_seed=1, progressbar=False, compute_convergence_checks=False
        )
    draws = trace.posterior["first" if model.occasions else "eta"].values.reshape(
        -1, len(model.omega)
    )
    return trace.posterior.attrs["sampling_time"], draws


def adult_level(eta, math):
    """The adult's one level, which comes before any change in CRCL, as a sum over infusions."""
    typical = THOMSON.typical_values(ADULT, 0)
    cl, v1, q, v2 = (typical[name] * math.exp(eta[i]) for i, name in enumerate(THOMSON.variability))
    total, k21 = (cl + q) / v1 + q / v2, q / v2
    gap = math.sqrt(total**2 - 4 * cl / v1 * k21)
    doses = [dose for dose in ADULT.doses if dose.time < ADULT.times[0]]
    amounts, lengths, starts = np.array([(d.amount, d.duration, d.time) for d in doses]).T
    since, c = ADULT.times[0] - starts, 0
    for rate, sign in ((total + gap) / 2, 1), ((total - gap) / 2, -1):
        filled = (math.exp(-rate * (since - lengths)) - math.exp(-rate * since)) / rate
        c += sign * (rate - k21) / gap / v1 * (amounts / lengths * filled).sum()
    return c, ADULT.values[0]


def one_adult():
    auc = THOMSON.fit(ADULT).auc(72, 96)
    return float(auc.ccdf(800))


def report_cost(name, work):
    elapsed = seconds(work, budget=0)
    tracemalloc.start()  # a separate run, since tracing slows it down
    work()
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(f"{name}: {1000 * elapsed:,.0f} ms, {megabytes:.0f} MB allocated at the peak")


def child_levels(eta, math):
    rate = 3.96 / 10.8 * math.exp(eta[0] - eta[1])
    plateau = 80 / 3 / (3.96 * math.exp(eta[0]))
    return plateau * (1 - math.exp(-3 * rate)) * math.exp(-rate * (CHILD.times - 3)), CHILD.values


def course(days, sampled, hours):
    """A virtual child who is dosed daily, and has levels on the first `sampled` days."""
    doses = pk.regimen(80, start=0, every=24, count=days, duration=3)
    levels = [pk.Level(24 * day + hour, 1) for day in range(sampled) for hour in hours]
    return BUSULFAN.simulate(pk.Patient("child", doses, levels), np.random.default_rng(1))[0]


def daily_troughs(days):
    """Thomson's model with drift, whose four lasting effects troughs can hardly tell apart."""
    model = replace(THOMSON, occasions=pk.Occasions({"CL": 0.2}, 24, correlation=0.8))
    doses = pk.regimen(1000, start=0, every=12, count=2 * days, duration=1.5)
    levels = [pk.Level(24 * day + 23.5, 1) for day in range(days)]
    adult = pk.Patient("adult", doses, levels, {"WGT": 80, "CRCL": 80})
    return model, model.simulate(adult, np.random.default_rng(1))[0]


def plain_loop(model, patients):
    """What `pk.backtest` replaces: a fit and a forecast from every origin."""
    rows = []
    for patient in patients:
        as_recorded = [pk.Dose(patient.times[-1] + 1, 0)]
        for seen in range(len(patient.levels)):
            fit = model.fit(patient.first_levels(seen))
            forecast = fit.forecast(patient.times[seen:], regimen=as_recorded)
            scores = map(fit.log_score, patient.levels[seen:])
            rows += zip(forecast.mean(), forecast.cdf(patient.values[seen:]), scores, strict=True)
    return np.array(rows).T


def run_occasions():
    ours = seconds(lambda: BUSULFAN.fit(CHILD))
    print(f"One child's busulfan fit, with daily occasions: {1000 * ours:.2f} ms")
    if importlib.util.find_spec("pymc"):
        elapsed, draws = nuts(BUSULFAN, child_levels)
        areas = replace(BUSULFAN, occasions=None).auc(CHILD, 0, 24, draws)
        gap = abs(np.mean(areas > 24) - BUSULFAN.fit(CHILD).auc(0, 24).ccdf(24))
        assert gap < 0.04, "NUTS disagrees about the child's AUC"
        print(f"Child by NUTS: {elapsed:.2f} s, ratio {elapsed / ours:.0f}x (target 100x)")

    patients = list(pk.datasets.quinidine().values())
    longest = max(patients, key=lambda patient: patient.times[-1])
    print(f"The longest quinidine record, {longest.times[-1] / 168:.0f} weeks (target 200 ms):")
    for split in 1, 10:
        drift = pk.Occasions({"CL": 0.24}, 168 / split, correlation=0.7 ** (1 / split))
        model = replace(DRIFTING, occasions=drift)
        report_cost(f"  occasions of {drift.every:g} h", lambda model=model: model.fit(longest))

    records = {
        "Busulfan, four levels on the first day": lambda n: (BUSULFAN, course(n, 1, CHILD.times)),
        "Busulfan, four levels every day": lambda n: (BUSULFAN, course(n, n, CHILD.times)),
        "Busulfan, one level every day": lambda n: (BUSULFAN, course(n, n, [4])),
        "Drifting vancomycin, a trough every day": daily_troughs,
    }
    for name, make in records.items():
        print(f"{name}: a fit, and the AUC of the whole course:")
        for days in 4, 40:
            model, one = make(days)
            report_cost(f"  {days} days", lambda m=model, p=one, n=days: m.fit(p).auc(0, 24 * n))

    for name, model in pk.models.quinidine.items():
        gap = abs(pk.backtest(model, patients)["pit"] - plain_loop(model, patients)[1]).max()
        assert gap < 0.01, "the backtest disagrees with the plain loop"
        ours, plain = (
            seconds(lambda f=f, model=model: f(model, patients), budget=0)
            for f in (pk.backtest, plain_loop)
        )
        print(
            f"Backtest of the {name} quinidine model: {ours:.2f} s; the plain loop {plain:.2f} s, "
            f"ratio {plain / ours:.1f}x (target 2x); PITs differ by at most {gap:.0e}"
        )


def run():
    infants = list(pk.datasets.phenobarbital().values())
    patient = infants[0]
    infant_time, adult_time = seconds(lambda: one_infant(patient)), seconds(one_adult)
    print(f"One infant (MAP, posterior, forecast): {1000 * infant_time:.2f} ms")
    fit_time = seconds(lambda: THOMSON.fit(ADULT))
    print(f"One adult's fit alone: {1000 * fit_time:.2f} ms")
    print(f"One adult under Thomson's model (MAP, posterior, AUC): {1000 * adult_time:.2f} ms")

    def report(name, result, tolerance):
        mean, tail = (np.max(abs(a - b)) for a, b in zip(result, dense_grid(patient), strict=True))
        print(f"{name} against a dense grid: mean eta off by {mean:.0e}, tail by {tail:.0e}")
        assert max(mean, tail) < tolerance, f"{name} disagrees with the dense grid"

    report("pkforecast", one_infant(patient), 1e-3)
    if importlib.util.find_spec("pymc") is None:
        print("PyMC is not installed, so there is no comparison with NUTS.")
    else:
        elapsed, draws = nuts(
            MODEL, lambda eta, math: (direct(patient, eta, patient.times, math.exp), patient.values)
        )
        report("NUTS", summarise(patient, draws), 0.03)
        print(f"Infant by NUTS: {elapsed:.2f} s, ratio {elapsed / infant_time:.0f}x (target 100x)")
        elapsed, draws = nuts(THOMSON, adult_level)
        gap = abs(np.mean(THOMSON.auc(ADULT, 72, 96, draws) > 800) - one_adult())
        assert gap < 0.04, "NUTS disagrees about the adult's AUC"
        print(f"Adult by NUTS: {elapsed:.2f} s, which does not include the AUC")
        for name, ours in ("the fit", fit_time), ("the fit and the AUC", adult_time):
            print(f"  ratio to {name}: {elapsed / ours:.0f}x (target 200x)")

    fit = THOMSON.fit(ADULT)
    plans = [
        pk.regimen(amount, start=72, every=every, count=48 // every, duration=1.5)
        for amount in range(250, 2501, 250)
        for every in (12, 24)
    ]
    report_cost("20 regimens", lambda: [fit.auc(96, 120, regimen=p).ccdf(600) for p in plans])
    for count in 200, 2000:
        hours = np.linspace(0, 120, count)
        report_cost(f"A fan of {count:,} times", lambda hours=hours: fit.forecast(hours).interval())
    for count in 200, 2000:
        report_cost(f"{count:,} virtual infants", lambda n=count: virtual_study(infants, n))
    run_occasions()


if __name__ == "__main__":
    run()
