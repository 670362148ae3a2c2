"""Reading the text in a photo: find the lines, cut them into characters, and name each one."""

from mlalgos.vision.images import Box
from mlalgos.vision.pipeline import read_text
from mlalgos.vision.spelling import Word

__all__ = ["Box", "Word", "read_text"]
