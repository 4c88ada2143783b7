"""Reads a plane of one field of a snapshot, at no more than the resolution of a picture."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

from halocline_plot.figures import InputError

MOST_PIXELS = 2048

FLOW_FIELDS = ("vx", "vy", "vz", "p")

# What follows from the velocity of a flow's snapshot.
FLOW_QUANTITIES = ("speed", "vorticity")

Array = NDArray[np.float64]


def is_even(edges: Array) -> bool:
    widths = np.diff(edges)
    return bool(np.allclose(widths, widths[0], rtol=1e-3, atol=0))


@dataclass(frozen=True)
class Cut:
    """A plane across an axis: through the middle, unless a position is given."""

    axis: str
    position: float | None = None

    def index(self, domain: Array, edges: Array) -> int:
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
    values: Array  # Rows run along the first of `axes`. Voids are NaN.
    axes: tuple[str, str]
    edges: tuple[Array, Array]  # Of the pixels, along each of `axes`.
    is_stretched: bool
    title: str
    velocity: tuple[Array, Array] | None = None  # Along each of `axes`, if streamlines are wanted.
    bodies: NDArray[np.bool_] | None = None  # The pixels that the bodies of a flow fill, if there are any.

    @property
    def extent(self) -> tuple[float, float, float, float]:
        across, up = self.edges
        return across[0], across[-1], up[0], up[-1]

    @property
    def extremes(self) -> tuple[float, float]:
        return float(np.nanmin(self.values)), float(np.nanmax(self.values))

    @staticmethod
    def read(path: Path, field: str | None, cut: Cut | None, streamlines: bool = False) -> "Snapshot":
        try:
            with h5py.File(path, "r") as file:
                name = choose_field(file, field)
                if streamlines and not is_flow(file):
                    raise InputError("--streamlines: this snapshot has no computed flow")
                is_stored = name in file
                snapshot = read_plane(file, name, cut) if is_stored else derive_plane(file, name, cut)
                if is_flow(file):
                    snapshot = with_bodies(snapshot, np.isnan(read_plane(file, "p", cut).values))
                if np.isnan(snapshot.values).all():
                    raise InputError("this plane lies wholly in voids or bodies; choose another with --slice")
                return (
                    replace(snapshot, velocity=velocity_in(file, snapshot, cut)) if streamlines else snapshot
                )
        except (OSError, KeyError) as error:
            raise InputError(f"{path} is not a Halocline snapshot: {error}") from error


def strided(cells: int) -> slice:
    stride = math.ceil(cells / MOST_PIXELS)
    return slice(stride // 2, None, stride)


def strided_edges(edges: Array) -> Array:
    """Of the pixels that `strided` picks. Each also stands for the cells that are left out around it."""
    picked = np.arange(len(edges) - 1)[strided(len(edges) - 1)]
    return np.append(edges[picked - picked[0]], edges[-1])


def is_flow(file: h5py.File) -> bool:
    return "vx" in file and "vy" in file


def choose_field(file: h5py.File, wanted: str | None) -> str:
    """The field of that name, or the file's first. Its other datasets are coordinates, with one axis."""
    fields: list[str] = [name for name, item in file.items() if getattr(item, "ndim", 0) in (3, 4)]
    if not fields:
        raise KeyError("it holds no field")
    if is_flow(file):
        carried = [name for name in fields if name not in FLOW_FIELDS]
        fields = [*carried, *FLOW_QUANTITIES, *(name for name in FLOW_FIELDS if name in fields)]
        wanted = "p" if wanted == "pressure" else wanted
    if wanted and wanted not in fields:
        raise InputError(f"--field: there is no '{wanted}'; the choices are {', '.join(fields)}")
    return wanted or fields[0]


def with_bodies(snapshot: Snapshot, bodies: NDArray[np.bool_]) -> Snapshot:
    """Only a carried field has values in them."""
    if not bodies.any():
        return snapshot
    is_of_flow = snapshot.name in FLOW_FIELDS + FLOW_QUANTITIES
    return replace(snapshot, values=np.where(bodies & is_of_flow, np.nan, snapshot.values), bodies=bodies)


def velocity_in(file: h5py.File, plane: Snapshot, cut: Cut | None) -> tuple[Array, Array]:
    """It is zero in all bodies, voids included."""
    across, up = (np.nan_to_num(read_plane(file, f"v{axis}", cut).values) for axis in plane.axes)
    return across, up


def slope(values: Array, centres: Array, along: int) -> Array:
    if len(centres) == 1:
        return np.zeros_like(values)
    return np.asarray(np.gradient(values, centres, axis=along, edge_order=2 if len(centres) > 2 else 1))


def derive_plane(file: h5py.File, quantity: str, cut: Cut | None) -> Snapshot:
    """The vorticity is its component along the axis that is cut, which in 2D is z."""
    plane = read_plane(file, "vx", cut)
    if quantity == "speed":
        components = [read_plane(file, name, cut).values for name in ("vx", "vy", "vz") if name in file]
        return replace(plane, name=quantity, values=np.linalg.norm(components, axis=0))
    across, up = velocity_in(file, plane, cut)
    first, second = (file[axis][strided(len(file[axis]))] for axis in plane.axes)
    handedness = -1 if plane.axes == ("x", "z") else 1
    return replace(plane, name=quantity, values=handedness * (slope(up, first, 1) - slope(across, second, 0)))


def centres_and_edges(file: h5py.File, field: str, axis: str) -> tuple[Array, Array]:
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
    return Snapshot(
        name=field,
        values=values,
        axes=(across, up),
        edges=(strided_edges(edges[across]), strided_edges(edges[up])),
        is_stretched=not (is_even(edges[across]) and is_even(edges[up])),
        title=title,
    )
