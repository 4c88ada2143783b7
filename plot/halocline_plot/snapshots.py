"""Reads a plane of one field of a snapshot, at no more than the resolution of a picture."""

import math
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

from halocline_plot.figures import InputError

MOST_PIXELS = 2048


@dataclass(frozen=True)
class Cut:
    """A plane across an axis: through the middle, unless a position is given."""

    axis: str
    position: float | None = None

    def index(self, domain: NDArray[np.float64], edges: NDArray[np.float64]) -> int:
        """Of the pixel between `edges` that the plane passes through. `domain` has the edges of the cells."""
        cells = len(edges) - 1
        if self.position is None:
            return cells // 2
        if not domain[0] <= self.position <= domain[-1]:
            raise InputError(f"--slice: {self.axis} runs from {domain[0]:g} to {domain[-1]:g}")
        return min(int(np.searchsorted(edges, self.position, side="right")) - 1, cells - 1)


@dataclass(frozen=True)
class Snapshot:
    name: str
    values: NDArray[np.float64]  # Rows run along the first of `axes`.
    axes: tuple[str, str]
    extent: tuple[float, float, float, float]
    title: str

    @staticmethod
    def read(path: Path, field: str | None, cut: Cut | None) -> "Snapshot":
        try:
            with h5py.File(path, "r") as file:
                return read_plane(file, choose_field(file, field), cut)
        except (OSError, KeyError) as error:
            raise InputError(f"{path} is not a Halocline snapshot: {error}") from error


def strided(cells: int) -> slice:
    stride = math.ceil(cells / MOST_PIXELS)
    return slice(stride // 2, None, stride)


def choose_field(file: h5py.File, wanted: str | None) -> str:
    """The field of that name, or the file's first. Its other datasets are coordinates, with one axis."""
    fields: list[str] = [name for name, item in file.items() if getattr(item, "ndim", 0) in (3, 4)]
    if not fields:
        raise KeyError("it holds no field")
    if wanted and wanted not in fields:
        raise InputError(f"--field: there is no '{wanted}'; the choices are {', '.join(fields)}")
    return wanted or fields[0]


def centres_and_edges(
    file: h5py.File, field: str, axis: str
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Where the values lie along an axis, and the edges of their pixels. A face's pixel is centred on it."""
    edges = file[f"{axis}_edge"][:]
    scales = file[field].dims[file[field].ndim - 1 - "xyz".index(axis)].keys()
    if f"{axis}_face" not in scales:
        return file[axis][:], edges
    faces = file[f"{axis}_face"][:]
    half_cell = (edges[1] - edges[0]) / 2
    return faces, np.append(faces - half_cell, faces[-1] + half_cell)


def read_plane(file: h5py.File, field: str, cut: Cut | None) -> Snapshot:
    names = list("xyz"[: file[field].ndim - 1])
    centres, edges = {}, {}
    for name in names:
        centres[name], edges[name] = centres_and_edges(file, field, name)
    selection: dict[str, int | slice] = {name: strided(len(edges[name]) - 1) for name in names}
    title = f"$t$ = {file['time'][0]:.6g}"
    if len(names) == 3:
        cut = cut or Cut("z")
        selection[cut.axis] = cut.index(file[f"{cut.axis}_edge"][:], edges[cut.axis])
        title += f", ${cut.axis}$ = {centres[cut.axis][selection[cut.axis]]:.4g}"
        names.remove(cut.axis)
    elif cut:
        raise InputError("--slice: this field has two dimensions, so it is drawn whole")
    across, up = names
    return Snapshot(
        name=field,
        values=file[field][(0, *reversed(selection.values()))].astype(np.float64),
        axes=(across, up),
        extent=(edges[across][0], edges[across][-1], edges[up][0], edges[up][-1]),
        title=title,
    )
