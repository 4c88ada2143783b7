"""Draws the lines that follow a flow within a plane."""

import numpy as np
from matplotlib.axes import Axes

from halocline_plot.snapshots import Array, Snapshot

POINTS_ALONG_AN_AXIS = 400


def resampled(values: Array, edges: Array, places: Array) -> Array:
    """Each row, interpolated from the centres between `edges` to other places."""
    return np.array([np.interp(places, (edges[:-1] + edges[1:]) / 2, row) for row in values])


def draw_streamlines(axes: Axes, snapshot: Snapshot, colour: str) -> None:
    """Matplotlib traces them only on an even grid, so the velocity is interpolated to one."""
    left, right, bottom, top = snapshot.extent
    across, up = (
        np.linspace(left, right, POINTS_ALONG_AN_AXIS),
        np.linspace(bottom, top, POINTS_ALONG_AN_AXIS),
    )
    gaps = 0 if snapshot.bodies is None else np.where(snapshot.bodies, np.nan, 0)
    components = [
        resampled(resampled(values + gaps, snapshot.edges[0], across).T, snapshot.edges[1], up).T
        for values in snapshot.velocity or ()
    ]
    if not np.any(np.nan_to_num(components)):
        return
    shares = np.array([right - left, top - bottom]) / max(right - left, top - bottom)
    density = np.maximum(1.6 * shares, 0.15)
    axes.streamplot(across, up, *components, color=colour, density=density, linewidth=0.5, arrowsize=0.6)
    axes.set(xlim=(left, right), ylim=(bottom, top))
