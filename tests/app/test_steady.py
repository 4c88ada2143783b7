"""`scheme: steady`, against exact solutions and SciPy. scripts/validate has these problems at full size."""

import json
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

import elliptic_problems as problems
from elliptic_problems import Problem
from harness import ROOT, Run, example, halocline, read_study, written

STEADY = {"scheme": "steady"}
SAMPLE = {"default": "insulated", "x_min": {"value": 301}, "x_max": {"value": 300}}

# Each problem, and the most iterations that it may take.
PROBLEMS = {
    "primes": (lambda: Problem(np.ones((23, 19, 13))), 9),
    "insulated": (lambda: Problem(np.ones((16,) * 3), held=frozenset()), 8),
    "flat cells": (lambda: problems.flat_cells(16), 9),
    "channel": (lambda: problems.channel(12, 24), 12),
    "package": (lambda: problems.package(step=3), 12),
    "plate": (lambda: problems.plate(step=4), 10),
    "pores": (lambda: problems.pores(28, 0.3), 20),
    "inclusions": (lambda: problems.inclusions(24, 1e6), 20),
    "serpentine": (problems.serpentine, 25),
}


def refusal(case, command="run"):
    Path("refused.yaml").write_text(json.dumps(case))
    result = halocline(command, "refused.yaml", expect=2)
    assert not Path("out").exists()
    return result.stderr


@pytest.mark.parametrize("name", PROBLEMS)
def test_each_kind_of_problem_is_within_its_tolerance_of_scipy(name, backend):
    make, most_iterations = PROBLEMS[name]
    problem = make()
    run = written(problem.case(1e-8), backend)
    assert problem.error_of(run.field().T) < 1e-8
    assert run.summary["iterations"] <= most_iterations
    if name != "inclusions":  # There the rounding of the solution leaves a greater residual.
        assert run.summary["residual"] == pytest.approx(problem.residual_of(run.field().T), rel=0.01)
        assert run.summary["residual"] < 1e-8


@pytest.mark.parametrize("shell", [1e-6, 1e-9])
def test_the_tolerance_bounds_the_error_behind_a_poor_conductor(shell):
    """A weak source heats a core by 1 through its shell, while a far greater flux passes outside."""
    case = {
        "grid": {"cells": [33, 33], "size": [33, 33]},
        "physics": {"conductivity": 1},
        "materials": {
            "core": {"where": "max(abs(x - 16.5), abs(y - 16.5)) < 3.5", "power": 28 * shell},
            "shell": {"where": "max(abs(x - 16.5), abs(y - 16.5)) < 4.5", "conductivity": shell},
        },
        "boundaries": SAMPLE,
    }
    rough, fine = (written(case | {"time": STEADY | {"tolerance": limit}}).field() for limit in (1e-2, 1e-10))
    assert fine[16, 16] == pytest.approx(301.5, abs=0.1)
    assert np.abs(rough - fine).max() < 1e-2 * np.ptp(fine)


@pytest.mark.parametrize("contrast", [1e6, 1e8])
def test_good_conductors_that_touch_a_held_wall_do_not_hold_those_that_lie_near_it(contrast):
    np.save("k.npy", np.where(np.random.default_rng(4).random((64, 12)) < 0.4, contrast, 1))
    case = {"grid": {"cells": [12, 64], "size": [12, 64]}, "physics": {"conductivity": {"file": "k.npy"}}}
    assert written(case | {"boundaries": SAMPLE, "time": STEADY}).summary["iterations"] <= 25


@pytest.mark.parametrize("conductivity", [1, "1 + 0*x"])
def test_a_finer_stretched_grid_takes_few_more_iterations(conductivity):
    def iterations(count):
        case = {
            "grid": {
                "cells": [count, count],
                "size": [6.4, 2],
                "edges": {"y": "1 + tanh(5*s - 2.5)/tanh(2.5)"},
            },
            "physics": {"conductivity": conductivity, "source": "random(1)"},
        }
        return written(case | {"boundaries": SAMPLE, "time": STEADY}).summary["iterations"]

    assert iterations(400) <= iterations(32) + 3


