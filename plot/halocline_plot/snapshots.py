"""Reads a plane of a snapshot, at no more than the resolution of a picture."""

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

    def index(self, edges: NDArray[np.float64]) -> int:
        cells = len(edges) - 1
        if self.position is None:
            return cells // 2
        if not edges[0] <= self.position <= edges[-1]:
            raise InputError(f"--slice: {self.axis} runs from {edges[0]:g} to {edges[-1]:g}")
        return min(int(np.searchsorted(edges, self.position, side="right")) - 1, cells - 1)


@dataclass(frozen=True)
class Snapshot:
    values: NDArray[np.float64]  # Rows run along the first of `axes`.
    axes: tuple[str, str]
    extent: tuple[float, float, float, float]
    title: str

    @staticmethod
    def read(path: Path, cut: Cut | None) -> "Snapshot":
        try:
            with h5py.File(path, "r") as file:
                return read_plane(file, cut)
        except (OSError, KeyError) as error:
            raise InputError(f"{path} is not a Halocline snapshot: {error}") from error


def strided(cells: int) -> slice:
    stride = math.ceil(cells / MOST_PIXELS)
    return slice(stride // 2, None, stride)


def read_plane(file: h5py.File, cut: Cut | None) -> Snapshot:
    names = list("xyz"[: file["u"].ndim - 1])
    edges = {name: file[f"{name}_edge"][:] for name in names}
    selection: dict[str, int | slice] = {name: strided(len(edges[name]) - 1) for name in names}
    title = f"$t$ = {file['time'][0]:.6g}"
    if len(names) == 3:
        cut = cut or Cut("z")
        selection[cut.axis] = cut.index(edges[cut.axis])
        title += f", ${cut.axis}$ = {file[cut.axis][selection[cut.axis]]:.4g}"
        names.remove(cut.axis)
    elif cut:
        raise InputError("--slice: this field has two dimensions, so it is drawn whole")
    across, up = names
    return Snapshot(
        values=file["u"][(0, *reversed(selection.values()))].astype(np.float64),
        axes=(across, up),
        extent=(edges[across][0], edges[across][-1], edges[up][0], edges[up][-1]),
        title=title,
    )
