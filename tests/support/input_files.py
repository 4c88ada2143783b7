"""Writes input files with real writers, and reads them through the program."""

import h5py
import netCDF4
import numpy as np
import xarray as xr

from harness import Run, halocline, settings

# The grid of small.yaml, and a square and a cube, on which a wrong order of the axes has the right shape.
X = -1 + (np.arange(37) + 0.5) * 2 / 37
Y = 10 + (np.arange(22) + 0.5) * 1.5 / 22
FIELD = 280 + 30 * np.random.default_rng(1).random((22, 37))
WHOLE = FIELD.astype("i2")
CENTRES = (np.arange(6) + 0.5) / 6
SQUARE_FIELD = FIELD[:6, :6]
CUBE_FIELD = FIELD.ravel()[:216].reshape(6, 6, 6)


def grid_of(*cells):
    return {"grid": f"{{cells: {list(cells)}}}"}


SQUARE = grid_of(6, 6)
CUBE = grid_of(6, 6, 6)


def source(file="in.nc", dataset="T", **keys):
    items = {"file": file} | ({"dataset": dataset} if dataset else {}) | keys
    return "{" + ", ".join(f"{key}: {value}" for key, value in items.items()) + "}"


def start(values=None, ranks=1, **keys):
    case = {"initial": source(**keys), "time.steps": 0} | (values or {})
    return Run("out", case).go("--overwrite", ranks=ranks)


def read(values=None, **keys):
    """The field that a run starts from, which must raise no warning."""
    run = start(values, **keys)
    assert not warnings_of(run.result)
    return run.field()


def warnings_of(result):
    return [line for line in result.stderr.splitlines() if line.startswith("warning:") and "dataset" in line]


def read_with_warning(values=None, **keys):
    run = start(values, **keys)
    [warning] = warnings_of(run.result)
    return run.field(), warning


def refusal(values=None, **keys):
    case = {"initial": source(**keys)} | (values or {})
    return halocline("check", "small.yaml", *settings(case), expect=2).stderr


def write_netcdf(values, dims=("y", "x"), coords=None, engine="netcdf4", **encoding):
    data = xr.Dataset({"T": (dims, values)}, coords)
    data.to_netcdf("in.nc", engine=engine, encoding={"T": encoding})


def write_raw_netcdf(values, fill_value=None, **attributes):
    with netCDF4.Dataset("in.nc", "w") as file:
        file.createDimension("y", 22)
        file.createDimension("x", 37)
        endian = "big" if values.dtype.byteorder == ">" else "native"
        variable = file.createVariable("T", values.dtype, ("y", "x"), fill_value=fill_value, endian=endian)
        variable.set_auto_maskandscale(False)
        variable[:] = values
        variable.setncatts(attributes)


def write_hdf5(values, file="in.nc", attributes=None, **options):
    with h5py.File(file, "w") as opened:
        opened.create_dataset("T", data=values, **options).attrs.update(attributes or {})


def decoded_by_xarray():
    return xr.load_dataset("in.nc")["T"].values


def read_single_array(file, shape, ranks=1, values=None, **keys):
    """The field from a .npy or TIFF file, on a grid of NumPy's `shape`. Nothing may appear on stderr."""
    run = start(grid_of(*shape[::-1]) | (values or {}), ranks, file=file, dataset=None, **keys)
    assert not run.result.stderr
    return run.field()


def single_array_refusal(file, shape=FIELD.shape, **keys):
    """It must be one message that names the file."""
    [message] = refusal(grid_of(*shape[::-1]), file=file, **{"dataset": None} | keys).splitlines()
    assert file in message
    return message


def numbers_of(dtype, shape):
    """Finite numbers whose bits are random, so that they span the type."""
    dtype = np.dtype(dtype)
    noise = np.random.default_rng(2).bytes(dtype.itemsize * np.prod(shape))
    if dtype.kind == "b":
        return np.frombuffer(noise, "i1").reshape(shape) < 0
    values = np.frombuffer(noise, dtype).reshape(shape).copy()
    values[~(np.abs(values) < 1e100) | ~np.isfinite(values)] = 1
    return values


def with_holes(values, *markers):
    """The markers fill three cells in turn, which lie in different ranks' blocks."""
    values = values.copy()
    values[[2, 2, 20], [30, 31, 1]] = np.resize(np.array(markers, values.dtype), 3)
    return values
