"""Classic machine learning in plain NumPy, written to be read."""

from mlalgos.arrays import InputError
from mlalgos.estimator import ConvergenceWarning
from mlalgos.features import PolynomialFeatures, Scaler
from mlalgos.linear import LinearRegression
from mlalgos.logistic import LogisticRegression
from mlalgos.network import NeuralNetwork
from mlalgos.svm import SVM

__all__ = [
    "SVM",
    "ConvergenceWarning",
    "InputError",
    "LinearRegression",
    "LogisticRegression",
    "NeuralNetwork",
    "PolynomialFeatures",
    "Scaler",
]
