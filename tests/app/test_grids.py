"""Stretched and axisymmetric grids."""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy.special import j0, jn_zeros

from harness import Run, halocline, order_of, read_study, written
from parts import STEADY, centres_of, checked, edges_of, imbalance, volumes_of

SMOOTH = "s + 0.1*sin(2*pi*s)"
LINE = {"physics": {"diffusivity": 1}, "initial": 0, "time": {"steps": 0}}


def line_with(edges, cells=4, **grid):
    return LINE | {"grid": {"cells": [cells, 1], "edges": {"x": edges}} | grid}


def errors_of(case_at, sizes, backend, column="l2_error"):
    return [written(case_at(cells), backend).history[-1][column] for cells in sizes]


def test_edges_come_from_a_list_an_expression_layers_and_files():
    expected = np.array([1, 2, 4, 8, 16])
    np.save("edges.npy", expected.astype(np.float32) * 1000)
    with h5py.File("edges.h5", "w") as file:
        file["r"] = expected[None, :] - 1
    for edges, grid in [
        ([1, 2, "2*2", 8, 16], {}),
        ("2^(4*s)", {"size": [15, 1], "origin": [1, 0]}),
        ([{"to": 2, "cells": 1}, {"to": 16, "cells": 3, "growth": 2}], {"origin": [1, 0]}),
        ({"file": "edges.npy", "scale": 1e-3}, {}),
        ({"file": "edges.h5", "dataset": "r", "offset": 1}, {}),
    ]:
        run = written(line_with(edges, **grid) | {"initial": "x"})
        assert edges_of(run)[0] == pytest.approx(expected, rel=1e-15), edges
        assert run.field()[0] == pytest.approx([1.5, 3, 6, 12], rel=1e-15)
        assert run.history[0]["mean"] == pytest.approx(8.5, rel=1e-15)


def test_evenly_spaced_edges_give_the_uniform_grids_bits():
    case = LINE | {"initial": "random(1)", "time": {"steps": 5}}
    uniform = written(case | {"grid": {"cells": [10, 7], "size": [3, 1]}}).summary["checksum"]
    assert written(case | {"grid": {"cells": [10, 7], "edges": {"x": "3*s"}}}).summary["checksum"] == uniform


@pytest.mark.parametrize(
    "case, message",
    [
        (line_with([0, 1, 2]), "4 cells, with 5 edges, but there are 3"),
        (line_with([0, 1, 1, 2, 3]), "edge 2 is 1 and edge 3 is 1"),
        (line_with("1 - s"), "must be finite and rise"),
        (line_with("log(s)"), "must be finite and rise"),
        (line_with("x"), "'x' cannot be used here; this may depend only on s"),
        (line_with("s^2") | {"constants": {"s": 2}}, "an expression of s"),
        (line_with([{"to": 1, "cells": 3}]), "the layers have 3 cells, but grid.cells gives 4"),
        (line_with([{"to": 1, "cells": 2}, {"to": 1, "cells": 2}]), "must be beyond its start, 1"),
        (line_with([{"to": 1, "cells": 4, "growth": 1e200}]), "must be finite and rise"),
        (line_with("s^2", size=[2, 1]), "grid.size: this is 2 along x, but the edges give 1"),
        (line_with("s^2", origin=[2, 0]), "grid.origin: this is 2 along x, but the edges give 0"),
        (line_with({"file": "absent.npy"}), "absent.npy"),
        (LINE | {"grid": {"cells": [4, 4], "edges": {"z": "s"}}}, "grid.edges.z: unknown key"),
        (LINE | {"grid": {"cells": [4, 4, 4], "geometry": "axisymmetric"}}, "has two axes"),
        (line_with("s^2 - 1", geometry="axisymmetric"), "cannot start below 0"),
        (line_with("s^2", geometry="axisymmetric"), "boundaries.x_max: the radius cannot be periodic"),
        (
            line_with("s^2", geometry="axisymmetric")
            | {"boundaries": {"x": "insulated", "x_min": {"value": 1}}},
            "boundaries.x_min: this is the axis",
        ),
    ],
)
def test_bad_grids_are_refused(case, message):
    assert message in checked(case, expect=2)


