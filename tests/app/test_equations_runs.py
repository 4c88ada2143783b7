"""What a user meets in cases with equations: outputs, messages, resumes, the cache and the examples."""

import json
import os
import re
from pathlib import Path

import h5py
import numpy as np
import pytest
from equations import centres, changed, values
from scipy.special import erf

from harness import Run, column, example, halocline, plot, read_study, written

PAIR = {
    "constants": {"rate": 3},
    "grid": {"cells": [23, 17]},
    "fields": {
        "A": {"diffusivity": 0.02, "source": "-rate*A*B", "initial": "1 + random(1)"},
        "B": {
            "diffusivity": "0.01*(1 + A)",
            "source": "rate*A*B - B^2",
            "initial": "x",
            "boundaries": {"x_min": {"value": "sin(9*t)^2"}, "x_max": {"flux": "-A*B/9"}},
        },
    },
    "materials": {"grain": {"where": "hypot(x - 0.5, y - 0.5) < 0.2", "A": {"void": True}}},
    "time": {"end": 0.3},
}
MELT = {
    "tables": {"k": [[300, 0.1], [400, 0.3]]},
    "grid": {"cells": [9, 8, 7]},
    "physics": {
        "conductivity": "k(u)",
        "heat_capacity": "1 + u/300",
        "latent_heat": {"value": 20, "between": [301, 303]},
        "source": "900*exp(-((x - 3*t)^2 + y^2 + z^2)/0.2)",
    },
    "boundaries": {"default": "insulated", "z_max": {"emissivity": 0.01, "ambient": 290}},
    "initial": "300 + random(1)",
    "time": {"end": 0.3},
}
STIRRED = changed(
    PAIR,
    flow={
        "viscosity": 0.05,
        "boundaries": {"x": "no_slip"},
        "buoyancy": [{"field": name, "gravity": [0, -1], "expansion": 2} for name in "AB"],
    },
)
BAR = {"grid": {"cells": [10, 1]}, "physics": {"diffusivity": 1}, "initial": 1, "time": {"end": 2}}


def saved(case):
    Path("case.yaml").write_text(json.dumps(case))
    return "case.yaml"


def test_each_field_has_its_dataset_and_its_columns():
    case = changed(PAIR, output={"probes": {"edge": [0.1, 0.1]}})
    case["fields"]["A"]["exact"] = 0
    run = written(case)
    row, a, b = run.history[-1], values(run, "A"), values(run, "B")
    assert np.isnan(a).any() and not np.isnan(b).any()
    assert (row["A.min"], row["B.max"]) == (np.nanmin(a), b.max())
    assert row["A.max_error"] == run.summary["fields"]["A"]["error"]["max"] == np.nanmax(a)
    assert row["B.balance.stored"] == pytest.approx(b.mean())
    assert row["B.material.grain.max"] == b[np.isnan(a)].max()
    assert {"A.l2_error", "edge.A", "edge.B", "B.balance.x_max"} < set(row) and "min" not in row
    listing = (run.folder / "snapshots.xdmf").read_text()
    assert 'Name="A"' in listing and 'Name="B"' in listing
    plot(run.folder)
    plot(run.files("snapshot_*.h5")[-1], "--field", "B")


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("fields.A.source", "A*C", "fields.A.source"),
        ("fields.A.initial", "B", "fields.A.initial"),
        ("fields.A.heat_capacity", "B", "fields.A"),
        ("fields.A.colour", 1, "fields.A.colour"),
        ("fields.t", "{diffusivity: 1}", "reserved"),
        ("fields.time", "{diffusivity: 1}", "another meaning"),
        ("fields.rate", "{diffusivity: 1}", "a field has this name too"),
        ("fields.C", "{diffusivity: 1}", "fields.C.initial"),
        ("initial", 1, "each has its own"),
        ("physics.source", 1, "each has its own"),
        ("physics.velocity", "[A, 0]", "physics.velocity"),
        ("materials.grain.conductivity", 1, "goes under a field's name"),
        ("materials.grain.where", "A > 1", "materials.grain.where"),
        ("fields.A.boundaries.x", "periodic", "another field has walls along x"),
        ("fields.A.latent_heat", "{value: 1, between: [2, 1]}", "latent_heat.between"),
        ("fields.A.latent_heat", "{value: -1, between: [1, 2]}", "latent_heat.value"),
        ("fields.B.boundaries.x_max", "{emissivity: 1.5, ambient: 300}", "from 0 to 1"),
        ("fields.B.boundaries.x_max", "{emissivity: 1, ambient: -20}", "kelvin"),
        ("fields.B.boundaries.x_max", "{emissivity: 1}", "ambient"),
        ("fields.B.diffusivity", "A - 1.5", "fields.B.diffusivity"),
        ("time", "{scheme: steady}", "depends on t"),
    ],
)
def test_bad_input_is_refused(key, value, message):
    assert message in halocline("check", saved(PAIR), "--set", f"{key}={value}", expect=2).stderr


