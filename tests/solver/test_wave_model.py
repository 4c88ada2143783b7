"""The model of wave_model.cpp gets all that a run offers, though nothing outside its file knows of it."""

import os
import shutil
import signal
import subprocess
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import PROGRAM, Run, checksum_of, children_of, plot, split_mix, wait_until

WAVE_MODEL = Path(PROGRAM).parent / "wave_model"
DX, DY = 2 / 23, 1 / 14
FACES, X, Y = np.arange(24) * DX, (np.arange(23) + 0.5) * DX, (np.arange(14) + 0.5) * DY


def wave_command(folder, *flags, ranks=1, end=0.5, every=0.2):
    launcher = ["mpirun", "-np", ranks] if ranks > 1 else []
    return [str(word) for word in [*launcher, WAVE_MODEL, folder, "--end", end, "--every", every, *flags]]


def wave(folder, *flags, expect=0, **options):
    run = Run(folder)
    run.result = subprocess.run(
        wave_command(folder, *flags, **options), capture_output=True, text=True, timeout=300
    )
    assert run.result.returncode == expect, run.result.stdout + run.result.stderr
    return run


def fields_of(path):
    with h5py.File(path) as file:
        return {name: item[0] for name, item in file.items() if item.ndim == 3}


def reference(outputs):
    """p, vx and the step count at each output time. The step is renewed at every seventh step."""
    p, vx = Y[:, None] * X, FACES - Y[:, None]
    time, step, states = 0.0, 0, []
    for output in outputs:
        while time < output:
            if step % 7 == 0:
                planned = DX / 4 / (1 + np.abs(vx).max())
            dt = min(planned, output - time)
            padded = np.hstack([-p[:, :1], p, -p[:, -1:]])
            curvature = np.roll(vx, 1, axis=0) - 2 * vx + np.roll(vx, -1, axis=0)
            vx = vx + dt * (0.01 * curvature / DY**2 - np.diff(padded) / DX)
            p = p - dt * np.diff(vx) / DX
            time, step = output if dt < planned else time + dt, step + 1
        states.append((p, vx, step))
    return states


