"""Draws the curves of a run's history.csv."""

from pathlib import Path

from matplotlib.figure import Figure

from halocline_plot.figures import InputError, literal, new_figure, read_rows


def panel_of(column: str) -> str:
    if column in ("min", "max", "mean"):
        return "$u$"
    if column in ("l2_error", "max_error"):
        return "Error"
    if column == "balance.stored":
        return "Stored amount"
    return "Rate into the domain" if column.startswith("balance.") else "$u$ at the probes"


def draw_history(folder: Path) -> Figure:
    path = folder / "history.csv"
    rows = read_rows(path)
    try:
        columns = {name: [float(row[name]) for row in rows] for name in rows[0]}
        times = columns.pop("time")
        del columns["step"]
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a Halocline history: {error}") from error

    labels = list(dict.fromkeys(map(panel_of, columns)))
    figure = new_figure(6, 1.1 + 1.7 * len(labels))
    panels = figure.subplots(len(labels), sharex=True, squeeze=False)[:, 0]
    for axes, label in zip(panels, labels, strict=True):
        names = [name for name in columns if panel_of(name) == label]
        lines = [axes.plot(times, columns[name], marker="." if len(rows) <= 30 else "")[0] for name in names]
        if label == "Error" and max(columns["max_error"]) > 0:
            axes.set_yscale("log", nonpositive="mask")
        if label != "Stored amount":
            captions = [literal(name.removeprefix("balance.")) for name in names]
            # A caption that starts with an underscore would be left out.
            axes.legend(lines, [f" {text}" for text in captions], loc="upper left", bbox_to_anchor=(1, 1))
        axes.set_ylabel(label)
        axes.grid()
    panels[0].set_title(literal(folder.resolve().name))
    panels[-1].set_xlabel("$t$")
    figure.align_ylabels()
    return figure
