"""Lesson 7.3: the line that lies closest to the examples, and why it is not the regression line."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.projection import MOST_GAPS, line_panels, normalised_panel, rebuilt, turning_panel
from dashboard.charts.unlabelled import examples_panel
from dashboard.intake.header import NO_CLASS
from dashboard.lesson import Choice, Experiment, Formula, Lesson, Sweep, Toggle, Trial, Verdict
from dashboard.sources.unlabelled import Unlabelled
from dashboard.stage import Each, Film, Scene
from dashboard.text import exact, number, plus, term, tex, tex_matrix
from mlalgos import Scaler
from mlalgos.arrays import Matrix, Vector
from mlalgos.pca import (
    PCA,
    covariance,
    normaliser,
    principal_axes,
    project,
    projection_error,
    reconstruct,
    variance_retained,
)
from mlalgos.pca_studies import angle_of, directions, regression_slope

ANGLES = range(0, 181, 5)


@dataclass
class Fit:
    scaler: Scaler
    X: Matrix  # normalised
    Sigma: Matrix
    U: Matrix
    S: Vector
    slope: float  # of the regression of x₂ on x₁
    angles: Vector  # of PCA's line and the regression line, in degrees
    errors: Vector  # at each of ANGLES


def run(data: pd.DataFrame, view: str, scaled: bool) -> Fit:
    scaler = normaliser(data.to_numpy()[:, :2], scaled)
    X = scaler.transform(data.to_numpy()[:, :2])
    model, Sigma = PCA().fit(X), covariance(X)
    slope = regression_slope(Sigma)
    angles = np.array([angle_of(model.components_[0]), angle_of(np.array([1, slope]))])
    errors = np.array([projection_error(X, u[None]) for u in directions(ANGLES)])
    return Fit(scaler, X, Sigma, model.components_, model.variances_, slope, angles, errors)


def numbers(r: Fit) -> dict[str, float]:
    angles = {"angle of PCA's line": r.angles[0], "angle of the regression line": r.angles[1]}
    return {**angles, "share of the variance retained": variance_retained(r.S)[0], "S₁₁": r.S[0], "S₂₂": r.S[1]}


def tidy(r: Fit, error: float) -> str:
    """A squared distance, less any round-off."""
    return number(error if error > 1e-24 * r.S[0] else 0, 3)


def kept(r: Fit) -> str:
    return f"{number(100 * variance_retained(r.S)[0], 3 if r.S[1] > r.S[0] / 500 else 6)}%"


def drawn(trial: Trial[Fit]) -> Matrix:
    return trial.result.X[trial.data.table.index.get_indexer(trial.data.drawn.index)]


def scene(trial: Trial[Fit]) -> Scene:
    X = drawn(trial)
    note = (
        "Each feature is divided by its standard deviation, and angles are measured after that."
        if trial["scaled"]
        else "The features are not scaled: one unit is as long on either axis."
    )
    note += f" The gaps of {MOST_GAPS} examples are drawn." * (len(X) > MOST_GAPS)
    return turning(trial, X, note) if trial["view"] == "turn" else recipe(trial, X, note)


def turning(trial: Trial[Fit], X: Matrix, note: str) -> Scene:
    r, angles, lines = trial.result, np.array(ANGLES, float), directions(ANGLES)
    marks = np.column_stack([r.angles, [r.S[1], projection_error(r.X, directions(r.angles[1]))]])
    total, first, (pca, regression) = r.S.sum(), X[0], (number(round(angle, 1)) for angle in r.angles)
    return Scene(
        [*line_panels(trial.data, r.scaler, lines, r.U[0], r.slope), turning_panel(angles, r.errors, *marks)],
        Each(
            [
                f"At {angle}° your line has a projection error of {tidy(r, error)}. The least is {tidy(r, r.S[1])}, at "
                f"{pca}°: that is PCA's line. Regression's is at {regression}°."
                for angle, error in zip(ANGLES, r.errors, strict=True)
            ]
        ),
        working=Each(
            [
                f"u = {pair(u)}. For the worked example, z = uᵀx\n= {products(u, first)} = {number(u @ first, 3)}\n"
                f"Variance kept {tidy(r, total - error)} + error {tidy(r, error)} = {number(total, 3)}, at any angle"
                for u, error in zip(lines, r.errors, strict=True)
            ]
        ),
        film=Film("Angle", angles, sweeps="angle", seconds=7),
        note=note,
    )


def pair(x: Vector) -> str:
    return f"({number(x[0], 3)}, {number(x[1], 3)})"


def products(u: Vector, x: Vector) -> str:
    return f"{number(u[0], 3)} × {term(x[0], 3)} {plus(u[1], 3)} × {term(x[1], 3)}"


def recipe(trial: Trial[Fit], X: Matrix, note: str) -> Scene:
    r, data, mu, s = trial.result, trial.data, trial.result.scaler.mean_, trial.result.scaler.scale_
    raw, z = data.drawn.to_numpy()[:, :2], project(X, r.U[:1])
    approx = reconstruct(z, r.U[:1])
    back, (a, b), d = r.scaler.inverse_transform(approx), r.Sigma[0], r.Sigma[1, 1]
    shifts = (
        f"x{j} = ({number(raw[0, i])} {plus(-mu[i])}) ÷ {number(s[i])} = {number(X[0, i], 3)}"
        for i, j in enumerate("₁₂")
    )
    steps = {
        f"Normalise. Subtract each feature's mean{', and divide by its standard deviation' * trial['scaled']}.": (
            "\n".join(["For the worked example:", *shifts])
        ),
        "Find the covariance matrix Σ, which says how the features vary together. The ellipse is its picture, two "
        "standard deviations out.": (
            f"Σ₁₁ = the mean of x₁² = {number(a, 3)}\nΣ₂₂ = the mean of x₂² = {number(d, 3)}\n"
            f"Σ₁₂ = Σ₂₁ = the mean of x₁x₂ = {number(exact(b, np.sqrt(a * d)), 3)}"
        ),
        "Take the SVD of Σ. It gives the ellipse's axes, u⁽¹⁾ and u⁽²⁾, and the variance S along each.": (
            f"u⁽¹⁾ = {pair(r.U[0])}, with S₁₁ = {number(r.S[0], 3)}\n"
            f"u⁽²⁾ = {pair(r.U[1])}, with S₂₂ = {tidy(r, r.S[1])}"
        ),
        "Project. Keep only z, which is how far each example lies along u⁽¹⁾. Two numbers have become one.": (
            f"z = u⁽¹⁾ᵀx = {products(r.U[0], X[0])} = {number(z[0, 0], 3)}"
        ),
        f"Reconstruct. From z alone, every example comes back on the line. That retains {kept(r)} of the variance. "
        "Step back to follow the five steps.": (
            f"z u⁽¹⁾ = {number(z[0, 0], 3)} × {pair(r.U[0])} = {pair(approx[0])}\n"
            f"In the data's units that is {pair(back[0])}.\nThe example itself is {pair(raw[0])}."
        ),
    }
    names = [f"{symbol}, {'scaled' if trial['scaled'] else 'less its mean'}" for symbol in ("x₁", "x₂")]
    return Scene(
        [
            examples_panel(data, "In the data's own units", rebuilt(raw, back), s),
            normalised_panel(X, r.U, r.S, approx, names),
        ],
        Each([f"{step}. {words}" for step, words in enumerate(steps, 1)]),
        working=Each(list(steps.values())),
        film=Film("Step", np.arange(1, 6), seconds=15),
        note=note,
    )


def maths(trial: Trial[Fit]) -> list[Formula]:
    r, x = trial.result, drawn(trial)[0]
    (z,) = project(x, r.U[:1])
    return [
        Formula(
            "The covariance matrix",
            rf"\Sigma = \frac{{1}}{{m}} \sum_{{i=1}}^{{m}} x^{{(i)}} x^{{(i)T}} = {tex_matrix(r.Sigma)}",
            f"m = {len(r.X):,}. Each x has had the mean {pair(r.scaler.mean_)} subtracted, and has been divided by "
            f"{pair(r.scaler.scale_)}. Σ on the left is a matrix, and not a sum.",
        ),
        Formula(
            "Its singular value decomposition",
            rf"\Sigma = U S U^T, \quad U = {tex_matrix(r.U.T)}, \quad S = {tex_matrix(np.diag(r.S))}",
            "The columns of U are the directions u⁽¹⁾ and u⁽²⁾, and S holds the variance along each. Two scaled "
            "features that are correlated always give 45° or 135°, and the correlation decides S.",
        ),
        Formula(
            "Projection and reconstruction, for the worked example",
            rf"z = u^{{(1)T}} x = {tex_matrix(r.U[0])}^T {tex_matrix(x)} = {tex(z)}, \quad "
            rf"x_{{approx}} = z\,u^{{(1)}} = {tex_matrix(z * r.U[0])}",
            "z is its place along the line, and x_approx is that place as a point of the plane.",
        ),
        Formula(
            "The projection error",
            rf"\frac{{1}}{{m}} \sum_{{i=1}}^{{m}} \lVert x^{{(i)}} - x^{{(i)}}_{{approx}} \rVert^2 = S_{{22}} = "
            rf"{tex(r.S[1])}",
            f"No other line does better. Regression minimises the vertical gaps instead, which gives the slope "
            f"Σ₁₂ / Σ₁₁ = {number(r.slope)}.",
        ),
    ]


def table(trial: Trial[Fit]) -> pd.DataFrame:
    r, examples = trial.result, trial.data.table.iloc[:, :2]
    z = project(r.X, r.U[:1])
    values = np.column_stack([z, r.scaler.inverse_transform(reconstruct(z, r.U[:1]))])
    return pd.concat([examples, pd.DataFrame(values, examples.index, ["z", "x₁ rebuilt", "x₂ rebuilt"])], axis=1)


def judge_regression(trial: Trial[Fit]) -> Verdict:
    pca, regression = trial.result.angles
    same = abs((pca - regression + 90) % 180 - 90) < 1
    return Verdict(
        "The same line" if same else "Regression's is flatter",
        f"PCA's line is at {number(round(pca, 1))}°, and the regression line at {number(round(regression, 1))}°.",
    )


def judge_scaling(trial: Trial[Fit]) -> Verdict:
    u = np.abs(trial.result.U[0])
    answer = "Along both alike" if u.max() < 0.95 else ["Along flipper length", "Along body mass"][u.argmax()]
    scaled = trial.but(scaled=True).result.U[0]
    return Verdict(answer, f"u⁽¹⁾ is {pair(trial.result.U[0])}. With scaling it is {pair(scaled)}.")


def judge_cloud(trial: Trial[Fit]) -> Verdict:
    share = variance_retained(trial.result.S)[0]
    answer = "About half" if share < 0.62 else "Nearly all" if share > 0.95 else "Most of it"
    return Verdict(answer, f"It retains {kept(trial.result)}.")


LESSON = Lesson(
    title="Principal components",
    question="If you could keep one number instead of two, which should it be?",
    intro="Drop every example on to a line, and keep only its place along it. Drag the slider to turn the line until "
    "the gaps are least. PCA finds that line at once.",
    source=Unlabelled(
        sets={
            "penguins": ("Bill length (mm)", "Flipper length (mm)"),
            "ames": ("Living area (ft²)", "Price ($1000s)"),
            **dict.fromkeys(["wines", "cloud", "draw"], ()),
        },
        most=2,
        rows=50,
        max_rows=5_000,
        compares=False,
    ),
    controls=[
        Choice("view", "Show", "turn", {"turn": "Turn the line", "steps": "The five steps"}),
        Toggle("scaled", "Scale the features", True),
        Sweep("angle", "Angle", 70, ANGLES),
    ],
    beside=["rows"],
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="PCA and linear regression both put a straight line through these examples. How do they compare?",
            answers=["The same line", "Regression's is flatter"],
            settings={"angle": 45},
            judge=judge_regression,
            expected="Regression's is flatter",
            why="Regression predicts x₂ from x₁, so only vertical gaps count. PCA predicts nothing: it treats both "
            "features alike, and measures straight to the line.",
            flipped_by={"data": "ames", "scaled": False},
        ),
        Experiment(
            question="Flipper length is in millimetres and body mass in grams. With no scaling, which way does the "
            "first component point?",
            answers=["Along flipper length", "Along both alike", "Along body mass"],
            settings={
                "data": "penguins",
                "columns": ("Flipper length (mm)", "Body mass (g)", NO_CLASS),
                "scaled": False,
                "view": "steps",
            },
            judge=judge_scaling,
            expected="Along body mass",
            why="Masses differ by hundreds of grams and flippers by tens of millimetres. PCA follows the larger "
            "numbers, so in kilograms the answer would be the opposite. Scaling takes the units out of it.",
            flipped_by={"scaled": True},
        ),
        Experiment(
            question="In a round cloud, the two features are unrelated. How much of the variance can one number keep?",
            answers=["About half", "Most of it", "Nearly all"],
            settings={"data": "cloud", "rows": 200, "view": "steps"},
            judge=judge_cloud,
            expected="About half",
            why="PCA saves only what the features have in common. Here every line is about as good as any other.",
            flipped_by={"data": "penguins"},
        ),
    ],
    maths=maths,
    slip="PCA is not linear regression. There is no y, and its errors are measured at right angles to the line.",
    code=lambda _: [covariance, principal_axes, project, reconstruct, projection_error],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
