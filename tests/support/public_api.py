"""The public names, with their members and parameters."""

import ast
import inspect
from inspect import Parameter

import worldkeep as wk
import worldkeep.testing
import worldkeep_viewer
from worldkeep.game.fields import REQUIRED

MODULES = {"wk": wk, "worldkeep.testing": worldkeep.testing, "worldkeep_viewer": worldkeep_viewer}
PUBLIC = {
    f"{prefix}.{name}": getattr(module, name)
    for prefix, module in MODULES.items()
    for name in module.__all__
}


def own_classes(cls):
    """What it inherits from a public class is listed there."""
    inherited = {one for base in cls.__mro__[1:] if base in PUBLIC.values() for one in base.__mro__}
    ours = [one for one in cls.__mro__ if one.__module__.startswith("worldkeep")]
    return [one for one in ours if one not in inherited]


def assigned_attributes(cls):
    if cls.__module__ == "worldkeep._core":
        return set()
    return {
        node.attr
        for node in ast.walk(ast.parse(inspect.getsource(cls)))
        if isinstance(node, ast.Attribute)
        and isinstance(node.ctx, ast.Store)
        and ast.unparse(node.value) == "self"
    }


def members_of(cls):
    names = set()
    for one in own_classes(cls):
        names |= {*vars(one), *inspect.get_annotations(one), *assigned_attributes(one)}
    return {name for name in names if not name.startswith("_")}


def parameters_of(real):
    if inspect.isclass(real) and real.__init__ is wk.Component.__init__:
        return [
            Parameter(
                field.name,
                Parameter.POSITIONAL_OR_KEYWORD,
                default=Parameter.empty if field.default is REQUIRED else field.default,
            )
            for field in real._fields
        ]
    return [
        one.replace(annotation=Parameter.empty)
        for one in inspect.signature(real).parameters.values()
        if one.name != "self" and not one.name.startswith("_")
    ]
