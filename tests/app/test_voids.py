"""Voids and their surfaces."""

import h5py
import numpy as np
import pytest

from harness import Run, checksum_of, example, written
from parts import STEADY, centres_of, checked, fitted_order, imbalance

ROD = {"grid": {"cells": [10, 1]}, "physics": {"conductivity": 2}, "initial": 300, "time": STEADY}


def void(where, surface=None):
    return {"where": where, "void": True} | ({"surface": surface} if surface else {})


def shell(cells, dimensions, inner, outer, **more):
    """What lies between the radii 0.4 and 1. The outer void touches the edges of the grid."""
    radius = "hypot(x, y)" if dimensions == 2 else "hypot(hypot(x, y), z)"
    case = {
        "grid": {"cells": [cells] * dimensions, "size": [2] * dimensions, "origin": [-1] * dimensions},
        "physics": {"conductivity": 1},
        "materials": {"inner": void(f"{radius} < 0.4", inner), "outer": void(f"{radius} > 1", outer)},
        "initial": 300,
        "time": STEADY | {"until_steady": 1e-7},
    }
    return case | {
        key: value.replace("R", radius) if key == "exact" else value for key, value in more.items()
    }


@pytest.mark.parametrize(
    "dimensions, sizes, exact, heat",
    [
        (2, [16, 23, 32, 63, 128], "300 + log(R) / log(0.4)", 2 * np.pi / np.log(1 / 0.4)),
        (3, [13, 20, 29, 44], "300 + (1/R - 1) / 1.5", 4 * np.pi / 1.5),
    ],
)
def test_fixed_values_on_concentric_surfaces_are_second_order(dimensions, sizes, exact, heat, backend):
    rows = [
        written(shell(cells, dimensions, {"value": 301}, {"value": 300}, exact=exact), backend).history[-1]
        for cells in sizes
    ]
    assert fitted_order(sizes, [row["l2_error"] for row in rows]) > 1.8
    assert fitted_order(sizes, [row["max_error"] for row in rows]) > 1.6
    assert rows[-1]["balance.inner"] == pytest.approx(heat, rel=3e-3)
    assert rows[-1]["balance.outer"] == pytest.approx(-rows[-1]["balance.inner"], rel=1e-5)


def test_a_sphere_on_an_axisymmetric_stretched_grid_is_second_order(backend):
    def error(cells):
        grid = {"cells": [cells, 2 * cells], "geometry": "axisymmetric", "edges": {"y": "sinh(2*s - 1)"}}
        case = shell(cells, 2, {"value": 301}, {"value": 300}, exact="300 + (1/R - 1) / 1.5")
        last = written(case | {"grid": grid, "boundaries": {"default": "insulated"}}, backend).history[-1]
        assert last["balance.inner"] == pytest.approx(4 * np.pi / 1.5, rel=0.01)
        return last["l2_error"]

    sizes = [12, 17, 24, 48, 96]
    assert fitted_order(sizes, [error(cells) for cells in sizes]) > 1.8


@pytest.mark.parametrize("radius", [0.001, 0.03])
def test_a_wire_on_the_axis_loses_its_heat_however_thin_it_is(radius):
    case = ROD | {
        "grid": {"cells": [20, 1], "geometry": "axisymmetric"},
        "materials": {"wire": void(f"x < {radius}", {"value": 301})},
        "boundaries": {"x_max": {"value": 300}},
    }
    run = written(case)
    assert run.history[-1]["balance.wire"] == pytest.approx(4 * np.pi / np.log(1 / radius), rel=0.025)
    assert ("acts only where it covers the edge" in run.result.stderr) == (radius < 0.025)


def test_a_circle_cooled_by_a_transfer_converges_to_its_heat_loss(backend):
    heat = 2 * np.pi / (np.log(1 / 0.4) + 1 / 3)
    surfaces = {"value": 301}, {"transfer": 3, "ambient": 300}
    losses = [written(shell(cells, 2, *surfaces), backend).history[-1]["balance.outer"] for cells in (20, 80)]
    errors = np.abs(np.array(losses) / -heat - 1)
    assert errors[1] < 2e-3 and errors[1] < errors[0] / 3


@pytest.mark.parametrize("dimensions, cells, area", [(2, 101, 0.8 * np.pi), (3, 51, 0.64 * np.pi)])
def test_a_flux_is_for_the_true_area(dimensions, cells, area):
    first = written(shell(cells, dimensions, {"flux": 1}, None, time={"steps": 0})).history[0]
    assert first["balance.inner"] == pytest.approx(area, rel=5e-3)
    assert first["balance.outer"] == 0