def test_one_field_too_many_is_refused():
    case = {"grid": {"cells": [2, 2]}, "fields": {f"c{n}": {"diffusivity": 1} for n in range(33)}}
    assert "from 1 to 32 fields" in halocline("check", saved(case | {"time": {"end": 1}}), expect=2).stderr


def test_a_constant_that_is_named_u_stays_a_constant():
    run = written(changed(BAR, constants={"u": 3}, physics={"source": "u"}))
    assert values(run) == pytest.approx(7)


@pytest.mark.parametrize("scheme", ["euler", "rkl2", "implicit"])
@pytest.mark.parametrize(
    ("key", "keys"),
    [
        (
            "physics.diffusivity",
            {"physics": {"diffusivity": "1e-9*if(x > 0.7 and x < 0.8, u, 1)", "source": -1}},
        ),
        ("physics.source", {"physics": {"source": "-1 + 0*sqrt(u + 9*(x < 0.7 or x > 0.8))"}}),
        ("physics.decay", {"physics": {"decay": "0*log(1 - t + 9*(x < 0.7 or x > 0.8) + 0*u)"}}),
    ],
)
def test_invalid_data_stop_the_run_with_the_key_the_place_and_the_time(key, keys, scheme, backend):
    run = written(changed(BAR, time={"scheme": scheme, "dt": 0.004}, **keys), backend, expect=1)
    assert key in run.result.stderr and "x = 0.75" in run.result.stderr
    assert float(re.search(r"and t = ([\d.]+)", run.result.stderr)[1]) == pytest.approx(1, abs=0.005)
    assert run.summary["time"] == pytest.approx(1, abs=0.009)
    assert np.isfinite(column(run, "mean")).all()


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_wall_that_leaves_its_domain_stops_automatic_steps(ranks):
    walls = {"x_min": "insulated", "x_max": {"flux": "1e-3*u*sqrt(0.5 - t)"}}
    run = written(changed(BAR, boundaries=walls), expect=1, ranks=ranks)
    assert "boundaries.x_max: at x = 0.95" in run.result.stderr
    assert run.summary["time"] == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("scheme", ["euler", "rkl2", "implicit"])
def test_a_solution_that_ends_in_a_pole_is_not_passed(scheme):
    case = changed(BAR, physics={"diffusivity": 0, "source": "u^2"}, time={"scheme": scheme})
    assert written(case, expect=3).summary["time"] == pytest.approx(1, abs=0.1)


def test_a_given_step_that_turns_unstable_stops_the_run():
    case = changed(
        BAR, physics={"diffusivity": "u", "source": 1}, initial="1 + random(1)/1e9", time={"dt": 0.003}
    )
    run = written(case, expect=1)
    assert "time.dt" in run.result.stderr and "unstable" in run.result.stderr
    assert run.history[-1]["max"] - run.history[-1]["min"] < 1e-6
    assert "unstable" in written(changed(case, time={"dt": 0.006}), expect=2).result.stderr


def test_check_tells_the_fields_and_the_step():
    report = halocline("check", saved(PAIR)).stdout
    assert "B from 0.0217391 to 0.978261" in report and "following the solution" in report


