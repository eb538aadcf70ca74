"""Bayesian forecasts of drug exposure, for the course Forecasting Drug Exposure.

Figures and sliders are imported separately, from `pkforecast.plot` and `pkforecast.explorer`.
"""

from pkforecast import curves, datasets, horizon, models
from pkforecast._support.tables import table
from pkforecast.averaging import average, model_probabilities, stacking_weights, tail_shares
from pkforecast.backtesting import backtest
from pkforecast.forecast import Forecast
from pkforecast.individual.dosing import regimen
from pkforecast.individual.fitting import Fit
from pkforecast.individual.occasions import Occasions
from pkforecast.individual.patient import Patient
from pkforecast.individual.population import PopulationModel
from pkforecast.individual.records import Dose, Level
from pkforecast.individual.residual import ResidualError
from pkforecast.particles import Particles
from pkforecast.reading.patients import read_patients
from pkforecast.scores import coverage, crps, log_score, pit

# The public names are the classes and functions above, and these four modules.
__all__ = [name for name, thing in list(vars().items()) if callable(thing) and name[0] != "_"]
__all__ += ["curves", "datasets", "horizon", "models"]
