"""A case that will mislead gets a warning, from `check` and from `run` alike. A correct one stays quiet."""

import json
from pathlib import Path

import pytest

from harness import INSULATED, ROOT, halocline, written

SQUARE = {"grid": {"cells": [20, 20]}, "physics": {"conductivity": 1}, "initial": 0, "time": {"end": 1e-3}}
BAR = SQUARE | {"grid": {"cells": [10, 1]}}
OFFSET = BAR | {"grid": {"cells": [200, 1]}, "initial": 300, "compute": {"precision": "single"}}


def ends(first, second=INSULATED):
    return {"boundaries": {"x_min": first, "x_max": second}}


def physics(**keys):
    return {"physics": {"conductivity": 1} | keys}


def checked(case):
    Path("checked.yaml").write_text(json.dumps(case))
    return halocline("check", "checked.yaml").stderr


MISLEADING = {
    "missed_source": (
        SQUARE | physics(source="hypot(x - 0.5, y - 0.5) < 0.02"),
        "physics.source: a layer or spot",
    ),
    "doubled_source": (SQUARE | physics(source="hypot(x - 0.5, y - 0.5) < 0.04"), "sees 2 times its amount"),
    "missed_layer": (BAR | physics(conductivity="if(abs(x - 0.5) < 0.01, 0.01, 1)"), "thinner than a cell"),
    "missed_capacity": (BAR | physics(heat_capacity="1 + 99*(x > 0.99)"), "physics.heat_capacity: a layer"),
    "missed_decay": (BAR | physics(decay="abs(x - 0.5) < 0.01"), "physics.decay: a layer"),
    "missed_initial": (SQUARE | {"initial": "300 + (abs(y - 0.5) < 0.01)"}, "initial: a layer"),
    "missed_jet": (SQUARE | physics(velocity=["abs(y - 0.5) < 0.01", 0]), "physics.velocity: a layer"),
    "missed_part": (
        SQUARE | ends([{"where": "abs(y - 0.5) < 0.02", "flux": 25}, INSULATED]),
        "x_min, part 1: a layer",
    ),
    "part_elsewhere": (
        SQUARE | ends([{"where": "y > 5", "value": 1}, INSULATED]),
        "part 1: this part applies to no face",
    ),
    "missed_flash": (
        SQUARE | ends({"flux": "abs(y - 0.5) < 0.02 and t > 1.2e-4 and t < 1.2001e-4"}),
        "boundaries.x_min: at t = 0.00012",
    ),
    "dead_transfer": (
        BAR | physics(conductivity="x < 0.9") | ends(INSULATED, {"transfer": 100, "ambient": 0}),
        "x_max: the wall touches nothing that conducts",
    ),
    "dead_value": (
        BAR | physics(conductivity="x > 0.1") | ends({"value": 1}),
        "x_min: the wall touches nothing",
    ),
    "dead_part": (
        SQUARE | physics(conductivity="y < 0.5") | ends([{"where": "y > 0.6", "flux": 1}, {"value": 0}]),
        "part 1: the wall touches nothing",
    ),
    "dead_stretch": (
        SQUARE | physics(conductivity="y < 0.5") | ends({"flux": "exp(-((y - 0.8)/0.1)^2)"}),
        "of its flux falls where the wall touches nothing",
    ),
    "heated_inert": (
        BAR | physics(conductivity="x < 0.5", source=1),
        "5 cells (first at x = 0.55, y = 0.5) with a conductivity of 0",
    ),
    "lost_source": (
        BAR | physics(conductivity="x < 0.5", heat_capacity="x < 0.5", source=1),
        "it is lost in 5 cells",
    ),
    "building": (
        SQUARE | physics(conductivity="abs(x - 0.5) > 0.2 or y > 0.5", velocity=[1, 0]),
        "the flow goes through 80 cells",
    ),
    "inflow_at_flux": (
        BAR | physics(velocity=[-1, 0]) | ends(INSULATED) | {"time": {"end": 0.1}},
        "x_max: the flow enters here, but a flux gives it no value",
    ),
    "inflow_at_transfer": (
        BAR | physics(velocity=[1, 0]) | ends({"transfer": 1, "ambient": 1}) | {"time": {"end": 0.1}},
        "or a total_flux",
    ),
}

