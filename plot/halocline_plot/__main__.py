"""The command line of halocline-plot."""

import argparse
import sys
from pathlib import Path

from halocline_plot.field import FieldStyle, animate_run, draw_snapshot
from halocline_plot.figures import FORMATS, InputError, save
from halocline_plot.history import draw_history
from halocline_plot.snapshots import Cut
from halocline_plot.study import draw_study


def parse_cut(text: str) -> Cut:
    axis, _, position = text.lower().replace(" ", "").partition("=")
    try:
        if axis in ("x", "y", "z"):
            return Cut(axis, float(position) if position else None)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected x, y or z, or a plane such as z=0.5, not '{text}'")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="halocline-plot",
        description="Draws a snapshot, a run's history (or its snapshots, as a GIF), or a scaling study.",
    )
    parser.add_argument("path", type=Path, help="a snapshot, a run folder or a study folder")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="a .png, .svg, .pdf or .gif file")
    parser.add_argument(
        "--field",
        metavar="NAME",
        help="the field to draw (default: the snapshot's first); or a flow's speed, vorticity or pressure",
    )
    parser.add_argument("--streamlines", action="store_true", help="draw a flow's streamlines over the field")
    parser.add_argument(
        "--slice", type=parse_cut, metavar="AXIS[=AT]", help="the plane of a 3D field (default: the middle z)"
    )
    parser.add_argument("--range", type=float, nargs=2, metavar=("LOW", "HIGH"), help="of the colour bar")
    parser.add_argument("--colormap", metavar="NAME", help="one of matplotlib's")
    return parser.parse_args()


def kind_of(path: Path) -> str:
    if path.is_file():
        return "snapshot"
    if (path / "study.json").exists():
        return "study"
    if (path / "history.csv").exists():
        return "run"
    raise InputError(f"{path} {'holds no run or study' if path.exists() else 'does not exist'}")


def plot(arguments: argparse.Namespace) -> Path:
    path: Path = arguments.path
    kind = kind_of(path)
    default = {"study": path / "scaling.png", "run": path / "history.png"}.get(kind)
    output: Path = arguments.output or default or path.with_suffix(".png")
    if output.suffix.lower() not in FORMATS:
        raise InputError(f"--output: {output} must end in one of {', '.join(FORMATS)}")
    style = FieldStyle(
        arguments.field, arguments.slice, arguments.range, arguments.colormap, arguments.streamlines
    )

    if kind == "snapshot":
        save(draw_snapshot(style.read(path), style), output)
    elif kind == "study":
        save(draw_study(path), output)
    elif output.suffix.lower() == ".gif":
        animate_run(path, style, output)
    else:
        save(draw_history(path), output)
    return output


def main() -> int:
    try:
        print(f"Wrote {plot(parse_arguments())}")
    except (InputError, OSError) as error:
        print(error, file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    return 0


sys.exit(main())
