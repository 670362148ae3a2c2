"""Matrix arithmetic that says why, with the shapes, when an operation is undefined."""

import numpy as np

from mlalgos.arrays import InputError, Matrix


def shape(A: Matrix) -> str:
    """Rows × columns."""
    return f"{A.shape[0]}×{A.shape[1]}"


def add(A: Matrix, B: Matrix) -> Matrix:
    """(A + B)ᵢⱼ = Aᵢⱼ + Bᵢⱼ"""
    require_same_shape(A, B)
    return A + B


def subtract(A: Matrix, B: Matrix) -> Matrix:
    """(A − B)ᵢⱼ = Aᵢⱼ − Bᵢⱼ"""
    require_same_shape(A, B)
    return A - B


def times(A: Matrix, c: float) -> Matrix:
    """(cA)ᵢⱼ = c Aᵢⱼ"""
    return c * A


def divide(A: Matrix, c: float) -> Matrix:
    """(A / c)ᵢⱼ = Aᵢⱼ / c"""
    if c == 0:
        raise InputError("Dividing by c = 0 is undefined, for a matrix as for a number.")
    return A / c


def multiply(A: Matrix, B: Matrix) -> Matrix:
    """(AB)ᵢⱼ = Σₖ Aᵢₖ Bₖⱼ: row i of A meets column j of B."""
    if A.shape[1] != B.shape[0]:
        raise InputError(
            f"{shape(A)} times {shape(B)} is undefined: a row on the left has length {A.shape[1]} and a "
            f"column on the right has length {B.shape[0]}, so they cannot be paired off."
        )
    return A @ B


def transpose(A: Matrix) -> Matrix:
    """(Aᵀ)ᵢⱼ = Aⱼᵢ"""
    return A.T


def rank(A: Matrix) -> int:
    """How many independent columns A has. Their sizes are evened out first, so units do not matter."""
    for axis in (0, 1):
        size = np.abs(A).max(axis=axis, keepdims=True)
        A = A / np.where(size > 0, size, 1)
    return int(np.linalg.matrix_rank(A, rtol=1e-13))


def determinant(A: Matrix) -> float:
    """The factor by which A multiplies areas: negative if it mirrors them, 0 if it flattens them."""
    require_square(A, "determinant")
    return float(np.linalg.det(A)) if rank(A) == len(A) else 0.0


def inverse(A: Matrix) -> Matrix:
    """The matrix A⁻¹ with A A⁻¹ = I."""
    require_square(A, "inverse")
    if rank(A) < len(A):
        raise InputError(
            f"This {shape(A)} matrix is singular: its rank is {rank(A)} and its determinant is 0. It sends "
            "different points to the same place, so no matrix can undo it."
        )
    return np.linalg.inv(A)


def tidy(A: Matrix, size: Matrix) -> Matrix:
    """A with 0 in each cell that holds only round-off, from arithmetic on numbers of the given size."""
    return np.where(np.abs(A) > 1e-13 * size, A, 0.0)


def require_same_shape(A: Matrix, B: Matrix) -> None:
    if A.shape != B.shape:
        raise InputError(
            f"Adding or subtracting {shape(A)} and {shape(B)} is undefined: it goes cell by cell, so the "
            "two shapes must be the same."
        )


def require_square(A: Matrix, what: str) -> None:
    if A.shape[0] != A.shape[1]:
        raise InputError(f"A {shape(A)} matrix has no {what}: only a square matrix can have one.")
