"""Draws materials and bodies: their outlines, their colours and their names."""

import math

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.patches import Patch

from halocline_plot.colours import Colours
from halocline_plot.errors import warn
from halocline_plot.figures import BLUE, GREEN, ORANGE, PINK, RED, SKY, add_legend
from halocline_plot.labels import literal
from halocline_plot.region import Array
from halocline_plot.resampling import nodes_of
from halocline_plot.shape import Shape
from halocline_plot.snapshots import Materials, Snapshot

BODY_COLOUR, UNCLAIMED_COLOUR = "0.75", "0.92"

FEW_COLOURS = (BLUE, ORANGE, GREEN, RED, PINK, SKY, "#F0E442")

# More lines would cover the field.
MOST_SEGMENTS = 100_000

CAPTIONS_AN_INCH = 5


def borders_between_rows(numbers: Array, across: Array, up: Array) -> Array:
    """The straight pieces along which a row's cells differ from those of the next, each as its two ends."""
    differs = np.pad(numbers[1:] != numbers[:-1], ((0, 0), (1, 1)))
    rows, columns = np.nonzero(differs[:, 1:] != differs[:, :-1])
    return np.column_stack([across[columns], up[rows + 1]]).reshape(-1, 2, 2)


def outline_materials(axes: Axes, materials: Materials, edges: tuple[Array, Array]) -> None:
    """The lines follow the faces of the cells. A pale rim keeps them visible on dark colours."""
    horizontal = borders_between_rows(materials.numbers, *edges)
    upright = borders_between_rows(materials.numbers.T, *edges[::-1])[..., ::-1]
    segments = np.concatenate([horizontal, upright])
    if len(segments) > MOST_SEGMENTS:
        warn("the materials are too finely mixed to outline; --window shows a part")
        return
    for colour, width, name in (("0.9", 1.3, "rim"), ("black", 0.7, "materials")):
        lines = LineCollection(segments, colors=colour, linewidths=width, capstyle="projecting", zorder=2.4)
        lines.set(gid=name, snap=False)
        axes.add_collection(lines, autolim=False)


def fill_bodies(axes: Axes, snapshot: Snapshot) -> None:
    """Those in which the field has no values."""
    if snapshot.bodies is not None and np.isnan(snapshot.values).any():
        filling = np.where(np.isnan(snapshot.values), 0, np.nan)
        axes.pcolormesh(*snapshot.edges, filling, cmap=ListedColormap([BODY_COLOUR]), rasterized=True)


def draw_outlines(axes: Axes, snapshot: Snapshot) -> None:
    if snapshot.materials:
        outline_materials(axes, snapshot.materials, snapshot.edges)
    elif snapshot.bodies is not None and not snapshot.bodies.all():
        solid = np.pad(snapshot.bodies, 1, "edge").astype(float)
        axes.contour(*map(nodes_of, snapshot.edges), solid, [0.5], colors="black", linewidths=0.7, zorder=3)


def material_colours(materials: Materials) -> Colours:
    """A material has the same colour in every plane."""
    count = len(materials.names) - 1
    many = matplotlib.colormaps["turbo"](np.linspace(0.05, 0.95, count))
    colours = FEW_COLOURS[:count] if count <= len(FEW_COLOURS) else many
    return Colours(ListedColormap([UNCLAIMED_COLOUR, *colours]), Normalize(-0.5, count + 0.5))


def name_materials(axes: Axes, materials: Materials, colours: Colours, shape: Shape) -> None:
    """Those that the plane passes through."""
    numbers = np.unique(materials.numbers).astype(int)
    patches = [Patch(facecolor=colours.colormap(number), edgecolor="0.3", lw=0.5) for number in numbers]
    columns = math.ceil(len(numbers) / (CAPTIONS_AN_INCH * max(shape.height, 1)))
    add_legend(axes, patches, [literal(materials.names[number]) for number in numbers], columns)
