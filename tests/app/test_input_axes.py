"""The order, direction and coordinates of an input file's axes."""

import h5netcdf
import h5py
import netCDF4
import numpy as np
import pytest
import xarray as xr

from harness import Run, halocline, settings
from input_files import (
    CENTRES,
    CUBE,
    CUBE_FIELD,
    FIELD,
    SQUARE,
    SQUARE_FIELD,
    WHOLE,
    X,
    Y,
    grid_of,
    read,
    read_with_warning,
    refusal,
    source,
    warnings_of,
    with_holes,
    write_hdf5,
    write_netcdf,
)


@pytest.mark.parametrize(
    ("x", "y"),
    [
        (("x", {}), ("y", {})),
        (("Longitude", {}), ("nav_lat", {})),
        (("west_east", {}), ("south_north", {})),
        (("lat", {}), ("lev", {})),
        (("ix", {}), ("iy", {})),
        (("xCoord", {}), ("yCoord", {})),
        (("a", {"axis": "X"}), ("b", {})),
        (("a", {}), ("b", {"standard_name": "projection_y_coordinate"})),
        (("a", {"units": "degrees_E"}), ("b", {"units": "degrees_north"})),
        (("a", {}), ("b", {"positive": "up"})),
        (("y", {"axis": "X"}), ("x", {"axis": "Y"})),
    ],
    ids=str,
)
def test_names_and_attributes_give_the_order(x, y):
    coords = {name: (name, CENTRES, attributes) for name, attributes in (x, y)}
    write_netcdf(SQUARE_FIELD.T, (x[0], y[0]), coords, engine="h5netcdf")
    assert np.array_equal(read(SQUARE), SQUARE_FIELD)


def test_dimensions_without_coordinates_and_plain_labels_give_the_order():
    write_netcdf(SQUARE_FIELD.T, ("x", "y"))
    assert np.array_equal(read(SQUARE), SQUARE_FIELD)
    assert np.array_equal(read(SQUARE, axes="yx"), SQUARE_FIELD.T)
    write_hdf5(SQUARE_FIELD.T)
    with h5py.File("in.nc", "a") as file:
        file["T"].dims[0].label = "x"
    assert np.array_equal(read(SQUARE), SQUARE_FIELD)


def test_a_dataset_that_was_copied_without_its_scales_is_read_as_stored():
    write_netcdf(FIELD, coords={"x": X, "y": Y})
    with h5py.File("in.nc") as old, h5py.File("copy.h5", "w") as new:
        old.copy("T", new)
    assert np.array_equal(read(file="copy.h5"), FIELD)


def test_a_slice_with_the_attributes_of_its_whole_is_read_as_stored():
    write_netcdf(CUBE_FIELD, ("z", "y", "x"), {"x": CENTRES, "y": CENTRES, "z": CENTRES})
    with h5py.File("in.nc", "a") as file:
        file["slice"] = SQUARE_FIELD
        file["slice"].attrs.update(file["T"].attrs)
        file["slice"].attrs["DIMENSION_LABELS"] = ["x", "y", "z"]
    assert np.array_equal(read(SQUARE, dataset="slice"), SQUARE_FIELD)


@pytest.mark.parametrize("scales", ["y x", [1, 2], np.arange(400.0)], ids=["text", "integers", "long"])
def test_a_malformed_list_of_scales_is_ignored(scales):
    write_hdf5(FIELD, attributes={"DIMENSION_LIST": scales})
    assert np.array_equal(read(), FIELD)


def test_the_height_of_a_picture_is_not_z():
    write_netcdf(CUBE_FIELD, ("slice", "height", "width"))
    assert np.array_equal(read(CUBE), CUBE_FIELD)


def test_an_auxiliary_coordinate_orders_and_flips():
    coords = {"lon": ("p", CENTRES), "lat": ("q", CENTRES[::-1])}
    write_netcdf(SQUARE_FIELD[::-1].T, ("p", "q"), coords)
    assert np.array_equal(read(SQUARE), SQUARE_FIELD)


def test_a_variable_in_a_group_uses_the_coordinates_above_it():
    with h5netcdf.File("in.nc", "w") as file:
        file.dimensions = {"x": 37, "y": 22}
        file.create_variable("y", ("y",), data=Y[::-1].astype("f4"))
        file.create_group("ocean").create_variable("T", ("x", "y"), data=FIELD[::-1].T)
    assert np.array_equal(read(dataset="ocean/T"), FIELD)
    assert "did you mean 'ocean/T'?" in refusal()
    assert "only a group of that name" in refusal(dataset="ocean")
    assert "no dataset 'u'; the choices are ocean/T, x, y" in refusal(dataset="u")


@pytest.mark.parametrize("order", ["zyx", "zxy", "yzx", "yxz", "xzy", "xyz"])
def test_any_order_of_three_axes(order):
    cube = xr.DataArray(CUBE_FIELD, dict.fromkeys("zyx", CENTRES), tuple("zyx"), "T").transpose(*order)
    cube.isel({order[0]: slice(None, None, -1), order[2]: [3, 4, 5, 0, 2, 1]}).to_netcdf("in.nc")
    assert np.array_equal(read(CUBE), CUBE_FIELD)
    write_hdf5(cube.values)
    assert np.array_equal(read(CUBE, axes=order), CUBE_FIELD)


@pytest.mark.parametrize(("name", "attributes"), [("depth", {}), ("k", {"positive": "down"})])
def test_a_depth_follows_the_grid(name, attributes):
    write_netcdf(CUBE_FIELD, (name, "lat", "lon"), {name: (name, CENTRES, attributes)})
    assert np.array_equal(read(CUBE), CUBE_FIELD)
    assert np.array_equal(read(CUBE | {"grid.origin": [0, 0, -1]}), CUBE_FIELD[::-1])


