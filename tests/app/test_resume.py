import os
import random
import shutil
import signal
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import Run, checksum_of, children_of, read_field, wait_until
from resuming import DAMAGE

# Runs long enough on any machine to be interrupted. Steps must be shortened to hit its output times.
LONG = {"grid.cells": [640, 480], "exact": "x*t", "time.end": 0.8, "output.every": 0.13}
CHECKPOINTED = {"checkpoint.every_steps": 11}


def interrupt(run, number, *flags, ranks=1):
    """Sends a signal to the last rank alone, once the run is under way."""
    process = run.start(*flags, ranks=ranks)
    wait_until(lambda: run.files("snapshot_000000.h5"))
    os.kill(children_of(process)[-1] if ranks > 1 else process.pid, number)
    log = process.communicate(timeout=60)[0]
    assert process.returncode == 75 and log.count("Stopped by a signal") == 1, log
    assert (run.summary["status"], run.summary["stop_reason"]) == ("interrupted", "signal")
    assert run.summary["ranks"] == ranks


@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGTERM, signal.SIGINT], ids=lambda s: s.name)
@pytest.mark.long
def test_a_run_stopped_on_4_ranks_and_resumed_on_3_equals_an_uninterrupted_one(number):
    whole, broken = Run("whole", LONG).go(), Run("broken", LONG)
    interrupt(broken, number, *["--quiet"] * (number == signal.SIGTERM), ranks=4)
    assert 0 < broken.summary["steps"] < whole.summary["steps"]
    assert "Resuming from checkpoint" in broken.go("--resume", ranks=3).result.stdout
    assert broken.results() == whole.results()
    assert broken.summary["timed_steps"] == whole.summary["steps"]
    assert broken.summary["ranks"] == 3


@pytest.mark.gpu
def test_a_run_stopped_on_a_gpu_resumes_on_the_cpu():
    values = LONG | {"time.end": 4, "output.every": 0.3}
    whole = Run("whole", values).go()
    interrupt(Run("broken", values | {"compute.backend": "gpu"}), signal.SIGUSR1, ranks=2)
    broken = Run("broken", values)
    assert broken.summary["backend"] == "gpu"
    assert "Resuming from" in broken.go("--resume").result.stdout
    assert broken.summary["backend"] == "cpu" and len(whole.history) == 15
    assert broken.contents("history.csv") == whole.contents("history.csv")
    for number in range(len(whole.history)):
        assert broken.field(number).tobytes() == whole.field(number).tobytes()


WALLS = {"boundaries.x_min": "{value: sin(9*t)}", "boundaries.x_max": "{transfer: 1 + t, ambient: y}"}
MEDIUM = {"physics.conductivity": "random(1)/9", "physics.heat_capacity": "2 + x", "physics.source": "x"}
CUBE = {"grid.cells": [12, 9, 8], "grid.size": [2, 1.5, 1], "grid.origin": [-1, 10, 0]}
PARTS = {
    "grid.edges.y": "10 + 1.5*s^1.3",
    "materials.pipe": "{where: 'hypot(x - 0.5, y - 11) < 0.3', void: true, surface: {value: x}}",
    "materials.core": "{where: x*x + y < 10.9, conductivity: 0.02, heat_capacity: 2, power: 3}",
    "materials.rest": "{where: 1, conductivity: 0.04, heat_capacity: 1}",
    "contacts": "[{between: [core, rest], resistance: 0.8}]",
}
PHYSICS = {
    "walls": WALLS | {"output.probes": "{p: [1, 11]}", "output.history_every": 0.07},
    "medium": WALLS | MEDIUM,
    "long steps": WALLS | {"time.scheme": "rkl2", "time.dt": 0.04},
    "error control": WALLS | MEDIUM | {"time.scheme": "rkl2", "time.tolerance": 1e-3},
    "until steady": {"physics.decay": 9, "time.until_steady": 1e-3, "time.end": 9},
    "flow": WALLS | {"physics.stream_function": "sin(3*x)*y/9"},
    "3D": CUBE | WALLS | MEDIUM | {"physics.velocity": "[1, z, x]"},
    "parts": PARTS | {"output.history_every": 0.07, "output.probes": "{p: [0.2, 11]}"},
    "parts about an axis": PARTS
    | {"grid.geometry": "axisymmetric", "grid.origin": [0, 10], "boundaries.default": "{flux: 1}"}
    | {"materials.pipe.surface.value": "sin(9*t)", "time.scheme": "rkl2", "time.tolerance": 1e-3},
}


