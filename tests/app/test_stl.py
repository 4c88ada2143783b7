"""Materials from STL surfaces."""

import numpy as np
import pytest

from harness import Run, written
from parts import STEADY, box_triangles, checked, sphere_triangles, write_binary_stl, write_text_stl

CUBE = {
    "grid": {"cells": [21, 20, 19], "size": [2, 2, 2], "origin": [-1, -1, -1]},
    "physics": {"conductivity": 1},
    "boundaries": {"default": {"value": 300}},
    "initial": 300,
    "time": STEADY | {"until_steady": 1e-6},
}


@pytest.mark.parametrize(
    "ball, column",
    [
        ({"void": True, "surface": {"value": 301}}, "balance.ball"),
        ({"void": True, "surface": {"transfer": 2, "ambient": 301}}, "balance.ball"),
        ({"conductivity": 10, "power": 1}, "material.ball.mean"),
    ],
)
def test_a_sphere_from_a_file_agrees_with_one_from_a_condition(ball, column, backend):
    write_binary_stl("ball.stl", 1000 * sphere_triangles(6))
    wheres = [
        "hypot(hypot(x, y - 0.05), z) < 0.57",
        {"file": "ball.stl", "scale": 0.57e-3, "offset": [0, 0.05, 0]},
    ]
    fields, values = [], []
    for where in wheres:
        run = written(CUBE | {"materials": {"ball": ball | {"where": where}}}, backend, ranks=2)
        fields.append(run.field() - 300)
        values.append(run.history[-1][column] - (300 if column.endswith("mean") else 0))
    assert values[1] == pytest.approx(values[0], rel=2e-3)
    assert fields[1] == pytest.approx(fields[0], abs=5e-3 * np.nanmax(fields[0]), nan_ok=True)


@pytest.mark.parametrize("write", [write_binary_stl, write_text_stl])
def test_a_box_whose_faces_pass_through_centres_claims_its_volume(write):
    write("box.stl", box_triangles([0.5, 1.5, 2.5], [4.5, 3.5, 5.5]))
    case = CUBE | {
        "grid": {"cells": [6, 6, 6], "size": [6, 6, 6]},
        "materials": {"box": {"where": {"file": "box.stl"}}},
    }
    assert "box: 24 cells, with a volume of 24" in checked(case)


def test_a_part_that_fills_the_grid_keeps_its_walls_in_spite_of_rounding():
    write_text_stl("part.stl", box_triangles([0, 0, 0], [1 / 3, 1, 1]))
    case = CUBE | {
        "grid": {"cells": [9, 2, 2], "size": ["1/3", 1, 1]},
        "materials": {"part": {"where": {"file": "part.stl"}}, "air": {"where": 1, "void": True}},
        "boundaries": {"x_min": {"value": 301}, "x_max": {"value": 300}},
    }
    assert written(case).history[-1]["balance.x_max"] == pytest.approx(-3, rel=1e-4)


def test_a_plane_grid_takes_the_section_at_z_0():
    write_binary_stl("ball.stl", sphere_triangles(5))
    hole = {"where": {"file": "ball.stl", "offset": [0, 0, 0.8]}, "void": True, "surface": {"flux": 1}}
    grid = {"cells": [60, 61], "size": [2, 2], "origin": [-1, -1]}
    first = written(CUBE | {"grid": grid, "materials": {"hole": hole}, "time": {"steps": 0}}).history[0]
    assert first["balance.hole"] == pytest.approx(2 * np.pi * 0.6, rel=0.01)


def test_a_surface_that_is_not_closed_is_refused_with_where():
    write_binary_stl("open.stl", box_triangles([0, 0, 0], [0.25, 0.5, 0.75])[1:])
    refusal = checked(CUBE | {"materials": {"box": {"where": {"file": "open.stl"}}}}, expect=2)
    assert "materials.box.where" in refusal and "not closed" in refusal and "0.75" in refusal


def test_a_surface_in_other_units_gets_a_warning():
    write_binary_stl("box.stl", box_triangles([100, 100, 100], [500, 500, 500]))
    warning = checked(CUBE | {"materials": {"box": {"where": {"file": "box.stl"}}}})
    assert "materials.box: it claims no cell; check the surface's scale and offset" in warning


def test_a_resume_notices_a_changed_surface():
    write_binary_stl("ball.stl", sphere_triangles(2))
    run = Run("out", {"materials.ball": "{where: {file: ball.stl, scale: 0.5, offset: [0, 10.7]}}"}).go()
    run.go("--resume", values={"time.end": 1.2})
    write_binary_stl("ball.stl", sphere_triangles(3))
    assert (
        "materials.ball.where (from --set): cannot resume"
        in run.go("--resume", values={"time.end": 2}, expect=2).result.stderr
    )
