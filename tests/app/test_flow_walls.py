"""The walls, the open ends and the forces of a computed flow."""

import numpy as np
import pytest
from scipy.special import erfc

from flows import LID, OPEN, read_snapshot
from harness import column, written

SCHEMES = ["rk3", "implicit"]
PARABOLA = {"velocity": ["6*y*(1 - y)", 0]}


def channel(walls, time, cells=(12, 16), **flow):
    return {
        "grid": {"cells": cells, "size": [3, 1]},
        "flow": {"viscosity": 0.5, "boundaries": {"y": "no_slip", **walls}, **flow},
        "time": time,
        "output": {"probes": {"start": [0, 0.5], "middle": [1.5, 0.5], "top": [1, 1]}},
    }


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("precision", ["double", "single"])
def test_two_pressures_drive_poiseuille_flow_whatever_their_offset(scheme, precision):
    walls = {"x_min": {"pressure": 101325 + 36}, "x_max": {"pressure": 101325}}
    case = channel(walls, {"scheme": scheme, "end": 3}, density=2) | {"compute": {"precision": precision}}
    last = written(case).history[-1]
    # On this grid, the parabola is higher by a quarter of the squared width.
    assert last["flow.rate.x_min"] == pytest.approx(1 + 2 / 16**2, rel=3e-5)
    assert last["middle.vx"] == pytest.approx(1.5, rel=3e-5)
    assert [last["start.p"], last["middle.p"]] == pytest.approx([101325 + 36, 101325 + 18], abs=0.02)
    assert last["top.vx"] == 0


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("side", ["min", "max"])
def test_an_inlet_gives_its_rate_and_the_drop_in_pressure(scheme, side, backend):
    inlet = {"velocity": [f"{6 if side == 'min' else -6}*y*(1 - y)", 0]}
    walls = {"x": OPEN, f"x_{side}": inlet}
    run = written(channel(walls, {"scheme": scheme, "end": 50, "until_steady": 1e-6}), backend)
    last = run.history[-1]
    assert run.summary["stop_reason"] == "steady" and last["time"] < 5
    assert last[f"flow.rate.x_{side}"] == pytest.approx(1 + 0.5 / 16**2, rel=1e-12)
    assert last["flow.rate.x_min"] + last["flow.rate.x_max"] == pytest.approx(0, abs=1e-8)
    assert last["middle.p"] == pytest.approx(9 * (1 + 0.5 / 16**2) / (1 + 2 / 16**2), rel=1e-5)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_held_mean_reports_the_force_that_it_takes(scheme):
    case = channel({}, {"scheme": scheme, "end": 2}, mean_velocity={"x": -2}, force=[1, 0])
    run = written(case | {"output": {"history_every": 0.25}})
    assert column(run, "flow.mean_vx") == pytest.approx(-2, rel=1e-13)
    assert run.history[-1]["flow.driving_force.x"] == pytest.approx(-12 / (1 + 2 / 16**2) - 1, rel=1e-6)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_wall_that_starts_to_slide_later_is_followed_by_the_automatic_step(scheme):
    case = {
        "grid": {"cells": [1, 100], "size": [1, 1]},
        "flow": {
            "viscosity": 0.1,
            "boundaries": {"y_min": {"velocity": ["1e-3*(t > 5)", 0]}, "y_max": "slip"},
        },
        "time": {"scheme": scheme, "end": 5.2},
    }
    run = written(case)
    last = read_snapshot(run)
    assert last["vx"][:, 0] == pytest.approx(1e-3 * erfc(last["y"] / np.sqrt(4 * 0.1 * 0.2)), abs=1e-6)
    assert scheme == "rk3" or run.summary["steps"] < 400


