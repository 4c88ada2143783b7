import shutil

import h5py
import numpy as np
import pytest

from harness import INSULATED, Run, example, halocline, order_of, settings, written

SCHEMES = ["euler", "rkl2"]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_nafems_t3(scheme, backend):
    run = example("nafems_t3", {"time.scheme": scheme}, backend)
    assert (run.summary["backend"], run.summary["scheme"]) == (backend, scheme)
    last = run.history[-1]
    assert last["time"] == 32 and last["reference_point"] == pytest.approx(36.603, abs=0.01)


@pytest.mark.long
def test_nafems_t4(backend):
    run = example("nafems_t4", {}, backend)
    assert (run.summary["status"], run.summary["stop_reason"]) == ("done", "steady")
    assert run.history[-1]["reference_point"] == pytest.approx(18.254, abs=0.01)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_two_materials_in_series(scheme, backend):
    run = example("two_material_slab", {"time.scheme": scheme}, backend)
    assert (run.summary["backend"], run.summary["scheme"]) == (backend, scheme)
    last = run.history[-1]
    assert last["balance.x_min"] == pytest.approx(1 / 0.5005, abs=1e-7)
    assert last["balance.x_max"] == pytest.approx(-1.998002, abs=1e-6)


@pytest.mark.parametrize("time", [{}, {"time.scheme": "rkl2"}, {"time.scheme": "rkl2", "time.dt": 7}])
def test_a_heater_adds_exactly_its_energy(time, backend):
    history = example("heater", time | {"output.history_every": 10}, backend).history
    added = [row["balance.stored"] - history[0]["balance.stored"] for row in history]
    assert history[0]["balance.stored"] == pytest.approx(1.5e6 * 20 * 0.05, rel=1e-14)
    assert added == pytest.approx([0, 10000, 10000, 10000], abs=1e-7)
    assert [row["balance.x_min"] for row in history] == pytest.approx([1000, 0, 0, 0])


@pytest.mark.parametrize("precision", ["single", "double"])
@pytest.mark.parametrize("scheme", ["euler", "rk3", "rkl2"])
def test_a_transfer_that_underflows_insulates(scheme, precision, backend):
    """Far from x = 0.5 the transfer is too small for single precision, and must not turn into a flux."""
    walls = dict.fromkeys(["x_min", "x_max", "y_min"], INSULATED)
    case = {
        "grid": {"cells": [200, 20], "size": [1, 0.1]},
        "physics": {"conductivity": 400, "heat_capacity": 3.4e6},
        "boundaries": walls | {"y_max": {"transfer": "1000*exp(-((x-0.5)/0.03)^2)", "ambient": 300}},
        "initial": 400,
        "time": {"end": 10, "scheme": scheme},
        "compute": {"precision": precision},
    }
    last = written(case, backend).history[-1]
    assert last["max"] <= 400 + (1e-3 if scheme == "rkl2" else 0)
    assert last["mean"] == pytest.approx(399.849, abs=1e-3)


@pytest.mark.parametrize("precision", ["single", "double"])
def test_inflow_carries_the_cells_own_value_however_large_the_transfer(precision, backend):
    """Conduction is negligible, so the flow brings in the cell's own 1, and not the ambient 0."""
    case = {
        "grid": {"cells": [16, 1]},
        "physics": {"diffusivity": 1e-12, "velocity": [1, 0]},
        "boundaries": {"x_min": {"transfer": 1e30, "ambient": 0}, "x_max": INSULATED},
        "initial": 1,
        "time": {"end": 0.2},
        "compute": {"precision": precision},
    }
    last = written(case, backend).history[-1]
    assert [last["min"], last["balance.x_min"]] == pytest.approx([1, 1], abs=1e-6)


