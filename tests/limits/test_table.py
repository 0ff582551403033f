"""docs/limits.md and limits.py say the same."""

import dataclasses
import inspect
import re
from pathlib import Path

import pytest

import worldkeep as wk
from worldkeep import limits

from support import caps
from support.sanitizers import measures_memory

PAGE = (Path(__file__).parents[2] / "docs" / "limits.md").read_text()
ROWS = re.findall(r"^\| [^|]+ \| ([\d,]+) ?(\w*) \| [^|]+ \| `(.+)` \|$", PAGE, re.MULTILINE)
UNITS = {"KiB": 1 << 10, "MiB": 1 << 20, "km": 1000}
# These refuse nothing.
TUNING = {
    "ROOMY_BUFFER_BYTES",
    "COLLECT_EVERY",
    "ACK_HOLD",
    "MAX_FULL_WINDOW",
    "HANDSHAKE_SILENCE",
}


def value_of(name):
    if name.isupper():
        return getattr(limits, name)
    cls, setting = re.fullmatch(r"(\w+)\((\w+)=\)", name).groups()
    default = inspect.signature(getattr(wk, cls)).parameters[setting].default
    return default << 20 if setting.endswith("megabytes") else default


def test_the_table_has_every_limit_with_its_value():
    written = {name: int(count.replace(",", "")) * UNITS.get(unit, 1) for count, unit, name in ROWS}
    names = {name for name in vars(limits) if name.isupper()} - TUNING
    names |= {f"Limits({field.name}=)" for field in dataclasses.fields(wk.Limits)}

    assert names - written.keys() == set()
    assert written == {name: value_of(name) for name in written}
    assert len(written) == len(re.findall(r"^\| [^*]", PAGE, re.MULTILINE)) - 1


def test_every_limit_is_used():
    package = Path(limits.__file__).parent
    source = "".join(one.read_text() for one in package.rglob("*.py") if one.name != "limits.py")
    names = [name for name in vars(limits) if name.isupper() and not hasattr(wk._core, name)]
    names += [f"limits.{field.name}" for field in dataclasses.fields(wk.Limits)]

    assert [name for name in names if not re.search(rf"\b_?{name}\b", source)] == []


def test_a_setting_is_a_positive_whole_number():
    for wrong in (0, -1, 1.5, True, None, "8", 10**10):
        with pytest.raises(ValueError, match="commands_per_tick must be a whole number"):
            wk.Limits(commands_per_tick=wrong)
    with pytest.raises(TypeError, match=r"wk\.Limits"):
        wk.Client(None, "ada", limits={"client_seconds": 1})


@measures_memory
def test_these_tests_run_under_the_cap():
    with pytest.raises(MemoryError):
        bytearray(2 * caps.MEMORY)