@pytest.mark.parametrize("scheme", ["euler", "rkl2"])
def test_diffusion_on_a_stretched_grid_is_second_order(scheme, backend):
    mode = "300 + sin(pi*x)*cos(2*pi*y)"

    def case_at(cells):
        return {
            "grid": {
                "cells": [cells, cells + 1],
                "edges": {"x": "(exp(2*s) - 1) / (exp(2) - 1)", "y": SMOOTH},
            },
            "physics": {"diffusivity": 1},
            "boundaries": {"x": {"value": 300}},
            "initial": mode,
            "exact": f"{mode} * exp(-5*pi^2*t)",
            "time": {"end": 0.02, "scheme": scheme, "tolerance": 1e-7},
        }

    assert order_of(errors_of(case_at, [23, 47], backend)) == pytest.approx(2, abs=0.1)


def test_advection_on_a_stretched_grid_is_second_order(backend):
    """A profile that only rises, since the limiter flattens extremes. The cells at an outlet carry their
    own value out, which is first order, and are left out."""
    front = "tanh(8*(x + y/2 - 0.5 - 1.25*t))"

    def error(cells):
        case = {
            "grid": {"cells": [cells, cells], "edges": {"x": SMOOTH, "y": "(exp(s) - 1) / (exp(1) - 1)"}},
            "physics": {"velocity": [1, 0.5]},
            "boundaries": {"default": {"value": front}},
            "initial": front,
            "time": {"end": 0.2},
        }
        run = written(case, backend)
        x, y = centres_of(run)
        return np.abs(run.field() - np.tanh(8 * (x + y / 2 - 0.75)))[np.maximum(x, y) < 0.9].max()

    assert order_of([error(80), error(160)]) > 1.95


@pytest.mark.parametrize("precision, tolerance", [("double", 1e-12), ("single", 1e-6)])
@pytest.mark.parametrize("time", [{"steps": 30}, {"steps": 4, "scheme": "rkl2", "dt": 0.002}])
def test_stretching_along_z_gives_what_it_does_along_x(time, precision, tolerance, backend):
    """The kernels take the two in different ways."""

    def run_along(long, short):
        case = {
            "grid": {
                "cells": [13, 6, 7][:: 1 if long == "x" else -1],
                "edges": {long: "(exp(2*s) - 1) / 6", "y": SMOOTH},
            },
            "physics": {"conductivity": f"1 + {short}", "source": f"90*{long}", "decay": 0.1},
            "materials": {
                "hole": {
                    "where": f"hypot({long} - 0.3, y - 0.4) < 0.2",
                    "void": True,
                    "surface": {"value": 310},
                },
                "cap": {
                    "where": f"{long} + {short}/5 > 0.8",
                    "conductivity": 0.3,
                    "heat_capacity": 2,
                    "power": 5,
                },
            },
            "boundaries": {f"{long}_min": {"flux": 40}, f"{long}_max": {"transfer": 3, "ambient": 290}},
            "initial": f"300 + sin(5*{long} + {short})",
            "time": time,
            "compute": {"precision": precision, "fused_steps": 2},
        }
        run = written(case, backend, ranks=2)
        return run.field(), run.history[-1]

    (along_x, row_x), (along_z, row_z) = run_along("x", "z"), run_along("z", "x")
    assert pytest.approx(along_x, rel=tolerance, nan_ok=True) == along_z.T
    for key_x, key_z in [
        ("x_min", "z_min"),
        ("x_max", "z_max"),
        *((key, key) for key in ("stored", "source", "decay", "hole")),
    ]:
        assert row_z[f"balance.{key_z}"] == pytest.approx(
            row_x[f"balance.{key_x}"], rel=300 * tolerance
        ), key_x