def test_nafems_t4(backend):
    run = example("nafems_t4", {"time.scheme": "steady"}, backend)
    (row,) = run.history
    assert row["reference_point"] == pytest.approx(18.254, abs=0.001)
    walls = [row[f"balance.{wall}"] for wall in ("x_max", "y_min", "y_max")]
    assert abs(sum(walls)) < 1e-12 * max(walls)
    assert (row["time"], len(run.files("snapshot_*.h5")), run.summary["stop_reason"]) == (0, 1, "steady")


def test_it_agrees_with_marching_on_a_case_with_everything():
    case = {
        "grid": {"cells": [15, 12], "geometry": "axisymmetric", "edges": {"y": "s^1.3"}},
        "physics": {"conductivity": [1, 3], "heat_capacity": "1 + x", "decay": "y", "source": "90*x"},
        "materials": {
            "pipe": {"where": "hypot(x - 0.6, y - 0.5) < 0.2", "void": True, "surface": {"value": "300 + y"}},
            "base": {"where": "y < 0.21", "conductivity": 9, "heat_capacity": 2, "power": 40},
            "lid": {"where": "x < 0.33", "conductivity": 0.3, "heat_capacity": 0.5},
        },
        "contacts": [{"between": ["base", "lid"], "resistance": 0.2}],
        "boundaries": {"default": {"flux": 5}, "x_max": {"flux": 3, "transfer": 2, "ambient": 290}},
        "initial": 300,
        "output": {"probes": {"on_wall": [1, 0.3], "on_pipe": [0.4, 0.5]}},
    }
    marched = written(case | {"time": {"scheme": "rkl2", "end": 40, "dt": 0.05}}).history[-1]
    (solved,) = written(case | {"time": STEADY | {"tolerance": 1e-11}}).history
    assert solved == pytest.approx(marched | {"step": solved["step"], "time": 0}, rel=1e-8)


def test_layers_and_a_contact_give_their_conductivity_in_series():
    case = {
        "grid": {"cells": [30, 3, 2], "size": [2, 1, 5]},
        "materials": {
            "a": {"where": "x < 0.51", "conductivity": 1e-3},
            "b": {"where": 1, "conductivity": 1e3},
        },
        "contacts": [{"between": ["a", "b"], "resistance": 90}],
        "boundaries": SAMPLE,
        "time": STEADY,
    }
    effective = written(case).summary["effective"]
    assert effective == {"conductivity": pytest.approx(2 / (510 + 90 + 1.49e-3), rel=1e-6)}


def test_a_ring_gives_its_own_conductivity():
    grid = {"cells": [64, 1], "origin": [0.5, 0], "geometry": "axisymmetric"}
    run = written({"grid": grid, "physics": {"conductivity": 7}, "boundaries": SAMPLE, "time": STEADY})
    assert run.summary["effective"]["conductivity"] == pytest.approx(7, rel=2e-4)


@pytest.mark.parametrize("precision", ["double", "single"])
def test_straight_pores_have_a_tortuosity_of_one_and_a_blocked_sample_has_none(precision):
    case = {
        "grid": {"cells": [9, 20]},
        "physics": {"conductivity": "2 + y"},
        "materials": {"rock": {"where": "y < 0.35", "void": True}},
        "boundaries": SAMPLE,
        "time": STEADY,
        "compute": {"precision": precision},
    }
    run = written(case)
    expected = {"conductivity": 0.65 * 2.675, "porosity": 0.65, "tortuosity": 1}
    assert run.summary["effective"] == pytest.approx(expected, rel=1e-7)
    assert ("single precision rounds the result" in run.result.stderr) == (precision == "single")
    case["materials"]["rock"]["where"] = "abs(x - 0.5) < 0.2 + y/9"
    run = written(case)
    assert (run.summary["effective"]["conductivity"], run.summary["effective"]["tortuosity"]) == (0, None)
    assert "nothing passes from x_min to x_max" in run.result.stderr


