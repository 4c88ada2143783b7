import shutil
import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pytest
import xarray

from harness import Run, halocline, read_study, settings, written

BOX = {"cells": [12, 10, 8], "size": [3, 2, 1], "origin": [-1, 5, 20]}


def test_a_mode_decays_by_its_exact_factor(backend):
    cells, waves, dt = np.array([70, 50, 24]), np.array([1, 2, 3]), 5e-5
    factor = 1 - 4 * dt * np.sum((cells * np.sin(np.pi * waves / cells)) ** 2)
    case = {"grid": {"cells": cells.tolist()}, "physics": {"diffusivity": 1}, "time": {"dt": dt, "steps": 50}}
    run = written(case | {"initial": "sin(2*pi*x)*cos(4*pi*y)*sin(6*pi*z + 1)"}, backend)
    assert run.field().shape == (24, 50, 70)
    assert run.summary["backend"] == backend and run.field(0).max() > 0.9
    assert np.abs(run.field() - factor**50 * run.field(0)).max() < 1e-13


@pytest.mark.parametrize("plane", ["xy", "xz", "yz"])
@pytest.mark.parametrize("scheme", ["euler", "rk3", "rkl2"])
def test_a_case_that_is_uniform_along_one_axis_matches_its_plane(plane, scheme):
    def run(axes, a, b):
        def per_axis(first, second, other):
            return [{a: first, b: second}.get(axis, other) for axis in axes]

        physics = {"conductivity": f"0.1 + {a}*{b}", "heat_capacity": f"1 + {b}", "source": a}
        if scheme == "rk3":
            physics["velocity"] = per_axis(f"sin(6*{b})", f"{a} - 0.5", 0.3)
        return written(
            {
                "grid": {"cells": per_axis(11, 7, 4), "size": per_axis(1.5, 1, 1000)},
                "physics": physics,
                "boundaries": {f"{a}_min": {"value": f"{b} + t"}, f"{a}_max": {"transfer": 2, "ambient": 1}},
                "initial": f"sin(5*{a})*cos(7*{b})",
                "time": {"scheme": scheme, "dt": 0.01 if scheme == "rkl2" else 0.002, "steps": 12},
                "output": {"probes": {"point": per_axis(1.5, 0.3, 77)}},
            }
        )

    flat = run("xy", "x", "y")
    expected, reading = flat.field(), flat.history[-1]["point"]
    solid = run("xyz", *plane)
    assert solid.field().ndim == 3 and solid.summary["scheme"] == scheme
    across = "zyx".index(next(axis for axis in "xyz" if axis not in plane))
    assert np.abs(np.moveaxis(solid.field(), across, 0) - expected).max() < 1e-13
    assert solid.history[-1]["point"] == pytest.approx(reading, abs=1e-13)


def coordinates_run():
    return written(
        {"grid": BOX, "physics": {"diffusivity": 1}, "initial": "x + 10*y + 100*z", "time": {"steps": 1}},
        ranks=4,
    )


def test_a_snapshot_has_the_right_axes_and_starts_another_run():
    run = coordinates_run()
    assert run.summary["ranks"] == 4
    data = xarray.open_dataset(run.files("snapshot_*.h5")[0])
    assert data.u.dims == ("time", "z", "y", "x")
    assert np.allclose(data.u - (data.x + 10 * data.y + 100 * data.z), 0)
    series = ET.parse(run.folder / "snapshots.xdmf")
    assert series.find(".//Topology").attrib == {"TopologyType": "3DRectMesh", "Dimensions": "9 11 13"}
    again = Run("again", {"initial": "{file: snapshot_000001.h5}", "time.steps": 0}, run.folder / "case.yaml")
    assert again.go(ranks=3).summary["checksum"] == run.summary["checksum"]
    assert again.summary["ranks"] == 3


@pytest.mark.skipif(not shutil.which("pvpython"), reason="no ParaView")
@pytest.mark.parametrize(
    "reader", ["XDMFReader(FileNames=", "Xdmf3ReaderS(FileName=", "Xdmf3ReaderT(FileName="]
)
def test_paraview_shows_a_series_with_the_right_axes(reader):
    series = (coordinates_run().folder / "snapshots.xdmf").absolute()
    Path("look.py").write_text(
        f"from paraview.simple import *\nreader = {reader}['{series}'])\n"
        "centres = CellCenters(Input=MergeBlocks(Input=reader))\ncentres.UpdatePipeline(0)\n"
        "points = servermanager.Fetch(centres)\nvalues = points.GetPointData().GetArray('u')\n"
        "for i in range(points.GetNumberOfPoints()): print('cell', *points.GetPoint(i), values.GetValue(i))\n"
    )
    lines = subprocess.run(["pvpython", "look.py"], capture_output=True, text=True, check=True).stdout
    x, y, z, u = np.array(
        [line.split()[1:] for line in lines.splitlines() if line.startswith("cell")], float
    ).T
    assert len(u) == 960 and (x.min(), y.min(), z.max()) == pytest.approx((-0.875, 5.1, 20.9375))
    assert np.allclose(u, x + 10 * y + 100 * z)


def test_a_weak_study_grows_and_projects_along_three_axes():
    values = {f"grid.{key}": value for key, value in BOX.items()} | {
        "physics.velocity": [1, 0, 1],
        "time.steps": 4,
    }
    halocline(
        "scale",
        "weak",
        "small.yaml",
        *settings(values),
        "--ranks",
        "1,2",
        "--repeats",
        1,
        "--output",
        "study",
    )
    halocline("scale", "report", "study", "--project", 8)
    assert [row["grid"] for row in read_study("study").values()] == [
        "12x10x8",
        "12x10x16",
        "12x20x16",
        "24x20x16",
    ]