@pytest.mark.parametrize("name", PHYSICS)
def test_every_kind_of_case_resumes_with_the_same_bits(name, backend):
    """Imitates a kill in mid-run by deleting the later checkpoints, the last snapshot and the summary."""
    values = PHYSICS[name] | {
        "checkpoint.every_steps": 5,
        "checkpoint.keep": 1000,
        "compute.backend": backend,
    }
    whole = Run("whole", values).go(ranks=8 if name == "3D" else 4)
    assert whole.summary["stop_reason"] == ("steady" if name == "until steady" else "end")
    shutil.copytree("whole", "broken")
    broken = Run("broken", values)
    checkpoints = broken.files("checkpoint_*.h5")
    for file in [
        *checkpoints[len(checkpoints) // 2 :],
        broken.files("snapshot_*.h5")[-1],
        *broken.files("summary.json"),
    ]:
        file.unlink()
    assert "Resuming from checkpoint" in broken.go("--resume", ranks=3).result.stdout
    assert broken.results() == whole.results()
    assert broken.summary["stages"] == whole.summary["stages"] == broken.summary["timed_stages"]
    assert (broken.summary["backend"], broken.summary["ranks"]) == (backend, 3)


@pytest.mark.parametrize(
    "key, value",
    [
        ("boundaries.x_min", "{value: sin(8*t)}"),
        ("physics.source", "2*x"),
        ("time.scheme", "rk3"),
        ("output.probes", "{q: [0, 11]}"),
    ],
)
def test_changed_walls_and_media_are_refused_by_name(key, value):
    run = Run("out", WALLS | MEDIUM).go()
    assert (
        f"{key} (from --set): cannot resume"
        in run.go("--resume", values={key: value}, expect=2).result.stderr
    )


def test_a_run_stops_for_its_wall_time():
    run = Run("out", LONG | {"time.end": 1e4, "output.every": ""})
    result = run.go("--wall-time", "00:00:02", "--quiet", ranks=2, expect=75).result
    assert result.stdout == "" and result.stderr.count("Stopped before the wall time at step") == 1
    assert run.summary["stop_reason"] == "wall_time"
    assert [file.name for file in run.files("checkpoint_*")] == [f"checkpoint_{run.summary['steps']:012}.h5"]


def test_checkpoints_come_by_the_wall_clock():
    run = Run("out", LONG | {"time.end": 1e4, "output.every": "", "checkpoint.every_wall_time": "00:00:01"})
    process = run.start()
    wait_until(lambda: run.files("checkpoint_*.h5"))
    assert process.poll() is None
    process.kill()
    process.communicate()


@pytest.mark.long
def test_runs_killed_at_20_seeded_moments_resume_to_the_right_result():
    values = {"grid.cells": [256, 200], "time.end": 0.3, "output.every": 0.04, "checkpoint.every_steps": 40}
    whole = Run("whole", values).go()
    duration = whole.summary["seconds"]["total"] - whole.summary["seconds"]["setup"]
    moments, caught, from_checkpoint = random.Random(7), 0, 0
    for trial in range(20):
        run = Run(f"killed{trial}", values)
        process = run.start("--resume", ranks=1 + trial % 2)
        wait_until(run.folder.exists)
        time.sleep(moments.uniform(0, duration))
        for pid in [*children_of(process), process.pid]:
            os.kill(pid, signal.SIGKILL)
        process.communicate()
        caught += not run.files("summary.json")
        for path in run.files("*.h5"):
            with h5py.File(path) as file:
                assert checksum_of(file["u"][0]) == file.attrs["checksum"].decode()
        assert run.go("--resume").summary["checksum"] == whole.summary["checksum"]
        from_checkpoint += "Resuming from checkpoint" in run.result.stdout
        assert run.results() == whole.results()
        assert not run.files("*.partial")
    assert caught > 0 and from_checkpoint > 0


@pytest.mark.parametrize("snapshots", ["true", "false"])
def test_resume_starts_afresh_then_does_nothing_then_extends(snapshots):
    values = {"output.snapshots": snapshots, "output.every_steps": 10, "time.steps": 20}
    run = Run("out", values).go("--resume")
    before = run.contents("*")
    assert "nothing to do" in run.go("--resume", ranks=2).result.stdout
    assert "already past" in run.go("--resume", values={"time.steps": 19}, expect=2).result.stderr
    assert run.contents("*") == before
    log = run.go("--resume", values={"time.steps": 45}).result.stdout
    assert ("Resuming from snapshot" if snapshots == "true" else "starting at the beginning") in log
    assert [row["step"] for row in run.history if row["step"] >= 40] == [40, 45]
    whole = Run("whole", values | {"time.steps": 45}).go()
    assert run.contents("history.csv", "*.xdmf") == whole.contents("history.csv", "*.xdmf")
    assert run.summary["checksum"] == whole.summary["checksum"]
    assert not run.files("checkpoint_*")


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("physics.diffusivity", 0.04),
        ("grid.cells", [22, 37]),
        ("grid.size", [2, 2]),
        ("grid.origin", [0, 0]),
        ("time.dt", 0.001),
        ("initial", "random(4) + x*y"),
        ("exact", 0),
        ("compute.precision", "single"),
    ],
)
def test_resume_refuses_changed_physics_by_name(key, value):
    run = Run("out").go()
    before = run.contents("*")
    assert f": {key} " in run.go("--resume", values={key: value, "time.end": 2}, expect=2).result.stderr
    assert run.contents("*") == before