def test_the_pore_example_has_the_tortuosity_that_the_flux_through_its_middle_gives():
    run = example("pores", {"grid.cells": [32] * 3})
    u = run.field()
    flux = np.nansum(u[15] - u[16]) / 32
    assert run.summary["effective"]["tortuosity"] == pytest.approx(np.isfinite(u).mean() / flux, rel=1e-5)


@pytest.mark.parametrize("cells", [(45, 37), (71, 19, 23)], ids=["2D", "3D"])
def test_a_scan_of_constants_gives_the_same_as_one_whose_cells_are_all_evaluated(cells):
    noise = ndimage.gaussian_filter(np.random.default_rng(5).standard_normal(cells[::-1]), 1)
    np.save("scan.npy", np.digitize(noise, np.quantile(noise, [0.25, 0.5, 0.75])).astype(np.uint8))
    labelled = [{"where": {"file": "scan.npy", "label": label}} for label in range(3)]

    def results(capacity, time, ranks=1):
        case = {
            "grid": {"cells": cells},
            "physics": {"conductivity": 1, "heat_capacity": capacity, "source": 2},
            "materials": {
                "rock": labelled[0] | {"void": True},
                "grain": labelled[1] | {"conductivity": [30, 4, 9][: len(cells)], "decay": 0.1},
                "binder": labelled[2] | {"conductivity": 0.2, "heat_capacity": 3, "power": 5},
            },
            "contacts": [{"between": ["grain", "binder"], "resistance": 0.01}],
            "boundaries": {"x_min": {"value": 300}, "x_max": {"transfer": 2, "ambient": 290}},
            "initial": 295,
            "time": time,
        }
        summary = written(case, ranks=ranks).summary
        return (
            summary["checksum"],
            summary["dt"],
            halocline("check", "written.yaml").stdout.split("layout")[0],
        )

    for time_settings in [{"steps": 3}, {"scheme": "implicit", "dt": 0.1, "steps": 1}]:
        assert results(2, time_settings, ranks=2) == results("2 + 0*x*y", time_settings)


def test_cells_that_conduct_nothing_each_find_their_own_steady_state(backend):
    """In the upper left they decay, and in the upper right they are closed."""
    case = {
        "grid": {"cells": [21, 12]},
        "physics": {"conductivity": "y < 0.5", "decay": "1e-9 * (x < 0.5)", "source": "3e-7 * (x < 0.5)"},
        "boundaries": {"default": "insulated", "y_min": {"value": 300}},
        "initial": "290 + x",
        "time": STEADY,
    }
    x = (np.arange(21) + 0.5) / 21
    field = written(case, backend).field()
    np.testing.assert_allclose(field[:6], 300, rtol=0, atol=1e-7)
    np.testing.assert_allclose(field[6:], np.tile(np.where(x < 0.5, 300, 290 + x), (6, 1)), rtol=0, atol=1e-7)


@pytest.mark.parametrize(
    ("grid", "seed", "time"),
    [
        ({"cells": [12, 12, 2], "size": [0.01, 1, 1]}, 8, STEADY),
        ({"cells": [16, 32], "size": [0.001, 1]}, 34, STEADY),
        ({"cells": [16, 32], "size": [0.001, 1]}, 16, STEADY),
        ({"cells": [16, 32], "size": [0.001, 1]}, 34, {"scheme": "implicit", "steps": 3, "dt": 1e6}),
    ],
)
def test_round_off_does_not_grow_in_closed_pores_of_flat_cells(grid, seed, time, backend):
    case = {
        "grid": grid,
        "physics": {"diffusivity": 1},
        "materials": {"rock": {"where": f"random({seed}) < 0.5", "void": True}},
        "boundaries": {"default": "insulated"},
        "initial": "300 + random(0)",
    }
    initial = written(case | {"time": {"steps": 1}}).field(0)
    labels, count = ndimage.label(np.isfinite(initial))
    means = np.array([np.nan, *ndimage.mean(initial, labels, range(1, count + 1))])
    np.testing.assert_allclose(
        written(case | {"time": time}, backend).field(), means[labels], rtol=0, atol=1e-8
    )


