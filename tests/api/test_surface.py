"""surface.txt pins what programs rely on. Its lines are added to, and never changed or removed."""

import enum
import inspect
from pathlib import Path

import typer

import worldkeep as wk
from worldkeep.cli import app
from worldkeep.save import inspection

from support.public_api import PUBLIC, members_of, parameters_of

PINNED = set(Path(__file__).with_name("surface.txt").read_text().splitlines())
ROWS = (inspection.StreamedArea, inspection.Waiting, inspection.HeldPlayer)


def calls(name, function):
    """An optional parameter has a line of its own, so that adding one changes no other line."""
    required, optional = [], []
    for place, one in enumerate(parameters_of(function)):
        stars = {one.VAR_POSITIONAL: "*", one.VAR_KEYWORD: "**"}.get(one.kind)
        by_place = {one.POSITIONAL_ONLY: f"{place}", one.KEYWORD_ONLY: one.name}
        how = stars or by_place.get(one.kind, f"{place}:{one.name}")
        if one.default is one.empty:
            required.append(how)
        else:
            default = one.default.name if isinstance(one.default, enum.Enum) else repr(one.default)
            optional.append(f"{name}(..., {how}={default})")
    return [f"{name}({', '.join(required)})", *optional]


def python_lines():
    made_by_users = (Path(__file__).parents[2] / "docs/reference").glob("*.md")
    reference = "".join(page.read_text() for page in made_by_users)
    for name, real in PUBLIC.items():
        yield name
        if f"`{name}(" in reference:
            yield from calls(name, real)
        if not inspect.isclass(real):
            continue
        for base in real.__mro__[1:-1]:
            if base in PUBLIC.values() or base.__module__ == "builtins":
                yield f"{name} is a {base.__name__}"
        for member in members_of(real):
            value = getattr(real, member, None)
            if inspect.isfunction(value):
                yield from calls(f"{name}.{member}", value)
            else:
                yield f"{name}.{member}"
                if isinstance(value, property) and value.fset:
                    yield f"{name}.{member} can be set"
    for row in ROWS:
        yield from (f"wk.Inspection has rows {row.__name__}.{one}" for one in members_of(row))


def command_lines(command, path):
    yield path
    places = [one for one in command.params if one.param_type_name == "argument"]
    for one in command.params:
        words = (
            [f"argument {places.index(one)}"] if one in places else one.opts + one.secondary_opts
        )
        default = getattr(one.default, "value", one.default)
        for word in words:
            yield f"{path} {word}" + (" is required" if one.required else f" = {default}")
        if one.envvar:
            yield f"{path} reads {one.envvar}"
    for name, child in getattr(command, "commands", {}).items():
        yield from command_lines(child, f"{path} {name}")


def surface():
    return {*python_lines(), *command_lines(typer.main.get_command(app), "worldkeep")}


def test_all_that_is_pinned_is_still_there():
    assert sorted(PINNED - surface()) == [], "programs rely on these, so bring them back"


def test_all_that_is_public_is_pinned():
    assert sorted(surface() - PINNED) == [], "add these to surface.txt, or make them private"


def test_the_package_offers_nothing_but_its_list_and_its_private_submodules():
    offered = {name for name, value in vars(wk).items() if not inspect.ismodule(value)}
    assert {name for name in offered if not name.startswith("_")} == set(wk.__all__)