def test_an_oscillating_wall_gives_stokes_layer_in_long_implicit_steps():
    exact = ["exp(-y)*cos(2*t - y)", 0]
    flow = {"viscosity": 1, "initial": exact, "exact": exact}
    walls = {"y_min": {"velocity": exact}, "y_max": "no_slip"}
    run = written(
        {
            "grid": {"cells": [1, 400], "size": [1, 12]},
            "flow": flow | {"boundaries": walls},
            "time": {"scheme": "implicit", "end": 10},
        }
    )
    assert run.history[-1]["flow.max_error"] < 1e-3
    assert run.summary["steps"] < 400  # Explicit steps would be 18,000.


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_pressure_that_accelerates_a_plug_is_that_of_the_instant(scheme):
    walls = {"x_min": {"velocity": ["t^2", 0]}, "x_max": OPEN, "y": "slip"}
    # The second output follows its step by a billionth of a step.
    run = written(
        channel(
            walls, {"scheme": scheme, "end": 0.5 + 1e-12, "dt": 1e-3 if scheme == "rk3" else 0.05}, (12, 4)
        )
    )
    last = run.history[-1]
    assert [last["middle.vx"], last["middle.p"], last["start.p"]] == pytest.approx([0.25, 1.5, 3], rel=1e-4)


def test_a_ramp_from_rest_does_not_outrun_the_automatic_step():
    walls = {"x_min": {"velocity": ["20*t", 0]}, "x_max": OPEN}
    case = channel(walls, {"end": 0.5}, (30, 10), viscosity=0.01) | {"output": {"history_every_steps": 1}}
    run = written(case)
    speeds, times = column(run, "flow.mean_vx"), column(run, "time")
    assert speeds == pytest.approx(20 * times, rel=1e-5)
    assert (speeds[1:] * np.diff(times) / 0.1).max() < 1.55


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_fluid_at_rest_under_gravity_stays_at_rest(scheme):
    case = channel({"x": "no_slip"}, {"scheme": scheme, "steps": 40}, force=[0, -9.81], density=1000)
    case["grid"]["edges"] = {"y": "s^1.4"}
    run = written(case)
    last = read_snapshot(run)
    assert np.abs([last["vx"], last["vy"]]).max() < 1e-13
    assert last["p"][:, 3] == pytest.approx(-9810 * (last["y"] - 0.5), abs=1e-6)
    assert run.summary["pressure_cycles"] < 40 * 12


def test_an_oblique_flow_passes_an_inlet_and_an_open_end_unchanged():
    flow = {"viscosity": 1e-3, "initial": [1, 0.5], "exact": [1, 0.5]}
    flow["boundaries"] = {"x_min": {"velocity": [1, 0.5]}, "x_max": OPEN}
    case = {"grid": {"cells": [11, 7], "edges": {"x": "s^1.2"}}, "flow": flow, "time": {"steps": 30}}
    assert written(case).history[-1]["flow.max_error"] == 0


def vortex_in_stream(strength, length):
    swirl = f"{strength}*exp(0.5 - ((x - 1)^2 + (y - 1)^2)/0.08)/0.2"
    return {
        "grid": {"cells": [32 * length, 64], "size": [length, 2]},
        "flow": {
            "viscosity": 2e-4,
            "initial": [f"1 - (y - 1)*{swirl}", f"(x - 1)*{swirl}"],
            "exact": [1, 0],
            "boundaries": {"x_min": {"velocity": [1, 0]}, "x_max": OPEN, "y": "slip"},
        },
        "time": {"end": 4},
        "output": {"history_every": 0.1, "probes": {"end": [2, 1.2]}},
    }


def test_an_open_end_lets_a_vortex_out():
    errors = column(written(vortex_in_stream(0.3, 2)), "flow.l2_error")
    assert errors[-1] < 0.05 * errors[0]


def test_an_open_end_survives_backflow(backend):
    run = written(vortex_in_stream(4, 2), backend)
    assert column(run, "end.vx").min() < -0.3
    energy = column(run, "flow.kinetic_energy")
    assert energy.max() < 1.05 * energy[0] and energy[-1] < 0.6


@pytest.mark.parametrize("scheme", SCHEMES)
def test_outlets_that_are_parts_of_walls_share_the_flow(scheme):
    opening = [{"where": "x > 2", "pressure": 0}, "no_slip"]
    run = written(
        channel({"x_min": PARABOLA, "x_max": "no_slip", "y": opening}, {"scheme": scheme, "end": 0.3})
    )
    last = run.history[-1]
    assert last["flow.rate.y_min"] == pytest.approx(-last["flow.rate.x_min"] / 2, rel=1e-5)
    assert last["flow.rate.y_max"] == pytest.approx(-last["flow.rate.x_min"] / 2, rel=1e-5)
    assert last["flow.divergence"] <= 1e-7