def test_closed_pockets_keep_their_amounts(backend):
    random = np.random.default_rng(3)
    is_pore = random.random((14, 15, 16)) < 0.33
    initial, capacity = 300 + random.random(is_pore.shape), 1 + random.random(is_pore.shape)
    for name, values in {"pores": is_pore.astype(np.uint8), "initial": initial, "capacity": capacity}.items():
        np.save(f"{name}.npy", values)
    case = {
        "grid": {"cells": [16, 15, 14]},
        "physics": {"conductivity": 1, "heat_capacity": {"file": "capacity.npy"}},
        "materials": {"rock": {"where": {"file": "pores.npy", "label": 0}, "void": True}},
        "boundaries": {"default": "insulated", "z_min": {"value": 299}},
        "initial": {"file": "initial.npy"},
        "time": STEADY,
    }
    labels, count = ndimage.label(is_pore)
    numbers = range(count + 1)
    means = ndimage.sum(capacity * initial, labels, numbers) / ndimage.sum(capacity, labels, numbers)
    means[labels[0]] = 299
    means[0] = np.nan
    assert count > 100
    np.testing.assert_allclose(written(case, backend).field(), means[labels], rtol=0, atol=2e-8)


@pytest.mark.parametrize("conductivity", [1, "1 + 0*x"])
def test_a_very_weak_transfer_still_sets_the_level(conductivity):
    walls = {"default": "insulated", "y_max": {"transfer": 1e-12, "ambient": 300}}
    physics = {"conductivity": conductivity, "source": "2e-12*x + cos(pi*x)*1e-9"}
    run = written({"grid": {"cells": [37, 29]}, "physics": physics, "boundaries": walls, "time": STEADY})
    assert run.history[0]["mean"] == pytest.approx(301, abs=1e-9)


@pytest.mark.parametrize(
    "change", [{"boundaries": {"default": {"value": 0}}}, {"physics": {"diffusivity": "1 + x", "decay": 2}}]
)
def test_a_steady_state_of_zero_is_found_from_any_start(change):
    case = {"grid": {"cells": [33, 32]}, "physics": {"diffusivity": 1}, "initial": 1, "time": STEADY}
    run = written(case | change)
    assert np.abs(run.field()).max() < 1e-8 and run.summary["iterations"] < 12


def test_weak_growth_has_its_steady_state():
    case = {
        "grid": {"cells": [200, 1]},
        "physics": {"conductivity": 1, "decay": -9},
        "boundaries": {"x": {"value": 1}},
        "exact": "cos(3*(x - 0.5)) / cos(1.5)",
        "time": STEADY,
    }
    assert written(case).summary["error"]["max"] < 5e-3


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"physics": {"conductivity": 1, "source": 1}, "boundaries": {}}, "nothing cancels them"),
        (
            {"physics": {"conductivity": 1, "source": "x - 0.49"}, "boundaries": {}},
            "4% of them do not cancel",
        ),
        (
            {"physics": {"conductivity": "abs(x - 0.5) > 0.1 or y > 0.1", "source": 1}},
            "4 cells (first at x = 0.45, y = 0.025) that no path joins",
        ),
        ({"physics": {"conductivity": 1, "decay": -10}}, "a negative decay makes the field grow"),
        (
            {"physics": {"conductivity": 1, "decay": "if(x < 0.5, -1, 1)"}, "boundaries": {}},
            "a negative decay makes the field grow",
        ),
        ({"boundaries": {"x": {"value": "t"}}}, "boundaries.x_min depends on t"),
        ({"physics": {"velocity": [1, 0]}}, "time.until_steady"),
        ({"exact": "t"}, "cannot depend on t"),
    ],
)
def test_a_case_without_a_steady_state_is_refused_with_the_reason(change, reason):
    case = {"grid": {"cells": [10, 20]}, "physics": {"conductivity": 1}, "boundaries": SAMPLE, "time": STEADY}
    for command in ("check", "run"):
        assert reason in refusal(case | change, command)


