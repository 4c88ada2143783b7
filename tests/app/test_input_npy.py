"""Fields from NumPy's .npy files."""

from pathlib import Path

import numpy as np
import pytest

from harness import Run
from input_files import FIELD, numbers_of, read_single_array, single_array_refusal, source, start, with_holes


def read(shape=FIELD.shape, **options):
    return read_single_array("in.npy", shape, **options)


def write_by_hand(dictionary, data=b""):
    text = dictionary.encode()
    Path("in.npy").write_bytes(b"\x93NUMPY\1\0" + len(text).to_bytes(2, "little") + text + data)


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", ">i2", "<u2", "<i4", ">u4", ">i8", "<u8", ">f4"])
def test_each_type_is_read(dtype):
    values = numbers_of(dtype, FIELD.shape)
    np.save("in.npy", values)
    assert np.array_equal(read(), values.astype(float))


def test_every_half_precision_number_is_exact_and_nan_is_missing():
    values = np.arange(1 << 16, dtype="u2").view("f2").reshape(128, 512).astype(">f2")
    np.save("in.npy", values)
    assert "not finite in 2 cells" in single_array_refusal("in.npy", values.shape, missing=0)
    values[np.isinf(values)] = 0
    np.save("in.npy", values)
    expected = np.where(np.isnan(values), 1e6, values.astype(float))
    assert read(values.shape, missing=1e6).tobytes() == expected.tobytes()


@pytest.mark.parametrize(("order", "version"), [("C", (2, 0)), ("F", (3, 0))])
def test_ranks_read_their_blocks_of_a_picked_and_transposed_volume(order, version):
    values = np.random.default_rng(3).random((3, 71, 45, 67))
    with open("in.npy", "wb") as file:
        np.lib.format.write_array(file, np.asarray(values, order=order), version)
    field = read((45, 67, 71), ranks=3, index=-2, axes="xzy", scale=2, offset=-1)
    assert np.array_equal(field, values[1].transpose(1, 2, 0) * 2 - 1)


def test_the_order_in_the_file_does_not_change_the_axes():
    square = FIELD[:22, :22]
    np.save("in.npy", np.asfortranarray(square))
    assert np.array_equal(read(square.shape), square)


def test_a_header_from_python_2_is_read_and_further_bytes_get_a_warning():
    write_by_hand('{"shape":(22L,37L),"fortran_order":False,"descr":"<f8"}', FIELD.tobytes() + b"more")
    run = start(file="in.npy", dataset=None)
    assert np.array_equal(run.field(), FIELD)
    assert "goes on for 4 bytes" in run.result.stderr


def test_missing_cells_are_counted():
    np.save("in.npy", np.asfortranarray(with_holes(FIELD, np.nan)))
    message = single_array_refusal("in.npy")
    assert "the array in" in message and "3 cells of 814" in message
    assert f"the first at x = {30.5 / 37:g}, y = {2.5 / 22:g}" in message


def test_a_resume_refuses_other_values():
    np.save("in.npy", FIELD)
    run = Run("out", {"physics.diffusivity": source("in.npy", None, scale=1e-4), "time.steps": 2}).go()
    np.save("in.npy", np.asfortranarray(FIELD))
    run.go("--resume", values={"time.steps": 4})
    np.save("in.npy", with_holes(FIELD, 300))
    assert "other values" in run.go("--resume", values={"time.steps": 6}, expect=2).result.stderr


@pytest.mark.parametrize(
    ("dtype", "words"),
    [(object, "objects"), ([("a", "f8")], "structured"), (complex, "complex"), ("U4", "strings")],
)
def test_what_holds_no_real_numbers_is_refused(dtype, words):
    np.save("in.npy", FIELD.astype(dtype))
    assert words in single_array_refusal("in.npy")


def test_a_dataset_cannot_be_named():
    np.save("in.npy", FIELD)
    assert "leave dataset out" in single_array_refusal("in.npy", dataset="T")


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda whole: whole[:-1], "needs 6512 bytes of values, but it has 6511"),
        (lambda whole: whole[:6] + b"\2\0\xff\xff\xff\xff", "4294967295 bytes long"),
        (lambda whole: whole.replace(b"(22,", b"(-2,"), "whole numbers"),
        (lambda whole: whole.replace(b"37), }" + b" " * 17, b"2305843009213693989), }"), "no file can hold"),
    ],
)
def test_a_damaged_file_is_refused(damage, words):
    np.save("in.npy", FIELD)
    Path("in.npy").write_bytes(damage(Path("in.npy").read_bytes()))
    assert words in single_array_refusal("in.npy")
