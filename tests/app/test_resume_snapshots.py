"""A resume deletes no result that it does not write again, and goes on in the right folder."""

import os
import re
import shutil
from pathlib import Path

import h5py
import pytest

from harness import Run, halocline
from resuming import (
    DAMAGE,
    LONGER,
    case_in,
    change_last_bits,
    copy_of,
    pretend_it_is_from_an_older_release,
    remove,
)


def without_restart_points(original):
    """Leaves the snapshots of steps 0 to 80, and the rows up to step 100."""
    run = copy_of(original)
    remove(run, "checkpoint_*", "snapshot_000005.h5", "summary.json")
    return run


def listed_snapshots(run):
    return sorted(set(re.findall(r"snapshot_\d+\.h5", (run.folder / "snapshots.xdmf").read_text())))


def names_of(files):
    return [file.name for file in files]


def steps_of(files):
    steps = []
    for path in files:
        with h5py.File(path) as file:
            steps.append(file.attrs["step"])
    return steps


def test_with_snapshots_off_the_earlier_ones_stay_in_the_series(runs):
    run = without_restart_points(runs[0])
    before = run.contents("snapshot_*")
    assert (
        "at the beginning" in run.go("--resume", values=LONGER | {"output.snapshots": "false"}).result.stdout
    )
    assert run.contents("snapshot_*") == before and listed_snapshots(run) == list(before)
    assert run.contents("history.csv*") == runs[1].contents("history.csv")


def test_snapshots_and_rows_that_are_written_again_need_no_warning(runs):
    run = without_restart_points(runs[0])
    assert run.go("--resume", values=LONGER, ranks=2).result.stderr == ""
    assert run.results() == runs[1].results() and not run.files("*.superseded")


@pytest.mark.parametrize(
    ("values", "superseded"),
    [
        ({"output.every_steps": 50}, [1, 2, 3, 4]),
        ({"output.every_steps": 7}, [1, 2, 3, 4]),
        ({"output.every": 0.3}, [1, 2, 3, 4]),
        ({"time.steps": 40}, [3, 4]),
        ({"time.steps": 50}, [3, 4]),
        ({"output.history_every_steps": 10}, []),
    ],
    ids=str,
)
def test_results_that_are_not_written_again_are_set_aside_with_a_warning(runs, values, superseded):
    run = without_restart_points(runs[0])
    before = run.contents("snapshot_*", "history.csv")
    errors = run.go("--resume", values=values).result.stderr
    assert run.results() == case_in("whole", values).go().results()
    names = [f"snapshot_{number:06}.h5" for number in superseded]
    names += ["history.csv"] * (run.contents("history.csv")["history.csv"] != before["history.csv"])
    assert run.contents("*.superseded") == {f"{name}.superseded": before[name] for name in names}
    assert all(f"{name}.superseded" in errors for name in (names[0], names[-1]))


def test_a_resume_from_a_checkpoint_keeps_the_later_results_of_another_interval(runs):
    run = copy_of(runs[0])
    remove(run, "checkpoint_*90.h5", "snapshot_000005.h5", "summary.json")
    run.go("--resume", values={"output.every_steps": 25})
    assert steps_of(run.files("snapshot_*.h5")) == [0, 20, 40, 60, 75, 100]
    assert steps_of(run.files("*.superseded")) == [80]


def killed_with_other_last_bits(original):
    """The newest checkpoint is at step 60, and what came after it is not what this program computes."""
    run = copy_of(original)
    remove(run, "checkpoint_*90.h5", "snapshot_000005.h5", "summary.json")
    change_last_bits(run, first_step=65)
    with h5py.File(run.folder / "snapshot_000004.h5", "r+") as file:
        checksum = file.attrs["checksum"]
        file.attrs.modify("checksum", checksum[:-1] + (b"1" if checksum.endswith(b"0") else b"0"))
    return run


def test_results_of_an_older_release_are_replaced_quietly_at_the_same_times(runs):
    run = killed_with_other_last_bits(runs[0])
    pretend_it_is_from_an_older_release(run)
    assert run.go("--resume", ranks=2).result.stderr == ""
    assert run.results() == runs[0].results() and not run.files("*.superseded")


def test_results_of_an_older_release_at_other_times_are_kept(runs):
    run = killed_with_other_last_bits(runs[0])
    pretend_it_is_from_an_older_release(run)
    before = run.contents("history.csv", "snapshot_000004.h5")
    assert "rows from step 75 on" in run.go("--resume", values={"time.steps": 70}).result.stderr
    assert run.contents("*.superseded") == {f"{name}.superseded": data for name, data in before.items()}


def test_results_of_this_release_with_other_bits_are_kept(runs):
    run = killed_with_other_last_bits(runs[0])
    run.go("--resume")
    assert names_of(run.files("*.superseded")) == ["history.csv.superseded", "snapshot_000004.h5.superseded"]


