"""Classic machine learning in plain NumPy, written to be read."""

from mlalgos.anomaly import GaussianAnomalyDetector
from mlalgos.arrays import InputError
from mlalgos.collaborative import CollaborativeFilter
from mlalgos.content_based import ContentBased
from mlalgos.estimator import ConvergenceWarning
from mlalgos.features import PolynomialFeatures, Scaler
from mlalgos.ica import ICA
from mlalgos.kmeans import KMeans
from mlalgos.linear import LinearRegression
from mlalgos.logistic import LogisticRegression
from mlalgos.network import NeuralNetwork
from mlalgos.pca import PCA
from mlalgos.sgd import StochasticLinearRegression, StochasticLogisticRegression
from mlalgos.svm import SVM
from mlalgos.text_classifier import TextClassifier

__all__ = [
    "ICA",
    "PCA",
    "SVM",
    "CollaborativeFilter",
    "ContentBased",
    "ConvergenceWarning",
    "GaussianAnomalyDetector",
    "InputError",
    "KMeans",
    "LinearRegression",
    "LogisticRegression",
    "NeuralNetwork",
    "PolynomialFeatures",
    "Scaler",
    "StochasticLinearRegression",
    "StochasticLogisticRegression",
    "TextClassifier",
]
