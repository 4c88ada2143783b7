"""The style that all figures share, and their files."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

FORMATS = (".png", ".svg", ".pdf", ".gif")

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"

matplotlib.rcParams.update(
    {
        "font.size": 9,
        "axes.titlesize": 10,
        "axes.prop_cycle": matplotlib.cycler(color=[BLUE, ORANGE, GREEN, RED, "#CC79A7", "#56B4E9", "0.2"]),
        "axes.formatter.use_mathtext": True,
        "axes.formatter.limits": (-3, 5),
        "figure.titlesize": 10,
        "legend.fontsize": 8,
        "legend.frameon": False,
        "grid.color": "0.9",
        "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    }
)


class InputError(Exception):
    """A bad command line, or a file that cannot be drawn."""


def literal(text: str) -> str:
    """The text, safe from being read as mathematics."""
    return text.replace("$", r"\$")


def symbol(name: str) -> str:
    """A field's name as a label. A single letter is set in italics."""
    return f"${name}$" if len(name) == 1 and name.isalpha() else literal(name)


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8", errors="replace") as file:
        rows = list(csv.DictReader(file))
    if not rows:
        raise InputError(f"{path} has no rows")
    return rows


def new_figure(width: float, height: float) -> Figure:
    figure = Figure(figsize=(width, height), constrained_layout=True)
    FigureCanvasAgg(figure)
    return figure


def save(figure: Figure, path: Path) -> None:
    if path.suffix.lower() == ".gif":
        save_frames([figure], path)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, dpi=300, bbox_inches="tight")


def save_frames(figures: Iterable[Figure], path: Path) -> None:
    """Writes a looping GIF."""
    frames = []
    for figure in figures:
        picture = io.BytesIO()
        figure.savefig(picture, format="png", dpi=120)
        frames.append(Image.open(picture).convert("RGB").quantize())
    path.parent.mkdir(parents=True, exist_ok=True)
    frames[0].save(path, format="GIF", save_all=True, append_images=frames[1:], duration=120, loop=0)
