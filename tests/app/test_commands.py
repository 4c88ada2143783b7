import json
import os
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import Run, halocline

REFUSALS = {
    "unknown key": ({"physics.difusivity": 1}, "physics.difusivity", "did you mean 'diffusivity'"),
    "wrong type": ({"grid.cells": 64}, "grid.cells", "expected a list"),
    "unstable step": ({"time.dt": 0.02}, "time.dt", "limit for this grid and physics is 0.01794"),
    "no step limit": ({"physics.diffusivity": 0}, "time.dt", "give a dt"),
    "not finite on one rank": (
        {"initial": "log(11.4 - y)", "compute.decomposition": [1, 3]},
        "initial",
        "not finite",
    ),
    "too large for single": ({"initial": "1e39", "compute.precision": "single"}, "initial", "not finite"),
    "too many ranks": ({"grid.cells": [2, 2]}, "grid.cells", "3 ranks do not fit"),
    "wrong decomposition": ({"compute.decomposition": [2, 2]}, "compute.decomposition", "need 4 ranks"),
    "too large": ({"grid.cells": [2**21, 2**21], "time.steps": 1}, "grid.cells", "of memory"),
    "endless": ({"time.end": 1e20}, "time.end", "check the units"),
    "missing input": ({"initial": "{file: absent.h5}"}, "initial", "No such file"),
    "not HDF5": ({"initial": "{file: small.yaml}"}, "initial", "signature"),
    "missing dataset": ({"initial": "{file: input.h5, dataset: transpose}"}, "initial", "'transposed'?"),
    "transposed": ({"initial": "{file: input.h5, dataset: transposed}"}, "initial", "it is transposed"),
}


@pytest.mark.parametrize(("values", "key", "cause"), REFUSALS.values(), ids=REFUSALS.keys())
def test_bad_input_is_refused_once_and_nothing_is_written(values, key, cause):
    with h5py.File("input.h5", "w") as file:
        file["transposed"] = np.zeros((37, 22))
    errors = Run("out", values).go(ranks=3, expect=2).result.stderr
    (line,) = [line for line in errors.splitlines() if key in line]
    assert line.startswith("small.yaml:") and cause in line
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "a command is required"),
        (["rnu", "small.yaml"], "did you mean 'run'"),
        (["run"], "case is required"),
        (["run", "absent.yaml"], "No such file"),
        (["run", "."], "Is a directory"),
        (["run", "small.yaml", "--resume", "--overwrite"], "excludes"),
        (["run", "small.yaml", "--wall-time", "90"], "HH:MM:SS"),
        (["check", "small.yaml", "--set", "time.dt=1"], "unstable"),
        (["check", "small.yaml", "--set", "initial=sqrt(x)"], "not finite"),
        (["check", "small.yaml", "--ranks", "41"], "use 40 ranks"),
    ],
)
def test_a_bad_command_line_exits_with_2(arguments, cause):
    assert cause in halocline(*arguments, expect=2).stderr


def test_a_bad_flag_is_reported_once_under_a_launcher():
    assert halocline("run", "small.yaml", "--fast", ranks=3, expect=2).stderr.count("--fast") == 1


@pytest.mark.parametrize("name", ["run", "check", "devices", "bench"])
def test_every_command_has_help(name):
    assert f"halocline {name}" in halocline(name, "--help").stdout


def test_check_prints_the_plan_that_the_run_follows():
    plan = halocline("check", "small.yaml", "--ranks", 2).stdout
    assert os.listdir() == ["small.yaml"]
    summary = Run("out").go(ranks=2).summary
    assert f"{summary['steps']} steps of dt = {summary['dt']:g}" in plan
    assert "{} x {} blocks".format(*summary["decomposition"]) in plan