@pytest.mark.parametrize("precision, tolerance", [("double", 1e-7), ("single", 2e-3)])
@pytest.mark.parametrize("end", [0.7, 0.683, 0.65, 0.65 + 1e-13, 0.99])
def test_a_flat_surface_may_be_anywhere_in_a_cell(end, precision, tolerance, backend):
    """At 0.65 it passes through a centre, and at 0.99 between the last centre and the wall."""
    case = ROD | {
        "materials": {"air": void(f"x > {end}", {"value": 300})},
        "boundaries": {"x_min": {"flux": 10}, "x_max": "insulated"},
        "time": {"end": 5},
        "output": {"probes": {"base": [0, 0.5], "tip": [end, 0.5]}},
        "compute": {"precision": precision},
    }
    run = written(case, backend)
    last = run.history[-1]
    assert run.summary["steps"] < 5000
    assert last["base"] == pytest.approx(300 + 5 * end, abs=5 * tolerance)
    assert last["tip"] == pytest.approx(300, abs=tolerance)
    assert last["balance.air"] == pytest.approx(-10, abs=20 * tolerance)


def test_a_sliver_of_a_void_cuts_a_periodic_axis_from_both_sides():
    case = ROD | {
        "physics": {"conductivity": 2, "source": 8},
        "materials": {"gap": void("x < 0.01", {"flux": -4})},
    }
    run = written(case | {"time": {"end": 1}})
    assert run.history[-1]["balance.gap"] == pytest.approx(-8, rel=1e-12)
    assert run.field()[0] == pytest.approx(run.field()[0, ::-1], abs=1e-9)


def test_a_void_takes_the_place_of_a_wall_that_it_covers():
    case = ROD | {
        "grid": {"cells": [10, 8]},
        "materials": {"notch": void("y > 0.75")},
        "boundaries": {"x_min": {"flux": 4}, "x_max": {"value": "if(y > 0.75, 1e9, 300)"}, "y": "insulated"},
        "output": {"probes": {"corner": [0, 0.75]}},
    }
    last = written(case).history[-1]
    assert last["balance.x_min"] == pytest.approx(3, rel=1e-14)
    assert last["corner"] == pytest.approx(302, abs=1e-7)


@pytest.mark.parametrize("time", [{}, {"scheme": "rk3"}, {"scheme": "rkl2"}, {"scheme": "rkl2", "dt": 0.013}])
def test_a_pulse_on_a_surface_delivers_its_integral(time, backend):
    pulse = "1e4 * (t > 0.0301 and t < 0.0302) * (1 + x)"
    case = ROD | {
        "grid": {"cells": [10, 9]},
        "materials": {"hole": void("abs(x - 0.5) < 0.17 and abs(y - 0.5) < 1/6", {"flux": pulse})},
        "time": time | {"end": 0.1},
    }
    first, last = written(case, backend, ranks=2).history
    # The upper and the lower side each cross four lines of cells.
    assert last["balance.stored"] - first["balance.stored"] == pytest.approx(1.5 * (2 / 3 + 0.8), rel=1e-8)


@pytest.mark.parametrize("scheme", ["euler", "rkl2"])
def test_a_value_that_changes_in_time_on_a_circle_is_second_order(scheme, backend):
    exact = "300 + exp(-2*t) * cos(x) * cos(y - 0.3)"

    def error(cells):
        surface = {"value": exact}
        time = {"end": 0.2, "scheme": scheme, "tolerance": 1e-6}
        case = shell(cells, 2, surface, surface, exact=exact, initial=exact, time=time)
        return written(case, backend).history[-1]["l2_error"]

    sizes = [12, 17, 24, 47, 96]
    assert fitted_order(sizes, [error(cells) for cells in sizes]) > 1.8


def test_the_balance_closes_while_cells_are_slowed(backend):
    case = shell(21, 2, {"value": 301}, {"transfer": 1e4, "ambient": 299}, time={"steps": 20})
    assert imbalance(written(case | {"output": {"history_every_steps": 1}}, backend, ranks=3).history) < 1e-9


