"""Reads one quantity on a plane of a snapshot, a slice or an average, with what is drawn over it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

from halocline_plot.errors import InputError
from halocline_plot.labels import literal, symbol, with_unit
from halocline_plot.plane import Plane, text_attribute
from halocline_plot.quantities import MEAN, Catalogue, Quantity
from halocline_plot.region import Array, Cut, Span, Window


@dataclass(frozen=True)
class Materials:
    numbers: Array
    names: list[str]  # By number.


@dataclass(frozen=True)
class Snapshot:
    quantity: Quantity
    values: Array  # Rows run along the first of `axes`. Voids are NaN.
    caption: str
    unit: str
    title: str
    axes: tuple[str, str]
    axis_labels: tuple[str, str]
    edges: tuple[Array, Array]  # Of the pixels, along each of `axes`.
    view: tuple[Span, Span]  # The part of those that is shown.
    is_stretched: bool
    materials: Materials | None
    bodies: NDArray[np.bool_] | None  # The pixels that the bodies of a flow fill, if there are any.
    directions: tuple[Array, Array] | None  # Along each of `axes`, if streamlines are wanted.

    @property
    def name(self) -> str:
        return self.quantity.name

    @property
    def label(self) -> str:
        return with_unit(self.caption, self.unit)

    @property
    def extremes(self) -> Span:
        return float(np.nanmin(self.values)), float(np.nanmax(self.values))

    @property
    def shows_materials(self) -> bool:
        return self.name == "material" and self.materials is not None

    @staticmethod
    def read(
        path: Path,
        field: str | None,
        cut: Cut | None,
        streamlines: bool = False,
        window: Window | None = None,
    ) -> "Snapshot":
        with opened(path) as file:
            catalogue = catalogue_of(file)
            quantity = catalogue.choose(field)
            dataset = catalogue.velocity[0] if quantity.is_curl else quantity.first_dataset
            return read_on(Plane.through(file, dataset, cut, window or {}), catalogue, quantity, streamlines)


@contextmanager
def opened(path: Path) -> Iterator[h5py.File]:
    try:
        with h5py.File(path, "r") as file:
            yield file
    except (OSError, KeyError, IndexError, ValueError) as error:
        raise InputError(f"{path} is not a Halocline snapshot: {' '.join(str(error).split())}") from error


def catalogue_of(file: h5py.File) -> Catalogue:
    """The file's other datasets are coordinates, with one axis."""
    fields = [name for name, item in file.items() if getattr(item, "ndim", 0) in (3, 4)]
    if not fields:
        raise KeyError("it holds no field")
    is_line = "normal" in file.attrs and file[fields[0]].ndim == 3
    return Catalogue(fields, MEAN if "time_from" in file.attrs else "", has_curl=not is_line)


def read_on(plane: Plane, catalogue: Catalogue, quantity: Quantity, streamlines: bool) -> Snapshot:
    directions = read_directions(plane, catalogue, quantity) if streamlines else None
    values, unit = read_values(plane, catalogue, quantity)
    bodies = read_bodies(plane, catalogue)
    if bodies is not None and catalogue.is_of_flow(quantity):
        values = np.where(bodies, np.nan, values)
    if not np.isfinite(values).any():
        raise InputError("this plane lies wholly in voids or bodies; choose another with --slice")
    across, up = (plane.pixels[axis] for axis in plane.axes)
    labels = [with_unit(symbol(axis), plane.unit(axis)) for axis in plane.axes]
    return Snapshot(
        quantity=quantity,
        values=values,
        caption=caption_of(quantity, catalogue, plane.normal if len(plane.pixels) == 3 else ""),
        unit=unit,
        title=plane.title(),
        axes=plane.axes,
        axis_labels=(labels[0], labels[1]),
        edges=(across.edges, up.edges),
        view=(across.view, up.view),
        is_stretched=not (across.is_even and up.is_even),
        materials=read_materials(plane),
        bodies=bodies,
        directions=directions,
    )


def caption_of(quantity: Quantity, catalogue: Catalogue, normal: str = "") -> str:
    """The mean of a speed is not the speed of the mean flow, which is what an average gives."""
    name = f"{quantity.name}_{normal}" if quantity.is_curl and normal else quantity.name
    if catalogue.suffix and (quantity.is_curl or quantity.components):
        return f"{name} of the mean flow"
    if quantity.components and quantity.name != "speed":
        return f"|{literal(quantity.name.removesuffix('_magnitude'))}|"
    return symbol(name)


def read_values(plane: Plane, catalogue: Catalogue, quantity: Quantity) -> tuple[Array, str]:
    """With their unit."""
    if quantity.is_curl:
        return read_vorticity(plane, catalogue)
    if quantity.components:
        components = [plane.read(name) for name in quantity.components]
        return np.linalg.norm(components, axis=0), plane.unit(quantity.components[0])
    return plane.read(quantity.name), plane.unit(quantity.name)


def read_vorticity(plane: Plane, catalogue: Catalogue) -> tuple[Array, str]:
    """Its component normal to the plane: the solver's own if the file has it."""
    if (stored := f"vorticity_{plane.normal}") in catalogue.stored:
        return plane.read(stored), plane.unit(stored)
    across, up = plane.axes
    curl = plane.slope(f"v{up}{catalogue.suffix}", across) - plane.slope(f"v{across}{catalogue.suffix}", up)
    time = plane.unit("time")
    return -curl if plane.normal == "y" else curl, time and (f"1/{time}" if time.isalpha() else f"1/({time})")


def read_bodies(plane: Plane, catalogue: Catalogue) -> NDArray[np.bool_] | None:
    pressure = "p" + catalogue.suffix
    if not catalogue.velocity or pressure not in catalogue.stored:
        return None
    bodies = np.isnan(plane.read(pressure))
    return bodies if bodies.any() else None


def read_materials(plane: Plane) -> Materials | None:
    names = text_attribute(plane.file["material"], "flag_meanings") if "material" in plane.file else ""
    if not names:
        return None
    numbers = plane.read("material")
    unnamed = range(len(names.split()), int(numbers.max()) + 1)
    return Materials(numbers, [*names.split(), *map(str, unnamed)])


def read_directions(plane: Plane, catalogue: Catalogue, quantity: Quantity) -> tuple[Array, Array]:
    """Those of a flux if that is drawn, and otherwise of the flow."""
    if quantity.name.endswith("flux") and quantity.components:
        names = [f"{quantity.name}_{axis}" for axis in plane.axes]
        across, up = (plane.read(name) for name in names)
        return across, up
    if not catalogue.velocity:
        raise InputError("--streamlines: this snapshot has no computed flow, and the field is not a flux")
    bodies = read_bodies(plane, catalogue)
    gaps = 0 if bodies is None else np.where(bodies, np.nan, 0)
    across, up = (plane.read(f"v{axis}{catalogue.suffix}") + gaps for axis in plane.axes)
    return across, up
