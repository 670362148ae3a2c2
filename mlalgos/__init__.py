"""Classic machine learning in plain NumPy, written to be read."""

from mlalgos.arrays import InputError
from mlalgos.estimator import ConvergenceWarning
from mlalgos.features import PolynomialFeatures, Scaler
from mlalgos.linear import LinearRegression

__all__ = ["ConvergenceWarning", "InputError", "LinearRegression", "PolynomialFeatures", "Scaler"]