@pytest.mark.parametrize("radii", ["s", "sin(pi*s/3) / sin(pi/3)"])
def test_a_cylinder_cools_with_second_order_up_to_its_axis(radii, backend):
    root = jn_zeros(0, 1)[0]
    errors, at_axis = [], []
    for cells in (40, 80):
        case = {
            "grid": {"cells": [cells, cells], "geometry": "axisymmetric", "edges": {"x": radii}},
            "physics": {"diffusivity": 1},
            "boundaries": {"default": {"value": 0}},
            "initial": 0,
            "time": {"steps": 0},
            "output": {"probes": {"axis": [0, 0.5]}},
        }
        r, y = centres_of(written(case))
        mode = j0(root * r) * np.sin(np.pi * y)
        np.save("mode.npy", mode)
        run = written(case | {"initial": {"file": "mode.npy"}, "time": {"end": 0.05}}, backend)
        amplitude = np.exp(-(root**2 + np.pi**2) * 0.05)
        errors.append(np.abs(run.field() - amplitude * mode).max())
        at_axis.append(abs(run.history[-1]["axis"] - amplitude))
    assert "balance.x_min" not in run.history[0]
    assert order_of(errors) == pytest.approx(2, abs=0.1)
    assert at_axis[-1] < 2.5e-4


def test_a_pipes_wall_passes_the_heat_of_a_whole_turn(backend):
    case = {
        "grid": {"cells": [40, 1], "size": [3, 2], "origin": [1, 0], "geometry": "axisymmetric"},
        "physics": {"conductivity": 5},
        "boundaries": {"x_min": {"flux": 7}, "x_max": {"value": 300}},
        "initial": 300,
        "time": STEADY,
        "output": {"probes": {"inner": [1, 1]}},
    }
    last = written(case, backend).history[-1]
    assert last["balance.x_min"] == pytest.approx(7 * 2 * np.pi * 2, rel=1e-14)
    assert last["balance.x_max"] == pytest.approx(-last["balance.x_min"], rel=1e-7)
    assert last["inner"] - 300 == pytest.approx(7 / 5 * np.log(4), rel=1e-3)


def test_an_axisymmetric_stream_function_gives_a_pipe_its_flow(backend):
    """psi = -r^2/2 + r^4/4 is Poiseuille's flow, 1 - r^2. The rest is a vortex ring."""
    case = {
        "grid": {"cells": [13, 17], "geometry": "axisymmetric", "edges": {"x": SMOOTH, "y": SMOOTH}},
        "physics": {"stream_function": "-x^2/2 + x^4/4 + (x*(1 - x)*sin(pi*y))^2"},
        "boundaries": {"default": "insulated", "y_min": {"value": 300}},
        "initial": 300,
        "time": {"steps": 30},
    }
    run = written(case, backend)
    assert "warning" not in run.result.stderr
    assert run.field() == pytest.approx(300, abs=1e-11)
    assert run.history[-1]["balance.y_min"] == pytest.approx(300 * np.pi / 2, rel=1e-13)


@pytest.mark.parametrize("precision, tolerance", [("double", 1e-12), ("single", 1e-6)])
@pytest.mark.parametrize("geometry", ["cartesian", "axisymmetric"])
def test_means_and_norms_are_weighted_by_volume(geometry, precision, tolerance, backend):
    case = {
        "grid": {"cells": [13, 7], "geometry": geometry, "edges": {"x": "s^2", "y": "exp(3*s)"}},
        "physics": {"conductivity": 1, "heat_capacity": 3},
        "boundaries": {"default": "insulated"},
        "initial": "300 + x*y + random(1)",
        "exact": 300,
        "time": {"steps": 3},
        "compute": {"precision": precision},
    }
    run = written(case, backend, ranks=3)
    excess, volumes = run.field().astype(float) - 300, volumes_of(run, geometry == "axisymmetric")
    last = run.history[-1]
    assert last["mean"] - 300 == pytest.approx(np.average(excess, weights=volumes), rel=tolerance)
    assert last["l2_error"] == pytest.approx(np.sqrt(np.average(excess**2, weights=volumes)), rel=1e-12)
    assert last["balance.stored"] == pytest.approx(3 * np.sum((300 + excess) * volumes), rel=tolerance)


def test_probes_read_a_linear_field_exactly(backend):
    linear = "300 + x - 2*y + 3*z"
    probes = {"inside": [0.31, 0.77, 0.4], "wall": [1, 0.02, 0.9], "corner": [0, 1, 0]}
    case = {
        "grid": {"cells": [5, 6, 7], "edges": {"x": "s^2", "y": SMOOTH, "z": "sqrt(s)"}},
        "physics": {"diffusivity": 1},
        "boundaries": {"default": {"value": linear}},
        "initial": linear,
        "time": {"steps": 20},
        "output": {"probes": probes},
    }
    last = written(case, backend, ranks=2).history[-1]
    for name, (x, y, z) in probes.items():
        assert last[name] == pytest.approx(300 + x - 2 * y + 3 * z, abs=1e-11)