def test_a_solve_that_does_not_converge_exits_with_1_and_writes_no_result():
    physics = {"conductivity": "10^(300*random(1) - 150)"}
    case = {"grid": {"cells": [12, 12]}, "physics": physics, "boundaries": SAMPLE, "time": STEADY}
    run = written(case, expect=1)
    assert "did not converge" in run.result.stderr and not run.files("snapshot_*")


def long_solve(folder, precision="double"):
    """It takes several batches of iterations."""
    case = {
        "grid": {"cells": [300, 300]},
        "physics": {"conductivity": "10^(6*random(1))"},
        "boundaries": SAMPLE,
        "time": STEADY | {"tolerance": 1e-12},
        "compute": {"backend": "cpu", "precision": precision},
    }
    Path("long.yaml").write_text(json.dumps(case))
    return Run(folder, case="long.yaml")


def stop_by_a_signal(run):
    process = run.start()
    assert process.stdout.readline().startswith("Halocline")
    process.send_signal(signal.SIGUSR1)
    return process, "Stopped by a signal at iteration"


def let_the_wall_time_pass(run):
    process = run.start("--wall-time", "00:00:01")
    assert process.stdout.readline().startswith("Halocline")
    process.send_signal(signal.SIGSTOP)
    time.sleep(1)
    process.send_signal(signal.SIGCONT)
    return process, "Stopped before the wall time at iteration"


@pytest.mark.parametrize(
    ("precision", "stop"), [("double", stop_by_a_signal), ("single", let_the_wall_time_pass)]
)
def test_a_long_solve_shows_its_progress_stops_when_told_and_resumes_with_the_same_bits(precision, stop):
    whole, broken = long_solve("whole", precision).go(), long_solve("broken", precision)
    assert "iteration 20 " in whole.result.stdout and "x from steady" in whole.result.stdout
    process, message = stop(broken)
    assert message in process.communicate(timeout=60)[0] and process.returncode == 75
    assert not broken.files("snapshot_*") and broken.summary["steps"] < whole.summary["steps"]
    assert broken.go("--resume", ranks=3).results() == whole.results()
    assert broken.summary["effective"] == whole.summary["effective"]
    (broken.folder / "history.csv").unlink()
    (broken.folder / ".history.spare").unlink()
    assert "done already" in broken.go("--resume").result.stdout
    assert broken.results() == whole.results()


def test_a_steady_case_takes_part_in_both_kinds_of_study():
    for kind in ("strong", "weak"):
        flags = ["--ranks", "1,2", "--repeats", 1, "--output", kind, "--set", "grid.cells=[12,12,12]"]
        result = halocline("scale", kind, ROOT / "cases/pores.yaml", *flags, "--set", "compute.backend=cpu")
        assert "warning" not in result.stderr and sorted(read_study(kind)) == [1, 2]
    assert read_study("strong")[1]["checksum"] == read_study("strong")[2]["checksum"]
    assert "only explicit steps" in halocline("scale", "report", "weak", "--project", 8, expect=2).stderr


@pytest.mark.parametrize(
    ("values", "advice"),
    [
        ({"time.until_steady": 1e-6}, "time.scheme=steady"),
        ({"time.until_steady": 1e-6, "physics.source": 1}, None),
        ({"time.until_steady": 1e-6, "physics.decay": -300, "time.end": 6000}, None),
        ({"time.end": 6000}, "time.scheme=rkl2"),
        ({"time.end": 6000, "boundaries.x": "{value: sin(t)}"}, "if the walls' data change slowly"),
        ({"time.end": 1e6}, "time.scheme=implicit"),
        ({"time.end": 1e7, "time.scheme": "rkl2"}, "time.scheme=implicit"),
        ({"time.scheme": "implicit"}, "time.scheme=rkl2"),
        ({"time.end": 6000, "output.every": 0.03}, None),
        ({}, None),
    ],
)
def test_check_recommends_the_quickest_scheme(values, advice):
    values = {"output.every": ""} | values
    output = halocline(
        "check", "small.yaml", *(f"--set={key}={value}" for key, value in values.items())
    ).stdout
    assert advice in output if advice else "hint" not in output
