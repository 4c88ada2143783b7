"""Default walls, terms that add up, and maps from files."""

import json
from pathlib import Path

import numpy as np
import pytest

from harness import Run, halocline, written
from parts import STEADY, checked

BLOCK = {
    "grid": {"cells": [7, 5, 4]},
    "physics": {"conductivity": 2},
    "initial": "random(1)",
    "time": {"steps": 9},
}
ROD = {"grid": {"cells": [10, 1]}, "physics": {"conductivity": 2}, "initial": 300, "time": STEADY}


def test_a_default_and_an_axis_stand_for_their_walls():
    cooled = {"transfer": 3, "ambient": "x"}
    spelled = {"x_min": {"value": 1}, "x_max": cooled, "z_min": {"flux": 0}, "z_max": {"flux": 0}}
    expected = written(BLOCK | {"boundaries": spelled}).history
    for boundaries in [
        {"default": "insulated", "y": "periodic", "x_min": {"value": 1}, "x_max": cooled},
        {"default": cooled, "y": "periodic", "z": "insulated", "x_min": {"value": 1}},
        {"default": "periodic", "x": cooled, "x_min": {"value": 1}, "z": ["insulated"]},
    ]:
        assert written(BLOCK | {"boundaries": boundaries}).history == expected


@pytest.mark.parametrize("transfer", [10, 1e-9, 0])
def test_a_flux_adds_to_a_transfer(transfer, backend):
    walls = {"x_min": {"flux": 50, "transfer": transfer, "ambient": 290}, "x_max": {"value": 300}}
    last = written(ROD | {"boundaries": walls, "output": {"probes": {"wall": [0, 0.5]}}}, backend).history[-1]
    rise = (50 - 10 * transfer) / (2 + transfer)
    assert last["wall"] - 300 == pytest.approx(rise, rel=1e-7)
    assert last["balance.x_min"] == pytest.approx(2 * rise, rel=1e-7)


@pytest.mark.parametrize("scheme", ["euler", "rkl2"])
def test_a_short_pulse_beside_a_transfer_delivers_its_integral(scheme, backend):
    wall = {"flux": "1e5*(t > 0.01 and t < 0.01001)", "transfer": "1e-7*(1 + t)", "ambient": 300}
    case = ROD | {"boundaries": {"x_min": wall, "x_max": "insulated"}, "time": {"end": 0.1, "scheme": scheme}}
    assert written(case, backend).history[-1]["mean"] == pytest.approx(301, abs=1e-6)


def test_set_displaces_a_kind_of_wall_but_changes_one_of_its_terms():
    def wall_after(given, assignment):
        Path("set.yaml").write_text(json.dumps(ROD | {"boundaries": {"x": given}, "time": {"steps": 0}}))
        run = Run("out", {f"boundaries.x.{key}": value for key, value in assignment.items()}, "set.yaml")
        text = (run.go("--overwrite").folder / "case.yaml").read_text()
        return {key for key in ("flux", "transfer", "ambient") if f"{key}:" in text}

    cooling = {"transfer": 1, "ambient": 2}
    assert wall_after(cooling, {"flux": 1}) == {"flux"}
    assert wall_after({"flux": 1}, cooling) == {"transfer", "ambient"}
    assert wall_after(cooling | {"flux": 1}, {"flux": 2}) == {"flux", "transfer", "ambient"}
    assert wall_after(cooling | {"flux": 1}, {"transfer": 2}) == {"flux", "transfer", "ambient"}


@pytest.mark.parametrize("key", ["value", "flux"])
def test_each_walls_map_has_the_walls_own_axes(key, backend):
    x, y, z = ((np.arange(cells) + 0.5) / cells for cells in BLOCK["grid"]["cells"])
    maps = {
        "x": ("y + 4*z", y + 4 * z[:, None]),
        "y": ("x + 4*z", x + 4 * z[:, None]),
        "z": ("x + 4*y", x + 4 * y[:, None]),
    }
    formulas, files = {}, {}
    for axis, (formula, values) in maps.items():
        for side, sign in {"min": 1, "max": -1}.items():
            np.save(f"{axis}_{side}.npy", sign * values)
            formulas[f"{axis}_{side}"] = {key: f"{sign}*({formula})"}
            files[f"{axis}_{side}"] = {key: {"file": f"{axis}_{side}.npy"}}
    expected = written(BLOCK | {"boundaries": formulas}).field()
    assert written(BLOCK | {"boundaries": files}, backend, ranks=4).field() == pytest.approx(
        expected, abs=1e-14
    )


def test_maps_in_a_plane_case_with_parts_and_data_that_change():
    np.save("h.npy", np.arange(22.0))
    np.save("where.npy", np.arange(22) % 2 == 0)
    of_file = {
        "where": {"file": "where.npy"},
        "transfer": {"file": "h.npy", "scale": 2},
        "ambient": "sin(9*t)",
    }
    row = "floor((y - 10) * 22/1.5)"
    of_formula = {"where": f"mod({row}, 2) == 0", "transfer": f"2*{row}", "ambient": "sin(9*t)"}
    runs = [
        Run(name, {"boundaries.x": json.dumps([part, "insulated"])}).go(ranks=2)
        for name, part in {"file": of_file, "formula": of_formula}.items()
    ]
    assert runs[0].field() == pytest.approx(runs[1].field(), abs=1e-12)


def test_a_resume_follows_a_map_that_moves_and_refuses_one_that_changes():
    np.save("q.npy", np.arange(37.0))
    run = Run("out", {"boundaries.y": "{flux: {file: q.npy}}"}).go()
    Path("q.npy").rename("moved.npy")
    moved = {"boundaries.y.flux.file": "moved.npy"}
    run.go("--resume", values=moved | {"time.end": 1.2})
    np.save("moved.npy", np.arange(37.0)[::-1])
    assert (
        "the wall has changed" in run.go("--resume", values=moved | {"time.end": 2}, expect=2).result.stderr
    )
    weak = halocline("scale", "weak", "out/case.yaml", "--ranks", "1,2", "--output", "study", expect=2)
    assert "which a file cannot follow" in weak.stderr


@pytest.mark.parametrize(
    "boundaries, message",
    [
        ({"y": "periodic", "y_min": "insulated"}, "a periodic axis has no walls"),
        ({"x_min": "periodic", "x_max": "periodic"}, "this is for a whole axis"),
        ({"default": "periodic", "x_min": "insulated"}, "give x_max too"),
        ({"default": "adiabatic"}, "boundaries.default: expected 'insulated'"),
        ({"x": {"value": 1, "transfer": 1, "ambient": 1}}, "not both"),
        ({"x": {"flux": 1, "transfer": 1}}, "boundaries.x.ambient: this key is required"),
        ({"z": {"flux": {"file": "turned.npy"}}}, "it is transposed"),
        ({"z": {"flux": {"file": "gaps.npy"}}}, "has missing values in 35 cells"),
    ],
)
def test_bad_walls_are_refused(boundaries, message):
    np.save("turned.npy", np.zeros((7, 5)))
    np.save("gaps.npy", np.full((5, 7), np.nan))
    assert message in checked(BLOCK | {"boundaries": boundaries}, expect=2)