@pytest.mark.long
def test_the_chips_balance_closes(backend):
    run = example("chip_on_spreader", {}, backend)
    last = run.history[-1]
    assert run.summary["stop_reason"] == "steady" and last["balance.source"] == pytest.approx(5000)
    assert last["balance.y_min"] == pytest.approx(-5000, rel=1e-5)
    assert last["time"] < 200, "steps far longer than the relaxation time waste simulated time"
    assert last["junction"] > last["spreader_edge"] > 25
    assert np.isnan(run.field()[-1, 0]) and last["min"] > 25, "the air is no part of the domain"
    # The balance also holds over the transient: the rise in stored heat is the integral of the net inflow.
    time, stored, cooling = (
        np.array([row[key] for row in run.history]) for key in ("time", "balance.stored", "balance.y_min")
    )
    come_in = np.sum(np.diff(time) * (5000 + (cooling[1:] + cooling[:-1]) / 2))
    assert stored[-1] - stored[0] == pytest.approx(come_in, rel=3e-3)


# u = exp(-5t) sin(x + 0.3) cos(2y + 0.2), with k = 2 and c = 2, on the unit square.
MODE = "exp(-5*t)*sin(x + 0.3)*cos(2*y + 0.2)"
GRADIENT = {"x": "exp(-5*t)*cos(x + 0.3)*cos(2*y + 0.2)", "y": "-2*exp(-5*t)*sin(x + 0.3)*sin(2*y + 0.2)"}


@pytest.mark.parametrize("kind", ["value", "flux", "transfer"])
def test_each_kind_of_wall_is_second_order_in_space_and_so_are_probes_on_it(kind):
    def wall(axis, sign):
        flux = f"{2 * sign}*({GRADIENT[axis]})"
        return {
            "value": {"value": MODE},
            "flux": {"flux": flux},
            "transfer": {"transfer": "3 + x", "ambient": f"{MODE} + {flux}/(3 + x)"},
        }[kind]

    case = {
        "physics": {"conductivity": 2, "heat_capacity": 2},
        "boundaries": {
            f"{axis}_{end}": wall(axis, sign) for axis in "xy" for end, sign in [("min", -1), ("max", 1)]
        },
        "initial": MODE,
        "exact": MODE,
        "time": {"end": 0.05},
        "output": {"probes": {"on_wall": [1, 0.5], "inside": [0.25, 0.75]}},
    }
    rows = [written(case | {"grid": {"cells": [n, 2 * n]}}).history[-1] for n in (16, 32)]
    assert order_of([row["l2_error"] for row in rows]) == pytest.approx(2, abs=0.1)
    assert order_of([row["max_error"] for row in rows]) > 1.8
    for name, (x, y) in case["output"]["probes"].items():
        errors = [abs(row[name] - np.exp(-0.25) * np.sin(x + 0.3) * np.cos(2 * y + 0.2)) for row in rows]
        assert order_of(errors) > 1.8 and errors[1] < 2e-4


