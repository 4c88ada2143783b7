"""Reads a plane of one field of a snapshot, at no more than the resolution of a picture."""

import math
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

from halocline_plot.figures import InputError

MOST_PIXELS = 2048


def is_even(edges: NDArray[np.float64]) -> bool:
    widths = np.diff(edges)
    return bool(np.allclose(widths, widths[0], rtol=1e-3, atol=0))


@dataclass(frozen=True)
class Cut:
    """A plane across an axis: through the middle, unless a position is given."""

    axis: str
    position: float | None = None

    def index(self, domain: NDArray[np.float64], edges: NDArray[np.float64]) -> int:
        """Of the pixel between `edges` that the plane passes through. `domain` has the edges of the cells."""
        cells = len(edges) - 1
        if self.position is None and is_even(edges):
            return cells // 2
        position = (domain[0] + domain[-1]) / 2 if self.position is None else self.position
        if not domain[0] <= position <= domain[-1]:
            raise InputError(f"--slice: {self.axis} runs from {domain[0]:g} to {domain[-1]:g}")
        return min(int(np.searchsorted(edges, position, side="right")) - 1, cells - 1)


@dataclass(frozen=True)
class Snapshot:
    name: str
    values: NDArray[np.float64]  # Rows run along the first of `axes`. Voids are NaN.
    axes: tuple[str, str]
    edges: tuple[NDArray[np.float64], NDArray[np.float64]]  # Of the pixels, along each of `axes`.
    is_stretched: bool
    title: str

    @property
    def extent(self) -> tuple[float, float, float, float]:
        across, up = self.edges
        return across[0], across[-1], up[0], up[-1]

    @property
    def extremes(self) -> tuple[float, float]:
        return float(np.nanmin(self.values)), float(np.nanmax(self.values))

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


def strided_edges(edges: NDArray[np.float64]) -> NDArray[np.float64]:
    """Of the pixels that `strided` picks. Each also stands for the cells that are left out around it."""
    picked = np.arange(len(edges) - 1)[strided(len(edges) - 1)]
    return np.append(edges[picked - picked[0]], edges[-1])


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
    centres = file[axis][:]
    with_mirrored_ends = np.concatenate([[2 * edges[0] - centres[0]], centres, [2 * edges[-1] - centres[-1]]])
    return faces, with_mirrored_ends[: len(faces) + 1]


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
    values = file[field][(0, *reversed(selection.values()))].astype(np.float64)
    if np.isnan(values).all():
        raise InputError("this plane lies wholly in voids; choose another with --slice")
    return Snapshot(
        name=field,
        values=values,
        axes=(across, up),
        edges=(strided_edges(edges[across]), strided_edges(edges[up])),
        is_stretched=not (is_even(edges[across]) and is_even(edges[up])),
        title=title,
    )