FREEZING = {
    "euler": OFFSET | ends({"value": 301}, {"value": 300}) | {"time": {"end": 2}},
    "rk3": OFFSET | ends({"value": 301}, {"value": 300}) | {"time": {"end": 2, "scheme": "rk3"}},
    "rkl2": OFFSET | ends({"value": 301}, {"value": 300}) | {"time": {"end": 10, "scheme": "rkl2"}},
    "later": OFFSET | ends({"value": "300 + (t > 1)"}, {"value": 300}) | {"time": {"end": 3}},
    "slow_cooling": OFFSET | ends({"transfer": 1e-3, "ambient": 0}) | {"time": {"end": 100}},
    "short_cooling": OFFSET | ends({"transfer": 1e-4, "ambient": 290}) | {"time": {"end": 100}},
    "lost_source": OFFSET
    | physics(source=0.1)
    | {"grid": {"cells": [64, 1]}, "initial": "300 + 100*(x < 0.5)", "time": {"end": 100}},
    "double": BAR | ends({"value": "1e15 + 1"}, {"value": 1e15}) | {"initial": 1e15, "time": {"end": 2}},
}

SOUND = {
    "offset_in_double": OFFSET | ends({"value": 301}, {"value": 300}) | {"time": {"end": 2}, "compute": {}},
    "single_without_offset": OFFSET | ends({"value": 1}, {"value": 0}) | {"initial": 0, "time": {"end": 2}},
    "pores": SQUARE | physics(conductivity="random(1) > 0.3") | ends({"value": 1}, {"value": 0}),
    "laser_that_leaves": SQUARE | ends({"flux": "exp(-((y - t)/0.1)^2)"}) | {"time": {"end": 2}},
    "later_part": SQUARE | ends([{"where": "t > 5", "flux": 1}, INSULATED]),
    "inlet_and_outlet": BAR
    | physics(velocity=[1, 0], conductivity=0)
    | ends({"total_flux": 1})
    | {"time": {"end": 1}},
    "flow_along_walls": SQUARE
    | physics(stream_function="sin(pi*x)*sin(pi*y)")
    | ends(INSULATED)
    | {"time": {"end": 1e4}},
    "source_without_conduction": BAR | physics(conductivity=0, source=1, velocity=[1, 0]),
    "switched_off": SQUARE | {"constants": {"Q": 0}} | physics(source="Q*(hypot(x - 0.5, y - 0.5) < 0.02)"),
}


@pytest.mark.parametrize("name", MISLEADING)
def test_a_misleading_case_is_warned_of(name):
    case, message = MISLEADING[name]
    assert message in checked(case)


@pytest.mark.parametrize("name", ["missed_part", "dead_part", "building", "inflow_at_flux"])
def test_a_run_on_several_ranks_gives_the_same_warnings(name):
    case, _ = MISLEADING[name]
    assert written(case, ranks=3).result.stderr == checked(case) != ""


def test_a_run_that_cannot_become_steady_is_not_told_to_go_on():
    case, _ = MISLEADING["dead_transfer"]
    case = case | physics(conductivity="x < 0.9", source="x < 0.5")
    stderr = written(case | {"time": {"end": 10, "scheme": "rkl2", "until_steady": 1e-4}}).result.stderr
    assert "it never will be" in stderr and "raise the end" not in stderr


@pytest.mark.parametrize("name", FREEZING)
def test_rounding_that_will_freeze_the_field_is_warned_of(name):
    assert "rounding may freeze" in checked(FREEZING[name])


def test_a_pulse_that_freezes_before_it_has_spread_is_warned_of_at_the_end():
    case = OFFSET | ends({"flux": "1e3*(t > 0.1 and t < 0.1001)"}) | {"grid": {"cells": [100, 1]}}
    assert "rounding may freeze" in written(case | {"time": {"end": 2}}).result.stderr


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_case_is_quiet(name):
    assert checked(SOUND[name]) == ""


@pytest.mark.parametrize("case", sorted((ROOT / "cases").glob("*.yaml")), ids=lambda path: path.stem)
def test_no_example_warns(case):
    assert halocline("check", case).stderr == ""


@pytest.mark.parametrize(
    "initial, time, warns",
    [
        ("abs(x - 25) < 5", {"steps": 1, "dt": 5e6}, True),
        ("300 + (abs(x - 25) < 5)", {"steps": 2, "dt": 100}, True),
        ("abs(x - 25) < 5", {"end": 1e4 + 1e-3, "dt": 1e4}, True),
        ("cos(pi*x/50)", {"steps": 1, "dt": 1e4}, True),
        ("cos(pi*x/50)", {"steps": 3, "dt": 50}, False),
        ("abs(x - 25) < 5", {"steps": 20, "dt": 1e4}, False),
    ],
)
def test_a_step_that_is_far_too_long_is_warned_of(initial, time, warns):
    case = BAR | ends(INSULATED) | {"grid": {"cells": [50, 1], "size": [50, 1]}, "initial": initial}
    stderr = written(case | {"time": time | {"scheme": "rkl2"}}).result.stderr
    assert ("the step is far too long" in stderr) if warns else stderr == ""
