"""Tables for the lessons on diagnostics, which need a trend that a straight line cannot follow."""

from dataclasses import dataclass

from dashboard.sources.tables import Tables


@dataclass(frozen=True)
class Curved(Tables):
    """Seattle's temperature through the year comes first. `features` names the columns for the Ames houses."""

    def offered(self) -> list[str]:
        return ["weather", "ames", "blank"]
