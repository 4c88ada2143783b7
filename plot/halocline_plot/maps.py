"""Draws a plane of a field in colours."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from halocline_plot.colours import Colours, choose_colours, draw_colour_bar
from halocline_plot.contours import draw_contours, levels_of, mark_levels
from halocline_plot.figures import new_figure
from halocline_plot.materials import draw_outlines, fill_bodies, material_colours, name_materials
from halocline_plot.region import Array, centres_of
from halocline_plot.resampling import resampled
from halocline_plot.saving import PRINT_DPI
from halocline_plot.shape import Shape
from halocline_plot.snapshots import Snapshot
from halocline_plot.streamlines import draw_streamlines
from halocline_plot.style import FieldStyle
from halocline_plot.ticks import SpacedLocator

# Room for the title, the labels and the colour bar, in inches.
MARGINS, MARGINS_OF_A_LOW_MAP = (1.8, 0.9), (1.0, 1.7)

LEAST_FIGURE_WIDTH = 3.6

# Under a narrower map, horizontal labels would run into each other.
NARROW_INCHES = 2


def draw_map(snapshot: Snapshot, style: FieldStyle) -> Figure:
    shape = Shape.of(snapshot, style.aspect)
    axes = new_map(snapshot, shape)
    if snapshot.materials and snapshot.shows_materials:
        colours = material_colours(snapshot.materials)
        draw_cells(axes, snapshot.values, snapshot.edges, snapshot.is_stretched, colours)
        name_materials(axes, snapshot.materials, colours, shape)
    else:
        colours = choose_colours(snapshot, style)
        draw_values(axes, snapshot, style, colours, shape)
    draw_outlines(axes, snapshot)
    if snapshot.directions:
        draw_streamlines(axes, snapshot, shape, colours.ink_on(float(np.nanmedian(snapshot.values))))
    return axes.figure


def new_map(snapshot: Snapshot, shape: Shape) -> Axes:
    beside, under = MARGINS_OF_A_LOW_MAP if shape.is_low else MARGINS
    axes = new_figure(max(shape.width + beside, LEAST_FIGURE_WIDTH), shape.height + under).subplots()
    note = shape.note(snapshot.axes)
    separator = ", " if shape.width > 4 else "\n"
    axes.set(
        xlabel=snapshot.axis_labels[0],
        ylabel=snapshot.axis_labels[1],
        xlim=snapshot.view[0],
        ylim=snapshot.view[1],
        aspect=shape.stretch,
        title=snapshot.title + separator + note if note else snapshot.title,
    )
    if shape.width < NARROW_INCHES:
        axes.tick_params(axis="x", labelrotation=90)
    else:
        axes.xaxis.set_major_locator(SpacedLocator())
    return axes


def draw_values(axes: Axes, snapshot: Snapshot, style: FieldStyle, colours: Colours, shape: Shape) -> None:
    values, edges = smoothed(snapshot, shape) if style.smooth else (snapshot.values, snapshot.edges)
    if style.logarithmic:  # What is not above 0 would be left blank, like a void.
        values = np.maximum(values, colours.norm.vmin)
    draw_cells(axes, values, edges, snapshot.is_stretched and not style.smooth, colours)
    fill_bodies(axes, snapshot)
    extremes = style.shared_scale(snapshot.name).extremes or snapshot.extremes
    bar = draw_colour_bar(axes, colours, shape, snapshot.label, extremes)
    levels = levels_of(colours, style)
    mark_levels(bar, colours, levels)
    draw_contours(axes, snapshot, colours, levels)


def smoothed(snapshot: Snapshot, shape: Shape) -> tuple[Array, tuple[Array, Array]]:
    """The values at the picture's own pixels, and the edges of those."""
    across, up = (
        np.linspace(*span, 2 + round(inches * PRINT_DPI))
        for span, inches in zip(snapshot.view, (shape.width, shape.height), strict=True)
    )
    return resampled(snapshot.values, snapshot.edges, centres_of(across), centres_of(up)), (across, up)


def draw_cells(
    axes: Axes, values: Array, edges: tuple[Array, Array], is_stretched: bool, colours: Colours
) -> None:
    """Voids stay blank."""
    scale = {"cmap": colours.colormap, "norm": colours.norm}
    if is_stretched:
        axes.pcolormesh(*edges, values, rasterized=True, **scale)
    else:
        extent = (*edges[0][[0, -1]], *edges[1][[0, -1]])
        axes.imshow(
            values, origin="lower", extent=extent, interpolation="nearest", aspect=axes.get_aspect(), **scale
        )
