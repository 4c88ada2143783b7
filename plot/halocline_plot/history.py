"""Draws the curves of a run's history.csv."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure

from halocline_plot.figures import InputError, literal, new_figure, read_rows, symbol

# The one field of a case that does not name its fields. Its columns carry no prefix.
UNNAMED_FIELD = "u"


@dataclass(frozen=True)
class Panel:
    label: str
    logarithmic: bool = False
    has_legend: bool = True


def place_of(column: str, named_fields: Collection[str]) -> tuple[Panel, str]:
    """The panel that a column is drawn in, and its caption there."""
    prefix, _, rest = column.partition(".")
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
    if not rest or rest in named_fields:
        return Panel(f"{symbol(rest or UNNAMED_FIELD)} at the probes"), prefix
    return Panel(literal(column), has_legend=False), column


def draw_history(folder: Path) -> Figure:
    path = folder / "history.csv"
    rows = read_rows(path)
    try:
        columns = {name: [float(row[name]) for row in rows] for name in rows[0]}
        times = columns.pop("time")
        del columns["step"]
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a Halocline history: {error}") from error
    named_fields = {name.removesuffix(".mean") for name in columns if name.endswith(".mean")}
    curves: dict[Panel, dict[str, list[float]]] = {}
    for name, values in columns.items():
        panel, caption = place_of(name, named_fields)
        curves.setdefault(panel, {})[caption] = values

    figure = new_figure(6, 1.1 + 1.7 * len(curves))
    all_axes = figure.subplots(len(curves), sharex=True, squeeze=False)[:, 0]
    for axes, (panel, curve) in zip(all_axes, curves.items(), strict=True):
        lines = [
            axes.plot(times, values, marker="." if len(rows) <= 30 else "")[0] for values in curve.values()
        ]
        if panel.logarithmic and any(max(values) > 0 for values in curve.values()):
            axes.set_yscale("log", nonpositive="mask")
        if panel.has_legend:
            # Matplotlib leaves out a caption that starts with an underscore, so each starts with a space.
            axes.legend(
                lines, [f" {literal(text)}" for text in curve], loc="upper left", bbox_to_anchor=(1, 1)
            )
        axes.set_ylabel(panel.label)
        axes.grid()
    all_axes[0].set_title(literal(folder.resolve().name))
    all_axes[-1].set_xlabel("$t$")
    figure.align_ylabels()
    return figure
