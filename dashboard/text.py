"""Numbers as people read them, and ways to keep a learner's text from turning into markup."""

import html
import re
import unicodedata
from collections.abc import Iterable, Sequence
from math import floor, isfinite, log10
from typing import SupportsFloat

from mlalgos.arrays import Matrix

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def number(value: SupportsFloat, digits: int = 4) -> str:
    """A few significant digits, and never fewer than the whole part: 0.1235, 12,346, 1.235×10⁹."""
    value = float(value)  # NumPy's own numbers are slower to spell
    if value == 0 or not isfinite(value):
        return "0" if value == 0 else "∞" if value > 0 else "−∞" if value < 0 else "undefined"
    magnitude = floor(log10(abs(value)))
    if -4 <= magnitude < 7:
        decimals = digits - 1 - magnitude
        text = f"{value:,.{decimals}f}".rstrip("0").rstrip(".") if decimals > 0 else f"{value:,.0f}"
    else:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        text = f"{float(mantissa):.{digits}g}×10{superscript(int(exponent))}"
    return text.replace("-", "−")


def exact(value: float, size: float) -> float:
    """0 for what is only round-off in arithmetic on numbers of this size, so that a perfect fit reads as one."""
    return float(value) if abs(value) > 1e-9 * abs(size) else 0.0


def exact_cost(J: float, y: Matrix) -> float:
    """The same for a mean squared error, whose round-off is squared too."""
    return J if exact(J**0.5, abs(y).max()) else 0.0


def term(value: float, digits: int = 4) -> str:
    """A number to multiply or subtract, in brackets if it is negative."""
    return f"({number(value, digits)})" if value < 0 else number(value, digits)


def plus(value: float, digits: int = 4) -> str:
    """A number to follow another in a sum: + 2, or − 2."""
    return f"{'−' if value < 0 else '+'} {number(abs(value), digits)}"


def vector(values: Iterable[float]) -> str:
    """(1, 2.5, −3)"""
    return f"({', '.join(map(number, values))})"


def weighted_sum(theta: Iterable[float], names: Sequence[str], most: int = 9) -> str:
    """θ₀ + θ₁x₁ + …, with the numbers put in."""
    intercept, *slopes = theta
    terms = [f"{plus(weight)} {name}" for weight, name in zip(slopes, names, strict=True)]
    return " ".join([number(intercept), *terms[:most], *["+ …"] * (len(terms) > most)])


def term_names(terms: Sequence[tuple[int, ...]]) -> list[str]:
    """The term (0, 0, 1) is x₁²x₂. A lone feature is plain x."""
    several = any(any(term) for term in terms)

    def factor(j: int, power: int) -> str:
        return "x" + subscript(j + 1) * several + superscript(power) * (power > 1)

    return ["".join(factor(j, term.count(j)) for j in sorted(set(term))) for term in terms]


def in_units(symbol: str, name: str, origin: float, unit: float) -> str:
    """What a symbol stands for, after `round_units`."""
    name = f"the chart's {name}" if name == symbol else name
    shifted = f"({name} {plus(-origin, 12)})" if origin else name
    return f"{symbol} is {shifted}" + ("" if unit == 1 else f" ÷ {number(unit)}")


def percent(share: float) -> str:
    return f"{number(100 * share, 2)}%"


def count(n: SupportsFloat, noun: str, plural: str = "") -> str:
    """1 step, 2 steps."""
    return f"{number(n, 2)} {noun if n == 1 else plural or noun + 's'}"


def superscript(n: int) -> str:
    return str(n).translate(SUPERSCRIPTS)


def subscript(n: int) -> str:
    return str(n).translate(SUBSCRIPTS)


def tex(value: float, digits: int = 4) -> str:
    """`number`, for a typeset formula."""
    mantissa, _, exponent = number(value, digits).replace(",", "{,}").replace("−", "-").partition("×10")
    power = unicodedata.normalize("NFKC", exponent)  # superscripts to plain digits
    return rf"{mantissa} \times 10^{{{power}}}" if power else mantissa


def tex_matrix(values: Matrix) -> str:
    """A matrix in brackets. A vector is a column."""
    rows = (" & ".join(map(tex, row)) for row in values.reshape(len(values), -1))
    return r"\begin{bmatrix}" + r" \\ ".join(rows) + r"\end{bmatrix}"


def for_markdown(text: str) -> str:
    """Text for a widget's label. The word joiner stops addresses and :names: from being recognised."""
    return re.sub(r"([!-/:-@\[-`{-~])", "\u2060\\\\\\1\u2060", text)


def for_plotly(text: str, longest: int = 40) -> str:
    """Text for a chart, which would otherwise render links and tags."""
    return html.escape(text if len(text) <= longest else text[: longest - 1] + "…", quote=False)


def for_spreadsheet(cell: object) -> object:
    """A cell of a CSV file. A leading apostrophe stops a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell
