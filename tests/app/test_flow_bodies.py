"""Bodies in a computed flow: no slip at their surfaces, nothing through them, and what is refused."""

import numpy as np
import pytest

from bodies import (
    STOKES_DRAG,
    creeping,
    cylinder_array,
    resistance,
    shedding,
    sphere_array,
    steady,
    steady_cylinder,
)
from flows import OPEN, read_snapshot
from harness import ROOT, example, halocline, written
from parts import checked, fitted_order

DUCT = {"default": "no_slip", "x_min": {"velocity": [1, 0]}, "x_max": OPEN}


def in_duct(materials, cells=(32, 16), **time):
    return {
        "grid": {"cells": list(cells), "size": [2, 1]},
        "flow": {"viscosity": 0.05, "boundaries": DUCT},
        "materials": materials,
        "time": {"end": 0.2, **time},
    }


def test_the_drag_of_an_array_of_cylinders_is_of_second_order():
    sizes = [12, 24, 48]
    centres = np.random.default_rng(1).uniform(0.4, 0.6, (4, 2))
    cases = [[cylinder_array(n, one, scheme="implicit", until_steady=1e-4) for one in centres] for n in sizes]
    errors = [np.sqrt(np.mean([(resistance(case) / 51.53 - 1) ** 2 for case in row])) for row in cases]
    assert errors[-1] < 0.003 and fitted_order(sizes, errors) > 1.7


def test_spheres_from_an_stl_file_have_the_published_drag():
    assert resistance(sphere_array(20, until_steady=1e-3)) / STOKES_DRAG == pytest.approx(4.292, rel=0.015)


@pytest.mark.long
def test_a_cylinder_in_a_channel_has_the_published_drag_and_pressures():
    drag, lift, pressure_difference = steady_cylinder(20)
    assert drag == pytest.approx(5.57954, rel=0.003)
    assert lift == pytest.approx(0.010619, rel=0.15)
    assert pressure_difference == pytest.approx(0.11752, rel=0.03)


@pytest.mark.long
def test_it_sheds_vortices_at_the_published_rate():
    values = {
        "time.end": 3,
        "output.every": 3,
        "flow.initial": "[0, 'exp(-((x - 0.3)^2 + (y - 0.2)^2)/0.003)']",
    }
    drag, lift, strouhal = shedding(example("vortex_street", values))
    assert (drag, strouhal) == pytest.approx((3.227, 0.3018), rel=0.025)
    assert lift == pytest.approx(0.9866, rel=0.15)


@pytest.mark.parametrize("floor", [0.02, 1.5 / 16 - 1e-9, 1.5 / 16 + 1e-9, 0.125, 0.14])
def test_a_flat_surface_holds_the_fluid_where_it_lies_and_never_shortens_the_step(floor):
    """The first of them holds no cell's centre, and the next two all but pass through some."""
    case = creeping([2, 16], {"where": f"y < {floor}"})
    case["flow"]["boundaries"] = {"y_min": "slip", "y_max": {"velocity": [1e-3, 0]}}
    case["flow"]["force"] = [0, 0]
    run = written(case)
    last = read_snapshot(run)
    exact = 1e-3 * np.maximum(last["y"] - floor, 0) / (1 - floor)
    assert last["vx"][:, 0] == pytest.approx(exact, abs=1e-7)
    assert steady(run)["force.body.x"] == pytest.approx(1e-3 / (1 - floor), rel=1e-4)
    assert run.summary["time"] / run.summary["steps"] == pytest.approx(2.4 / (4 * (16**2 + 2**2)), rel=0.01)


@pytest.mark.parametrize("time", [{}, {"dt": 0.0045}, {"dt": 0.009, "scheme": "implicit"}])
def test_steps_that_outputs_cut_short_do_not_shake_a_body(time):
    """Its surface passes through the centres of some faces, whose drag then has no bound."""
    case = {
        "grid": {"cells": [30, 26]},
        "flow": {"viscosity": 0.02, "boundaries": DUCT | {"x_min": {"velocity": [1.5, 0]}}},
        "materials": {"rod": {"where": "hypot(x - 0.4, y - 0.45) < 0.2"}},
        "time": {"end": 0.5},
    }
    even = written(case).history[-1]["force.rod.x"]
    uneven = written(case | {"time": case["time"] | time, "output": {"history_every": 0.01}})
    assert uneven.history[-1]["force.rod.x"] == pytest.approx(even, rel=1e-3)


def test_labelled_cells_are_a_body_like_the_same_cells_from_a_condition():
    y, x = (np.mgrid[:16, :32] + 0.5) / 16
    np.save("labels.npy", ((abs(x - 0.75) < 0.25) & (abs(y - 0.5) < 0.125)).astype(np.uint8) * 7)
    labelled = written(in_duct({"block": {"where": {"file": "labels.npy", "label": 7}}})).history[-1]
    located = written(
        in_duct({"block": {"where": "abs(x - 0.75) < 0.25 and abs(y - 0.5) <= 0.125"}})
    ).history[-1]
    assert labelled == pytest.approx(located, rel=1e-9, abs=1e-9)
    assert abs(labelled["force.block.y"]) < 1e-6 * labelled["force.block.x"]


@pytest.mark.parametrize("plate", ["abs(y - 0.53) < 0.03", "abs(y - 0.3 - 0.2*x) < 0.0313"])
def test_nothing_passes_a_plate_that_is_one_cell_thick(plate):
    """It divides the duct, and only the part above it has an inlet."""
    case = in_duct({"plate": {"where": plate}}) | {"physics": {"diffusivity": 0}, "initial": 0}
    case["flow"]["boundaries"] = DUCT | {"x_min": [{"where": "y > 0.75", "velocity": [4, 0]}, "no_slip"]}
    case["flow"]["tolerance"] = 1e-12
    case["boundaries"] = {"x_min": [{"where": "y > 0.75", "value": 1}, "insulated"]}
    last = read_snapshot(written(case))
    assert (np.isnan(last["p"]).sum(axis=0) == 1).all()
    is_below = np.cumsum(np.isnan(last["p"]), axis=0) == 0
    assert np.abs((last["vx"] * is_below).sum(axis=0)).max() < 1e-9
    assert np.abs(last["u"][is_below]).max() < 1e-9 and last["u"].max() > 0.99
    assert last["vx"][:, -1].sum() / 16 == pytest.approx(1, rel=1e-6)


def test_closed_pockets_rest_and_change_nothing_outside():
    ring = "hypot(x - 0.8, y - 0.5) < 0.3"
    pockets = " and hypot(x - 0.72, y - 0.5) > 0.13 and hypot(x - 0.97, y - 0.53) > 0.03"
    solid = written(in_duct({"body": {"where": ring}})).history[-1]
    run = written(in_duct({"body": {"where": ring + pockets}}))
    last = read_snapshot(run)
    inside = np.hypot(last["x"] - 0.8, last["y"][:, None] - 0.5) < 0.25
    assert np.isfinite(last["p"][inside]).sum() > 10
    assert np.nanmax(np.abs(last["p"][inside])) < 1e-6 and np.abs(last["vx"][inside]).max() < 1e-6
    assert run.history[-1]["force.body.x"] == pytest.approx(solid["force.body.x"], rel=1e-3)


def test_a_body_across_the_periodic_edges_is_the_same_body():
    def last_row(x, y):
        where = f"(mod(x - {x} + 0.5, 1) - 0.5)^2 + 2*(mod(y - {y} + 0.5, 1) - 0.5)^2 < 0.07"
        case = creeping([16, 16], {"where": where, "centre": [x, y + 0.1]})
        return written(case | {"time": {"steps": 10}}).history[-1]

    middle = last_row(0.51, 0.48)
    assert middle["torque.body.z"] == pytest.approx(0.1 * middle["force.body.x"], rel=0.05)
    assert last_row(0.01, 0.98 - 1 / 16) == pytest.approx(middle, rel=1e-5, abs=1e-7)


