"""Steady states of equations, against exact solutions."""

import numpy as np
import pytest
from equations import centres, values

from harness import written


@pytest.mark.parametrize("precision", ["double", "single"])
@pytest.mark.parametrize(
    "time", [{"scheme": "steady"}, {"scheme": "implicit", "end": 1e4}, {"end": 400, "scheme": "rkl2"}]
)
def test_a_conductivity_from_a_table_has_its_steady_state(time, precision):
    """Kirchhoff's integral of k over u is a straight line."""
    case = {
        "tables": {"k": [[300, 1], [500, 3], [900, 2]]},
        "grid": {"cells": [100, 1]},
        "physics": {"conductivity": "k(u)", "heat_capacity": 50},
        "boundaries": {"x_min": {"value": 300}, "x_max": {"value": 900}},
        "initial": 300,
        "time": time,
        "compute": {"precision": precision},
    }
    levels = np.linspace(300, 900, 60001)
    kirchhoff = np.cumsum(np.interp(levels, [300, 500, 900], [1, 3, 2])) / 100
    assert values(written(case))[0] == pytest.approx(
        np.interp(1400 * centres(100), kirchhoff, levels), abs=0.06
    )


def test_the_steady_state_of_a_closed_reaction_keeps_its_total():
    fields = {
        "A": {"diffusivity": 0.01, "source": "50*(B - 3*A^2)", "initial": "2*x"},
        "B": {"diffusivity": 0.03, "source": "50*(3*A^2 - B)", "initial": "2*y"},
    }
    run = written({"grid": {"cells": [12, 10]}, "fields": fields, "time": {"scheme": "steady"}})
    assert values(run, "A") == pytest.approx(2 / 3, abs=1e-7)
    assert values(run, "B") == pytest.approx(4 / 3, abs=1e-7)


def test_a_steady_state_is_the_stable_one():
    case = {
        "grid": {"cells": [16, 1]},
        "physics": {"diffusivity": 0.01, "source": "u*(1 - u)"},
        "initial": "1e-6*x",
    }
    assert values(written(case | {"time": {"scheme": "steady"}})) == pytest.approx(1, abs=1e-7)


def test_bratus_problem_has_its_lower_solution_or_none():
    case = {"grid": {"cells": [200, 1]}, "boundaries": {"x": {"value": 0}}, "time": {"scheme": "steady"}}
    angle = 1.5171645990507543  # It solves angle = sqrt(2) cosh(angle / 4).
    exact = -2 * np.log(np.cosh((centres(200) - 0.5) * angle / 2) / np.cosh(angle / 4))
    run = written(case | {"physics": {"diffusivity": 1, "source": "exp(u)"}})
    assert values(run)[0] == pytest.approx(exact, abs=1e-5)
    run = written(case | {"physics": {"diffusivity": 1, "source": "3.6*exp(u)"}}, expect=1)
    assert "no steady state was found" in run.result.stderr


@pytest.mark.parametrize("scheme", ["euler", "rkl2", "implicit"])
def test_until_steady_waits_for_a_slow_change_behind_a_quick_one(scheme):
    case = {
        "grid": {"cells": [8, 1]},
        "physics": {"conductivity": "1 + u/10"},
        "boundaries": {"x_min": {"transfer": 2e-3, "ambient": 1}, "x_max": "insulated"},
        "initial": "0.99 + cos(pi*x)",
        "time": {"end": 1e5, "scheme": scheme, "until_steady": 1e-3},
    }
    run = written(case)
    assert run.summary["stop_reason"] == "steady"
    assert values(run) == pytest.approx(1, abs=2.2e-3)
