"""Tiled's custom properties, in today's form and in those before version 1.2."""

import math
from collections.abc import Mapping
from typing import Any

from worldkeep.levels.model import ObjectRef
from worldkeep.levels.nodes import LARGEST_INTEGER, Node, shown


def class_of(node: Node) -> str:
    """Tiled 1.9 alone wrote "class"."""
    return node.text("class", "") or node.text("type", "")


def properties_of(node: Node) -> dict[str, Any]:
    if isinstance(node.values.get("properties"), dict):
        return old_properties(node.child("properties"), node.child("propertytypes"))
    return {entry.text("name"): _entry(entry) for entry in node.children("properties")}


def old_properties(values: Node, types: Node) -> dict[str, Any]:
    return {name: _value(values, name, types.text(name, "")) for name in values.names()}


def _entry(entry: Node) -> Any:
    return _value(entry, "value", entry.text("type", ""))


def _value(node: Node, key: str, kind: str) -> Any:
    match kind:
        case "":
            return node.plain(key)
        case "string" | "color":
            return node.long_text(key, "")
        case "file":
            return node.text(key, "").replace("\\", "/")
        case "bool":
            return node.flag(key)
        case "int":
            return node.integer(key, None, -LARGEST_INTEGER, LARGEST_INTEGER)
        case "float":
            return node.number(key, most=math.inf)
        case "object":
            return ObjectRef(str(node.id(key))) if node.id(key, 0) else None
        case "class":
            members = node.child(key)  # JSON has them here, without types
            return {name: members.plain(name) for name in members.names()} | (
                properties_of(node) if key == "value" else {}
            )
        case "list":
            return tuple(map(_entry, node.children(key)))
    raise node.error(f"the type of property {shown(kind)} is not known.")


def overlaid(inherited: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """A class value states only the members that it changes."""
    merged = dict(inherited)
    for name, value in own.items():
        both = isinstance(value, dict) and isinstance(merged.get(name), dict)
        merged[name] = overlaid(merged[name], value) if both else value
    return merged


def prefixed(value: Any, prefix: str) -> Any:
    """In a world, a reference to an object takes the name of its map."""
    if isinstance(value, dict):
        return {name: prefixed(member, prefix) for name, member in value.items()}
    if isinstance(value, tuple):
        return tuple(prefixed(item, prefix) for item in value)
    return ObjectRef(prefix + value.key) if isinstance(value, ObjectRef) else value
