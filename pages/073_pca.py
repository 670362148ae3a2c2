"""Lesson 7.3: the line that lies closest to the examples, and why it is not the regression line."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.clusters import examples_panel, true_to_scale
from dashboard.charts.marks import dots
from dashboard.charts.palette import BEST, DATA, MODEL, OTHER
from dashboard.charts.projection import MOST_GAPS, gaps, normalised_panel, rebuilt, through, turning_panel
from dashboard.intake.header import NO_CLASS
from dashboard.lesson import Choice, Experiment, Formula, Lesson, Sweep, Toggle, Trial, Verdict
from dashboard.sources.unlabelled import Unlabelled
from dashboard.stage import Each, Film, Panel, Scene
from dashboard.text import exact, number, plus, term, tex, tex_matrix
from mlalgos import Scaler
from mlalgos.arrays import Matrix, Vector
from mlalgos.pca import PCA, covariance, principal_axes, project, projection_error, reconstruct, variance_retained

ANGLES = range(0, 181, 5)


@dataclass
class Fit:
    scaler: Scaler
    X: Matrix  # normalised
    Sigma: Matrix
    U: Matrix
    S: Vector
    angle: float  # of u⁽¹⁾, in degrees
    slope: float  # of the regression of x₂ on x₁
    errors: Vector  # at each of ANGLES


def directions(degrees: Vector) -> Matrix:
    """A unit vector for each angle, as a row."""
    return np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))]).round(15)


def run(data: pd.DataFrame, view: str, scale: bool) -> Fit:
    scaler = Scaler().fit(data.to_numpy()[:, :2])
    scaler.scale_ = scaler.scale_ if scale else np.ones(2)
    X = scaler.transform(data.to_numpy()[:, :2])
    model, Sigma = PCA().fit(X), covariance(X)
    angle = np.degrees(np.arctan2(*model.components_[0, ::-1])) % 180
    slope = Sigma[0, 1] / Sigma[0, 0] if Sigma[0, 0] else 0.0
    errors = np.array([projection_error(X, u[None]) for u in directions(np.array(ANGLES))])
    return Fit(scaler, X, Sigma, model.components_, model.variances_, angle, slope, errors)


def regression_angle(r: Fit) -> float:
    return float(np.degrees(np.arctan(r.slope)) % 180)


def numbers(r: Fit) -> dict[str, float]:
    angles = {"angle of PCA's line": r.angle, "angle of the regression line": regression_angle(r)}
    return {**angles, "share of the variance retained": variance_retained(r.S)[0], "S₁₁": r.S[0], "S₂₂": r.S[1]}


def tidy(r: Fit, error: float) -> str:
    """A squared distance, less any round-off."""
    return number(error if error > 1e-24 * r.S[0] else 0, 3)


def kept(r: Fit) -> str:
    return f"{number(100 * variance_retained(r.S)[0], 3 if r.S[1] > r.S[0] / 500 else 6)}%"


def scene(trial: Trial[Fit]) -> Scene:
    r, data = trial.result, trial.data
    X = r.X[data.table.index.get_indexer(data.drawn.index)]
    note = (
        "Each feature is divided by its standard deviation, and angles are measured after that."
        if trial["scale"]
        else "The features are not scaled: one unit is as long on either axis."
    )
    note += f" The gaps of {MOST_GAPS} examples are drawn." * (len(X) > MOST_GAPS)
    return turning(trial, X, note) if trial["view"] == "turn" else recipe(trial, X, note)


def turning(trial: Trial[Fit], X: Matrix, note: str) -> Scene:
    r, data, mu, s = trial.result, trial.data, trial.result.scaler.mean_, trial.result.scaler.scale_
    angles, raw, reach = np.array(ANGLES, float), data.drawn.to_numpy()[:, :2], 9 * np.abs(r.X).max() * s
    lines, fitted = directions(angles), directions(np.array([regression_angle(r)]))
    feet = mu + s * np.array([reconstruct(project(X, u[None]), u[None]) for u in lines])
    best = through(mu, reach * r.U[0], BEST, "PCA", dash="dash", width=2)
    yours = [gaps(raw, feet, MODEL), through(mu, reach * lines, MODEL, "your line"), best]
    upright = gaps(raw, mu + s * X[:, :1] * [1, r.slope], OTHER)
    regression = [
        dots(raw[:, 0], raw[:, 1], DATA, size=7),
        upright,
        through(mu, reach * fitted[0], OTHER, "regression"),
        best,
    ]
    marks = np.array([[r.angle, r.S[1]], [regression_angle(r), projection_error(r.X, fitted)]])
    total, first = r.S.sum(), X[0]
    return Scene(
        [
            examples_panel(data, "PCA measures at right angles", yours, s, width=1.1),
            Panel(
                "Regression measures upright",
                regression,
                true_to_scale(data.features, data.extent, s),
                alt="The same examples, with their vertical gaps to the regression line.",
                width=1.1,
            ),
            turning_panel(angles, r.errors, *marks),
        ],
        Each(
            [
                f"At {angle}° your line has a projection error of {tidy(r, error)}. The least is {tidy(r, r.S[1])}, at "
                f"{number(round(r.angle, 1))}°: that is PCA's line. Regression's is at "
                f"{number(round(regression_angle(r), 1))}°."
                for angle, error in zip(ANGLES, r.errors, strict=True)
            ]
        ),
        working=Each(
            [
                f"u = {pair(u)}. For the first example, z = uᵀx\n= {products(u, first)} = {number(u @ first, 3)}\n"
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
        f"Normalise. Subtract each feature's mean{', and divide by its standard deviation' * trial['scale']}.": (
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
    names = [f"{symbol}, {'scaled' if trial['scale'] else 'less its mean'}" for symbol in ("x₁", "x₂")]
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
    r, (z,) = trial.result, project(trial.result.X[0], trial.result.U[:1])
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
            "features always give 45° or 135°, and their correlation decides S.",
        ),
        Formula(
            "Projection and reconstruction, for the first example",
            rf"z = u^{{(1)T}} x = {tex_matrix(r.U[0])}^T {tex_matrix(r.X[0])} = {tex(z)}, \quad "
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
    pca, regression = trial.result.angle, regression_angle(trial.result)
    same = abs((pca - regression + 90) % 180 - 90) < 1
    return Verdict(
        "The same line" if same else "Regression's is flatter",
        f"PCA's line is at {number(round(pca, 1))}°, and the regression line at {number(round(regression, 1))}°.",
    )


def judge_scaling(trial: Trial[Fit]) -> Verdict:
    u = np.abs(trial.result.U[0])
    answer = "Along both alike" if u.max() < 0.95 else ["Along flipper length", "Along body mass"][u.argmax()]
    scaled = trial.but(scale=True).result.U[0]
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
        Toggle("scale", "Scale the features", True),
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
            flipped_by={"data": "ames", "scale": False},
        ),
        Experiment(
            question="Flipper length is in millimetres and body mass in grams. With no scaling, which way does the "
            "first component point?",
            answers=["Along flipper length", "Along both alike", "Along body mass"],
            settings={
                "data": "penguins",
                "columns": ("Flipper length (mm)", "Body mass (g)", NO_CLASS),
                "scale": False,
                "view": "steps",
            },
            judge=judge_scaling,
            expected="Along body mass",
            why="Masses differ by hundreds of grams and flippers by tens of millimetres. PCA follows the larger "
            "numbers, so in kilograms the answer would be the opposite. Scaling takes the units out of it.",
            flipped_by={"scale": True},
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
