"""Slices and lines, against the snapshots and exact values."""

import re

import numpy as np
import pytest
from results import as_equations, datasets, last_snapshot, line, series

from harness import Run, halocline, wait_until, written
from resuming import case_in, remove

# The field is linear, so interpolation is exact.
BLOCK = {
    "grid": {"cells": [7, 6, 9], "origin": [-1, 0, 0], "size": [2, 1, 1], "edges": {"z": "s^1.4"}},
    "physics": {"diffusivity": 1},
    "boundaries": {"default": {"value": "300 + x + 2*y + 4*z"}},
    "initial": "300 + x + 2*y + 4*z",
    "time": {"steps": 2},
}
PLANES = {"a": {"x": 0.1}, "b": {"y": 0.5}, "c": {"z": 0.37}, "top": {"z": 1}}
FURTHER = {
    "output.slices": "{a: {y: 0.4, every_steps: 7}}",
    "output.lines": "{b: {from: [0, 0], to: [1, 1]}}",
}


def further_files(run):
    assert run.files("slice_a_*.h5") and run.files("line_b.csv")
    return run.contents("slice_*", "line_*")


@pytest.mark.parametrize("ranks", [1, 6])
def test_slices_interpolate_between_centres_and_say_where_they_lie(ranks, backend):
    run = written(BLOCK | {"output": {"slices": PLANES, "extra": "flux"}}, backend, ranks=ranks)
    for name, plane in PLANES.items():
        fields = datasets(run.files(f"slice_{name}_*.h5")[-1])
        z, y, x = np.meshgrid(fields["z"], fields["y"], fields["x"], indexing="ij")
        np.testing.assert_allclose(fields["u"], 300 + x + 2 * y + 4 * z, rtol=1e-14)
        np.testing.assert_allclose(fields["flux_y"], -2, rtol=1e-10)
        ((axis, position),) = plane.items()
        expected = last_snapshot(run)["z"][-1] if name == "top" else position
        assert [*fields[axis], *fields[f"{axis}_edge"]] == [expected] * 3


def test_a_slice_wraps_around_a_periodic_axis_and_keeps_the_bits_of_a_layer_of_centres():
    slices = "{edge: {x: -1}, centres: {y: 10 + 1.5*4.5/22}}"
    run = Run("out", {"output.slices": slices}).go(ranks=2)
    u = series(run)["u"]
    np.testing.assert_allclose(series(run, "slice_edge_*")["u"][..., 0], (u[..., 0] + u[..., -1]) / 2)
    assert np.array_equal(series(run, "slice_centres_*")["u"][:, 0], u[:, 4])


def test_a_slice_mixes_neither_voids_nor_materials():
    materials = {"air": {"where": "y > 0.5 and x > 0", "void": True}, "lid": {"where": "y > 0.5"}}
    slices = {"on": {"y": 0.5}, "above": {"y": 0.51}, "below": {"y": 0.49}}
    case = BLOCK | {"materials": materials, "output": {"slices": slices, "extra": "material"}}
    run = written(case | {"time": {"steps": 0}})
    whole = last_snapshot(run)
    on, above, below = (datasets(run.folder / f"slice_{name}_000000.h5") for name in slices)
    assert np.array_equal(on["u"][:, 0, 4:], whole["u"][:, 2, 4:])
    assert np.array_equal(below["u"][:, 0], whole["u"][:, 2])
    assert np.array_equal(above["u"][:, 0], whole["u"][:, 3], equal_nan=True) and np.isnan(above["u"]).any()
    assert np.array_equal(above["material"][:, 0], whole["material"][:, 3])
    assert (below["material"] == 0).all()


def test_a_slice_beside_a_body_has_none_of_its_zeros(backend):
    case = {
        "grid": {"cells": [4, 12], "size": [1, 1.2]},
        "flow": {"viscosity": 1, "force": [8, 0], "boundaries": {"y": "no_slip"}},
        "materials": {"lid": {"where": "y > 1"}},
        "time": {"steps": 20},
        "output": {"extra": "vorticity", "slices": {"fluid": {"y": 0.99}, "body": {"y": 1.02}}},
    }
    run = written(case, backend, ranks=2)
    fluid, body = (datasets(run.folder / f"slice_{name}_000001.h5") for name in ("fluid", "body"))
    for name in ("vx", "vorticity"):
        assert np.array_equal(fluid[name][0], last_snapshot(run)[name][9]) and fluid[name].all()
        assert not body[name].any()


