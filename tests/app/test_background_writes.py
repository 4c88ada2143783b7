"""Snapshots and checkpoints are written while the run goes on. support/faulty_writes.c disturbs those writes.

HALOCLINE_KILLS=100 makes the test of kills as long as it should be after a change to the writer.
"""

import contextlib
import os
import random
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import h5py
import pytest

from harness import PROGRAM, Run, checksum_of, children_of, command, wait_until

WAITING = "make the run wait"
# It has rows all the time, but no snapshot after the first.
ENDLESS = {"time.steps": 4 * 10**8, "output.every": "", "output.history_every_steps": 50}
# Two or three ranks cut this grid along x, and each has a share of its files.
LARGE = {"grid.cells": [1501, 1103], "initial": "300 + random(3) + x*y"}


@contextlib.contextmanager
def held(run, environment, ranks=1, prefix=()):
    """Gives a process whose writer is being held. Afterwards it kills all that is left of it."""
    arguments = [*prefix, *command(*run.arguments, ranks=ranks)]
    with subprocess.Popen(arguments, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            wait_until(lambda: Path("held").exists() or process.poll() is not None)
            assert process.poll() is None
            yield process
        finally:
            for pid in [*children_of(process), process.pid] if process.poll() is None else []:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            process.communicate()
            Path("held").unlink(missing_ok=True)


def release():
    Path("held").unlink()


def names(run, pattern="*.h5"):
    return [file.name for file in run.files(pattern)]


def listed(run):
    series = run.folder / "snapshots.xdmf"
    return sorted(set(re.findall(r">(\S+\.h5):/", series.read_text()))) if series.exists() else []


def last_step(run):
    *rows, _unfinished = (run.folder / "history.csv").read_text().split("\n")
    return int(rows[-1].split(",")[0]) if rows[1:] else -1


@pytest.mark.parametrize("ranks", [1, 3])
def test_the_run_goes_on_and_the_file_appears_as_soon_as_all_ranks_have_written(ranks, faults, backend):
    run = Run("out", ENDLESS | {"compute.backend": backend})
    with held(run, faults("hold", "fsync *.h5.partial", rank=ranks - 1), ranks=ranks):
        wait_until(lambda: last_step(run) >= 200)
        assert names(run) == listed(run) == []
        release()
        wait_until(lambda: listed(run) == ["snapshot_000000.h5"])
    start = Run("start", {"time.steps": 0}).go()
    assert run.field(0).tobytes() == start.field(0).tobytes()


def test_a_checkpoint_follows_the_snapshot_of_its_step_and_the_next_file_waits(faults, backend):
    values = {"time.steps": 60, "output.every_steps": 20, "output.history_every_steps": 1}
    values |= {"checkpoint.every_steps": 10, "checkpoint.keep": 1, "compute.backend": backend}
    run = Run("out", values)
    with held(run, faults("hold", "pwrite */snapshot_000001.*"), ranks=2) as process:
        wait_until(lambda: last_step(run) >= 30)
        time.sleep(0.2)
        assert last_step(run) == 30
        assert names(run) == ["checkpoint_000000000010.h5", "snapshot_000000.h5"]
        release()
        assert process.wait(timeout=60) == 0
    assert run.results() == Run("whole", values).go().results()


def test_an_old_checkpoint_stays_until_the_new_one_has_its_name(faults):
    run = Run("out", ENDLESS | {"checkpoint.every_steps": 100, "checkpoint.keep": 1})
    with held(run, faults("hold", "rename */checkpoint_*", first=1)):
        wait_until(lambda: last_step(run) >= 300)
        assert names(run, "checkpoint_*.h5") == ["checkpoint_000000000100.h5"]


def test_a_checkpoint_by_the_wall_clock_is_put_off_while_it_would_wait(faults):
    run = Run("out", ENDLESS | {"checkpoint.every_wall_time": "00:00:01"})
    with held(run, faults("hold")):
        time.sleep(1.3)
        step = last_step(run)
        wait_until(lambda: last_step(run) > step + 1000)
        release()
        wait_until(lambda: run.files("checkpoint_*.h5"))


@pytest.mark.parametrize("reason, ranks", [("signal", 2), ("wall_time", 1)])
def test_a_stop_waits_for_the_write(reason, ranks, faults, backend):
    run = Run("out", ENDLESS | {"compute.backend": backend})
    run.arguments += ["--wall-time", "00:00:04"] * (reason == "wall_time")
    with held(run, faults("hold", rank=ranks - 1), ranks=ranks) as process:
        if reason == "signal":
            os.kill(children_of(process)[0], signal.SIGUSR1)
        wait_until(lambda: "\n#" in (run.folder / ".history.spare").read_text())  # The checkpoint's seal.
        assert names(run) == [] and process.poll() is None
        release()
        assert process.wait(timeout=60) == 75
    assert run.summary["stop_reason"] == reason
    assert names(run, "*.h5*") == [f"checkpoint_{run.summary['steps']:012}.h5", "snapshot_000000.h5"]
    assert listed(run) == ["snapshot_000000.h5"]


STOPS = {
    "overflow": (3, {"grid.cells": [8, 1], "initial": 0, "physics.source": 6e307}),
    "invalid data": (1, {"boundaries.x_min": "{value: sqrt(0.1 - t)}", "boundaries.x_max": "{flux: 0}"}),
}


@pytest.mark.parametrize("name", STOPS)
def test_a_run_that_fails_leaves_the_same_files_as_one_that_waits(name, faults):
    code, values = STOPS[name]
    values = values | {"time.steps": 99, "output.every_steps": 4, "checkpoint.every_steps": 4}
    run = Run("out", values).go(ranks=2, env=faults("slow", "pwrite *"), expect=code)
    waiting = Run("waiting", values).go(ranks=2, env=faults(mebibytes=100), expect=code)
    assert WAITING in waiting.result.stdout and WAITING not in run.result.stdout
    assert names(run, "*") == names(waiting, "*") and len(listed(run)) > 1
    assert run.results() == waiting.results()


def test_a_failure_of_the_history_does_not_cost_the_file_in_the_making(faults):
    run = Run("out", ENDLESS)
    with held(run, faults("hold"), ranks=2) as process:
        with open(run.folder / ".history.spare", "r+") as spare:
            spare.write("changed")
        (run.folder / "history.csv").unlink()
        time.sleep(0.2)
        release()
        assert process.wait(timeout=60) == 1
    assert names(run, "*.h5*") == listed(run) == ["snapshot_000000.h5"]


@pytest.mark.parametrize(
    "fault, call, rank, message",
    [
        ("full", "fallocate", 1, "No space left on device; the disk is full"),
        ("full", "pwrite", 1, "No space left on device; the disk is full"),
        ("full", "fsync", 0, "No space left on device; the disk is full"),
        ("full", "rename", 0, "No space left on device; the disk is full"),
        ("lose", "pwrite", 1, "does not read back as it was written"),
    ],
)
def test_a_failed_write_ends_the_run_before_its_next_output(fault, call, rank, message, faults, backend):
    run = Run("out", LARGE | ENDLESS | {"compute.backend": backend})
    run.go(ranks=2, env=faults(fault, f"{call} *.h5.partial", rank=rank), expect=1)
    assert run.result.stderr.count(message) == 1 and "out/snapshot_000000.h5" in run.result.stderr
    assert names(run, "*.h5*") == listed(run) == []


@pytest.mark.parametrize(
    "values",
    [
        LARGE | {"compute.decomposition": [3, 1]},
        {
            "grid": "{cells: [163, 150, 131]}",
            "compute.decomposition": [1, 3, 1],
            "compute.precision": "single",
        },
    ],
    ids=["2D", "3D"],
)
def test_with_little_memory_the_run_waits_and_writes_the_same_bytes(values, faults, backend):
    values = values | {"time.steps": 2, "output.every_steps": 1}
    run = Run("out", values | {"compute.backend": backend}).go(ranks=3)
    # Every write of another thread fails, so none is made.
    waiting = Run("waiting/out", values).go(ranks=3, env=faults("full", mebibytes=500))
    assert waiting.result.stdout.count(WAITING) == 1 and WAITING not in run.result.stdout
    for number in range(3):
        assert run.field(number).tobytes() == waiting.field(number).tobytes()
    assert backend == "gpu" or run.results() == waiting.results()


def test_a_checkpoint_takes_the_state_from_a_snapshot_with_more_fields(faults, backend):
    def wave(folder, environment, *flags):
        program = ["mpirun", "-np", "3", Path(PROGRAM).with_name("wave_model"), folder, "--end", "0.01"]
        options = ["--every", "0.001", "--checkpoint-steps", "4", "--energy", *flags]
        log = subprocess.check_output([*program, *options], env=environment, text=True, timeout=300)
        assert (WAITING in log) == (folder == "waiting")
        return Run(folder)

    run = wave("out", faults(), *["--gpu"] * (backend == "gpu"))
    waiting = wave("waiting", faults(mebibytes=100))
    assert run.results() == waiting.results()
    assert len(run.files("checkpoint_*")) == 2
    for path in run.files("checkpoint_*"):
        with h5py.File(path) as file, h5py.File(waiting.folder / path.name) as other:
            assert "energy" not in file
            assert all(file[name][:].tobytes() == other[name][:].tobytes() for name in ("p", "vx"))


def test_the_writer_leaves_the_one_processor_of_a_bound_rank(faults):
    first, *others = sorted(os.sched_getaffinity(0))
    if not others:
        pytest.skip("there is only one processor")
    launcher = ["mpirun", "-np", "1", "--bind-to", "none", "taskset", "-c", str(first)]
    with held(Run("out", ENDLESS), faults("hold"), prefix=launcher) as process:
        (rank,) = children_of(process)
        assert os.sched_getaffinity(rank) == {first}
        assert set(others) in [os.sched_getaffinity(int(task)) for task in os.listdir(f"/proc/{rank}/task")]


def assert_only_whole_files_in_order(run):
    for path in run.files("*.h5"):
        with h5py.File(path) as file:
            assert checksum_of(file["u"][0]) == file.attrs["checksum"].decode()
            assert last_step(run) >= file.attrs["step"]
            if path.name.startswith("checkpoint"):
                assert len(listed(run)) >= file.attrs["outputs"]
    assert set(listed(run)) <= set(names(run))


@pytest.mark.long
def test_runs_killed_during_background_writes_resume_to_the_same_bits(faults, backend):
    """Each kill comes while a rank's writer is held in one of its system calls, and the run goes on."""
    values = LARGE | {"time.steps": 16, "output.every_steps": 6, "output.history_every_steps": 1}
    values |= {"checkpoint.every_steps": 4, "checkpoint.keep": 1, "compute.backend": backend}
    whole = Run("whole", values).go().results()
    draws, from_checkpoint = random.Random(1), 0
    for trial in range(int(os.environ.get("HALOCLINE_KILLS", 3))):
        ranks = 1 + trial % 3
        rank = draws.randrange(ranks)
        # The seven files take a rank at least four calls each, and the root over ten.
        environment = faults("hold", first=draws.randrange(28 if rank else 77), rank=rank)
        shutil.rmtree("out", ignore_errors=True)
        run = Run("out", values)
        with held(run, environment, ranks=ranks):
            time.sleep(draws.uniform(0, 0.05))
        assert not run.files("summary.json")
        assert_only_whole_files_in_order(run)
        from_checkpoint += "Resuming from checkpoint" in run.go("--resume").result.stdout
        assert not run.files("*.partial")
        assert run.results() == whole
    print(f"{from_checkpoint} of {trial + 1} runs resumed from a checkpoint")
    assert from_checkpoint > 0
