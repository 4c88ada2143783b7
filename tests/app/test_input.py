"""Input as people really type it gives the clean file's result, or a message that names the cause."""

import re
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import ROOT, SMALL_CASE, Run, halocline

SPELLINGS = {
    "byte order mark": lambda text: b"\xef\xbb\xbf" + text.encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "big-endian UTF-16 with CRLF": lambda text: b"\xfe\xff" + text.replace("\n", "\r\n").encode("utf-16-be"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "Latin-1 comment": lambda text: ("# Fick's law, 20 \xb0C\n" + text).encode("latin-1"),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0").encode(),
    "Unicode minus": lambda text: text.replace("-1", "\u22121").encode(),
    "quoted numbers": lambda text: text.replace("0.05", '"0.05"').replace("37", "'37'").encode(),
    "other numbers": lambda text: text.replace("0.05", "5d-2")
    .replace("37", "0037")
    .replace("22", "2.2e1")
    .encode(),
    "capitals": lambda text: text.replace("cpu", "CPU").replace("random", "Random").encode(),
    "merge": lambda text: text.replace("  every: 0.3", "  <<: {every: 0.3}").encode(),
    "string of two lines": lambda text: text.replace("random(3) + x*y", '"random(3)\n  + x*y"').encode(),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_another_spelling_gives_the_same_field(name):
    respelled = SPELLINGS[name](SMALL_CASE)
    assert respelled != SMALL_CASE.encode()
    Path("étude n°1.yaml").write_bytes(respelled)
    run = Run("résultat: 1", case="étude n°1.yaml").go()
    assert run.summary["checksum"] == Run("clean").go().summary["checksum"]


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
WALLS = "boundaries:\n  x_max: {flux: 0}\n  x_min: %s\ntime:"
MISTAKES = {
    "unclosed quote": ("initial: ", 'initial: "', ":7: ", "quote"),
    "quote that a later one closes": (
        "0.05\ninitial: random(3) + x*y",
        '"0.05\ninitial: "x"',
        ":6: ",
        "quote",
    ),
    "key twice": ("  end: 1", "  end: 1\n  end: 2", ":10: ", "line 9"),
    "decimal comma": ("0.05", "0,05", ":6: ", "decimal comma"),
    "decimal commas in a list": ("[2, 1.5]", "[2,0, 1,5]", ":3: ", "decimal comma"),
    "decimal comma in a map": ("time:", WALLS % "{value: 0,5}", ":10: ", "decimal comma"),
    "commas in a list": ("[2, 1.5]", "[max(1,2), 1]", ":3: ", "in quotes"),
    "commas in a map": ("time:", WALLS % "{value: if(t<1,1,if(t<2,1,0))}", ":10: ", "in quotes"),
    "infinity": ("0.05", ".inf", ":6: ", "finite"),
    "empty value": ("0.05", "", ":6: ", "empty"),
    "second document": ("time:", "---\ntime:", ":8: ", "second YAML document"),
    "indented first line": ("grid:\n  cells", " grid:\n  cells", ":5: ", "indented first line"),
    "no space": ("cells: [", "cells:[", ":", "space after"),
    "tab": ("  size", "\tsize", ":3: ", "tab"),
    "stray comma": ("grid:", ",\ngrid:", ":1: ", "stray comma"),
    "capital key": ("grid:", "Grid:", ":1: ", "did you mean 'grid'"),
    "multiplying aliases": ("grid:", LAUGHS + "grid:", ":", "too many values"),
    "deep nesting": ("0.05", "[" * 500 + "]" * 500, ":6: ", "nested"),
    "long expression": ("0.05", "1+" * 10001 + "1", ":6: ", "longer than"),
    "large file": ("grid:", "#" * 2**20 + "\ngrid:", ":1: ", "1 MiB"),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_named_at_its_line(name):
    right, wrong, line, cause = MISTAKES[name]
    Path("case.yaml").write_text(SMALL_CASE.replace(right, wrong))
    message = halocline("check", "case.yaml", expect=2).stderr
    assert message.startswith("case.yaml" + line) and cause in message


@pytest.mark.parametrize("kind", ["?", "u1", ">i2", "i8", "f2", ">f4", "longdouble"])
def test_a_field_may_have_any_numeric_type_and_be_compressed(kind):
    values = np.random.default_rng(1).integers(0, 100, (22, 37)).astype(kind)
    with h5py.File("in.h5", "w") as file:
        file.create_dataset("group/a b", data=values, chunks=(5, 7), compression="gzip", shuffle=True)
    run = Run("out", {"initial": "{file: in.h5, dataset: group/a b}", "time.steps": 0}).go()
    assert np.array_equal(run.field(), values)


def cases_in_the_manual():
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        for number, text in enumerate(re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL)):
            if "\ngrid:" in "\n" + text:
                yield pytest.param(text, id=f"{page.name}-{number}")


def case_files():
    return [pytest.param(path.read_text(), id=path.name) for path in sorted(ROOT.glob("cases/*.yaml"))]


def test_the_examples_are_found():
    assert list(cases_in_the_manual()) and case_files()


@pytest.mark.parametrize("text", [*cases_in_the_manual(), *case_files()])
def test_every_example_is_valid_and_starts(text):
    for table in ROOT.glob("cases/*.csv"):
        Path(table.name).symlink_to(table)
    Path("case.yaml").write_text(text)
    result = halocline("check", "case.yaml")
    assert "is valid" in result.stdout and not result.stderr
    if "16384" not in text:  # The benchmark case needs 4 GiB.
        summary = Run("out", {"time.steps": 2}, "case.yaml").go().summary
        assert summary["stop_reason"] == "steady" if "scheme: steady" in text else summary["steps"] == 2
