import os
import pty
import re
import shutil
import subprocess
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import ROOT, Run, checksum_of, command, halocline

X = -1 + (np.arange(37) + 0.5) * 2 / 37
Y = 10 + (np.arange(22) + 0.5) * 1.5 / 22


def test_a_snapshot_has_the_right_axes_in_h5py():
    run = Run("out", {"initial": "x + 100*y"}).go(ranks=4)
    assert run.summary["ranks"] == 4
    with h5py.File(run.folder / "snapshot_000000.h5") as file:
        u = file["u"]
        assert [axis[0].name for axis in u.dims] == ["/time", "/y", "/x"]
        assert u[0] == pytest.approx(X[None, :] + 100 * Y[:, None], rel=1e-14)
        assert file["x_edge"][:] == pytest.approx(np.linspace(-1, 1, 38), abs=1e-15)
        assert file["y_edge"][:] == pytest.approx(np.linspace(10, 11.5, 23))
        assert (file.attrs["format_version"], file.attrs["step"]) == (1, 0)
        assert file.attrs["checksum"].decode() == checksum_of(u[0])
        assert file.attrs["case"] == (run.folder / "case.yaml").read_bytes()


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_snapshots_join_into_a_series_in_xarray(engine):
    import xarray

    run = Run("out", {"initial": "x + 100*y"}).go()
    series = xarray.concat([xarray.load_dataset(file, engine=engine).u for file in run.files("*.h5")], "time")
    assert series.dims == ("time", "y", "x")
    assert series.time.values == pytest.approx([0, 0.3, 0.6, 0.9, 1])
    assert float(series.sel(time=0, x=0.5, y=11, method="nearest")) == pytest.approx(X[27] + 100 * Y[14])


@pytest.mark.parametrize(("precision", "width"), [("double", 8), ("single", 4)])
def test_the_series_describes_every_snapshot(precision, width):
    run = Run("out", {"compute.precision": precision}).go()
    grids = ElementTree.parse(run.folder / "snapshots.xdmf").findall("Domain/Grid/Grid")
    assert [float(grid.find("Time").get("Value")) for grid in grids] == [row["time"] for row in run.history]
    items = [item for grid in grids for item in grid.iter("DataItem")]
    assert (len(grids), len(items)) == (5, 15)
    for item in items:
        name, dataset = item.text.split(":")
        with h5py.File(run.folder / name) as file:
            assert file[dataset].size == np.prod([int(n) for n in item.get("Dimensions").split()])
            assert file[dataset].dtype.itemsize == int(item.get("Precision"))
    assert run.field().itemsize == width


def test_the_history_and_the_summary_describe_the_snapshots():
    run = Run("out", {"exact": "x*t"}).go(ranks=2)
    assert len(run.history) == len(run.files("snapshot_*.h5")) == 5
    for number, row in enumerate(run.history):
        u = run.field(number)
        error = u - X * row["time"]
        assert (row["min"], row["max"]) == (u.min(), u.max())
        expected = [u.mean(), np.sqrt(np.mean(error**2)), np.abs(error).max()]
        assert [row["mean"], row["l2_error"], row["max_error"]] == pytest.approx(expected, rel=1e-13)
    summary, last = run.summary, run.history[-1]
    assert (summary["status"], summary["steps"], summary["time"]) == ("done", last["step"], 1)
    assert (summary["cells"], summary["ranks"], summary["gpus"]) == ([37, 22], 2, 0)
    assert summary["error"] == {"l2": last["l2_error"], "max": last["max_error"]}
    rate = 37 * 22 * summary["steps"] / summary["seconds"]["stepping"]
    assert summary["cell_updates_per_second"] == pytest.approx(rate)


def test_without_snapshots_only_the_small_files_are_written():
    run = Run("out", {"output.snapshots": "false"}).go()
    assert sorted(os.listdir("out")) == ["case.yaml", "history.csv", "summary.json"]
    assert len(run.history) == 5


def test_the_written_case_repeats_the_run_from_any_folder():
    Run("source").go()
    first = Run("first", {"initial": "{file: source/snapshot_000002.h5}", "time.steps": 9}).go()
    assert np.array_equal(first.field(0), Run("source").field(2))
    again = Run(Path("again").absolute(), case=first.folder.absolute() / "case.yaml").go(cwd="/")
    assert again.results() == first.results()


