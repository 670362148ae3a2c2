"""The peer here is SciPy: scikit-learn has none of these."""

from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage, signal
from scipy.special import expit

from benchmarks.timing import LESSON, OTHER, TENFOLD, UPLOAD, Job
from mlalgos.vision.detection import COLUMNS, ROWS, slide
from mlalgos.vision.features import cells, windows
from mlalgos.vision.images import Pyramid
from mlalgos.vision.networks import trained
from mlalgos.vision.regions import components, expand

PHOTO = Path(__file__).parents[2] / "sample_data" / "photos" / "rocket.jpg"
SHAPES = {LESSON: (80, 120), UPLOAD: (240, 320), TENFOLD: (760, 1010)}  # of a score map: a place for 4 × 4 pixels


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


def same_labels(ours, theirs):
    return np.array_equal(ours[0], theirs[0])


def jobs(size):
    rows, columns = SHAPES[size]
    rng, shape = np.random.default_rng(0), f"{rows} × {columns:,}"
    grey = Pyramid(Image.open(PHOTO).resize((columns, rows))).levels[0]
    grid = cells(np.tile(grey, (4, 4)))
    ours, theirs = (partial(scan, grid, trained().detector) for scan in (our_scan, their_scan))
    yield Job("window scan (SciPy)", size, f"a photo, {shape}", ours, [theirs], partial(np.allclose, atol=1e-3), OTHER)
    smooth = ndimage.gaussian_filter(rng.normal(size=(rows, columns)), (1.5, 6))  # wide patches, as a score map has
    for data, values in {f"patches, {shape}": smooth, f"a photo, {shape}": grey}.items():
        mask = values > np.quantile(values, 0.95)
        peers = [partial(ndimage.binary_dilation, mask, np.ones((1, 5))), partial(ndimage.maximum_filter, mask, (1, 5))]
        yield Job("expansion (SciPy)", size, data, partial(expand, mask, 2), peers, np.array_equal, OTHER)
        peers = [partial(ndimage.label, mask, np.ones((3, 3)))]
        yield Job("components (SciPy)", size, data, partial(components, mask), peers, same_labels, OTHER)
