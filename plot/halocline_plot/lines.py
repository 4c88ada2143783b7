"""Draws the values along a line, from a line_NAME.csv: a curve for each time."""

from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from halocline_plot.curves import finish_panel, new_panels, place_for_colour_bar
from halocline_plot.errors import InputError
from halocline_plot.figures import MOST_CAPTIONS, add_legend, marker_for
from halocline_plot.labels import amount, literal, read_units, symbol, with_unit
from halocline_plot.quantities import Catalogue, Quantity
from halocline_plot.region import Array, check_window, visible_span
from halocline_plot.series import nearest
from halocline_plot.snapshots import caption_of
from halocline_plot.steady import STEADY_STATE, is_steady_run
from halocline_plot.style import FieldStyle
from halocline_plot.tables import read_columns

Rows = NDArray[np.intp]

# The end of viridis is too pale for a line on white.
TIME_COLOURS = ListedColormap(matplotlib.colormaps["viridis"](np.linspace(0, 0.9, 256)))


def blocks_of(times: Array, points: Array) -> list[Rows]:
    """The rows of each output. Two outputs of a steady solve may have the same time."""
    starts = (np.diff(times) != 0) | (points[1:] == points[0]).all(axis=1)
    return np.split(np.arange(len(times)), np.flatnonzero(starts) + 1)


def abscissa_of(points: Array) -> tuple[str, Array]:
    """The coordinate if only one varies, and otherwise the distance from the start."""
    lengths = np.ptp(points, axis=0)
    (varying,) = np.nonzero(lengths > 1e-9 * lengths.max())
    if len(varying) == 1:
        return "xyz"[varying[0]], points[:, varying[0]]
    return "distance", np.linalg.norm(points - points[0], axis=1)


def values_of(quantity: Quantity, columns: dict[str, Array]) -> Array:
    if quantity.components:
        return np.asarray(np.linalg.norm([columns[name] for name in quantity.components], axis=0))
    return columns[quantity.name]


def captions_of(times: Array, unit: str, folder: Path) -> list[str]:
    """A steady solve that was stopped and resumed has an output for each stop."""
    if not times.any() and is_steady_run(folder):
        return [*["before convergence"] * (len(times) - 1), STEADY_STATE]
    return [f"$t$ = {amount(time, unit)}" for time in times]


def draw_times(
    axes: Axes,
    curves: list[tuple[Array, Array]],
    times: Array,
    captions: list[str],
    unit: str,
    colormap: str | None,
) -> None:
    """A legend names a few times, and a colour bar many."""
    scale = ScalarMappable(Normalize(times.min(), times.max()), colormap or TIME_COLOURS)
    lines = [
        axes.plot(places, values, "-", color=scale.to_rgba(time), marker=marker_for(len(places)))[0]
        for (places, values), time in zip(curves, times, strict=True)
    ]
    if len(times) <= MOST_CAPTIONS:
        add_legend(axes, lines, captions)
    else:
        axes.figure.colorbar(scale, cax=place_for_colour_bar(axes), label=with_unit("$t$", unit))


def show_as_steps(axes: Axes) -> None:
    """There is nothing between the numbers of two materials."""
    for line in axes.lines:
        line.set_drawstyle("steps-mid")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def draw_line(path: Path, style: FieldStyle, time: float | None) -> Figure:
    columns, units = read_columns(path, "line", ("time", "x", "y")), read_units(path.parent)
    times = columns.pop("time")
    points = np.column_stack([columns.pop(axis) for axis in "xyz" if axis in columns])
    if not columns:
        raise InputError(f"{path} is not a Halocline line: it holds no field")
    blocks = blocks_of(times, points)
    times, time_unit = times[[rows[0] for rows in blocks]], units.get("time", "")
    captions = captions_of(times, time_unit, path.parent)
    if time is not None:
        chosen = nearest(times.tolist(), time)
        blocks, times, captions = [blocks[chosen]], times[[chosen]], [captions[chosen]]
    along, places = abscissa_of(points)
    check_window(style.window, [along])
    low, high = visible_span(style.window, along, places.min(), places.max())
    shown = [rows[(low <= places[rows]) & (places[rows] <= high)] for rows in blocks]

    catalogue = Catalogue(list(columns), has_curl=False)
    quantities = catalogue.select(style.field, style.columns)
    panels = new_panels(
        len(quantities), literal(path.stem), with_unit(symbol(along), units.get("length", ""))
    )
    for axes, quantity in zip(panels, quantities, strict=True):
        values = values_of(quantity, columns)
        curves = [(places[rows], values[rows]) for rows in shown]
        draw_times(axes, curves, times, captions, time_unit, style.colormap)
        unit = units.get(quantity.first_dataset, "")
        finish_panel(axes, with_unit(caption_of(quantity, catalogue), unit), style)
        if quantity.name == "material":
            show_as_steps(axes)
    if low < high:
        panels[0].set_xlim(low, high)
    return panels[0].figure
