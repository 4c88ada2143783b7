"""A grid that is thin along x takes loops of its own, from the set-up to the output."""

import numpy as np
import pytest

from harness import checksum_of, read_field, written


def case_of(cells, repeats, scheme, precision):
    """Cells are one unit wide. Along x the case is periodic, and repeats itself `repeats` times."""
    column = f"mod(x, {cells[0]})"
    across = f"{column} + y" + " + 2*z" * (len(cells) - 2)
    long_axis = "xyz"[np.argmax(cells)]
    grid = [cells[0] * repeats, *cells[1:]]
    physics = {"conductivity": f"2 + sin({across})", "heat_capacity": f"3 + cos({across})", "source": column}
    if scheme == "rk3":
        physics["velocity"] = ["sin(y)", f"cos({column})", 0.5][: len(cells)]
    return {
        "grid": {"cells": grid, "size": grid},
        "physics": physics,
        "boundaries": {
            f"{long_axis}_min": {"value": f"300 + t*{column}"},
            f"{long_axis}_max": {"flux": column},
        },
        "initial": f"300 + sin({across})",
        "exact": f"300 + {across}",
        "time": {
            "scheme": scheme,
            "dt": 2 if scheme == "rkl2" else 1 / 32,
            "steps": 3 if scheme == "rkl2" else 10,
        },
        "compute": {"precision": precision},
    }


@pytest.mark.parametrize(
    "cells, scheme, precision, ranks",
    [
        ([3, 701], "euler", "double", 2),
        ([2, 701], "rk3", "single", 1),
        ([5, 301], "rkl2", "double", 3),
        ([2, 2, 601], "euler", "single", 3),
        ([4, 3, 301], "rk3", "double", 2),
        ([3, 301, 5], "rkl2", "single", 1),
    ],
)
def test_a_thin_grid_has_the_bits_of_a_wide_one_that_repeats_it(backend, cells, scheme, precision, ranks):
    wide = written(case_of(cells, 64, scheme, precision), backend)
    expected, expected_row = wide.field()[..., : cells[0]], wide.history[-1]
    thin = written(case_of(cells, 1, scheme, precision), backend, ranks=ranks)
    assert np.array_equal(thin.field(), expected) and not np.array_equal(thin.field(0), expected)
    assert thin.summary["checksum"] == checksum_of(expected)
    for column in ("min", "max", "mean", "l2_error", "max_error"):
        assert thin.history[-1][column] == pytest.approx(expected_row[column], rel=1e-14)


def test_random_values_follow_the_cells_number_in_a_grid_of_any_shape(backend):
    def first_field(cells):
        grid = {"cells": cells, "size": cells}
        case = {"grid": grid, "physics": {"diffusivity": 1}, "initial": "random(5)", "time": {"steps": 0}}
        return read_field(written(case, backend).folder / "snapshot_000000.h5").ravel()

    expected = first_field([3600, 1])
    for cells in ([1, 3600], [3, 1200], [1, 1, 3600], [2, 3, 600], [2, 300, 6]):
        assert np.array_equal(first_field(cells), expected), cells
