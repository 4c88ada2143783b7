"""`until_steady` stops only when the change still to come is within its tolerance."""

import numpy as np
import pytest

from harness import Run, written

# A passage of one cell that winds through 21 rows.
ROW = "floor(y*21)"
PASSAGE = f"mod({ROW}, 2) == 0 or (mod({ROW}, 4) == 1 and x > 20/21) or (mod({ROW}, 4) == 3 and x < 1/21)"
MAZE = {
    "grid": {"cells": [21, 21]},
    "physics": {"diffusivity": PASSAGE},
    "boundaries": {"default": "insulated", "x_min": [{"where": "y < 1/21", "value": 1}, {"flux": 0}]},
    "initial": 0,
    "output": {"probes": {"far": [20.5 / 21, 20.5 / 21]}},
}

SLOW_SOURCE = {
    "grid": {"cells": [1000, 1]},
    "physics": {"conductivity": "if(x < 0.5, 1, 1e-6)", "source": "(x > 0.5) * 2e-6"},
    "boundaries": {"x_min": {"value": 300}, "x_max": {"flux": 0}},
    "initial": 300,
    "time": {"scheme": "rkl2", "end": 1e7, "until_steady": 1e-6},
}


@pytest.mark.parametrize("scheme", ["rkl2", "implicit", pytest.param("euler", marks=pytest.mark.long)])
def test_a_maze_fills_to_its_far_end(scheme, backend):
    run = written(MAZE | {"time": {"scheme": scheme, "end": 1e4, "until_steady": 1e-2}}, backend)
    assert run.summary["stop_reason"] == "steady"
    assert 1e-4 < 1 - run.history[-1]["far"] < 1e-2


@pytest.mark.long
def test_so_does_a_maze_with_a_flow():
    physics = {"diffusivity": PASSAGE, "velocity": [0, 0]}
    run = written(MAZE | {"physics": physics, "time": {"end": 1e4, "until_steady": 0.1}})
    assert run.summary["stop_reason"] == "steady" and run.history[-1]["far"] > 0.9


@pytest.mark.long
def test_a_flow_that_holds_the_field_back_is_not_mistaken_for_steady():
    """The outlet's value must diffuse upstream, which takes exp(v L / D) times as long as the flow does."""
    case = {
        "grid": {"cells": [20, 1]},
        "physics": {"diffusivity": 0.12, "velocity": [1, 0]},
        "boundaries": {"x_min": {"flux": 0}, "x_max": {"value": 1}},
        "initial": 0,
        "time": {"end": 1e4, "until_steady": 0.05},
    }
    run = written(case)
    assert run.summary["stop_reason"] == "steady" and run.history[-1]["min"] > 0.95


def test_a_slow_source_beside_a_good_conductor_gives_its_rise_also_across_a_resume():
    whole = written(SLOW_SOURCE)
    assert whole.summary["stop_reason"] == "steady" and "implicit steps took over" in whole.result.stdout
    assert whole.history[-1]["max"] == pytest.approx(300.25, abs=2e-6)
    broken = Run("broken", {"compute.backend": "cpu", "checkpoint.every_steps": 30}, "written.yaml").go()
    for file in [*broken.files("summary.json"), broken.files("snapshot_*.h5")[-1]]:
        file.unlink()
    assert "Resuming from checkpoint" in broken.go("--resume").result.stdout
    assert broken.summary["checksum"] == whole.summary["checksum"]


@pytest.mark.parametrize(
    ("physics", "last"), [({"decay": -1e-3}, np.e), ({"source": 1e-9}, 1 + 1e-6)], ids=["growth", "source"]
)
def test_a_field_that_goes_on_rising_runs_to_its_end(physics, last):
    case = {"grid": {"cells": [16, 1]}, "physics": {"diffusivity": 1} | physics, "initial": 1}
    run = written(case | {"time": {"scheme": "rkl2", "end": 1e3, "until_steady": 1e-2}})
    assert run.summary["stop_reason"] == "end" and "before it was steady" in run.result.stderr
    assert run.history[-1]["mean"] - 1 == pytest.approx(last - 1, rel=1e-3)


def test_a_case_that_leaves_no_memory_for_the_confirming_solve_runs_with_a_warning(faults):
    case = {
        "grid": {"cells": [1200, 1100]},
        "physics": {"conductivity": "1 + x*y", "decay": 1e7},
        "boundaries": {"default": {"value": 0}},
        "initial": 1,
        "time": {"end": 1, "until_steady": 1e-2},
        "output": {"snapshots": False},
    }
    roomy = written(case)
    summary = roomy.summary
    assert "no memory" not in roomy.result.stderr
    tight = written(case, env=faults(mebibytes=200))
    assert "no memory for the solve that confirms the stop" in tight.result.stderr
    assert tight.summary["stop_reason"] == "steady" and tight.summary["checksum"] == summary["checksum"]