RESUMED = {
    "euler": PAIR,
    "rkl2": changed(PAIR, time={"scheme": "rkl2"}),
    "implicit": changed(PAIR, time={"scheme": "implicit"}),
    "a given step in single": changed(PAIR, time={"dt": 0.002}, compute={"precision": "single"}),
    "stiff reactions": changed(PAIR, constants={"rate": 900}, time={"scheme": "implicit", "dt": 0.012}),
    "a melt": MELT,
    "an implicit melt": changed(MELT, time={"scheme": "implicit", "dt": 0.01}),
    "a flow that changes": changed(
        PAIR,
        physics={"velocity": [0, "cos(9*t)"]},
        materials={"grain": {"where": "x < 0.2", "A": {"decay": 2}}},
    ),
    "a computed flow": changed(STIRRED, time={"dt": 0.004}),
    "an implicit computed flow": changed(STIRRED, time={"scheme": "implicit", "dt": 0.01}),
}


@pytest.mark.parametrize("name", RESUMED)
def test_a_resume_on_other_ranks_gives_the_same_bytes(name, backend):
    case = changed(RESUMED[name], output={"every": 0.1}, checkpoint={"every_steps": 7, "keep": 999})
    run = Run("out", {"compute.backend": backend}, saved(case)).go()
    results, checkpoints = run.results(), run.files("checkpoint_*.h5")
    for file in (run.folder / "summary.json", *run.files("snapshot_*.h5")[1:], *checkpoints[1:]):
        file.unlink()
    assert "Resuming from checkpoint" in run.go("--resume", ranks=3).result.stdout
    assert run.results() == results


@pytest.mark.parametrize("case", [PAIR, MELT, STIRRED, changed(MELT, time={"scheme": "implicit"})])
def test_a_finished_run_goes_on_from_its_last_snapshot(case):
    case = saved(changed(case, output={"every": 0.1}, checkpoint="never"))
    parts = Run("parts", {}, case).go(values={"time.end": 0.1}).go("--resume")
    assert parts.contents("history.csv") == Run("whole", {}, case).go().contents("history.csv")


def test_a_run_that_stopped_as_steady_goes_on_only_for_a_lower_tolerance():
    field = {"diffusivity": 1, "source": "1 - A^2", "initial": "0.1*sin(2*pi*x)"}
    time = {"end": 1000, "until_steady": 1e-3, "scheme": "implicit"}
    run = written({"grid": {"cells": [16, 16]}, "fields": {"A": field}, "time": time})
    results = run.results()
    (run.folder / "summary.json").unlink()
    assert run.go("--resume").summary["stop_reason"] == "steady"
    assert run.results() == results
    lower = {"time.until_steady": 1e-7}
    resumed = run.go("--resume", values=lower).history[-1]
    assert resumed == run.go("--overwrite", values=lower).history[-1]


@pytest.mark.parametrize("source", [0, "-1e-3*u^2"])
def test_the_warning_of_a_long_step_outlasts_a_resume(source):
    case = {
        "grid": {"cells": [16, 16]},
        "physics": {"diffusivity": 1, "source": source},
        "initial": "sin(2*pi*x)",
        "time": {"end": 2, "dt": 0.2, "scheme": "implicit"},
        "output": {"every": 0.2},
        "checkpoint": {"every_steps": 5, "keep": 9},
    }
    run = written(case)
    results, warning = run.results(), run.result.stderr
    assert "the field at t = 0.2 may be off" in warning
    for file in (
        run.folder / "summary.json",
        *run.files("snapshot_*.h5")[6:],
        *run.files("checkpoint_*.h5")[1:],
    ):
        file.unlink()
    assert "step 5" in run.go("--resume", ranks=2).result.stdout
    assert run.result.stderr == warning
    assert run.results() == results


def test_a_step_of_too_many_stages_is_refused():
    case = saved(changed(PAIR, time={"scheme": "rkl2", "dt": 1e16, "end": 1e16}))
    assert "takes more than 1e+07 stages" in halocline("check", case, expect=2).stderr


@pytest.mark.parametrize(
    "change",
    [
        {"constants.rate": 4},
        {"fields.B.source": "rate*A*B - A^2"},
        {"fields.B.boundaries.x_max.flux": "-B*B/9"},
        {"fields.A.latent_heat": "{value: 1, between: [1, 2]}"},
        {"fields.C": "{diffusivity: 1, initial: 0}"},
    ],
)
def test_other_equations_cannot_resume_it(change):
    run = Run("out", {"time.end": 0.01}, saved(PAIR)).go()
    assert "cannot resume" in run.go("--resume", values=change | {"time.end": 0.02}, expect=2).result.stderr