def test_the_gpu_back_end_without_a_gpu_is_an_error_and_auto_says_what_it_chose(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "no usable GPU" in Run("out", {"compute.backend": "gpu"}).go(expect=2).result.stderr
    assert "cpu (auto, as " in Run("out", {"compute.backend": "auto"}).go().result.stdout


def test_ranks_and_threads_do_not_oversubscribe_the_node(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setenv("OMPI_MCA_hwloc_base_binding_policy", "none")
    summary = Run("out").go(ranks=2).summary
    assert summary["ranks"] == 2
    assert 0 < 2 * summary["hardware"]["threads_per_rank"] <= max(len(os.sched_getaffinity(0)), 2)


def test_a_job_of_several_tasks_without_a_launcher_gets_a_warning(monkeypatch):
    monkeypatch.setenv("SLURM_NTASKS", "2")
    assert "without an MPI launcher" in Run("alone").go().result.stderr
    assert Run("launched").go(ranks=2).result.stderr == ""


def test_a_resume_does_not_replace_a_case_that_the_user_wrote():
    Path("case.yaml").write_text("grid: {cells: [4, 4]}  # Mine\n")
    result = halocline("run", "small.yaml", "--output", ".", "--resume", expect=2)
    assert "was not written by a run" in result.stderr
    assert Path("case.yaml").read_text() == "grid: {cells: [4, 4]}  # Mine\n"


@pytest.mark.parametrize("source", [0, "-u^2"])
def test_a_wall_s_part_whose_condition_is_undefined_is_refused(source):
    wall = "[{where: sqrt(x - 0.5), value: 1}, {flux: 0}]"
    values = ["--set", f"boundaries.y={wall}", "--set", f"physics.source={source}"]
    Path("wall.yaml").write_text(
        "grid: {cells: [8, 8]}\nphysics: {diffusivity: 1}\ninitial: 0\ntime: {steps: 1}\n"
    )
    assert "its 'where' is undefined" in halocline("run", "wall.yaml", *values, expect=2).stderr


def test_overwrite_is_needed_and_removes_only_the_runs_own_files():
    run = Run("out").go()
    Path("out/notes.txt").write_text("mine")
    Path("out/snapshot_best.h5").write_text("mine")
    before = run.contents("*")
    assert "--overwrite" in run.go(expect=2).result.stderr
    assert "not finite" in run.go("--overwrite", values={"initial": "1/0"}, expect=2).result.stderr
    for values in ({"initial.file": "out/snapshot_000004.h5"}, {}):
        case = "small.yaml" if values else "out/case.yaml"
        assert "is an input" in Run("out", values, case).go("--overwrite", expect=2).result.stderr
    assert run.contents("*") == before
    run.go("--overwrite", values={"output.every": 1})
    assert [file.stem for file in run.files("*.h5")] == [
        "snapshot_000000",
        "snapshot_000001",
        "snapshot_best",
    ]
    assert Path("out/notes.txt").exists()


def test_devices_lists_every_rank():
    rows = [line.split() for line in halocline("devices", ranks=3).stdout.splitlines()[3:6]]
    assert [(row[0], row[2]) for row in rows] == [("0", "0"), ("1", "1"), ("2", "2")]


@pytest.mark.parametrize("ranks", [1, 2])
def test_bench_reports_both_precisions_and_the_halos_it_moved(backend, ranks):
    arguments = ["bench", "--backend", backend, "--size", 64, "--seconds", 0.01]
    report = json.loads(halocline(*arguments, "--json", ranks=ranks).stdout)
    assert (report["backend"], report["ranks"]) == (backend, ranks)
    results = report["results"]
    assert [result["precision"] for result in results] == ["double", "single"]
    for result in results:
        assert all(result[key] > 0 for key in ("copy", "plain", "tuned", "with_halos", "exchange_seconds"))
    # The CPU fuses 16 steps. A GPU halves that depth for as long as it gains speed, which a busy card may do.
    depths = [16] if backend == "cpu" else [16, 8, 4, 2, 1]
    # Each step reaches one more layer across each side. The corners have one layer less.
    assert results[0]["exchange_bytes"] in [8 * (4 * depth * 64 + 4 * (depth - 1) ** 2) for depth in depths]
    flows = report["results_flow"]
    assert [(flow["size"], flow["precision"]) for flow in flows] == [(64, "double"), (64, "single")]
    assert all(flow["without_halos"] > 0 and flow["with_halos"] > 0 for flow in flows)
    assert "tuned/copy" in halocline(*arguments, ranks=ranks).stdout
