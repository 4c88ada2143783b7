"""Draws a snapshot, or all of a run's as an animation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure

from halocline_plot.figures import InputError, new_figure, save_frames, symbol
from halocline_plot.snapshots import Cut, Snapshot
from halocline_plot.streamlines import draw_streamlines

MOST_FRAMES = 200

BODY_COLOUR = "0.75"


@dataclass(frozen=True)
class FieldStyle:
    field: str | None
    cut: Cut | None
    limits: Sequence[float] | None
    colormap: str | None
    streamlines: bool = False

    def __post_init__(self) -> None:
        if self.colormap and self.colormap not in matplotlib.colormaps:
            raise InputError(
                f"--colormap: matplotlib has no '{self.colormap}'; try viridis, inferno or RdBu_r"
            )
        if self.limits and not self.limits[0] < self.limits[1]:
            raise InputError("--range: LOW must be below HIGH")

    def read(self, path: Path) -> Snapshot:
        return Snapshot.read(path, self.field, self.cut, self.streamlines)


def draw_snapshot(snapshot: Snapshot, style: FieldStyle) -> Figure:
    return draw_profile(snapshot, style) if 1 in snapshot.values.shape else draw_map(snapshot, style)


def draw_profile(snapshot: Snapshot, style: FieldStyle) -> Figure:
    """A field of one row or one column, as a curve."""
    along = 0 if snapshot.values.shape[0] == 1 else 1
    edges = snapshot.edges[along]
    figure = new_figure(5, 3.2)
    axes = figure.subplots()
    axes.plot((edges[:-1] + edges[1:]) / 2, snapshot.values.ravel())
    axes.set(
        xlabel=f"${snapshot.axes[along]}$",
        ylabel=symbol(snapshot.name),
        xlim=(edges[0], edges[-1]),
        title=snapshot.title,
    )
    if style.limits:
        axes.set_ylim(*style.limits)
    axes.grid()
    return figure


def draw_cells(axes: Axes, snapshot: Snapshot, colormap: str, norm: Normalize) -> ScalarMappable:
    """Voids stay blank."""
    axes.set_aspect("equal")
    if snapshot.is_stretched:
        return axes.pcolormesh(*snapshot.edges, snapshot.values, cmap=colormap, norm=norm, rasterized=True)
    return axes.imshow(
        snapshot.values,
        origin="lower",
        extent=snapshot.extent,
        interpolation="nearest",
        cmap=colormap,
        norm=norm,
    )


def draw_bodies(axes: Axes, snapshot: Snapshot) -> None:
    """Outlines them, and fills those in which the field has no values."""
    if snapshot.bodies is None:
        return
    # A further pixel on each side takes the shapes right to the edges of the picture.
    places = [
        np.concatenate([edges[:1], (edges[:-1] + edges[1:]) / 2, edges[-1:]]) for edges in snapshot.edges
    ]
    solid = np.pad(snapshot.bodies, 1, "edge").astype(float)
    if np.isnan(snapshot.values).any():
        filling = np.where(np.isnan(snapshot.values), 0, np.nan)
        axes.pcolormesh(*snapshot.edges, filling, cmap=ListedColormap([BODY_COLOUR]), rasterized=True)
    if not solid.all():
        axes.contour(*places, solid, [0.5], colors="black", linewidths=0.7, zorder=3)


def usual_limits(snapshot: Snapshot) -> tuple[float, float]:
    """The vorticity peaks sharply at walls and corners, which would leave the rest of the picture blank."""
    if snapshot.name != "vorticity":
        return snapshot.extremes
    most = float(np.nanpercentile(np.abs(snapshot.values), 95))
    return (-most, most) if most > 0 else snapshot.extremes


def draw_map(snapshot: Snapshot, style: FieldStyle) -> Figure:
    left, right, bottom, top = snapshot.extent
    aspect = (top - bottom) / (right - left)
    width = 4.4 / max(aspect, 1)
    wide = aspect < 0.3
    figure = new_figure(width + (1 if wide else 1.8), width * aspect + (1.7 if wide else 0.9))
    axes = figure.subplots()
    low, high = style.limits or usual_limits(snapshot)
    centred = low < 0 < high and 0.5 < -low / high < 2 and not (style.limits and style.colormap)
    if centred and not style.limits:
        low, high = -max(-low, high), max(-low, high)
    colormap = style.colormap or ("RdBu_r" if centred and abs(low + high) < 0.05 * high else "viridis")
    image = draw_cells(axes, snapshot, colormap, Normalize(low, high))
    draw_bodies(axes, snapshot)
    if snapshot.velocity:
        draw_streamlines(axes, snapshot, "0.15" if colormap == "RdBu_r" else "white")
    axes.set(xlabel=f"${snapshot.axes[0]}$", ylabel=f"${snapshot.axes[1]}$", title=snapshot.title)
    if wide:
        figure.colorbar(image, ax=axes, location="bottom", label=symbol(snapshot.name), shrink=0.6)
    else:
        figure.colorbar(
            image, cax=axes.inset_axes([1 + 0.15 / width, 0, 0.15 / width, 1]), label=symbol(snapshot.name)
        )
    return figure


def animate_run(folder: Path, style: FieldStyle, output: Path) -> None:
    """All frames share one colour scale. Of a long series, evenly spaced snapshots are taken."""
    paths = sorted(folder.glob("snapshot_*.h5"), key=lambda path: (len(path.name), path.name))
    if not paths:
        raise InputError(f"{folder} has no snapshots to animate")
    chosen = np.linspace(0, len(paths) - 1, min(len(paths), MOST_FRAMES)).round().astype(int)

    def snapshots() -> Iterator[Snapshot]:
        return (style.read(paths[index]) for index in chosen)

    if not style.limits:
        extremes = [value for snapshot in snapshots() for value in usual_limits(snapshot)]
        if min(extremes) < max(extremes):
            style = replace(style, limits=(min(extremes), max(extremes)))
    save_frames((draw_snapshot(snapshot, style) for snapshot in snapshots()), output)