@pytest.mark.parametrize(
    ("x", "words"),
    [
        (5 + 10 * CENTRES, "the file's cells span 5 to 15"),
        (np.linspace(0, 1, 6), "'x' runs from 0 to 1"),
        (CENTRES**2, "not evenly spaced"),
        ([170, 174, 178, -178, -174, -170], "neither rises nor falls"),
        (np.zeros(6), "repeats a value"),
        ([*CENTRES[:5], np.nan], "has missing values"),
    ],
)
def test_coordinates_of_another_grid_get_a_warning(x, words):
    write_netcdf(SQUARE_FIELD, coords={"x": x, "y": CENTRES.round(2)})
    field, warning = read_with_warning(SQUARE)
    assert words in warning and np.array_equal(field, SQUARE_FIELD)


def test_a_warning_comes_once_in_check_and_on_several_ranks():
    write_netcdf(FIELD, coords={"x": X + 1})
    case = {"initial": 0, "physics.velocity": f"[{source()}, {source()}]", "time.steps": 1}
    [warning] = warnings_of(halocline("check", "small.yaml", *settings(case)))
    assert warning.startswith("warning: physics.velocity: ")
    assert warnings_of(Run("out", case).go(ranks=3).result) == [warning]


def test_a_snapshot_is_quiet_on_its_own_grid_alone():
    snapshot = Run("first", {"time.steps": 1}).go()
    keys = {"file": snapshot.files("snapshot_*")[-1], "dataset": "u"}
    assert np.array_equal(read(**keys), snapshot.field())
    assert "'y' runs from" in read_with_warning({"grid.origin": [-1, 0]}, **keys)[1]


def test_index_picks_a_time():
    times = np.stack([FIELD, FIELD + 1, with_holes(FIELD, np.nan)])
    write_netcdf(times[:, None], ("time", "depth", "y", "x"))
    assert "[time = 3, depth = 1, y = 22, x = 37]" in refusal() and "'index: 0'" in refusal()
    assert np.array_equal(read(index=1), FIELD + 1)
    assert np.array_equal(read(index=-3), FIELD)
    assert "3 cells" in refusal(index=-1)
    assert "from -3 to 2, not 3" in refusal(index=3)
    write_netcdf(times.T, ("x", "y", "time"))
    assert np.array_equal(read(index=1), FIELD + 1)


def test_index_picks_from_several_axes_but_not_from_none():
    many = FIELD + np.arange(6).reshape(2, 3, 1, 1)
    write_hdf5(many)
    assert "'index: [0, 0]'" in refusal(index=1)
    assert np.array_equal(read(index=[1, -2]), many[1, -2])
    write_hdf5(FIELD)
    assert "leave index out" in refusal(index=0)


def test_a_time_that_fits_an_axis_of_the_grid_gets_a_warning():
    write_netcdf(CUBE_FIELD, ("time", "y", "x"))
    assert "time is read as the grid's z" in read_with_warning(CUBE)[1]
    assert np.array_equal(read(CUBE, axes="zyx"), CUBE_FIELD)


def test_a_record_that_this_variable_lacks_is_missing():
    with netCDF4.Dataset("in.nc", "w") as file:
        for name, length in [("time", None), ("y", 22), ("x", 37)]:
            file.createDimension(name, length)
        file.createVariable("T", "f8", ("time", "y", "x"))[0] = FIELD
        file.createVariable("time", "f8", ("time",))[:] = [0, 1]
    assert np.array_equal(read(index=0), FIELD)
    assert "814 cells" in refusal(index=-1)
    field, warning = read_with_warning(index=-1, missing=5, ranks=2)
    assert "only missing values" in warning and np.all(field == 5)


def test_an_axis_of_one_cell_needs_no_dimension():
    write_netcdf(FIELD[0, 5::-1], ("depth",), {"depth": CENTRES[::-1]})
    assert np.array_equal(read(grid_of(6, 1)), FIELD[:1, :6])
    assert np.array_equal(read(grid_of(1, 6)), FIELD[:1, :6].T)
    write_netcdf(SQUARE_FIELD.T, ("x", "z"))
    assert np.array_equal(read(grid_of(6, 1, 6)), SQUARE_FIELD[:, None])
    write_hdf5(3.0)
    assert read(grid_of(1, 1) | {"time.dt": 1}) == 3


def test_a_wrong_shape_or_order_is_explained():
    write_hdf5(FIELD.T)
    assert "'axes: xy'" in refusal()
    assert "needs [22, 36]" in refusal({"grid.cells": [36, 22]})
    for axes in ["x", "zyx", "xx", "ij"]:
        assert "the grid's axes" in refusal(axes=axes)


def write_matlab(array, kind="double"):
    """As `save -v7.3` does: behind a header of 512 bytes, with the axes reversed."""
    with h5py.File("in.mat", "w", userblock_size=512) as file:
        file.create_dataset("T", data=array.T).attrs["MATLAB_class"] = np.bytes_(kind)
    with open("in.mat", "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


def test_matlab_gets_a_warning_where_the_shape_does_not_tell():
    write_matlab(SQUARE_FIELD)
    assert "'axes: xy' if" in read_with_warning(SQUARE, file="in.mat")[1]
    assert np.array_equal(read(SQUARE, file="in.mat", axes="xy"), SQUARE_FIELD)
    write_matlab(CUBE_FIELD)
    assert "'axes: zxy' if" in read_with_warning(CUBE, file="in.mat")[1]
    write_matlab(FIELD.T)
    assert np.array_equal(read(file="in.mat"), FIELD)
    write_matlab(WHOLE.T, "char")
    assert "real numbers" in refusal(file="in.mat")
