"""Times the peers that are Python packages, and prints the seconds on the last line."""

import sys
import time
from pathlib import Path

import numpy as np


def parse(figure: Path) -> float:
    """One reading of a figure by pypos3d, after one to warm up."""
    from pypos3d.pftk.PoserFile import PoserFile

    PoserFile(str(figure))
    start = time.perf_counter()
    PoserFile(str(figure))
    return time.perf_counter() - start


def fit(folder: Path) -> float:
    """Dem Bones' weights for the frames and bones in a folder, written beside them."""
    from py_dem_bones import DemBones

    def load(name: str) -> np.ndarray:
        return np.fromfile(folder / name, dtype="<f4").astype(np.float64)

    rest = load("rest").reshape(-1, 3)
    frames = load("frames").reshape(-1, len(rest), 3)
    # Each matrix is stored by columns.
    bones = load("bones").reshape(len(frames), -1, 4, 4).transpose(0, 3, 1, 2)
    solver = DemBones()
    solver.nV, solver.nF, solver.nB = len(rest), len(frames), bones.shape[2]
    solver.nS, solver.nnz, solver.nTransIters = 1, 4, 0
    solver.fStart = np.array([0, len(frames)], dtype=np.int32)
    solver.subjectID = np.zeros(len(frames), dtype=np.int32)
    solver.u = rest.T
    solver.v = frames.transpose(0, 2, 1).reshape(-1, len(rest))
    solver.m = bones.reshape(4 * len(frames), -1)
    solver.fv = load("triangles").reshape(-1, 3).astype(int).tolist()
    start = time.perf_counter()
    solver.compute()
    seconds = time.perf_counter() - start
    np.asarray(solver.get_weights()).T.astype("<f4").tofile(folder / "weights")
    return seconds


if __name__ == "__main__":
    print({"parse": parse, "fit": fit}[sys.argv[1]](Path(sys.argv[2])))