def test_it_agrees_with_numpy_while_its_step_changes(backend):
    run = wave("out", *["--gpu"] * (backend == "gpu"), ranks=2)
    states = reference([0, 0.2, 0.4, 0.5])
    for path, row, (p, vx, step) in zip(run.files("snapshot_*.h5"), run.history, states, strict=True):
        assert fields_of(path)["p"] == pytest.approx(p, abs=1e-12)
        assert fields_of(path)["vx"] == pytest.approx(vx, abs=1e-12)
        assert row["step"] == step
        assert [row["p.max"], row["vx.min"], row["vx.mean"]] == pytest.approx([p.max(), vx.min(), vx.mean()])
    assert run.summary["wave"] == {"renewals": 1 + states[-1][2] // 7}
    assert (run.summary["backend"], run.summary["scheme"]) == (backend, "forward-backward")


@pytest.mark.parametrize("blocks", [(1, 3), (3, 1), (2, 2)])
@pytest.mark.parametrize("flags", [[], ["--single"]], ids=["double", "single"])
def test_it_has_the_same_bits_on_any_ranks(blocks, flags, backend):
    flags_of_cut = [*flags, "--blocks", *blocks, 1, *["--gpu"] * (backend == "gpu")]
    whole, cut = wave("whole", *flags), wave("cut", *flags_of_cut, ranks=blocks[0] * blocks[1])
    assert cut.summary["decomposition"] == list(blocks)
    assert cut.results() == whole.results()


def test_stopped_by_a_signal_on_4_ranks_it_resumes_on_3(backend):
    """The first start has an end that it cannot reach, so the signal always comes in time."""
    flags, broken = ["--gpu"] * (backend == "gpu"), Run("broken")
    process = subprocess.Popen(wave_command("broken", *flags, ranks=4, end=1e6), stdout=subprocess.DEVNULL)
    wait_until(lambda: broken.files("snapshot_000001.h5"))
    os.kill(children_of(process)[-1], signal.SIGUSR1)
    assert process.wait(timeout=60) == 75
    assert (broken.summary["stop_reason"], broken.summary["ranks"]) == ("signal", 4)
    end = broken.summary["time"] + 1
    assert "Resuming from checkpoint" in wave("broken", *flags, "--resume", ranks=3, end=end).result.stdout
    whole = wave("whole", end=end)
    assert broken.results() == whole.results()
    assert broken.summary["wave"] == whole.summary["wave"]


@pytest.mark.parametrize("step", [14, 16], ids=["at a renewal", "between renewals"])
def test_a_resume_neither_skips_nor_repeats_a_renewal_of_the_step(step):
    whole = wave("whole", "--checkpoint-steps", 2, "--keep", 99, "--energy", ranks=2)
    broken = Run(shutil.copytree("whole", "broken"))
    for file in [
        *broken.files("checkpoint_*.h5")[step // 2 :],
        broken.files("snapshot_*")[-1],
        *broken.files("*.json"),
    ]:
        file.unlink()
    assert f"at step {step}," in wave("broken", "--resume", "--energy", ranks=3).result.stdout
    assert broken.results() == whole.results()
    assert broken.summary["wave"] == whole.summary["wave"]


@pytest.mark.parametrize("name", ["p", "vx"])
def test_damage_to_either_field_is_noticed(name):
    run = wave("out", "--checkpoint-steps", 20)
    expected = run.results()
    (run.folder / "summary.json").unlink()
    with h5py.File(run.files("snapshot_*.h5")[-1], "r+") as file:
        file[name][0, -1, -1] += 1
    assert "does not match its checksum" in wave("out", "--resume").result.stderr
    assert run.results() == expected


def test_a_file_without_the_models_attribute_counts_as_damaged():
    run = wave("out", "--checkpoint-steps", 20)
    expected = run.results()
    (run.folder / "summary.json").unlink()
    with h5py.File(run.files("snapshot_*.h5")[-1], "r+") as file:
        del file.attrs["renewals"]
    result = wave("out", "--resume", ranks=2).result
    assert "damaged: the attribute 'renewals' is missing" in result.stderr
    assert "Resuming from checkpoint" in result.stdout and run.results() == expected


def test_the_series_lists_a_derived_field_only_where_it_was_written():
    wave("out", end=0.2)
    run = wave("out", "--resume", "--energy")
    times = ElementTree.parse(run.folder / "snapshots.xdmf").findall("Domain/Grid/Grid")
    assert [len(list(grid.iter("Attribute"))) for grid in times] == [2, 2, 3, 3]


def test_another_problem_is_refused_and_an_overflow_is_reported():
    wave("out")
    assert "cannot resume" in wave("out", "--resume", "--amplitude", 2, expect=2).result.stderr
    assert "stopped being finite" in wave("big", "--amplitude", 8e307, expect=3).result.stderr


@pytest.mark.parametrize(
    ("method", "time"), [("advance", 0.3), ("diagnostics", 0.4), ("diagnostics", 0), ("reason_to_stop", 0.1)]
)
def test_invalid_data_stop_the_run_in_order_with_a_checkpoint(method, time):
    run = wave("out", "--invalid-in", method, "--invalid-from", time, ranks=3, end=1.5, expect=1)
    assert run.result.stderr.count("not valid any more") == 1 and "MPI_ABORT" not in run.result.stderr
    summary = run.summary
    assert (summary["status"], summary["stop_reason"]) == ("failed", "invalid_data")
    assert summary["failure"] == "wave: the data are not valid any more"
    assert [file.name for file in run.files("checkpoint_*")] == [f"checkpoint_{summary['steps']:012}.h5"]
    assert all(file.name in (run.folder / "snapshots.xdmf").read_text() for file in run.files("snapshot_*"))
    result = wave("out", "--resume", ranks=2, end=1.5).result
    assert "Resuming from checkpoint" in result.stdout and result.stderr == ""
    assert run.results() == wave("whole", end=1.5).results()


def test_later_results_outlive_a_resume_that_stops_before_it_reaches_them():
    run = wave("out")
    expected = run.results()
    for name in ("summary.json", "snapshot_000003.h5"):
        (run.folder / name).unlink()
    before = run.contents("snapshot_*", "history.csv")
    wave("out", "--resume", "--invalid-in", "advance", "--invalid-from", 0.1, expect=1)
    assert run.summary["time"] < 0.1 and run.contents("snapshot_*", "history.csv") == before
    assert wave("out", "--resume").result.stderr == ""
    assert run.results() == expected


def test_its_history_is_computed_again_if_both_copies_are_lost():
    run = wave("out", end=0.3)
    before = run.history
    for file in run.files("*history*"):
        file.unlink()
    assert "are restored" in wave("out", "--resume", ranks=2).result.stderr
    assert run.history[:3] == before and [row["time"] for row in run.history[3:]] == [0.4, 0.5]


def test_check_counts_its_fields():
    printed = wave("out", "--check").result.stdout
    assert "is valid on 4 ranks" in printed and "steps that follow the speed" in printed
    assert f"{4 * (23 + 24) * 14 * 8 / 1024:.2f} KiB of snapshots" in printed


def test_a_derived_field_is_in_snapshots_alone_and_the_checksum_is_of_the_state():
    run = wave("out", "--energy", "--checkpoint-steps", 20, ranks=2)
    last = fields_of(run.files("snapshot_*.h5")[-1])
    assert np.array_equal(last["energy"], last["p"] ** 2 / 2)
    assert list(fields_of(run.files("checkpoint_*.h5")[-1])) == ["p", "vx"]
    first, second = (np.array([int(checksum_of(last[name]), 16)], dtype=np.uint64) for name in ("p", "vx"))
    combined = first + split_mix(second, np.ones(1, dtype=np.uint64))
    assert run.summary["checksum"] == f"{int(combined[0]):016x}"


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_xarray_puts_each_field_in_its_place(engine):
    import xarray

    start = xarray.load_dataset(wave("out", ranks=2).folder / "snapshot_000000.h5", engine=engine)
    assert (start.p.dims, start.vx.dims) == (("time", "y", "x"), ("time", "y", "x_face"))
    assert start.x_face.values == pytest.approx(FACES)
    assert float(abs(start.vx - (start.x_face - start.y)).max()) < 1e-15


def test_the_series_has_a_mesh_for_each_location():
    run = wave("out", "--energy")
    times = ElementTree.parse(run.folder / "snapshots.xdmf").findall("Domain/Grid/Grid")
    assert [float(grid.find("Time").get("Value")) for grid in times] == [0, 0.2, 0.4, 0.5]
    assert [
        [(field.get("Name"), field.get("Center")) for field in mesh.iter("Attribute")]
        for mesh in times[0].findall("Grid")
    ] == [
        [("energy", "Cell"), ("p", "Cell")],
        [("vx", "Node")],
    ]
    for item in times[-1].iter("DataItem"):
        name, dataset = item.text.split(":")
        with h5py.File(run.folder / name) as file:
            assert file[dataset].size == np.prod([int(n) for n in item.get("Dimensions").split()])


@pytest.mark.skipif(not shutil.which("pvpython"), reason="ParaView is not installed")
@pytest.mark.parametrize(
    "reader", ["XDMFReader(FileNames=", "Xdmf3ReaderS(FileName=", "Xdmf3ReaderT(FileName="]
)
def test_paraview_shows_both_fields_in_their_places(reader):
    run = wave("out")
    Path("look.py").write_text(f"""\
from paraview import servermanager
from paraview.simple import *
source = {reader}[{str(run.folder.absolute() / "snapshots.xdmf")!r}])
source.UpdatePipeline(0.5)
meshes = servermanager.Fetch(source).NewIterator()
meshes.InitTraversal()
cells = meshes.GetCurrentDataObject()
meshes.GoToNextItem()
faces = meshes.GetCurrentDataObject()
print(*cells.GetBounds()[:4], cells.GetCellData().GetArray("p").GetValue(30))
print(*faces.GetPoint(30)[:2], faces.GetPointData().GetArray("vx").GetValue(30))
""")
    printed = subprocess.run(["pvpython", "look.py"], capture_output=True, text=True, check=True).stdout
    last = fields_of(run.files("snapshot_*.h5")[-1])
    expected = [0, 2, 0, 1, last["p"][1, 7], FACES[6], Y[1], last["vx"][1, 6]]
    assert [float(word) for word in printed.split()] == pytest.approx(expected, rel=1e-12)


def test_plots_show_each_field_by_name():
    run = wave("out")
    snapshot = run.folder / "snapshot_000000.h5"
    plot(snapshot, "-o", "first.svg")
    plot(snapshot, "--field", "vx", "-o", "vx.svg")
    assert "$p$ -->" in Path("first.svg").read_text() and "vx -->" in Path("vx.svg").read_text()
    assert "the choices are p, vx" in plot(snapshot, "--field", "u", expect=2).stderr
    plot(run.folder, "-o", "history.svg")
    text = Path("history.svg").read_text()
    assert "$p$ -->" in text and "vx -->" in text and text.count("mean -->") == 2 and "probes" not in text