def test_implicit_and_explicit_steps_reach_the_same_state_with_every_kind_of_wall():
    walls = {
        "x_min": [{"where": "y < 0.6", "velocity": [1, 0.3]}, "slip"],
        "x_max": [{"where": "y > 0.3", "pressure": "y"}, {"velocity": [0, -0.5]}],
        "y_min": [{"where": "x < 1", "pressure": 1}, "no_slip"],
    }
    results = []
    for scheme in SCHEMES:
        case = channel(walls, {"scheme": scheme, "end": 100, "until_steady": 1e-8}, (11, 7))
        case["grid"]["edges"] = {"x": "3*s^1.2"}
        results.append(read_snapshot(written(case)))
    assert all(results[0][name] == pytest.approx(results[1][name], abs=1e-6) for name in ("vx", "vy", "p"))


def test_creeping_flow_takes_steps_far_beyond_the_viscous_time():
    flow = {"viscosity": 1e4, "boundaries": LID}
    results = []
    for time in ({"end": 1e-4}, {"scheme": "implicit", "end": 1, "dt": 0.25}):
        run = written({"grid": {"cells": [16, 16]}, "flow": flow, "time": time})
        results.append(read_snapshot(run)["vx"])
    assert results[1] == pytest.approx(results[0], abs=2e-4)
    assert not run.result.stderr


def test_a_mismatch_from_sampling_is_spread():
    walls = {"x_min": PARABOLA, "x_max": [{"where": "y < 0.4", "velocity": [2.5, 0]}, "no_slip"]}
    run = written(channel(walls, {"steps": 3}))
    last = run.history[-1]
    assert last["flow.rate.x_min"] == pytest.approx(-last["flow.rate.x_max"], rel=1e-14)
    assert 6 / 16 * 2.5 < last["flow.rate.x_min"] < 1 and last["flow.divergence"] <= 1e-7
    assert "each was changed by 3.3%" in run.result.stderr


@pytest.mark.parametrize("outflow", [0, 1.01, "1 + 0.1*t"])
def test_a_closed_box_with_a_net_inflow_is_refused(outflow):
    walls = {"x_min": PARABOLA, "x_max": {"velocity": [outflow, 0]}}
    run = written(channel(walls, {"end": 1}), expect=2)
    assert "flow.boundaries" in run.result.stderr and "the box is closed" in run.result.stderr
    assert not run.folder.exists()


@pytest.mark.parametrize("scheme", ["rk3", "implicit"])
@pytest.mark.parametrize(
    ("force", "impulse"),
    [
        ("(abs(y - 0.25 - 0.0001*t) < 0.25)*sin(40*t)", (1 - np.cos(80)) / 80),
        ("(t > 1 + 0.01*y)*(t < 1.1 + 0.01*y)", 0.1),
        ("exp(-((t - 1)/1e-4)^2)", 1e-4 * np.sqrt(np.pi)),
        ("(t > 1)*(t < 1.001)", 0.001),
        ("max(1 - abs(t - 1)/1e-4, 0)", 1e-4),
    ],
)
def test_automatic_steps_deliver_the_impulse_of_a_force(force, impulse, scheme):
    flow = {"viscosity": 0.01, "force": [force, 0]}
    run = written({"grid": {"cells": [8, 8]}, "flow": flow, "time": {"end": 2, "scheme": scheme}})
    assert run.history[-1]["flow.mean_vx"] == pytest.approx(impulse, rel=0.03)


def test_a_hydrostatic_offset_does_not_hide_how_a_force_changes():
    def energy(offset):
        force = [0, f"{offset} + 0.1*cos(2*pi*x)*sin(40*t)"]
        flow = {"viscosity": 0.01, "force": force, "boundaries": {"y": "no_slip"}}
        run = written({"grid": {"cells": [8, 8]}, "flow": flow, "time": {"end": 2}})
        return run.history[-1]["flow.kinetic_energy"]

    assert energy(-10) == pytest.approx(energy(0), rel=0.01)
