"""Labelled rows for the tests of reducers and heads."""

import numpy as np

from texsense.vision.parts import Labelled


def clusters(rows, width, classes=3, *, seed=0, apart=1.0):
    """Correlated, unevenly scaled and away from the origin, as pooled features are."""
    fixed, rng = np.random.default_rng(width), np.random.default_rng(seed)
    centres = apart * fixed.normal(size=(classes, width))
    targets = rng.permutation(np.arange(rows) % (classes + 1) % classes)
    points = centres[targets] + rng.normal(size=(rows, width)) + rng.normal(size=(rows, 1))
    return Labelled((points * np.linspace(0.5, 2, width) + 20).astype(np.float32), targets)


def exact(data):
    return data.features.astype(np.float64)


def awkward():
    """Name, rows and whether the rows can be told apart."""
    rng = np.random.default_rng(0)
    for width in (1, 40):
        points = rng.random((3, width), np.float32) + np.float32([[0], [2], [4]])
        yield f"two rows of {width}", Labelled(points[:2], np.array([1, 0])), True
        yield f"twins of {width}", Labelled(points[[0, 0, 2, 2]], np.array([0, 0, 1, 1])), True
        yield f"class of one in {width}", Labelled(points, np.array([0, 0, 1])), False
        for value in (0, 0.1):
            flat = np.full((4, width), value, np.float32)
            yield f"all {value} in {width}", Labelled(flat, np.array([0, 1, 2, 1])), False
