"""Lesson 1.2: matrices, cell by cell and as moves of the plane."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts import palette
from dashboard.charts.matrices import Written, matrices_panel
from dashboard.charts.plane import plane_panel
from dashboard.lesson import Choice, Experiment, Formula, Grid, Lesson, Settings, Slider, Trial, Verdict
from dashboard.stage import Each, Film, Scene
from dashboard.text import number, term, tex, tex_matrix
from mlalgos import InputError, algebra
from mlalgos.arrays import Matrix

type Rows = tuple[tuple[float, ...], ...]
OPERATIONS = {
    "AB": "Multiply: A × B",
    "BA": "Multiply: B × A",
    "ABC": "Three at once: (AB)C and A(BC)",
    "predict": "Matrix × vector: Xθ",
    "add": "Add: A + B",
    "subtract": "Subtract: A − B",
    "times": "Scale: c × A",
    "divide": "Divide: A ÷ c",
    "transpose": "Transpose: Aᵀ",
    "identity": "Identity: A × I",
    "inverse": "Inverse: A⁻¹",
}


@dataclass
class Sum:
    """`left sign right = result`, where there is a result, and otherwise the reason why not."""

    left: tuple[str, Matrix]
    sign: str
    right: tuple[str, Matrix] | None
    name: str
    result: Matrix | None = None
    reason: str = ""
    other: Matrix | None = None  # the same product with the order or the brackets changed


def product(A: Matrix, B: Matrix) -> Matrix:
    """AB, with a clean 0 wherever its terms cancel."""
    return algebra.tidy(algebra.multiply(A, B), np.abs(A) @ np.abs(B))


def run(operation: str, a: Rows, b: Rows, third: Rows, x: Rows, theta: Rows, c: float) -> Sum:
    A, B, C, X, Theta = (np.array(rows, dtype=float) for rows in (a, b, third, x, theta))
    r = Sum(("A", A), "", None, "A⁻¹")
    try:
        match operation:
            case "add":
                r = Sum(("A", A), "+", ("B", B), "A + B")
                r.result = algebra.add(A, B)
            case "subtract":
                r = Sum(("A", A), "−", ("B", B), "A − B")
                r.result = algebra.subtract(A, B)
            case "times":
                r = Sum(("A", A), f"× {c:g}".replace("-", "−"), None, "cA", algebra.times(A, c))
            case "divide":
                r = Sum(("A", A), f"÷ {c:g}".replace("-", "−"), None, "A/c")
                r.result = algebra.divide(A, c)
            case "transpose":
                r = Sum(("A", A), "", None, "Aᵀ", algebra.transpose(A))
            case "inverse":
                inverse = algebra.inverse(A)
                inverse = algebra.tidy(inverse, np.minimum.outer(abs(inverse).max(axis=1), abs(inverse).max(axis=0)))
                r = Sum(("A", A), "×", ("A⁻¹", inverse), "I", product(A, inverse))
            case "ABC":
                r = Sum(("A", A), "×", ("B", B), "AB")  # the sum to show, if even this much is undefined
                r = Sum(("(AB)", product(A, B)), "×", ("C", C), "(AB)C")
                r.result, r.other = product(r.left[1], C), product(A, product(B, C))
            case _:
                named = {"A": A, "B": B, "X": X, "θ": Theta, "I": np.eye(A.shape[1])}
                name = {"predict": "Xθ", "identity": "AI"}.get(operation, operation)
                left, right = (named[letter] for letter in name)
                r = Sum((name[0], left), "×", (name[1], right), name)
                r.result = product(left, right)
                if operation in ("AB", "BA") and len(left) == right.shape[1]:
                    r.other = product(right, left)
    except InputError as error:
        r.reason = str(error)
    return r


def numbers(r: Sum) -> dict[str, float]:
    name, values = r.left if r.result is None else (r.name, r.result)
    return {f"{name}[{i + 1}, {j + 1}]": float(value) for (i, j), value in np.ndenumerate(values)}


def scene(trial: Trial[Sum]) -> Scene:
    r, operation = trial.result, trial["operation"]
    (name, left), right = r.left, r.right
    if r.result is None:
        written: list[Written | str] = [Written(name, left), r.sign, *([Written(*right)] if right else [])]
        plane = [plane_panel(left, "A")] if left.shape == (2, 2) and operation == "inverse" else []
        return Scene([matrices_panel("Undefined", [written], 1.7), *plane], r.reason, tone="warn")

    cells = list(np.ndindex(r.result.shape))
    lines = [equation(r, r.result)]
    if r.other is not None:
        lines.append(["and" if same(r) else "but", Written(other_name(r), r.other, palette.OTHER)])
    panels = [matrices_panel("Cell by cell", lines, 1.7)]
    mover, M = r.left if operation in ("inverse", "identity") else (r.name, r.result)
    if M.shape == (2, 2):
        other = (other_name(r), r.other) if r.other is not None and r.other.shape == (2, 2) and not same(r) else None
        panels.append(plane_panel(M, mover, other))
    return Scene(
        panels,
        outcome(trial),
        working=Each([working(trial, i, j) for i, j in cells]),
        film=Film("Cell", np.arange(1, len(cells) + 1), seconds=1.2 * len(cells)),
        note="Made-up houses: 1, then area in 1000 ft². θ is in $1000s." if operation == "predict" else "",
    )


def equation(r: Sum, result: Matrix) -> list[Written | str]:
    """The sum written out. Each frame lights one cell of the result, and the cells that make it."""
    lit = np.eye(result.size, dtype=bool).reshape(-1, *result.shape)
    in_left = in_right = lit if r.sign else lit.transpose(0, 2, 1)
    if r.sign == "×":  # a whole row on the left, and a whole column on the right
        inner = r.left[1].shape[1]
        in_left = lit.any(axis=2, keepdims=True).repeat(inner, axis=2)
        in_right = lit.any(axis=1, keepdims=True).repeat(inner, axis=1)
    return [
        Written(*r.left, lit=in_left),
        r.sign,
        *([Written(*r.right, lit=in_right)] if r.right else []),
        "=" if r.sign else "→",
        Written(r.name, result, palette.MODEL, lit, lit.cumsum(axis=0) > 0),
    ]


def other_name(r: Sum) -> str:
    return "A(BC)" if r.name == "(AB)C" else r.name[::-1]


def same(r: Sum) -> bool:
    if r.result is None or r.other is None or r.result.shape != r.other.shape:
        return False
    return np.allclose(r.result, r.other, rtol=1e-9, atol=1e-12 * np.abs(r.result).max())


def working(trial: Trial[Sum], i: int, j: int) -> str:
    r = trial.result
    assert r.result is not None
    (name, left), value = r.left, number(r.result[i, j])
    where = f"Row {i + 1}, column {j + 1} of {r.name}"
    if r.right and r.sign == "×":
        products = " + ".join(f"{term(p)} × {term(q)}" for p, q in zip(left[i], r.right[1][:, j], strict=True))
        return f"{where} is row {i + 1} of {name} times column {j + 1} of {r.right[0]}:\n{products} = {value}"
    if not r.sign:
        return f"{where} is row {j + 1}, column {i + 1} of A:\n{value}"
    return f"{where}:\n{number(left[i, j])} {r.sign}{f' {term(r.right[1][i, j])}' if r.right else ''} = {value}"


def outcome(trial: Trial[Sum]) -> str:
    r, operation = trial.result, trial["operation"]
    assert r.result is not None
    left, result = algebra.shape(r.left[1]), algebra.shape(r.result)
    if r.right is None or r.sign != "×":
        return (
            f"Rows become columns, so {left} becomes {result}."
            if not r.sign
            else f"It goes cell by cell, so the result is {result} too."
        )
    ending = {
        "predict": "Each row of X is one example, so one product makes every prediction.",
        "identity": "The identity is the 1 of matrices: it changes nothing.",
        "inverse": "A⁻¹ undoes A, so together they change nothing.",
        "ABC": "A(BC) is the same: the brackets can move, as long as the order stays.",
    }.get(operation)
    if ending is None:
        verdict = "is undefined" if r.other is None else "happens to be the same" if same(r) else "is different"
        ending = f"In the other order, {other_name(r)} {verdict}."
        if left == result == "2×2":
            ending += f" On the plane, {r.right[0]} acts first and then {r.left[0]}."
    return f"{left} times {algebra.shape(r.right[1])} gives {result}. {ending}"


def maths(trial: Trial[Sum]) -> list[Formula]:
    r = trial.result
    sign = r.sign.replace("×", r"\times").replace("÷", r"\div").replace("−", "-") or (
        "^T" if trial["operation"] == "transpose" else "^{-1}"
    )
    result = r"\text{ is undefined}" if r.result is None else f"= {tex_matrix(r.result)}"
    formulas = [
        Formula(
            "This operation",
            f"{tex_matrix(r.left[1])} {sign} {tex_matrix(r.right[1]) if r.right else ''} {result}",
            "An m×n matrix has m rows and n columns. A vector is a matrix with one column.",
        ),
        Formula(
            "The rule for a product",
            r"(AB)_{ij} = \sum_{k=1}^{n} A_{ik} B_{kj}",
            "Aᵢₖ is the number in row i and column k. A must have n columns and B must have n rows.",
        ),
    ]
    if (A := np.array(trial["a"])).shape == (2, 2) and trial["operation"] != "predict":
        (p, q), (s, t) = ([f"({tex(value)})" for value in row] for row in A)
        rule = rf"\det A = A_{{11}} A_{{22}} - A_{{12}} A_{{21}} = {p}{t} - {q}{s} = {tex(algebra.determinant(A))}"
        meaning = "A multiplies areas by its size, and mirrors them if it is negative. If it is 0, A has no inverse."
        formulas.append(Formula("The determinant of A", rule, meaning))
    return formulas


def table(trial: Trial[Sum]) -> pd.DataFrame:
    r = trial.result
    return pd.DataFrame(r.left[1] if r.result is None else r.result).rename(columns=lambda j: f"column {j + 1}")


def judge_order(trial: Trial[Sum]) -> Verdict:
    r = trial.result
    if r.result is None or r.other is None:
        return Verdict("It is undefined", r.reason)
    if same(r):
        return Verdict("The same as AB", "Every cell agrees.")
    i, j = np.argwhere(r.result != r.other)[0]
    return Verdict(
        "A different matrix",
        f"Row {i + 1}, column {j + 1} is {number(r.other[i, j])} in AB and {number(r.result[i, j])} in BA.",
    )


def judge_shapes(trial: Trial[Sum]) -> Verdict:
    r = trial.result
    return (
        Verdict("It is undefined", r.reason)
        if r.result is None
        else Verdict(f"A {algebra.shape(r.result)} matrix", "The inner sizes match.")
    )


def judge_singular(trial: Trial[Sum]) -> Verdict:
    A = trial.result.left[1]
    answer = ["Crushes it to a point", "Flattens it to a line", "Stretches and skews it"][algebra.rank(A)]
    factor = abs(algebra.determinant(A))
    return Verdict(answer, f"Its rank is {algebra.rank(A)}, and it multiplies areas by {number(factor)}.")


def used_by(*operations: str) -> Callable[[Settings], bool]:
    return lambda settings: settings["operation"] in operations


LESSON = Lesson(
    title="Matrices and vectors",
    question="What does multiplying matrices do?",
    intro="A matrix is a table of numbers, and also a way to move every point of the plane at once. Type your own, "
    "choose an operation, and step through the answer one cell at a time.",
    controls=[
        Choice("operation", "Operation", "AB", OPERATIONS),
        Grid("a", "Matrix A", ((2, -1), (0, 1)), when=lambda s: s["operation"] != "predict"),
        Grid("b", "Matrix B", ((0, -1), (1, 0)), when=used_by("AB", "BA", "ABC", "add", "subtract")),
        Grid("third", "Matrix C", ((1, 0), (1, 2)), when=used_by("ABC")),
        Grid("x", "Examples X", ((1, 0.9), (1, 1.5), (1, 2), (1, 2.6)), when=used_by("predict")),
        Grid("theta", "Parameters θ", ((15,), (110,)), when=used_by("predict")),
        Slider("c", "The number c", 2, [k / 2 for k in range(-8, 9)], when=used_by("times", "divide")),
    ],
    compares=False,
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="For numbers, 2 × 3 = 3 × 2. With A = [2 0; 0 1] and B = [1 1; 1 0], what is BA?",
            answers=["The same as AB", "A different matrix", "It is undefined"],
            settings={"operation": "BA", "a": ((2, 0), (0, 1)), "b": ((1, 1), (1, 0))},
            judge=judge_order,
            expected="A different matrix",
            why="A product is one move after another, and their order matters. The brackets do not: choose “Three at "
            "once” to see that (AB)C = A(BC).",
            flipped_by={"b": ((1, 0), (0, 1))},
        ),
        Experiment(
            question="A and B both have 2 rows and 3 columns. What is A × B?",
            answers=["A 2×3 matrix", "A 2×2 matrix", "It is undefined"],
            settings={"a": ((1, 2, 3), (4, 5, 6)), "b": ((1, 0, 2), (0, 1, 1))},
            judge=judge_shapes,
            expected="It is undefined",
            why="Each cell pairs a row of A with a column of B, so A needs as many columns as B has rows. Equal "
            "shapes are what adding needs.",
            flipped_by={"b": ((1, 0), (0, 1), (2, 1))},
        ),
        Experiment(
            question="In A = [1 2; 0.5 1], the second column is twice the first. What does A do to the plane?",
            answers=["Stretches and skews it", "Flattens it to a line", "Crushes it to a point"],
            settings={"operation": "inverse", "a": ((1, 2), (0.5, 1))},
            judge=judge_singular,
            expected="Flattens it to a line",
            why="The columns are where the two axes land, and here they land on one line. What is flattened cannot "
            "be unflattened, so A has no inverse.",
            flipped_by={"a": ((1, 2), (0, 1))},
        ),
    ],
    maths=maths,
    slip="A matrix times a vector is not worked cell by cell. Each row's products are added up, to give one number "
    "for that row.",
    code=lambda t: [getattr(algebra, t["operation"])] if hasattr(algebra, t["operation"]) else [algebra.multiply],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
