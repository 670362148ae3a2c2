"""Getting data in: the bundled sets, and the learner's own files."""

from dashboard.intake.tables import read_table

__all__ = ["read_table"]
