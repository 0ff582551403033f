"""docs/reference/ lists the public API exactly, in the notation of docs/reference.md."""

import inspect
import re
from dataclasses import dataclass
from pathlib import Path

import pytest

import worldkeep as wk

from support.public_api import PUBLIC, members_of, parameters_of

DOCS = Path(__file__).parents[2] / "docs"
PAGES = sorted((DOCS / "reference").glob("*.md"))
DEFAULTS = dict(vars(wk))
SPAN = re.compile(
    r"(?P<at>@?)(?P<name>[\w.]+)(?:\((?P<parameters>.*?)\))?(?:(?::| ->) (?P<type>.+))?"
)


@dataclass
class Entry:
    owner: str | None
    name: str
    parameters: str | None
    type: str | None
    is_decorator: bool

    def __str__(self):
        return (self.owner or "") + self.name

    @property
    def real(self):
        if self.owner is None:
            return PUBLIC.get(self.name)
        return getattr(PUBLIC.get(self.owner), self.name[1:], None)


def entries_of(page):
    """A member belongs to the class, or the classes side by side, that were named last."""
    owners = []
    for row in re.findall(r"^\| (`.*) \|$", page.read_text(), re.MULTILINE):
        *cells, meaning = re.split(r"(?<!\\)\|", row)
        assert meaning.strip().endswith("."), f"{page.name} does not explain {row}"
        spans = re.findall(r"`(.*?)`", "".join(cells))
        found = [SPAN.fullmatch(span) for span in spans]
        assert all(found), f"{page.name} has a malformed row: {row}"
        owners = [one["name"] for one in found if one["name"][0] != "."] or owners
        for one in found:
            for owner in owners if one["name"][0] == "." else [None]:
                yield Entry(owner, one["name"], one["parameters"], one["type"], bool(one["at"]))


ENTRIES = [entry for page in PAGES for entry in entries_of(page)]


def annotation_of(entry):
    """As text, or None for an attribute that has none."""
    real = entry.real.fget if isinstance(entry.real, property) else entry.real
    if inspect.isfunction(real):
        return str(real.__annotations__["return"])
    for cls in PUBLIC[entry.owner].__mro__:
        if (found := inspect.get_annotations(cls).get(entry.name[1:])) is not None:
            return str(found)
    return None


def test_it_lists_every_public_name_and_member_and_nothing_else():
    public = set(PUBLIC)
    for name, real in PUBLIC.items():
        if inspect.isclass(real):
            public |= {f"{name}.{member}" for member in members_of(real)}
    listed = set(map(str, ENTRIES))

    assert sorted(public - listed) == [], "add these to docs/reference/"
    assert sorted(listed - public) == [], "docs/reference/ lists these, which do not exist"


def test_parameters_have_their_real_names_order_and_defaults():
    wrong = []
    for entry in ENTRIES:
        if entry.parameters is not None and callable(entry.real):
            written = inspect.signature(eval(f"lambda {entry.parameters}: None", DEFAULTS))
            if list(written.parameters.values()) != parameters_of(entry.real):
                wrong.append(f"{entry}{inspect.Signature(parameters_of(entry.real))}")
        elif entry.parameters is not None or inspect.isfunction(entry.real):
            wrong.append(f"{entry}: only what is called has brackets, and it always has")
    assert wrong == []


def test_types_name_only_what_the_annotations_do():
    wrong = []
    for entry in ENTRIES:
        is_method = inspect.isfunction(entry.real) and not entry.is_decorator
        if (is_method or entry.type) and (real := annotation_of(entry)):
            real = real.replace("Optional", "None").replace("Point", "tuple[float]")
            words = set(re.findall(r"\w\w+", entry.type or "None"))  # T and C stand for any
            if not words <= set(re.findall(r"\w+", real.replace("NoneType", "None"))):
                wrong.append(f"{entry}: {real}")
    assert wrong == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_is_in_the_index_and_each_section_links_to_the_manual(page):
    assert f"](reference/{page.name})" in (DOCS / "reference.md").read_text()
    for section in page.read_text().split("\n## ")[1:]:
        assert "](../" in section.partition("\n|")[0], section.splitlines()[0]
