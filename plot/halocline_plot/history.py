"""Draws the curves of a run's history.csv."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from halocline_plot.figures import InputError, literal, new_figure, read_rows, symbol
from halocline_plot.snapshots import FLOW_FIELDS

# The one field of a case that does not name its fields. Its columns carry no prefix.
UNNAMED_FIELD = "u"

# A longer legend would be taller than its panel.
MOST_CAPTIONS = 10

MEASURES = {"min": "Least", "max": "Greatest", "mean": "Mean"}


@dataclass(frozen=True)
class Panel:
    label: str
    logarithmic: bool = False
    has_legend: bool = True


def place_of_flow(quantity: str) -> tuple[Panel, str]:
    """For a column whose name is "flow." and this."""
    kind, _, rest = quantity.partition(".")
    if quantity in ("l2_error", "max_error"):
        return Panel("Error of the velocity", logarithmic=True), quantity
    if quantity.startswith("mean_"):
        return Panel("Mean velocity"), quantity.removeprefix("mean_")
    if kind == "rate":
        return Panel("Volume into the domain"), rest
    label = "Courant number" if kind == "courant" else kind.replace("_", " ").capitalize()
    return Panel(literal(label), logarithmic=kind == "divergence", has_legend=bool(rest)), rest


def place_of(column: str, named_fields: Collection[str]) -> tuple[Panel, str]:
    """The panel that a column is drawn in, and its caption there."""
    prefix, _, rest = column.partition(".")
    if rest in FLOW_FIELDS:
        return Panel(f"{symbol(rest)} at the probes"), prefix
    if prefix == "flow" and rest:
        return place_of_flow(rest)
    if load := re.fullmatch(r"(force|torque)\.([^.]*)\.([xyz])", column):
        kind, name, axis = load.groups()
        place = "walls" if re.fullmatch("[xyz]_(min|max)", name) else "bodies"
        return Panel(f"{kind.capitalize()} on the {place}"), f"{name}, {axis}"
    field, quantity = (prefix, rest) if prefix in named_fields and rest else (UNNAMED_FIELD, column)
    of_field = f" of {symbol(field)}" if field in named_fields else ""
    if quantity in ("min", "max", "mean"):
        return Panel(symbol(field)), quantity
    if quantity in ("l2_error", "max_error"):
        return Panel(f"Error{of_field}", logarithmic=True), quantity
    if quantity == "balance.stored":
        return Panel(f"Stored amount{of_field}", has_legend=False), quantity
    if quantity.startswith("balance."):
        return Panel(f"Rate{of_field} into the domain"), quantity.removeprefix("balance.")
    if quantity.startswith("material."):
        _, material, measure = quantity.split(".", 2)
        return Panel(f"{MEASURES.get(measure, literal(measure))} {symbol(field)}"), material
    if not rest or rest in named_fields:
        return Panel(f"{symbol(rest or UNNAMED_FIELD)} at the probes"), prefix
    return Panel(literal(column), has_legend=False), column


def draw_few(axes: Axes, times: list[float], curves: dict[str, list[float]], has_legend: bool) -> None:
    lines = [
        axes.plot(times, values, marker="." if len(times) <= 30 else "")[0] for values in curves.values()
    ]
    if has_legend:
        # Matplotlib leaves out a caption that starts with an underscore, so each starts with a space.
        axes.legend(lines, [f" {literal(text)}" for text in curves], loc="upper left", bbox_to_anchor=(1, 1))


def draw_crowd(figure: Figure, axes: Axes, times: list[float], curves: dict[str, list[float]]) -> None:
    """Colours the curves by their order in the history. A colour bar names some, in place of a legend."""
    captions = list(curves)
    values = np.array(list(curves.values()))
    numbers = np.arange(len(curves))
    if len(times) == 1:
        crowd = axes.scatter(times * len(curves), values[:, 0], c=numbers, marker=".")
    else:
        points = np.stack(np.broadcast_arrays(times, values), axis=-1)
        # A vector file of a million points would be too large to open.
        crowd = LineCollection(points, array=numbers, linewidths=0.5, rasterized=values.size > 100_000)
        axes.add_collection(crowd)
        axes.autoscale_view()
    bar = figure.colorbar(crowd, cax=axes.inset_axes([1.03, 0, 0.025, 1]), label=f"{len(curves)} curves")
    named = np.linspace(0, len(curves) - 1, 6).round().astype(int)
    bar.set_ticks(named, labels=[literal(captions[number]) for number in named])


def draw_history(folder: Path) -> Figure:
    path = folder / "history.csv"
    rows = read_rows(path)
    try:
        columns = {name: [float(row[name]) for row in rows] for name in rows[0]}
        times = columns.pop("time")
        del columns["step"]
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a Halocline history: {error}") from error
    named_fields = {name.removesuffix(".mean") for name in columns if re.fullmatch(r"[^.]*\.mean", name)}
    curves: dict[Panel, dict[str, list[float]]] = {}
    for name, values in columns.items():
        panel, caption = place_of(name, named_fields)
        curves.setdefault(panel, {})[caption] = values

    figure = new_figure(6, 1.1 + 1.7 * len(curves))
    all_axes = figure.subplots(len(curves), sharex=True, squeeze=False)[:, 0]
    for axes, (panel, curve) in zip(all_axes, curves.items(), strict=True):
        if len(curve) > MOST_CAPTIONS:
            draw_crowd(figure, axes, times, curve)
        else:
            draw_few(axes, times, curve, panel.has_legend)
        if panel.logarithmic and any(max(values) > 0 for values in curve.values()):
            axes.set_yscale("log", nonpositive="mask")
        axes.set_ylabel(panel.label)
        axes.grid()
    all_axes[0].set_title(literal(folder.resolve().name))
    all_axes[-1].set_xlabel("$t$")
    figure.align_ylabels()
    return figure