@pytest.mark.parametrize("values", [{}, LONGER], ids=["done", "extended"])
@pytest.mark.parametrize("loss", [Path.unlink, DAMAGE["truncation"]], ids=["missing", "damaged"])
def test_a_lost_snapshot_in_the_middle_is_named_once_and_leaves_the_series(runs, loss, values):
    run = copy_of(runs[0])
    loss(run.folder / "snapshot_000002.h5")
    assert "does not write again: snapshot_000002.h5" in run.go("--resume", values=values).result.stderr
    expected = names_of(runs[bool(values)].files("snapshot_*.h5"))
    expected.remove("snapshot_000002.h5")
    assert listed_snapshots(run) == names_of(run.files("snapshot_*.h5")) == expected
    assert run.go("--resume", values=values).result.stderr == ""


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_finished_run_with_a_damaged_last_snapshot_falls_back(runs, damage):
    run = copy_of(runs[0])
    last = run.folder / "snapshot_000005.h5"
    Path(f"{last}.damaged").write_text("from an earlier day")
    DAMAGE[damage](last)
    damaged = last.read_bytes()
    result = run.go("--resume", ranks=2).result
    assert result.stderr.count("snapshot_000005.h5', which is damaged") == 1 and "at step 90" in result.stdout
    assert run.results() == runs[0].results()
    assert list(run.contents("*.damaged*").values()) == [b"from an earlier day", damaged]


def test_a_finished_run_writes_a_deleted_last_snapshot_again(runs):
    run = copy_of(runs[0])
    remove(run, "snapshot_000005.h5")
    assert "at step 90" in run.go("--resume").result.stdout
    assert run.results() == runs[0].results()


def test_a_snapshot_that_becomes_the_last_gets_a_restart_state(runs):
    run = copy_of(runs[0])
    remove(run, "checkpoint_*90.h5", "snapshot_000005.h5", "summary.json")
    assert "at step 60" in run.go("--resume", values={"time.steps": 60}).result.stdout
    whole = case_in("whole", {"time.steps": 60}).go()
    same = ["snapshot_000003.h5", "snapshots.xdmf", "history.csv"]
    assert run.contents(*same) == whole.contents(*same)


def test_snapshots_of_another_problem_are_noticed_without_the_written_case(runs):
    run = without_restart_points(runs[0])
    remove(run, "case.yaml")
    before = run.contents("*")
    assert "cannot resume" in run.go("--resume", values={"physics.diffusivity": 0.2}, expect=2).result.stderr
    assert run.contents("*") == before


def output_line(*arguments):
    return re.search(r"output +(.*), ", halocline("check", *arguments).stdout)[1]


def test_a_written_case_is_resumed_in_its_own_folder(runs):
    run = copy_of(runs[0], "moved")
    assert output_line("moved/case.yaml", "--resume") == "moved"
    halocline("run", "moved/case.yaml", "--resume", "--set", "time.steps=160", ranks=2)
    assert run.summary["steps"] == 160
    halocline("run", "case.yaml", "--resume", "--set", "time.steps=200", cwd="moved")
    assert run.contents("history.csv") == runs[1].contents("history.csv")
    assert not os.path.exists("out") and not os.path.exists("moved/out")


def test_a_written_case_is_otherwise_an_ordinary_case(runs):
    run = copy_of(runs[0], "first")
    before = run.contents("*")
    halocline("run", "first/case.yaml", "--resume", "--set", "output.directory=second")
    assert Run("second").summary["checksum"] == run.summary["checksum"]
    os.mkdir("alone")
    shutil.copy("first/case.yaml", "alone")
    assert output_line("alone/case.yaml", "--resume") == output_line("first/case.yaml") == "out/case"
    halocline("run", "first/case.yaml")
    result = halocline("run", "first/case.yaml", "--resume", "--set", "time.steps=120")
    assert "add --output 'first'" in result.stderr and Run("out/case").summary["steps"] == 120
    assert run.contents("*") == before


@pytest.mark.parametrize("snapshots", ["true", "false"])
def test_an_edit_of_the_written_case_is_not_taken_for_the_case_that_ran(snapshots):
    values = {"physics.decay": 9, "time.until_steady": 0.01, "time.end": 9, "output.snapshots": snapshots}
    run = Run("steady", values).go()
    steps, case = run.summary["steps"], run.folder / "case.yaml"
    assert "nothing to do" in halocline("run", case, "--resume").stdout
    case.write_text(case.read_text().replace("until_steady: 0.01", "until_steady: 1e-9"))
    halocline("run", case, "--resume")
    assert run.summary["stop_reason"] == "steady" and run.summary["steps"] > steps
