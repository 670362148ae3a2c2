"""Made-up tables, each built to have one kind of trouble."""

import numpy as np
import pandas as pd

AILMENTS = {
    "bias": "A missing cause",
    "variance": "Many columns, few rows",
    "leak": "A column from the future",
    "noise": "Pure noise",
}
STORIES = {
    "bias": "Rent depends on the floor area, the district and the view, but nobody wrote the view down.",
    "variance": "The yield depends a little on each of 140 genes, and there are only 300 plants.",
    "leak": "The tax is worked out from the price, after the sale.",
    "noise": "The target is drawn with no regard to the other columns.",
}


def make(key: str, seed: int) -> pd.DataFrame:
    """The target is the last column."""
    rng = np.random.default_rng(seed)
    if key == "variance":
        genes = rng.normal(size=(300, 140)).round(2)
        table = pd.DataFrame(genes, columns=[f"Gene {j + 1}" for j in range(140)])
        return table.assign(Yield=(80 + genes @ rng.choice([-1, 1], 140) + rng.normal(0, 3, 300)).round(1))
    m = 500
    area, district, view = rng.uniform(30, 130, m).round(), rng.integers(3, size=m), rng.normal(size=m)
    table = pd.DataFrame(
        {
            "Flat ID": np.arange(m) + 1001.0,
            "Area (m²)": area,
            "District": np.array(["outer", "inner", "centre"])[district],
            "Floor": np.where(rng.random(m) < 0.1, np.nan, rng.integers(9, size=m)),
        }
    )
    worth = 500 + 8 * area + 150 * district
    if key == "bias":
        return table.assign(Rent=(worth + 260 * view).round())
    if key == "leak":
        price = (0.25 * (worth + 150 * view)).round()
        return table.assign(**{"Tax paid": (0.03 * price).round(1), "Price": price})
    return table.assign(**{"Lucky number": (50 + 15 * view).round(1)})
