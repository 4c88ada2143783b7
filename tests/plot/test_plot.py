import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from PIL import Image

from harness import PROGRAM, ROOT, Run, halocline


def plot(*arguments, expect=0):
    result = subprocess.run([f"{PROGRAM}-plot", *map(str, arguments)], capture_output=True, text=True)
    assert result.returncode == expect, result.stderr
    assert "Traceback" not in result.stderr
    return result


def hot_pixels(path):
    """Where the picture is pure red, which under the map 'bwr' is the top of the range."""
    pixels = np.asarray(Image.open(path).convert("RGB"))
    return np.all(pixels == (255, 0, 0), axis=2)


def test_a_snapshot_has_its_true_aspect_and_orientation():
    run = Run(
        "out", {"initial": "if(x < 0 and y > 11, 1, 0)", "grid.cells": [6000, 30], "time.steps": 0}
    ).go()
    plot(run.folder / "snapshot_000000.h5", "--colormap", "bwr")
    hot = hot_pixels("out/snapshot_000000.png")
    rows, columns = np.nonzero(hot[:, : hot.shape[1] * 3 // 4])
    assert np.ptp(columns) / np.ptp(rows) == pytest.approx(1 / 0.5, rel=0.02)
    assert rows.max() < hot.shape[0] / 2 and columns.max() < hot.shape[1] / 2


def test_a_three_dimensional_snapshot_is_sliced():
    with h5py.File("cube.h5", "w") as file:
        file["u"] = np.arange(4.0)[None, :, None, None] * np.ones((1, 4, 3, 2))
        file["time"] = [0]
        for axis, cells in zip("xyz", (2, 3, 4), strict=True):
            file[f"{axis}_edge"], file[axis] = np.arange(cells + 1.0), np.arange(cells) + 0.5
    plot("cube.h5", "--slice", "z=3.9", "--range", 0, 3, "--colormap", "bwr", "-o", "top.png")
    plot("cube.h5", "--range", 0, 3, "--colormap", "bwr", "-o", "middle.png")
    assert hot_pixels("top.png").mean() > 0.4 and hot_pixels("middle.png").mean() < 0.01
    assert "runs from 0 to 2" in plot("cube.h5", "--slice", "x=7", expect=2).stderr


def test_a_run_gives_curves_or_an_animation():
    run = Run("a $_b$", {"exact": 0}).go()
    plot(run.folder, "--output", "run.svg")
    assert all(f"{text} -->" in Path("run.svg").read_text() for text in ("mean", "l2_error", "a $_b$"))
    plot(run.folder, "--output", "run.gif")
    assert Image.open("run.gif").n_frames == len(run.files("snapshot_*.h5")) == 5


def test_a_study_shows_its_flags_and_projection():
    shutil.copytree(ROOT / "tests/study/format_1", "study")
    shutil.rmtree("study/ranks_0002/repeat_2")
    halocline("scale", "report", "study", "--project", 16)
    plot("study", "--output", "study.svg")
    assert all(
        text in Path("study.svg").read_text() for text in ("ideal", "projected by a model", "incomplete")
    )
    plot("study", "--output", "study.pdf")
    assert Path("study.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["nothing"], "does not exist"),
        (["."], "holds no run or study"),
        (["small.yaml"], "not a Halocline snapshot"),
        (["small.yaml", "--output", "a.doc"], "must end in"),
    ],
)
def test_what_cannot_be_drawn_is_refused(arguments, message):
    assert message in plot(*arguments, expect=2).stderr
