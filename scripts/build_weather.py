"""Rebuild sample_data/weather.csv. Needs the `data` extra: pip install ".[data]"."""

from pathlib import Path

import pandas as pd
from vega_datasets import local_data


def main() -> None:
    weather = pd.read_csv(local_data.seattle_weather.filepath, parse_dates=["date"])
    days = pd.DataFrame(
        {
            "Day of the year": weather["date"].dt.day_of_year,
            "Wind (m/s)": weather["wind"],
            "Day's low (°C)": weather["temp_min"],
            "Rain (mm)": weather["precipitation"],
            "Day's high (°C)": weather["temp_max"],
        }
    )
    days.to_csv(Path(__file__).parent.parent / "sample_data" / "weather.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
