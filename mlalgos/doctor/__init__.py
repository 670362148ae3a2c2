"""The model doctor: the course's method, from a raw table to a diagnosis and one test score."""

from mlalgos.doctor.checkup import Checkup, check_up
from mlalgos.doctor.diagnosis import Diagnosis

__all__ = ["Checkup", "Diagnosis", "check_up"]
