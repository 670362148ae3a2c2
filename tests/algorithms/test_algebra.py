import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg

from mlalgos import algebra

A, B = np.array([[1.0, 2], [3, 4]]), np.array([[0.0, 1], [1, 0]])
WIDE = np.ones((2, 3))


def test_each_operation_by_hand():
    assert_array_equal(algebra.add(A, B), [[1, 3], [4, 4]])
    assert_array_equal(algebra.subtract(A, B), [[1, 1], [2, 4]])
    assert_array_equal(algebra.times(A, 2), algebra.divide(A, 0.5))
    assert_array_equal(algebra.multiply(A, B), [[2, 1], [4, 3]])
    assert_array_equal(algebra.transpose(A), [[1, 3], [2, 4]])
    assert_allclose(algebra.inverse(A), [[-2, 1], [1.5, -0.5]])


@pytest.mark.parametrize(
    ("operation", "operands", "explanation"),
    [
        (algebra.add, (A, np.ones((2, 1))), "2×2 and 2×1"),
        (algebra.subtract, (A, WIDE), "2×2 and 2×3"),
        (algebra.multiply, (WIDE, A), "2×3 times 2×2"),
        (algebra.divide, (A, 0), "c = 0"),
        (algebra.inverse, (WIDE,), "2×3 matrix has no inverse"),
        (algebra.inverse, (np.arange(1, 10).reshape(3, 3) / 10,), "singular: its rank is 2"),
        (algebra.inverse, (np.zeros((2, 2)),), "singular: its rank is 0"),
    ],
)
def test_undefined_operations_are_explained_with_their_shapes(operation, operands, explanation):
    with pytest.raises(ValueError, match=explanation):
        operation(*operands)


@given(st.integers(0, 10_000))
def test_rank_and_determinant_do_not_depend_on_units(seed):
    M = np.random.default_rng(seed).normal(size=(3, 3)) * [1e-9, 1, 1e9]
    assert algebra.rank(M) == 3
    assert algebra.determinant(M) == pytest.approx(linalg.det(M))