@pytest.mark.parametrize(
    "layout", [{"dtype": "i2"}, {"dtype": ">f4", "chunks": (5, 7), "compression": "gzip"}]
)
def test_an_input_dataset_may_have_any_numeric_type_and_layout(layout):
    values = np.arange(22 * 37).reshape(22, 37)
    with h5py.File("input.h5", "w") as file:
        file.create_dataset("group/sample", data=values, **layout)
    run = Run("out", {"initial": "{file: input.h5, dataset: group/sample}"}).go(ranks=3)
    assert run.summary["ranks"] == 3 and np.array_equal(run.field(0), values)


def test_blocks_with_unequal_numbers_of_slabs_are_written_whole():
    """A rank writes at most 2^22 cells (a slab) per collective call: 2048 rows take one, 2049 take two."""
    values = {"grid.cells": [2048, 4097], "initial": "x + 100*y", "time.steps": 0}
    run = Run("out", values | {"compute.decomposition": [1, 2]}).go(ranks=2)
    assert run.summary["decomposition"] == [1, 2] and run.field().shape == (4097, 2048)
    assert np.all(np.diff(run.field().ravel()[::2048]) > 0)
    assert run.summary["checksum"] == checksum_of(run.field())


def test_a_folder_may_have_any_name():
    assert len(Run("a: é & <b>/" + "long " * 45).go(ranks=2).files("snapshot_*.h5")) == 5


def test_a_log_gets_plain_lines_and_a_terminal_a_bar():
    for ranks in (1, 2):
        log = Run(f"log{ranks}").go(ranks=ranks).result.stdout
        assert "Gcell/s" in log and " left\n" in log and "\x1b" not in log
    assert Run("quiet").go("--quiet").result.stdout == ""
    reader, writer = pty.openpty()
    subprocess.run(
        command("run", "small.yaml"), stdout=writer, env=os.environ | {"TERM": "xterm"}, check=True
    )
    assert b"\r\x1b[K[" in os.read(reader, 1 << 16)
    assert Path("out/small/summary.json").exists()


def test_the_printed_rate_counts_stages_over_all_starts():
    run = Run("out", {"time.scheme": "rkl2"}).go().go("--resume", values={"time.end": 2})
    summary = run.summary
    assert summary["timed_stages"] == summary["stages"] > 2 * summary["steps"] == 2 * summary["timed_steps"]
    rate = 37 * 22 * summary["stages"] / summary["seconds"]["stepping"]
    assert summary["cell_stages_per_second"] == pytest.approx(rate)
    assert summary["cell_updates_per_second"] == pytest.approx(rate * summary["steps"] / summary["stages"])
    printed = float(re.search(r"speed +(\S+) Gcell/s", run.result.stdout)[1])
    assert printed == pytest.approx(rate / 1e9, rel=0.01)


def test_a_run_until_steady_is_not_measured_against_its_end():
    log = Run("out", {"time.until_steady": 1e-9, "time.end": 3}).go().result.stdout
    lines = [line for line in log.splitlines() if line.startswith("step ")]
    assert lines and all("steady" in line and "%" not in line for line in lines)


@pytest.mark.parametrize("case", sorted((ROOT / "cases").glob("*.yaml")), ids=lambda path: path.name)
def test_every_example_case_is_valid(case):
    assert "is valid on 4 ranks" in halocline("check", case, "--ranks", 4).stdout


@pytest.mark.skipif(not shutil.which("pvpython"), reason="ParaView is not installed")
@pytest.mark.parametrize(
    "reader", ["XDMFReader(FileNames=", "Xdmf3ReaderS(FileName=", "Xdmf3ReaderT(FileName="]
)
def test_paraview_shows_the_series_on_the_right_axes(reader):
    run = Run("out", {"initial": "x + 100*y"}).go()
    Path("look.py").write_text(f"""\
from paraview.simple import *
source = {reader}[{str(run.folder.absolute() / "snapshots.xdmf")!r}])
probe = ProbeLocation(Input=source)
probe.ProbeType.Center = [0.5, 11, 0]
probe.UpdatePipeline(0)
print(*source.GetDataInformation().GetBounds(), probe.PointData["u"].GetRange()[0])
""")
    printed = subprocess.run(["pvpython", "look.py"], capture_output=True, text=True, check=True).stdout
    expected = [-1, 1, 10, 11.5, 0, 0, X[27] + 100 * Y[14]]
    assert [float(word) for word in printed.split()] == pytest.approx(expected, rel=1e-12)


def test_runs_side_by_side_do_not_disturb_each_other():
    runs = [Run(f"out{number}", {"output.every": 0.5 / (1 + 30 * number)}) for number in range(4)]
    processes = [run.start("--quiet") for run in runs]
    assert [(process.communicate()[0], process.returncode) for process in processes] == [("", 0)] * 4
    assert [len(run.files("snapshot_*.h5")) for run in runs] == [3, 63, 123, 183]
