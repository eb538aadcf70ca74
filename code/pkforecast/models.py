"""Ready-made population models, most of them published, each stated as you would state your own."""

from dataclasses import replace
from functools import partial
from math import exp, sqrt

from pkforecast.individual.occasions import Occasions
from pkforecast.individual.population import PopulationModel
from pkforecast.individual.residual import ResidualError


# The formulas are named functions, since a lambda cannot be pickled, nor can a fit made with one.
def _phenobarbital(WGT: float, APGR: float) -> dict[str, float]:
    return {"CL": 0.00469555 * WGT, "V": 0.984258 * WGT * (1 + 0.158920 * (APGR < 5))}


def _buelga(WGT: float, CRCL: float) -> dict[str, float]:
    return {"CL": 1.08 * 0.06 * CRCL, "V": 0.98 * WGT}


def _goti(WGT: float, CRCL: float, DIAL: float) -> dict[str, float]:
    clearance = 4.5 * (min(CRCL, 150) / 120) ** 0.8 * 0.7**DIAL
    return {"CL": clearance, "V1": 58.4 * WGT / 70 * 0.5**DIAL, "Q": 6.5, "V2": 38.4}


def _thomson(WGT: float, CRCL: float) -> dict[str, float]:
    clearance = 2.99 * (1 + 0.0154 * (CRCL - 66))
    return {"CL": clearance, "V1": 0.675 * WGT, "Q": 2.28, "V2": 0.732 * WGT}


def _quinidine(clearance: float, slope: float, volume: float, GLYCO: float) -> dict[str, float]:
    return {"ka": exp(-0.66), "CL": clearance * exp(-slope * GLYCO), "V": volume}


#: Phenobarbital in newborns (data of Grasela and Donn 1985), as estimated by NONMEM 7.5.1 in
#: Pharmpy's example. Doses in mg; WGT is weight in kg and APGR the Apgar score.
phenobarbital = PopulationModel(
    "iv",
    typical=_phenobarbital,
    variability={"CL": sqrt(0.0293508), "V": sqrt(0.0279060)},
    error=ResidualError(proportional=sqrt(0.0132410)),
    covers={
        "WGT": (0.25, 8),
        "APGR": (0, 10),
        "dose unit": ["mg"],
        "infusion hours": (0, 4),
        "amount in 24 h": (0.5, 1000),
        "doses in 6 h": (1, 3),
    },
)

#: Oral theophylline, as estimated by R's nlme from the Theoph data. Doses in mg/kg, so clearance
#: is in L/h/kg.
theophylline = PopulationModel(
    "oral",
    typical={"ka": exp(0.46573), "CL": exp(-3.22722), "ke": exp(-2.45470)},
    variability={"ka": 0.6436, "CL": 0.1669},
    error=ResidualError(additive=0.70925),
    covers={"dose unit": ["mg/kg"], "amount in 24 h": (0.5, 90), "doses in 6 h": (1, 3)},
)

_ADULTS_ON_VANCOMYCIN: dict = {
    "WGT": (25, 400),
    "CRCL": (2, 400),
    "dose unit": ["mg"],
    "infusion hours": (0.25, 24),
    "amount in 24 h": (100, 12_000),
    "doses in 6 h": (1, 2),
}

#: Three models of vancomycin in adults, under the keys "Buelga" (2005, blood cancers), "Goti"
#: (2018) and "Thomson" (2009), as in InsightRX's PKPDsim but for three differences, which the
#: book's references list. Doses in mg; WGT is in kg and the creatinine clearance CRCL in mL/min.
#: Goti's needs DIAL too: 1 for a patient on long-term dialysis, throughout the record.
vancomycin = {
    "Buelga": PopulationModel(
        "iv",
        typical=_buelga,
        variability={"CL": sqrt(0.0793), "V": sqrt(0.138)},
        error=ResidualError(additive=3.52),
        covers=_ADULTS_ON_VANCOMYCIN,
    ),
    "Goti": PopulationModel(
        "iv",
        typical=_goti,
        variability={"CL": sqrt(0.1584), "V1": sqrt(0.6659), "V2": sqrt(0.326)},
        error=ResidualError(additive=3.4, proportional=0.227),
        covers=_ADULTS_ON_VANCOMYCIN | {"DIAL": [0, 1]},
        constant=["DIAL"],
    ),
    "Thomson": PopulationModel(
        "iv",
        typical=_thomson,
        variability={"CL": 0.27, "V1": 0.15, "Q": 0.49, "V2": 1.3},
        correlation={("CL", "V1"): 0.01 / (0.27 * 0.15)},
        error=ResidualError(additive=1.6, proportional=0.15),
        covers=_ADULTS_ON_VANCOMYCIN,
    ),
}

#: Busulfan in children (Shukla et al. 2020, as transcribed in PKPDsim), for that model's typical
#: child and without its fall in clearance after the first day. Doses in mg; occasions are days.
busulfan = PopulationModel(
    "iv",
    typical={"CL": 3.96, "V": 10.8},
    variability={"CL": sqrt(0.0595), "V": sqrt(0.0293)},
    correlation={("CL", "V"): 0.0323 / sqrt(0.0595 * 0.0293)},
    error=ResidualError(additive=0.0222, proportional=0.106),
    covers={
        "dose unit": ["mg"],
        "infusion hours": (0.5, 24),
        "amount in 24 h": (10, 600),
        "doses in 6 h": (1, 2),
    },
    occasions=Occasions({"CL": 0.1288, "V": 0.1334}, every=24),
)

_stable = PopulationModel(
    "oral",
    typical=partial(_quinidine, 21.1, 0.43, 228),
    variability={"CL": 0.28, "V": 0.31},
    error=ResidualError(lognormal=0.265),
    covers={
        "GLYCO": (0.1, 5),
        "dose unit": ["mg"],
        "amount in 24 h": (50, 6000),
        "doses in 6 h": (1, 5),
    },
)

#: Oral quinidine in adults, under the keys "stable" and "drifting", whose clearance changes from
#: week to week. Both were fitted by maximum likelihood to `datasets.quinidine`, for this course.
#: Doses in mg of quinidine base; GLYCO is the α1-acid glycoprotein, in g/L.
quinidine = {
    "stable": _stable,
    "drifting": replace(
        _stable,
        typical=partial(_quinidine, 21.2, 0.42, 215),
        variability={"CL": 0.23, "V": 0.37},
        error=ResidualError(lognormal=0.22),
        occasions=Occasions({"CL": 0.24}, every=168, correlation=0.7),
    ),
}