@pytest.mark.parametrize("geometry", ["cartesian", "axisymmetric"])
def test_the_balance_closes(geometry, backend):
    case = {
        "grid": {"cells": [11, 8], "geometry": geometry, "edges": {"x": "0.2 + s^1.5", "y": SMOOTH}},
        "physics": {"conductivity": ["1 + x", 0.3], "heat_capacity": "2 + y", "source": "x", "decay": "y"},
        "boundaries": {"x_min": {"value": "y"}, "x_max": {"flux": 2, "transfer": 3, "ambient": -1}},
        "initial": "random(1)",
        "time": {"steps": 10},
        "output": {"history_every_steps": 1},
    }
    assert imbalance(written(case, backend).history) < 1e-11


def test_a_velocity_from_a_file_is_interpolated_to_the_faces():
    case = {
        "grid": {"cells": [9, 1], "edges": {"x": "s^2"}},
        "boundaries": {"x": {"value": 1}},
        "physics": {"velocity": ["1 + x", 0]},
        "initial": "x",
        "time": {"steps": 10},
    }
    run = written(case)
    expected = run.field()
    np.save("v.npy", 1 + centres_of(run)[0])
    from_file = written(case | {"physics": {"velocity": [{"file": "v.npy"}, 0]}})
    assert from_file.field() == pytest.approx(expected, abs=1e-14)


def test_a_thin_layer_is_noticed_only_where_the_cells_are_too_wide_for_it():
    layers = [{"to": 0.5, "cells": 10}, {"to": 0.501, "cells": 2}, {"to": 1, "cells": 8}]
    case = line_with(layers, 20)
    assert "warning" not in checked(case | {"physics": {"diffusivity": "1 + 9*(x > 0.5 and x < 0.501)"}})
    missed = checked(case | {"physics": {"diffusivity": "1 + 9*(x > 0.7 and x < 0.701)"}})
    assert "a layer or spot at x = 0.70" in missed


def test_a_run_with_edges_from_a_file_resumes_unless_they_have_changed(tmp_path):
    edges = np.cumsum([0] + [0.1] * 4 + [0.2] * 3)
    np.save("first.npy", edges)
    values = {"grid": "{cells: [7, 3], edges: {x: {file: first.npy}}}", "output.probes": "{end: [1, 0.5]}"}
    whole = Run("whole", values | {"time.end": 1.2}).go()
    broken = Run("broken", values | {"time.end": 0.6}).go()
    (tmp_path / "first.npy").rename("moved.npy")
    moved = {"grid.edges.x.file": "moved.npy", "time.end": 1.2}
    assert broken.go("--resume", values=moved).history == whole.history
    edges[1] = 0.11
    np.save("moved.npy", edges)
    refusal = broken.go("--resume", values=moved | {"time.end": 2}, expect=2).result.stderr
    assert "grid.edges.x" in refusal and "the edges have changed" in refusal


def test_a_weak_study_without_edges_writes_the_case_that_earlier_releases_did():
    """A report compares that text with each run's, and would flag an older study's as mixed."""
    Path("plain.yaml").write_text(json.dumps(LINE | {"grid": {"cells": [8, 4]}, "time": {"steps": 1}}))
    halocline("scale", "weak", "plain.yaml", "--ranks", "1", "--repeats", 1, "--output", "study")
    assert "origin" not in Path("study/ranks_0001/case.yaml").read_text()


def test_a_weak_study_repeats_the_stretched_cells():
    grid = "grid={cells: [8, 1], edges: {x: 2 + s + s^2}}"
    halocline(
        "scale", "weak", "small.yaml", "--set", grid, "--ranks", "1,2", "--repeats", 1, "--output", "study"
    )
    assert read_study("study").keys() == {1, 2}
    run = Run("point", {"output.snapshots": "true"}, "study/ranks_0002/case.yaml").go(ranks=2)
    widths = np.diff(edges_of(run)[0])
    assert edges_of(run)[0][[0, -1]] == pytest.approx([2, 6])
    assert widths[8:] == pytest.approx(widths[:8]) and widths[7] > 2 * widths[0]