def test_a_study_finds_the_same_bits():
    halocline("scale", "strong", saved(PAIR), "--ranks", "1,2", "--repeats", 1, "--output", "study")
    assert len({row["checksum"] for row in read_study("study").values()}) == 1


@pytest.mark.parametrize("precision", ["double", "single"])
def test_a_spot_that_moves_over_a_large_wall_delivers_its_integral(precision, backend):
    """The wall has enough faces for the device to evaluate it, and the spot leaves it over an edge."""
    case = {
        "grid": {"cells": [49, 45, 3]},
        "physics": {"diffusivity": 1e-3},
        "boundaries": {
            "default": "insulated",
            "z_max": {"flux": "exp(-((x - 0.5 - t)^2 + (y - 0.5)^2)/0.1^2)"},
        },
        "initial": 0,
        "time": {"end": 0.55, "dt": 0.005},
        "compute": {"precision": precision},
    }
    x, y = centres(49) - 0.5, centres(45) - 0.5
    passed = 0.05 * np.sqrt(np.pi) * (erf(x / 0.1) - erf((x - 0.55) / 0.1))
    run = written(case, backend, env=os.environ | {"HALOCLINE_CACHE": "cache"})
    expected = passed.mean() * np.exp(-((y / 0.1) ** 2)).mean()
    assert run.history[-1]["mean"] == pytest.approx(expected, rel=1e-12 if precision == "double" else 1e-6)
    assert written(case, ranks=3).summary["checksum"] == run.summary["checksum"]
    assert not Path("cache").exists()


def with_cache(folder, case=PAIR, **options):
    environment = os.environ | {"HALOCLINE_CACHE": str(folder)}
    return written(case, "gpu", env=environment, **options).summary["checksum"]


@pytest.mark.gpu
def test_a_sweep_over_constants_and_grids_compiles_once():
    with_cache("cache", ranks=3)
    kernels = {file: file.stat().st_mtime_ns for file in Path("cache").iterdir()}
    with_cache("cache", changed(PAIR, constants={"rate": 2.71}, grid={"cells": [40, 31]}), ranks=3)
    assert kernels and {file: file.stat().st_mtime_ns for file in Path("cache").iterdir()} == kernels


@pytest.mark.gpu
def test_a_cache_may_be_off_unwritable_or_damaged():
    case = changed(BAR, physics={"source": "-u^2"}, time={"end": 0.1})
    expected = written(case).summary["checksum"]
    assert {with_cache(folder, case) for folder in ("", "small.yaml/cache", "cache")} == {expected}
    for file in Path("cache").iterdir():
        os.truncate(file, file.stat().st_size // 2)
    assert with_cache("cache", case) == expected


def test_the_gray_scott_example_grows_a_pattern():
    run = example("gray_scott", {"grid": "{cells: [96, 96], size: [1, 1]}", "time.end": 3000})
    assert 0.2 < (values(run, "B") > 0.2).mean() < 0.8


def test_the_weld_example_has_a_melt_pool_behind_its_spot():
    run = example("laser_weld", {"grid.cells": "[50, 15, 10]", "time.end": 0.03})
    with h5py.File(run.files("snapshot_*.h5")[-1]) as file:
        pool = file["x"][:][file["u"][0, -1, 0] > 1700]
    assert pool.min() < 0.05 * 0.03 - 2e-4 and 0.05 * 0.03 < pool.max() < 0.05 * 0.03 + 4e-4
    assert run.history[-1]["balance.z_max"] == pytest.approx(300 * 0.35 / 2, rel=0.02)


@pytest.mark.long
def test_the_salt_finger_example_carries_salt_down_through_a_stable_layer():
    def salt_below(diffusivity):
        sizes = {"grid": "{cells: [24, 96], size: [0.25, 1]}", "fields.S.diffusivity": diffusivity}
        run = example("salt_fingers", sizes | {"time.end": 0.008})
        return values(run, "S")[:24].mean(), run.history[-1]["flow.kinetic_energy"]

    (fingers, stirring), (_, calm) = salt_below(0.05), salt_below(1)
    assert fingers > 0.02 and stirring > 1e3 * calm