def test_a_line_has_the_extra_fields_of_the_cells_that_hold_its_points(backend):
    materials = {"hole": {"where": "x < -0.7", "void": True}, "good": {"where": "x > 0.15", "diffusivity": 5}}
    lines = {"a": {"from": [-0.9, 0.1, 0.1], "to": [0.9, 0.9, 0.9], "points": 4}}
    output = {"lines": lines, "extra": ["material", "conductivity", "flux"], "snapshots": False}
    rows = line(written(BLOCK | {"materials": materials, "output": output}, backend, ranks=3), "a")
    assert rows["material"][:4].tolist() == [1, 0, 2, 2]
    np.testing.assert_allclose(rows["flux_y"][:4], [np.nan, -2, -10, -10], rtol=1e-10)


def test_each_slice_has_its_own_times_even_without_snapshots():
    slices = "{a: {x: 0, every: 0.4}, b: {x: 0}, c: {x: 0, every_steps: 50}}"
    run = Run("out", {"output.slices": slices, "output.snapshots": "false", "time.dt": 0.008}).go()
    assert not run.files("snapshot*")
    np.testing.assert_allclose(series(run, "slice_a_*")["time"][:, 0], [0, 0.4, 0.8, 1])
    np.testing.assert_allclose(series(run, "slice_b_*")["time"][:, 0], [0, 0.3, 0.6, 0.9, 1])
    assert len(run.files("slice_c_*")) == 2 + run.summary["steps"] // 50


@pytest.mark.parametrize("model", [lambda case: case, as_equations], ids=["linear", "equations"])
def test_a_line_reaches_the_walls_and_is_blank_in_voids(model, backend):
    hole = {"where": "abs(x) < 0.3", "void": True, "surface": {"value": BLOCK["initial"]}}
    lines = {"across": {"from": [-1, 0.4, 0.2], "to": [1, 0.6, 0.7], "points": 11}}
    case = BLOCK | {"materials": {"hole": hole}, "output": {"lines": lines, "every_steps": 1}}
    rows = line(written(model(case), backend, ranks=2), "across")
    assert list(rows) == ["time", "x", "y", "z", "u"] and len(set(rows["time"])) == 3
    np.testing.assert_allclose(rows["x"], np.tile(np.linspace(-1, 1, 11), 3), atol=1e-15)
    exact = np.where(abs(rows["x"]) < 0.3, np.nan, 300 + rows["x"] + 2 * rows["y"] + 4 * rows["z"])
    np.testing.assert_allclose(rows["u"], exact, atol=0.2)
    np.testing.assert_allclose(rows["u"][[0, 1, 9, 10]], exact[[0, 1, 9, 10]], rtol=1e-13)


def test_a_line_through_a_flow_has_the_values_of_probes(backend):
    case = {
        "grid": {"cells": [15, 14]},
        "flow": {"viscosity": 0.05, "boundaries": {"y_max": {"velocity": [1, 0]}, "default": "no_slip"}},
        "fields": {"T": {"diffusivity": 0.01, "initial": "300 + x"}},
        "time": {"end": 0.2},
        "output": {
            "lines": {"up": {"from": [0.3, 0], "to": [0.3, 1], "points": 5}},
            "probes": {"a": [0.3, 0.75]},
        },
    }
    run = written(case, backend)
    rows = line(run, "up")
    assert list(rows) == ["time", "x", "y", "T", "vx", "vy", "p"]
    assert (rows["vx"][-5], rows["vx"][-1]) == (0, 1)
    for name in ("T", "vx", "vy", "p"):
        assert rows[name][-2] == run.history[-1][f"a.{name}"]


@pytest.mark.parametrize("lost", [[], ["slice_a_00001[45].h5"]], ids=["kept", "lost"])
def test_a_resume_gives_the_same_slices_and_lines(lost):
    run = case_in("out", FURTHER).go()
    expected = further_files(run)
    remove(run, "summary.json", "snapshot_000005.h5", *lost)
    if lost:
        (run.folder / "line_b.csv").write_bytes(expected["line_b.csv"][:-999])
    assert "step 90" in run.go("--resume", ranks=2).result.stdout
    assert further_files(run) == expected and not run.result.stderr


def test_slices_and_rows_that_a_resume_does_not_repeat_are_kept():
    run = case_in("out", FURTHER).go()
    before = further_files(run)
    remove(run, "summary.json", "snapshot_000005.h5")
    run.go("--resume", values={"time.steps": 95})
    after = further_files(run)
    assert after["line_b.csv.superseded"] == before["line_b.csv"]
    assert after["slice_a_000015.h5.superseded"] == before["slice_a_000015.h5"]
    assert line(run, "b")["time"][-1] == series(run, "slice_a_*.h5")["time"][-1, 0] == run.summary["time"]
    assert len(line(run, "b")["time"]) == 600