def warm_bump(contrast, time):
    """It fades to 300."""
    return {
        "grid": {"cells": [20, 1]},
        "physics": {"diffusivity": f"if(abs(x - 0.5) < 0.3, {contrast}, 1)"},
        "boundaries": {"x": {"value": 300}},
        "initial": "300 + 1e-3*sin(pi*x)",
        "time": {"end": 1000} | time,
    }


@pytest.mark.parametrize(
    "time", [{"scheme": "rkl2"}, {"scheme": "implicit"}, {"scheme": "implicit", "dt": 0.01}]
)
def test_the_tolerance_holds_for_a_small_rise_on_an_offset_at_a_high_contrast(time):
    run = written(warm_bump(1e6, time | {"until_steady": 1e-6}))
    assert run.summary["stop_reason"] == "steady" and not run.result.stderr
    assert run.history[-1]["max"] - 300 < 1e-9


def test_steps_that_rounding_stops_short_of_the_tolerance_say_how_far():
    run = written(warm_bump(100, {"until_steady": 1e-8}))
    share = float(run.result.stderr.split("rounding stopped the steps with ")[1].split()[0])
    assert run.summary["stop_reason"] == "steady"
    assert share == pytest.approx((run.history[-1]["max"] - 300) / 1e-3, rel=0.15)


def test_implicit_steps_with_a_flow_settle_as_closely_as_explicit_ones():
    def settled(scheme):
        case = {
            "grid": {"cells": [40, 1]},
            "physics": {"diffusivity": 0.05, "velocity": [1, 0]},
            "boundaries": {"x_min": {"value": 0}, "x_max": {"value": 1}},
            "initial": 0,
        }
        run = written(case | {"time": {"scheme": scheme, "end": 30, "until_steady": 1e-8}})
        assert run.summary["stop_reason"] == "steady"
        return run.field()

    np.testing.assert_allclose(settled("implicit"), settled("rk3"), rtol=0, atol=2e-8)


def test_implicit_steps_settle_where_a_surface_passes_through_the_centres_of_cells():
    case = {
        "grid": {"cells": [30, 15], "size": [2, 1]},
        "physics": {"diffusivity": 0.02},
        "materials": {
            "pin": {"where": "hypot(x - 0.7, y - 0.5) < 0.2", "void": True, "surface": {"value": 300}}
        },
        "boundaries": {"default": "insulated", "x_min": {"value": 301}},
        "initial": 300,
    }
    steady = written(case | {"time": {"scheme": "steady"}}).field()
    run = written(case | {"time": {"scheme": "implicit", "end": 1e4, "until_steady": 1e-6}})
    assert run.summary["stop_reason"] == "steady"
    np.testing.assert_allclose(run.field(), steady, rtol=0, atol=1e-6)


def test_a_flow_that_a_dam_stops_does_not_keep_the_run_from_settling():
    case = {
        "grid": {"cells": [20, 10], "size": [2, 1]},
        "physics": {"diffusivity": 0.03, "velocity": [1, 0]},
        "materials": {"dam": {"where": "abs(x - 1) < 0.1", "void": True}},
        "boundaries": {"default": "insulated", "x_min": {"value": 301}},
        "initial": "300 + y",
        "time": {"end": 1000, "until_steady": 1e-3},
    }
    run = written(case)
    assert run.summary["stop_reason"] == "steady"
    assert np.abs(run.field()[:, :9] - 301).max() < 1e-3 and np.abs(run.field()[:, 11:] - 300.5).max() < 1e-3


def test_a_flow_that_circles_without_conduction_is_not_steady_while_it_still_mixes():
    rows = ["########", "#.######", "..####..", *["........"] * 3, "##...###", "########"]
    np.save("rock.npy", np.array([[cell == "#" for cell in row] for row in rows], np.uint8))
    case = {
        "grid": {"cells": [8, 8]},
        "physics": {"stream_function": "x + 0.3*y"},
        "materials": {"rock": {"where": {"file": "rock.npy", "label": 1}, "void": True}},
        "initial": "300 + random(1)",
    }
    late = written(case | {"time": {"end": 4000}}).field()
    run = written(case | {"time": {"end": 4000, "until_steady": 1e-3}})
    assert run.summary["stop_reason"] == "steady"
    np.testing.assert_allclose(run.field(), late, rtol=0, atol=1e-3)