def test_probes_on_and_near_a_curved_surface():
    angles = np.linspace(0, 2 * np.pi, 17)[:-1] + 0.1
    probes = {
        f"p{n}_{r:.0%}": [r * np.cos(a), r * np.sin(a)] for n, a in enumerate(angles) for r in (0.4, 0.41)
    }
    case = shell(81, 2, {"value": 301}, {"value": 300}, output={"probes": probes})
    last = written(case, ranks=2).history[-1]
    for name, position in probes.items():
        assert last[name] == pytest.approx(300 + np.log(np.hypot(*position)) / np.log(0.4), abs=1.5e-3), name
    refusal = checked(case | {"output": {"probes": {"deep": [0.39, 0]}}}, expect=2)
    assert "output.probes.deep: the probe is in a void" in refusal


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("precision", ["double", "single"])
def test_voids_are_nan_in_snapshots_and_left_out_of_statistics(precision, ranks, backend):
    case = shell(13, 2, None, None, initial="300 + random(1)", exact="300 + 0*sqrt(1 - R)", time={"steps": 9})
    run = written(case | {"compute": {"precision": precision}}, backend, ranks=ranks)
    u, radius = run.field(), np.hypot(*centres_of(run))
    assert np.array_equal(np.isnan(u), (radius < 0.4) | (radius > 1))
    assert run.summary["checksum"] == checksum_of(u)
    solid = u[~np.isnan(u)].astype(float)
    last = run.history[-1]
    assert (last["min"], last["max"]) == (solid.min(), solid.max())
    assert last["mean"] == pytest.approx(solid.mean(), rel=1e-14)
    assert last["l2_error"] == pytest.approx(np.sqrt(np.mean((solid - 300) ** 2)), rel=1e-13)
    assert last["balance.stored"] == pytest.approx(solid.sum() * (2 / 13) ** 2, rel=1e-13)


def test_files_need_no_values_in_voids():
    values = {"materials.land": "{where: x > 0.3, void: true}"}
    first = Run("first", values).go()
    with h5py.File("k.h5", "w") as file:
        file["u"] = first.field() * 0 + 0.05
    from_files = {
        "initial": f"{{file: {first.files('snapshot_*.h5')[0]}}}",
        "physics.diffusivity": "{file: k.h5}",
    }
    assert Run("second", values | from_files).go(ranks=2).history == first.history
    smaller = {"materials.land.where": "x > 0.38"}
    assert (
        "has missing values in 44 cells"
        in Run("third", values | from_files | smaller).go(expect=2).result.stderr
    )


def test_a_flow_beside_a_void_stays_within_its_bounds(backend):
    """Where the flow leaves the floor, the void is the second cell upwind."""
    case = {
        "grid": {"cells": [20, 20]},
        "physics": {"stream_function": "-max(y - 0.3, 0) * sin(2*pi*x) * (1 - y)"},
        "materials": {"floor": void("y < 0.3")},
        "boundaries": {"y": "insulated"},
        "initial": "300 + (random(1) > 0.5)",
        "time": {"steps": 40},
        "output": {"history_every_steps": 1},
    }
    run = written(case, backend)
    assert "warning" not in run.result.stderr
    assert all(row["min"] >= 300 - 1e-11 and row["max"] <= 301 + 1e-11 for row in run.history)
    assert run.history[-1]["mean"] == pytest.approx(run.history[0]["mean"], rel=1e-14)


@pytest.mark.parametrize(
    "surface, message",
    [
        (
            {"value": "sqrt(0.1 - x)"},
            "materials.air.surface: at x = 0.62, y = 0.5, the wall's data are not finite",
        ),
        ({"transfer": -1, "ambient": 0}, "the transfer must be finite and not negative"),
        ([{"where": "x < 0.1", "value": 1}], "no part matches"),
        ({"flux": {"file": "map.npy"}}, "materials.air.surface.flux: expected an expression"),
    ],
)
def test_bad_surfaces_are_refused(surface, message):
    case = ROD | {"materials": {"air": void("x > 0.62", surface)}, "boundaries": {"x": "insulated"}}
    assert message in checked(case, expect=2)


def test_a_part_of_a_surface_that_applies_nowhere_gets_a_warning():
    case = ROD | {"materials": {"air": void("x > 0.62", [{"where": "y > 2", "value": 1}, "insulated"])}}
    assert "materials.air.surface, part 1: this part applies to no face" in checked(case)


def test_the_borehole_example_follows_the_line_source(backend):
    """With a constant flux in uniform rock, the wall cools as a line source makes it at long times."""
    assert "warning" not in example("borehole", {}, backend).result.stderr
    per_metre, conductivity, radius = -30, 3, 0.075
    values = {
        "constants.k_clay": conductivity,
        "materials.borehole.surface": f"{{flux: {per_metre} / (2*pi*radius)}}",
        "time.end": "100*day",
    }
    first, *_, last = example("borehole", values, backend).history
    assert last["balance.borehole"] == pytest.approx(per_metre * (100 + radius / 2), rel=1e-12)
    fourier_number = conductivity / 2.2e6 * last["time"] / radius**2
    drop = per_metre / (4 * np.pi * conductivity) * (np.log(4 * fourier_number) - np.euler_gamma)
    assert last["wall"] - first["at_2_m"] == pytest.approx(drop, rel=0.01)
