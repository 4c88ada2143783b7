"""Fields from TIFF images and stacks."""

import os
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image

from input_files import FIELD, grid_of, numbers_of, read_single_array, single_array_refusal, start, with_holes

SHAPE = (5, 22, 37)
LABELS = numbers_of("u1", SHAPE)


def write(values, **options):
    tifffile.imwrite("in.tif", values, **{"photometric": "minisblack"} | options)


def read(shape=SHAPE, **options):
    return read_single_array("in.tif", shape, **options)


def refusal(shape=SHAPE, **keys):
    return single_array_refusal("in.tif", shape, **keys)


def overwrite(offset, data):
    with open("in.tif", "r+b") as file:
        file.seek(offset)
        file.write(data)


def page_of(number):
    with tifffile.TiffFile("in.tif") as file:
        return file.pages[number]


@pytest.mark.parametrize(
    ("dtype", "options"),
    [
        ("?", {"rowsperstrip": 5}),
        ("u1", {"photometric": "palette", "colormap": numbers_of("u2", (3, 256))}),
        ("i2", {"byteorder": ">", "compression": "zlib", "predictor": True}),
        ("u8", {"byteorder": ">", "bigtiff": True}),
        ("f4", {"bigtiff": True, "tile": (16, 32)}),
    ],
)
def test_each_kind_of_pixel_is_read(dtype, options):
    values = numbers_of(dtype, SHAPE)
    write(values, **options)
    assert np.array_equal(read(), values.astype(float))


def test_ranks_read_pages_that_are_stored_in_different_ways_between_previews():
    values = np.random.default_rng(4).random((12, 75, 301))
    layouts = [{}, {"tile": (32, 48), "compression": "zlib"}, {"rowsperstrip": 7, "compression": "lzma"}]
    with tifffile.TiffWriter("in.tif") as file:
        for number, page in enumerate(values):
            file.write(np.zeros((8, 8, 3), "u1"), subfiletype=1, metadata=None)
            file.write(page, metadata=None, extratags=[(65000, "s", 0, "private")], **layouts[number % 3])
    assert np.array_equal(read(values.shape, ranks=4, values={"compute.decomposition": [2, 2, 1]}), values)


@pytest.mark.parametrize(("values", "compression"), [(LABELS, "tiff_lzw"), (LABELS > 99, "group4")])
def test_stacks_from_pillow_are_read(values, compression):
    first, *others = map(Image.fromarray, values)
    first.save("in.tif", save_all=True, append_images=others, compression=compression)
    assert np.array_equal(read((37, 5, 22), axes="yxz"), values.transpose(2, 0, 1))


def test_pixels_of_four_bits_are_read():
    write(LABELS[0], metadata=None)
    with tifffile.TiffFile("in.tif", mode="r+b") as file:
        file.pages[0].tags["BitsPerSample"].overwrite(4)
        file.pages[0].tags["ImageWidth"].overwrite(73)
    halves = np.stack([LABELS[0] >> 4, LABELS[0] & 15], axis=-1).reshape(22, 74)
    assert np.array_equal(read((22, 73)), halves[:, :73])


def test_a_padded_last_strip_is_read():
    padded = np.full((32, 37), 7, "u1")
    padded[:20] = LABELS[0, :20]
    strips = (zlib.compress(strip.tobytes()) for strip in np.split(padded, 2))
    write(strips, shape=(22, 37), dtype="u1", rowsperstrip=16, compression="zlib")
    assert np.array_equal(read((22, 37)), padded[:22])


@pytest.mark.parametrize("options", [{"imagej": True, "metadata": {"axes": "TZCYX"}}, {}])
def test_index_picks_from_a_hyperstack(options):
    values = numbers_of("u2", (3, 5, 2, 22, 37))
    write(values, **options)
    expected = values[2, :, 1] if options else values[2, 1]
    assert np.array_equal(read(expected.shape, index=[-1, 1]), expected)


def test_an_imagej_stack_over_4_gib_has_a_single_directory():
    pages, page = 9000, numbers_of(">u2", (499, 521))
    description = f"ImageJ=1.54f\nimages={pages}\nslices={pages}\n"
    write(page, byteorder=">", description=description, metadata=None)
    last_page = page_of(0).dataoffsets[0] + (pages - 1) * page.nbytes
    assert last_page > 1 << 32
    overwrite(last_page, page[::-1].tobytes())  # The pages between take no room on the disk.
    assert np.array_equal(read(page.shape, index=-1), page[::-1])
    os.truncate("in.tif", last_page + page.nbytes - 1)
    assert "counts 9000 pages, but it has 8999" in refusal(page.shape, index=0)


def test_imagej_calibration_gets_a_warning():
    write(LABELS, imagej=True, metadata={"cf": 0, "c0": -32768, "c1": 1})
    assert "calibration" in start(grid_of(37, 22, 5), file="in.tif", dataset=None).result.stderr


def test_gdal_marks_missing_pixels():
    write(with_holes(FIELD.astype("f4"), -999.9), extratags=[(42113, "s", 0, "-999.9")])
    message = refusal(FIELD.shape)
    assert "the image in" in message and "missing values in 3 cells of 814" in message


@pytest.mark.parametrize(
    ("values", "options", "words"),
    [
        (np.zeros((22, 37, 3), "u1"), {"photometric": "rgb"}, "3 samples"),
        (np.zeros((2, 5, 22, 37), "u1"), {"ome": True}, "OME-TIFF"),
        (LABELS, {"description": "ImageJ=1\nimages=5\nslices=2\nchannels=2\n", "metadata": None}, "make 4"),
    ],
)
def test_what_is_no_single_field_is_refused(values, options, words):
    write(values, **options)
    assert words in refusal()


def test_pages_that_differ_are_refused():
    write(LABELS)
    write(LABELS[0].astype("i1"), append=True)
    assert "page 5 has 37 x 22 pixels of 8-bit integers" in refusal((6, 22, 37))


@pytest.mark.parametrize("where", ["pixels", "tags", "link"])
def test_a_truncated_stack_is_refused_even_if_the_picked_page_is_whole(where):
    """Without a description, nothing says how many pages there should be."""
    write(LABELS, metadata=None, compression="zlib" if where == "pixels" else None)
    page = page_of(4 if where == "pixels" else 3)
    link = page.offset + 2 + 12 * len(page.tags)
    os.truncate("in.tif", {"pixels": page.dataoffsets[0] + 9, "tags": link - 9, "link": link + 1}[where])
    assert "cut short" in refusal((22, 37), index=0)


def test_a_deflated_strip_that_has_grown_is_refused():
    write(iter([zlib.compress(LABELS.tobytes())]), shape=(22, 37), dtype="u1", compression="zlib")
    assert "strip 0 of page 0 cannot be unpacked" in refusal((22, 37))


@pytest.mark.parametrize(("values", "compression"), [(LABELS[0], "tiff_lzw"), (LABELS[0] > 99, "group4")])
def test_a_strip_whose_end_is_zeroed_is_refused(values, compression):
    Image.fromarray(values).save("in.tif", compression=compression)
    [offset], [length] = page_of(0).dataoffsets, page_of(0).databytecounts
    overwrite(offset + length // 2, bytes(length // 2))
    assert "strip 0 of page 0 cannot be unpacked" in refusal((22, 37))


def test_a_sparse_file_is_refused():
    write(iter([LABELS[0, :16, :32], None]), shape=(22, 32), dtype="u1", tile=(16, 32), compression="zlib")
    assert "sparse" in refusal((22, 32))