def test_a_smooth_medium_is_second_order_in_space():
    """u = sin(x) sin(y) is steady under k = 2 + sin(x), a decay of 1 and this source."""
    source = "sin(y) * (2*(2 + sin(x))*sin(x) - cos(x)^2 + (2 + cos(y))*sin(x))"
    case = {
        "physics": {
            "conductivity": "2 + sin(x)",
            "heat_capacity": "2 + cos(y)",
            "decay": 1,
            "source": source,
        },
        "initial": "sin(x)*sin(y)",
        "exact": "sin(x)*sin(y)",
        "time": {"end": 1},
    }
    runs = (written(case | {"grid": {"cells": [n, n + n // 2], "size": ["2*pi"] * 2}}) for n in (24, 48))
    assert order_of([run.summary["error"]["l2"] for run in runs]) == pytest.approx(2, abs=0.05)


@pytest.mark.parametrize("name", ["wall_convergence", "smooth_medium"])
def test_the_convergence_examples_are_second_order(name):
    errors = [example(name, {"grid.cells": [n, n]}).summary["error"]["l2"] for n in (32, 64)]
    assert order_of(errors) == pytest.approx(2, abs=0.1)


def test_rkl2_is_second_order_in_time_with_a_changing_wall():
    def field(dt):
        values = {"time.scheme": "rkl2", "time.dt": dt, "grid.cells": [100, 1], "output.history_every": ""}
        return example("nafems_t3", values).field()

    converged = field(1 / 64)
    errors = [np.sqrt(np.mean((field(dt) - converged) ** 2)) for dt in (2, 1, 0.5)]
    assert order_of(errors[:2]) > 1.9 and order_of(errors[1:]) == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("dt", [1e-9, 0.3, 1e4])
def test_rkl2_takes_a_step_of_any_size_and_keeps_a_constant(dt):
    values = {"time.scheme": "rkl2", "time.dt": dt, "time.steps": 3, "output.every": ""}
    run = Run("rough", values).go()
    assert run.summary["steps"] == 3 and run.summary["stages"] >= 6
    assert np.std(run.field()) < np.std(run.field(0))
    assert np.all(Run("flat", values | {"initial": 0.1}).go().field() == 0.1)


def test_error_control_follows_the_tolerance():
    """`exact` uses the decay rate of the discrete Laplacian, so the error is that of time stepping alone."""
    case = {
        "constants": {"rate": "4*64^2*sin(pi/64)^2"},
        "grid": {"cells": [64, 1]},
        "physics": {"diffusivity": 1},
        "initial": "sin(2*pi*x)",
        "exact": "sin(2*pi*x)*exp(-rate*t)",
    }
    loose, tight = (
        written(case | {"time": {"scheme": "rkl2", "end": 0.05, "tolerance": tolerance}}).summary
        for tolerance in (1e-3, 1e-6)
    )
    for summary, tolerance in [(loose, 1e-3), (tight, 1e-6)]:
        assert tolerance / 10 < summary["error"]["max"] < 2 * tolerance * summary["steps"]
    assert 4 < tight["steps"] / loose["steps"] < 12


def test_error_control_finds_a_switch_between_outputs():
    values = {"time.scheme": "rkl2", "output.every": "", "output.history_every": ""}
    history = example("heater", values | {"boundaries.x_min.flux": "1000*(t > 3.3 and t < 17.1)"}).history
    assert history[-1]["balance.stored"] - history[0]["balance.stored"] == pytest.approx(13800, rel=1e-3)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_steady_stop_waits_for_slow_cooling_and_for_walls_that_change_later(scheme):
    case = {
        "grid": {"cells": [8, 1]},
        "physics": {"diffusivity": 1},
        "boundaries": {"x_min": {"transfer": 0.01, "ambient": "t > 40"}, "x_max": INSULATED},
        "initial": 0,
        "time": {"scheme": scheme, "until_steady": 1e-3, "end": 2000},
    }
    run = written(case)
    assert run.summary["stop_reason"] == "steady" and 1 - 1e-3 < run.field().min() < 1 - 1e-5


def bar(wall, time, **more):
    case = {"grid": {"cells": [16, 1]}, "physics": {"diffusivity": 1}, "initial": 0}
    return written(
        case | {"boundaries": {"x_min": wall, "x_max": INSULATED}, "time": {"scheme": "rkl2"} | time} | more
    )


@pytest.mark.parametrize("start", [1, 3, 7.77])
def test_error_control_does_not_step_over_a_pulse_in_a_quiet_field(start):
    run = bar({"flux": f"t > {start} and t < {start + 0.05}"}, {"end": 10})
    assert run.history[-1]["balance.stored"] == pytest.approx(0.05, rel=0.01)


@pytest.mark.parametrize(
    "value, time, quiet_until, stop_reason",
    [
        ("t > 1", {"steps": 200}, 1, "steady"),
        ("t > 60 and t < 99", {"end": 1e6}, 99, "steady"),
        ("mod(t, 100) > 50", {"end": 404}, 400, "end"),
    ],
)
def test_a_quiet_start_is_not_taken_for_the_steady_state(value, time, quiet_until, stop_reason):
    summary = bar({"value": value}, time | {"until_steady": 1e-4, "tolerance": 0.01}).summary
    assert summary["time"] > quiet_until and summary["stop_reason"] == stop_reason


def test_a_weak_wall_that_changes_later_counts_in_full():
    wall = {"transfer": 0.01, "ambient": "if(t > 900, 2, 1)"}
    run = bar(wall, {"end": 5000, "until_steady": 0.05})
    assert run.summary["stop_reason"] == "steady" and run.field().min() > 1.9


def test_a_steady_run_goes_on_when_a_later_end_brings_a_change():
    run = bar({"value": "if(t > 20, 1, 0.5)"}, {"end": 15, "until_steady": 1e-4})
    assert run.summary["stop_reason"] == "steady"
    assert np.allclose(run.go("--resume", values={"time.end": 100}).field(), 1, atol=1e-4)


def test_probes_are_right_at_a_jump_in_the_material_and_in_a_corner():
    probes = {"output.probes": "{joint: [0.5, 0.5], near: [0.47, 0.5]}"}
    last = example("two_material_slab", probes).history[-1]
    assert [last["joint"], last["near"]] == pytest.approx([1 - 0.5 / 0.5005, 1 - 0.47 / 0.5005], abs=1e-7)
    walls = {f"boundaries.{axis}_{end}": "{value: 100 + 3*x - y}" for axis in "xy" for end in ("min", "max")}
    first = (
        Run("out", walls | {"output.probes": "{a: [-1, 10], b: [1, 11.5]}", "time.steps": 0}).go().history[0]
    )
    assert [first["a"], first["b"]] == pytest.approx([87, 91.5])


@pytest.mark.parametrize(
    "values, message",
    [
        ({"compute.precision": "single", "initial": 300, "physics.source": 1e-4}, "may freeze"),
        ({"compute.precision": "single", "initial": "300 + x/1e3", "time.scheme": "rk3"}, "may freeze"),
        ({"compute.precision": "single", "time.until_steady": 1e-6}, "ever testing as steady"),
        ({"physics.decay": 100}, "stable but coarse"),
        (
            {"physics": "{velocity: [1, 0]}", "boundaries": "{x_min: {flux: 1}, x_max: {flux: 0}}"},
            "passes x_min",
        ),
    ],
)
def test_a_case_that_will_disappoint_is_warned_of(values, message):
    assert message in halocline("check", "small.yaml", *settings(values)).stderr


def test_a_wall_that_goes_bad_in_mid_run_is_a_failure():
    values = {"boundaries.x_min.value": "sqrt(abs(t - 0.45) - 0.05)", "boundaries.x_max.flux": 0}
    run = Run("out", values).go(expect=1)
    assert "not finite" in run.result.stderr and run.history[-1]["time"] == 0.3


def test_a_steady_run_resumes_only_under_a_stricter_test():
    run = example("two_material_slab", {"time.until_steady": 1e-3})
    assert "done already" in run.go("--resume", values={"time.end": 200}).result.stdout
    assert "Resuming from" in run.go("--resume", values={"time.until_steady": 1e-8}).result.stdout
    checksum = run.summary["checksum"]
    assert checksum == example("two_material_slab").summary["checksum"]


def test_history_rows_have_times_of_their_own():
    run = Run("out", {"output.history_every": 0.25, "output.probes": "{'a, \"b\"': [-1, 10]}"}).go()
    assert [row["time"] for row in run.history] == [0, 0.25, 0.5, 0.75, 1]
    assert len(run.files("snapshot_*.h5")) == 5
    assert run.history[-1]['a, "b"'] == pytest.approx(run.field()[[0, 0, -1, -1], [0, -1, 0, -1]].mean())
    assert "balance.stored" not in run.history[0]


def test_a_medium_from_a_file_equals_its_expression_and_is_pinned_for_a_resume():
    x, y = np.meshgrid((np.arange(37) + 0.5) * 2 / 37 - 1, (np.arange(22) + 0.5) * 1.5 / 22 + 10)
    with h5py.File("sample.h5", "w") as file:
        file["solid"] = ((x > 0.2) | (y > 11)).astype("u1")
    walls = {
        "boundaries.x_min": "{flux: 1}",
        "boundaries.x_max": "{transfer: 1, ambient: 0}",
        "time.end": 0.01,
    }
    run = Run("out", walls | {"physics.diffusivity": "{file: sample.h5, dataset: solid}"}).go(ranks=4)
    assert run.summary["ranks"] == 4
    assert (
        run.summary["checksum"]
        == Run("plain", walls | {"physics.diffusivity": "x > 0.2 or y > 11"}).go().summary["checksum"]
    )
    shutil.copy("sample.h5", "moved.h5")
    run.go("--resume", values={"physics.diffusivity.file": "moved.h5", "time.end": 0.02})
    assert "Resuming from" in run.result.stdout and run.summary["time"] == 0.02
    with h5py.File("sample.h5", "r+") as file:
        file["solid"][3, 3] = 1
    assert "holds other values" in run.go("--resume", values={"time.end": 0.03}, expect=2).result.stderr


def test_check_names_the_limit_and_suggests_long_steps():
    walls = {f"boundaries.{axis}_{end}": "{value: 0}" for axis in "xy" for end in ("min", "max")}
    values = walls | {
        "grid.cells": [100, 100],
        "grid.size": [1, 1],
        "physics.diffusivity": 1,
        "time.end": 100,
    }
    plan = halocline("check", "small.yaml", *settings(values)).stdout
    assert "diffusion at x = -0.995, y = 10.005" in plan and "rkl2" in plan
    assert "dt = 1.5e-05" in plan and "up to dt = 1.66667e-05" in plan and "stable up to 2.5e-05" in plan
    short_plan = halocline("check", "small.yaml").stdout
    assert "Euler steps" in short_plan and "rkl2" not in short_plan
    assert "decay (" in halocline("check", "small.yaml", "--set", "physics.decay=50").stdout


@pytest.mark.parametrize(
    "values, message",
    [
        (
            {"physics": "{conductivity: 1, heat_capacity: 1 + t}"},
            "physics.heat_capacity (from --set): 't' cannot be used here; this may depend only on x, y",
        ),
        (
            {"initial": "1 + u"},
            "'u' cannot be used here; this may depend only on x, y",
        ),
        ({"physics.diffusivity": "x"}, "must not be negative"),
        ({"physics.decay": "log(x)"}, "not finite"),
        ({"physics.heat_capacity": 2}, "goes with conductivity"),
        ({"physics.conductivity": 1, "physics.heat_capacity": "x > 0"}, "above zero wherever"),
        ({"boundaries.x_min": "{value: 1}"}, "give x_max too"),
        ({"boundaries.z_min": "{value: 1}"}, "unknown key"),
        ({"boundaries": "{x_min: {value: 1, flux: 0}, x_max: {flux: 0}}"}, "not both"),
        ({"boundaries": "{x_min: {transfer: 1}, x_max: {flux: 0}}"}, "x_min.ambient"),
        ({"boundaries": "{x_min: {transfer: -1, ambient: 0}, x_max: {flux: 0}}"}, "not negative"),
        ({"boundaries": "{x_min: [{where: y < 11, value: 1}], x_max: {flux: 0}}"}, "no part matches"),
        ({"boundaries": "{x_min: [{value: 1}, {flux: 0}], x_max: {flux: 0}}"}, "can never apply"),
        ({"boundaries": "{x_min: [{where: t < 0.5, value: 1}], x_max: {flux: 0}}"}, "t = 0.6, no part"),
        ({"output.probes": "{mean: [0, 10]}"}, "must be new"),
        ({"output.probes": "{a: [0, 0]}"}, "outside the domain"),
    ],
)
def test_bad_physics_is_refused_before_anything_is_written(values, message):
    run = Run("out", values).go(expect=2)
    assert message in run.result.stderr and not run.folder.exists()