def test_a_void_carves_a_pipe_out_of_an_inlet_and_an_open_end():
    """The inlet's data are not even defined where the void covers them."""
    profile = "2*sqrt(1 - (y^2 + z^2)/0.16)^2"
    case = {
        "grid": {"cells": [8, 19, 21], "origin": [0, -0.5, -0.5]},
        "flow": {
            "viscosity": 0.5,
            "exact": [profile, 0, 0],
            "boundaries": {
                "default": "slip",
                "x_min": {"velocity": [profile, 0, 0]},
                "x_max": {"pressure": 1e5},
            },
        },
        "materials": {"wall": {"where": "hypot(y, z) > 0.4", "void": True}},
        "time": {"end": 0.2},
        "output": {"probes": {"axis": [0.5, 0, 0], "edge": [0.5, 0.27, 0.27], "on_wall": [0.5, 0.24, 0.32]}},
        "compute": {"precision": "single"},
    }
    run = written(case)
    last = run.history[-1]
    assert last["flow.rate.x_min"] == pytest.approx(np.pi * 0.16, rel=0.005) and last["flow.l2_error"] < 0.01
    assert last["axis.p"] - 1e5 == pytest.approx(8 * 0.5 / 0.16 / 2, rel=0.01)
    assert (last["edge.vx"], last["on_wall.vx"]) == pytest.approx((2 * (1 - 0.1458 / 0.16), 0), abs=0.015)
    fields = read_snapshot(run)
    # The pressure acts on whole cells, and the half cell beside the inlet belongs to that wall.
    assert last["force.wall.x"] == pytest.approx(25 * np.isfinite(fields["p"]).mean() * 15 / 16, rel=0.015)
    assert np.isnan(fields["vx"][0, 0]).all() and (np.isnan(fields["vx"]) == np.isnan(fields["p"])).all()


@pytest.mark.parametrize("scheme", ["rk3", "implicit"])
def test_a_mean_is_held_around_a_body_by_the_force_that_would_give_it(scheme):
    case = cylinder_array(20, (0.43, 0.52), scheme=scheme)
    driven = steady(written(case))
    case["flow"] = {"viscosity": 1, "mean_velocity": {axis: driven[f"flow.mean_v{axis}"] for axis in "xy"}}
    run = written(case | {"output": {"history_every_steps": 10}})
    assert [row["flow.mean_vx"] for row in run.history] == pytest.approx(
        [driven["flow.mean_vx"]] * len(run.history), rel=1e-6
    )
    assert [steady(run)[f"flow.driving_force.{axis}"] for axis in "xy"] == pytest.approx([1e-3, 0], abs=1e-8)


def test_pores_settle_in_few_steps_and_check_says_how():
    where = "sin(19*x + 7*y)*cos(23*y) + sin(17*y - 11*x)*cos(29*x) + sin(31*x + 13*y) > 0.9"
    case = creeping([64, 64], {"where": where}, until_steady=1e-4)
    explicit = written(case)
    permeability, steps = steady(explicit)["flow.mean_vx"], explicit.summary["steps"]
    implicit = written(case | {"time": case["time"] | {"scheme": "implicit"}})
    assert steady(implicit)["flow.mean_vx"] == pytest.approx(permeability, rel=2e-4)
    assert implicit.summary["steps"] < 100 and steps < 1000
    advice = checked(creeping([256, 256], {"where": where}) | {"time": {"end": 10}})
    assert "try --set time.until_steady=1e-4 --set time.scheme=implicit" in advice


@pytest.mark.parametrize("name", ["convection", "heat_sink", "packing"])
def test_the_examples_are_valid_and_give_no_warning(name):
    assert halocline("check", ROOT / f"cases/{name}.yaml").stderr == ""


@pytest.mark.parametrize(
    "materials, message",
    [
        ({"all": {"where": 1}}, "no fluid is left"),
        ({"x_min": {"where": "y < 0.2"}}, "those of a wall"),
        ({"box": {"where": "x > 1 and y < 0.5", "velocity": [1, 0]}}, "points through the surface"),
        ({"belt": {"where": "y < 0.2", "velocity": [1, 0.05]}}, "points through the surface"),
        ({"belt": {"where": "y < 0.2", "velocity": ["1/(x > 1)", 0]}}, "not finite"),
        ({"dam": {"where": "abs(x - 1) < 0.1"}}, "give that space an open end"),
        ({"lid": {"where": "x > 1.9"}}, "any body that covers it"),
    ],
)
def test_bodies_that_make_no_sense_are_refused(materials, message):
    assert message in written(in_duct(materials), expect=2).result.stderr


def test_other_mistakes_are_refused_or_get_a_warning():
    dam = creeping([16, 16], {"where": "abs(x - 0.5) < 0.1", "conductivity": 1})
    assert "only its shape counts" in checked(dam)
    held = dam | {"flow": {"viscosity": 1, "mean_velocity": {"x": 1}}}
    assert "no way through the box along x" in written(held, expect=2).result.stderr
    assert "a staircase of cells" in checked(dam | {"flow": {"viscosity": 0}})
    solid = {
        "physics": {"diffusivity": 1},
        "initial": 0,
        "materials": {"body": {"where": 1, "centre": [0, 0]}},
    }
    assert "for a body in a computed flow" in checked({"grid": dam["grid"], "time": {"end": 1}} | solid, 2)
