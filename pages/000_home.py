"""The home page: something already learning, and the map of the course."""

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts import line, palette
from dashboard.charts.descent import cost_panel, cost_path
from dashboard.charts.regression import data_panel
from dashboard.intake.datasets import AGE
from dashboard.lesson import Lesson, Trial, frame
from dashboard.sources.tables import Tables
from dashboard.stage import Each, Fill, Film, Scene, frames
from mlalgos import LinearRegression, PolynomialFeatures, Scaler
from mlalgos.arrays import Matrix, Vector
from mlalgos.features import with_ones
from mlalgos.linear import hypothesis


def run(data: pd.DataFrame) -> tuple[LinearRegression, Vector, Matrix]:
    """A cubic, learnt by gradient descent, and a grid of x with its features to draw it on."""
    x, y = data.to_numpy().T
    grid = np.linspace(x.min(), x.max(), 50)
    both = Scaler().fit(x).transform(np.concatenate([x, grid]))
    powers = PolynomialFeatures(degree=3).fit_transform(both)
    features = Scaler().fit(powers[: len(x)]).transform(powers)
    model = LinearRegression(solver="gd", learning_rate=0.1, n_steps=400).fit(features[: len(x)], y)
    return model, grid, features[len(x) :]


def scene(trial: Trial[tuple[LinearRegression, Vector, Matrix]]) -> Scene:
    model, grid, features = trial.result
    steps = frames(len(model.history_))
    J = model.history_.cost[steps]
    heights = hypothesis(model.history_.theta[steps].T, with_ones(features)).T
    curve = line(grid, Each(heights.astype(np.float32)), palette.MODEL, width=3.5)
    return Scene(
        [
            data_panel(trial.data, "A curve learns house prices from examples", [curve], width=2),
            cost_panel("Its error falls as it learns", cost_path(model.history_, steps), [model.history_], J[0]),
        ],
        Fill(
            "Step {t}: the cost J, which measures how wrong the curve is, has gone from {first} to {J}.",
            t=Each(steps),
            first=J[0],
            J=Each(J),
        ),
        film=Film("Step", steps),
    )


LESSON = Lesson(
    title="Machine learning, hands on",
    question="What really happens when a program learns?",
    intro="Each lesson runs one classic algorithm on real data, slowly enough to watch. Predict what it will do, "
    "change something, and check the numbers by hand. Start with any question below.",
    source=Tables((AGE,), rows=100),
    run=run,
    scene=scene,
)


def home() -> None:
    frame.showcase(LESSON)
    navigation.course_map()


if __name__ == "__main__":
    navigation.main()
