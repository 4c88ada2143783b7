"""What the tests of grids, materials and voids share."""

import json
import struct
from pathlib import Path

import h5py
import numpy as np

from harness import halocline

STEADY = {"scheme": "rkl2", "until_steady": 1e-9, "tolerance": 1e-2, "end": 1e9}


def checked(case, expect=0):
    """All that `check` says of a case given as a dictionary."""
    Path("checked.yaml").write_text(json.dumps(case))
    result = halocline("check", "checked.yaml", expect=expect)
    return result.stdout + result.stderr


def fitted_order(sizes, errors):
    """The error at a curved surface depends on how the grid happens to cut it, so two sizes tell little."""
    return -np.polyfit(np.log(sizes), np.log(errors), 1)[0]


def edges_of(run):
    with h5py.File(run.files("snapshot_*.h5")[-1]) as file:
        return [file[f"{axis}_edge"][:] for axis in "xyz" if f"{axis}_edge" in file]


def centres_of(run):
    """An array like the field's for each of x, y and z."""
    centres = [(edges[:-1] + edges[1:]) / 2 for edges in edges_of(run)]
    return np.meshgrid(*centres[::-1], indexing="ij")[::-1]


def volumes_of(run, axisymmetric=False):
    edges = edges_of(run)
    widths = [np.diff(one) for one in edges]
    if axisymmetric:
        widths[0] = np.pi * np.diff(edges[0] ** 2)
    return np.prod(np.meshgrid(*widths[::-1], indexing="ij"), axis=0)


def imbalance(history):
    """For a row at each Euler step: the most by which a step's gain differs from what the row before says
    enters, over the most that any one term brings."""
    terms = [key for key in history[0] if key.startswith("balance.") and key != "balance.stored"]
    rates = np.array([[row[key] for key in terms] for row in history[:-1]])
    steps = np.diff([row["time"] for row in history])
    gains = np.diff([row["balance.stored"] for row in history])
    return np.abs(gains / steps - rates.sum(axis=1)).max() / np.abs(rates).max()


def sphere_triangles(levels):
    """A unit sphere, from an octahedron whose faces are each cut in four so many times."""
    x, y, z = np.eye(3)
    octant = np.array([x, y, z])
    signs = np.array([[a, b, c] for a in (1, -1) for b in (1, -1) for c in (1, -1)])
    triangles = np.array([(octant * sign)[:: int(sign.prod())] for sign in signs])
    for _ in range(levels):
        a, b, c = triangles.transpose(1, 0, 2)
        ab, bc, ca = ((p + q) / np.linalg.norm(p + q, axis=1)[:, None] for p, q in ((a, b), (b, c), (c, a)))
        quarters = [(a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca)]
        triangles = np.concatenate([np.stack(corners, axis=1) for corners in quarters])
    return triangles


def box_triangles(lower, upper):
    triangles = []
    for axis in range(3):
        for side in (0, 1):
            square = [np.roll([side, *corner], axis) for corner in ((0, 0), (1, 0), (1, 1), (0, 1))]
            a, b, c, d = square if side else square[::-1]
            triangles += [(a, b, c), (a, c, d)]
    return np.where(np.array(triangles) == 1, upper, lower)


def write_binary_stl(path, triangles, header=b"solid, although binary"):
    records = np.zeros(
        len(triangles), dtype=[("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")]
    )
    records["corners"] = triangles
    Path(path).write_bytes(header.ljust(80) + struct.pack("<I", len(triangles)) + records.tobytes())


def write_text_stl(path, triangles):
    lines = ["solid part"]
    for corners in triangles:
        vertices = [f"vertex {x:e} {y:e} {z:e}" for x, y, z in corners]
        lines += ["facet normal 0 0 0", "outer loop", *vertices, "endloop", "endfacet"]
    Path(path).write_text("\n".join([*lines, "endsolid part", ""]))
