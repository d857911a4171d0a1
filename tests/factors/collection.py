#!/usr/bin/python3
"""Checks `pleiad eig --vectors` on a folder of tridiagonal matrices, as STCollection has them.

collection.py FOLDER COMMAND...
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

EPS = np.finfo(float).eps


def errors(command: list[str], path: Path, out: Path) -> tuple[int, float, float]:
    """The worst residual, in eps x the norm, and the loss of orthogonality, in eps."""
    printed = subprocess.check_output([*command, "eig", path, "--vectors", out], timeout=300)
    values, vectors = np.array(printed.split(), float), np.load(out)
    table = np.loadtxt(path.read_text().replace("D", "E").splitlines()[1:], ndmin=2)
    norm = np.abs(values).max() or 1
    on, beside, values = table[:, 1:2] / norm, table[:-1, 2:3] / norm, values / norm
    worst = 0
    for first in range(0, len(values), 256):
        some = vectors[:, first : first + 256]
        residual = (on - values[first : first + 256]) * some
        residual[1:] += beside * some[:-1]
        residual[:-1] += beside * some[1:]
        worst = max(worst, np.linalg.norm(residual, axis=0).max())
    # Any one product of two vectors shows in these at about its own size.
    probes = np.random.default_rng(1).choice([-1.0, 1.0], (len(values), 8))
    loss = np.abs(vectors.T @ (vectors @ probes) - probes).max()
    return len(values), worst / EPS, loss / EPS


def main() -> int:
    paths = sorted(Path(sys.argv[1]).glob("*.dat"))
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for path in paths:
            order, residual, loss = errors(sys.argv[2:], path, Path(folder) / "vectors.npy")
            is_right = residual <= 16 and loss <= 16 + order
            failures += not is_right
            verdict = "" if is_right else ": FAILED"
            print(f"{path.stem}, n = {order}: residual {residual:.1f}, loss {loss:.1f}{verdict}")
    return failures > 0 or not paths


if __name__ == "__main__":
    sys.exit(main())