def test_resume_compares_values_not_their_spelling():
    run = (
        Run("out").go().go("--resume", values={"physics.diffusivity": "1/20", "initial": "random(1+2)+(x*y)"})
    )
    assert "nothing to do" in run.result.stdout


def test_resume_notices_a_changed_input_file():
    with h5py.File("input.h5", "w") as file:
        file["u"] = np.ones((22, 37))
    run = Run("out", {"initial.file": "input.h5"}).go()
    (run.folder / "summary.json").unlink()
    with h5py.File("input.h5", "r+") as file:
        file["u"][3, 3] = 2
    assert "holds other values" in run.go("--resume", expect=2).result.stderr


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE.keys())
@pytest.mark.parametrize("count", [1, 3])
def test_damaged_checkpoints_are_passed_over_with_a_warning(damage, count):
    whole = Run("whole", CHECKPOINTED).go()
    run = Run(shutil.copytree("whole", "out"), CHECKPOINTED)
    (run.folder / "summary.json").unlink()
    assert [file.name[-5:-3] for file in run.files("checkpoint_*")] == ["44", "55"]
    for path in [*run.files("checkpoint_*"), run.files("snapshot_*")[-1]][-count:]:
        damage(path)
    result = run.go("--resume", ranks=2).result
    assert result.stderr.count("damaged") == count
    assert ("at step 55" if count == 1 else "starting at the beginning") in result.stdout
    assert run.results() == whole.results()


def test_two_live_runs_cannot_share_a_folder():
    run = Run("out", LONG | {"time.end": 1e4, "output.every": ""})
    first = run.start("--resume")
    try:
        wait_until(lambda: run.files("snapshot_000000.h5"))
        for flag in ("--resume", "--overwrite"):
            assert "another run is using" in run.go(flag, expect=2).result.stderr
        assert first.poll() is None and run.files("snapshot_000000.h5")
    finally:
        first.kill()
        first.communicate()


def test_a_field_that_overflows_exits_with_3_and_replaces_no_checkpoint():
    """The source adds 3.4e307 a step, so the field is finite up to step 5."""
    values = {"grid.cells": [8, 1], "initial": 0, "physics.source": 6e307, "time.steps": 9}
    run = Run("out", values | {"checkpoint.every_steps": 1, "output.every": ""}).go(ranks=2, expect=3)
    assert run.result.stderr.count("stopped being finite") == 1
    assert (run.summary["status"], run.summary["checksum"]) == ("diverged", None)
    assert [file.name for file in run.files("checkpoint_*")] == [f"checkpoint_{n:012}.h5" for n in (4, 5)]
    assert all(np.isfinite(read_field(path)).all() for path in run.files("*.h5"))
    assert len(run.history) == 1 and run.summary["steps"] == 6


def test_a_checkpoint_of_format_version_1_resumes_under_error_control():
    """The release that wrote it at step 4 went on to this result."""
    shutil.copytree(Path(__file__).parent / "format_1_error_control", "out")
    run = Run("out", case="out/case.yaml").go("--resume", ranks=2)
    assert "Resuming from checkpoint_000000000004.h5" in run.result.stdout
    assert [run.summary[key] for key in ("steps", "stages", "checksum")] == [12, 31, "55f25e101a3df7dc"]
    assert run.summary["timed_stages"] == 31


def test_a_run_of_format_version_1_resumes():
    shutil.copytree(Path(__file__).parent / "format_1", "out")
    run = Run("out", case="out/case.yaml").go("--resume", values={"time.steps": 12})
    assert "Resuming from snapshot_000001.h5 at step 5" in run.result.stdout
    assert Run("out").summary["checksum"] == Run("whole", case="out/case.yaml").go().summary["checksum"]
    assert [row["step"] for row in Run("out").history] == [0, 5, 12]
