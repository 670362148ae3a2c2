"""The peer here is SciPy: scikit-learn has none of these."""

from functools import partial

import numpy as np
from scipy import ndimage, signal
from scipy.special import expit

from mlalgos.vision.detection import COLUMNS, ROWS, slide
from mlalgos.vision.features import windows
from mlalgos.vision.networks import trained
from mlalgos.vision.regions import components, expand


def our_scan(grid, Theta):
    return slide(windows(grid, ROWS, COLUMNS), Theta)


def their_scan(grid, Theta):
    """The first layer as one correlation for each unit, by FFT, and the later layers as products."""
    padded = np.pad(grid, ((ROWS // 2, ROWS // 2 - 1), (COLUMNS // 2, COLUMNS // 2 - 1), (0, 0))).transpose(2, 0, 1)
    kernels = Theta[0][:, 1:].reshape(-1, ROWS, COLUMNS, 8).transpose(0, 3, 1, 2)[:, :, ::-1, ::-1]
    z = np.stack([signal.fftconvolve(padded, kernel, "valid", axes=(1, 2)).sum(axis=0) for kernel in kernels], axis=2)
    z += Theta[0][:, 0]
    for T in Theta[1:]:
        z = np.maximum(z, 0) @ T[:, 1:].T + T[:, 0]
    return expit(z[..., 0])


def jobs():
    rng, Theta = np.random.default_rng(0), trained().detector
    for rows, columns in [(60, 90), (240, 320)]:
        grid = rng.random((rows, columns, 8), np.float32) / 2
        ours, theirs = (partial(scan, grid, Theta) for scan in (our_scan, their_scan))
        yield "window scan (SciPy)", f"{rows} × {columns}", ours, [theirs], partial(np.allclose, atol=1e-3)
    for rows, columns in [(240, 320), (960, 1280)]:
        size, smooth = f"{rows} × {columns:,}", ndimage.gaussian_filter(rng.normal(size=(rows, columns)), (1.5, 6))
        mask = smooth > np.quantile(smooth, 0.95)  # wide patches, as a score map has
        peers = [partial(ndimage.binary_dilation, mask, np.ones((1, 5))), partial(ndimage.maximum_filter, mask, (1, 5))]
        yield "expansion (SciPy)", size, partial(expand, mask, 2), peers, np.array_equal
        peers = [partial(ndimage.label, mask, np.ones((3, 3)))]
        yield "components (SciPy)", size, partial(components, mask), peers, lambda a, b: np.array_equal(a[0], b[0])
