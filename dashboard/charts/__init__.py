"""Arrays in, panels for the stage out."""

from dashboard.charts import palette
from dashboard.charts.marks import axis, bars, dots, label, line, span

__all__ = ["axis", "bars", "dots", "label", "line", "palette", "span"]
