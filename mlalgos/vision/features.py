"""What the networks see: not the pixels, but how much edge runs each way in each small cell."""

from collections.abc import Iterator

import numpy as np

from mlalgos.arrays import Matrix

CELL = 4  # pixels
BLEND = np.array([1, 3, 5, 7, 7, 5, 3, 1], np.float32) / 32  # over a cell's pixels, and half of each neighbour's
BAND = 100_000  # pixels at a time
FAINT = 0.012  # the change in brightness, out of 1, below which an edge is taken for noise


def extended(values: Matrix, before: int, after: int) -> Matrix:
    """With the first and the last row repeated so many more times."""
    return np.concatenate([values[:1]] * before + [values] + [values[-1:]] * after)


def edges(grey: Matrix) -> Iterator[Matrix]:
    """How fast the picture brightens in each of eight directions. Every slope is shared between the nearest two."""
    wider, taller = extended(grey.T, 1, 1).T, extended(grey, 1, 1)
    gx, gy = wider[:, 2:] - wider[:, :-2], taller[2:] - taller[:-2]
    for _ in range(4):
        yield np.maximum(gx - np.abs(gy), 0)
        yield np.maximum(np.minimum(gx, gy), 0) * 2**0.5
        gx, gy = gy, -gx  # a quarter turn


def pooled(values: Matrix) -> Matrix:
    """One row for every CELL rows: their mean, blended with their neighbours so that a small shift changes little."""
    rows = len(values) // CELL
    halves = extended(values, CELL // 2, CELL // 2)[: (rows + 1) * CELL].reshape(rows + 1, CELL, -1)
    return (BLEND[:CELL] @ halves[:-1] + BLEND[CELL:] @ halves[1:]).reshape(rows, *values.shape[1:])


def running_mean(values: Matrix, reach: int) -> Matrix:
    """The mean of each row and the `reach` rows on either side of it."""
    sums = extended(values, reach + 1, reach).cumsum(axis=0, dtype=float)
    return ((sums[2 * reach + 1 :] - sums[: len(values)]) / (2 * reach + 1)).astype(np.float32)


def pooled_edges(grey: Matrix) -> Matrix:
    """(8, rows, columns): the edges in each cell. A large picture is taken a band at a time, to save memory."""
    rows, parts = max(BAND // (CELL * grey.shape[1]), 8), []
    for first in range(0, len(grey) // CELL, rows):
        above = min(first, 1)  # a cell also sees part of those above and below it
        band = grey[(first - above) * CELL : (first + rows + 1) * CELL]
        parts.append(np.stack([pooled(edge)[above : above + rows].T for edge in edges(band)], axis=1))
    return np.concatenate([pooled(part).transpose(1, 2, 0) for part in parts], axis=1)


def cells(grey: Matrix) -> Matrix:
    """(rows, columns, 8): each cell's edges over those of its neighbourhood, so that contrast does not matter."""
    strength = pooled_edges(grey)
    around = running_mean(running_mean(strength.sum(axis=0), 1).T, 2).T
    return np.ascontiguousarray(np.sqrt(strength / (around + FAINT)).transpose(1, 2, 0))


def windows(grid: Matrix, rows: int, columns: int) -> Matrix:
    """The window of rows × columns cells round each cell's top left corner, with blank cells beyond the picture."""
    tall, wide, depth = grid.shape
    padded = np.zeros((tall + rows - 1, wide + columns - 1, depth), grid.dtype)
    padded[rows // 2 :, columns // 2 :][:tall, :wide] = grid
    return np.lib.stride_tricks.sliding_window_view(padded, (rows, columns, depth))[:, :, 0]


def profile(strip: Matrix) -> Matrix:
    """Running totals, along a strip of text, of each row of cells' eight edges and its ink: (columns + 1, rows, 9)."""
    strength = pooled(np.stack(list(edges(strip)), axis=1)).transpose(2, 0, 1)
    shade = pooled(strip).T
    middle, reach = slice(2, -2), len(strip) // 2
    around = running_mean(strength[:, middle].sum(axis=2).mean(axis=1), reach)
    around = (around + 0.3 * around.mean() + FAINT / 2)[:, None]
    ink = np.clip(0.5 + (running_mean(shade[:, middle].mean(axis=1), reach)[:, None] - shade) / (4 * around), 0, 1.5)
    both = running_mean(np.concatenate([strength / around[..., None], ink[..., None] ** 2], axis=2), 1)
    return np.concatenate([np.zeros_like(both[:1]), both.cumsum(axis=0)])


def bands(totals: Matrix, borders: Matrix) -> Matrix:
    """For each row of borders, a row of features: the profile's mean between each border and the next."""
    inside = np.clip(borders, 0, len(totals) - 1.001).astype(np.float32)
    flat, whole = totals.reshape(len(totals), -1), inside.astype(np.intp)
    at = np.diff(flat, axis=0).take(whole, axis=0)  # the totals at each border, which may fall between two columns
    at *= (inside - np.floor(inside))[..., None]
    at += flat.take(whole, axis=0)
    means = np.diff(at, axis=1)
    means /= np.diff(borders).astype(np.float32)[..., None]
    return np.sqrt(means.clip(0, out=means), out=means).reshape(len(borders), (borders.shape[1] - 1) * flat.shape[1])