@pytest.mark.parametrize(
    "edit",
    [lambda text: re.sub(rb"(\.\d{3})\d+", rb"\1", text), lambda text: text.replace(b"\n", b"\r\n")],
    ids=["shorter", "longer"],
)
def test_a_line_that_is_saved_during_the_run_is_kept_aside(edit):
    run = case_in("out", FURTHER | {"time.steps": 10**7, "output.snapshots": False, "output.slices": ""})
    path, edited = run.folder / "line_b.csv", run.folder / "line_b.csv.edited"
    with run.start() as process:
        try:
            wait_until(lambda: path.exists() and path.read_bytes().count(b"\n") > 200)
            saved = edit(path.read_bytes())
            (run.folder / "saving").write_bytes(saved)
            (run.folder / "saving").replace(path)
            wait_until(lambda: edited.exists() and path.exists() and path.stat().st_size > 999, seconds=20)
        finally:
            process.terminate()
        assert "was changed during the run" in process.communicate()[0]
    assert edited.read_bytes() == saved
    assert len(line(run, "b")["time"]) % 100 == 0


@pytest.mark.parametrize("void", ["x > 0.5", "x < 0.5"])
def test_a_slice_on_the_face_of_a_void_has_the_conductivity_of_the_other_cell(void):
    case = {
        "grid": {"cells": [10, 2]},
        "physics": {"conductivity": 2},
        "materials": {"gap": {"where": void, "void": True}},
        "initial": 1,
        "time": {"steps": 1},
        "output": {"extra": "conductivity", "slices": {"face": {"x": 0.5}}},
    }
    assert (datasets(written(case).files("slice_face_*.h5")[-1])["conductivity"] == 2).all()


def test_removing_a_key_of_an_average_that_is_off_leaves_it_off():
    run = written(BLOCK | {"output": {"average": "never"}})
    assert not run.go("--overwrite", values={"output.average.from": ""}).files("average*")


def test_a_finished_run_gets_a_new_slice_and_line_but_none_may_move():
    run = case_in("out").go().go("--resume", values=FURTHER)
    assert len(run.files("slice_a_*")) == 1 and set(line(run, "b")["time"]) == {run.summary["time"]}
    for key, value in {"output.slices.a.y": 0.5, "output.lines.b.to": "[1, 0]"}.items():
        assert "it has moved" in run.go("--resume", values=FURTHER | {key: value}, expect=2).result.stderr


def test_a_slice_and_a_line_go_on_after_a_resume_without_them_unless_they_have_moved():
    for name, values in {
        "same": {},
        "moved": {"output.slices.a.y": 0.5, "output.lines.b.to": "[1, 0]"},
    }.items():
        case_in(name, FURTHER | {"output.snapshots": "false", "time.steps": 30}).go()
        plain = case_in(name, {"output.snapshots": "false", "checkpoint.every_steps": 10})
        plain.go("--resume", values={"time.steps": 50})
        run = plain.go("--resume", values=FURTHER | values)
        assert len(run.files("slice_a_*.h5")) == (10 if values else 6 + 10)
        assert len(line(run, "b")["time"]) == (300 if values else 600)
        assert len(run.files("*.superseded")) == (7 if values else 0)


def test_a_deleted_slice_leaves_the_list_of_a_finished_run():
    run = case_in("out", FURTHER).go()
    remove(run, "slice_a_000003.h5")
    listed = (run.go("--resume").folder / "slice_a.xdmf").read_text()
    assert "slice_a_000003" not in listed and "slice_a_000004" in listed


def test_overwrite_removes_the_earlier_run_s_slices_but_no_file_of_the_user():
    run = case_in("out", FURTHER).go()
    own = ["average.h5", "line_mine.csv", "slice_mine_000000.h5", "units.json"]
    for name in own:
        (run.folder / name).write_text("mine")
    case_in("out").go("--overwrite")
    assert run.contents("average*", "line_*", "slice_*", "units*") == dict.fromkeys(own, b"mine")


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ("slices={a: {x: 2}}", "x = 2 is outside the domain"),
        ("slices={a: {z: 0}}", "output.slices.a.z (from --set): unknown key"),
        ("slices={a: {x: 0, y: 11}}", "not both"),
        ("slices={a: {every: 1}}", "give the position of the slice"),
        ("slices={../a: {x: 0}}", "part of a file's name"),
        ("slices={a: {x: 0, every: 1e-9}}", "output.slices.a.every (from --set): this gives 1e+09 outputs"),
        ("lines={a: {from: [0, 11]}}", "output.lines.a.to"),
        ("lines={a: {from: [0, 11], to: [0, 11]}}", "has no length"),
        ("lines={a: {from: [0, 11], to: [1, 11], points: 1}}", "output.lines.a.points"),
    ],
)
def test_bad_slices_and_lines_are_refused(setting, complaint):
    assert complaint in halocline("check", "small.yaml", "--set", f"output.{setting}", expect=2).stderr
