"""Tells a database's URL from a file's path, and names either without giving away a password."""

import os
import re

Location = str | os.PathLike[str]

_URL = re.compile(r"(\w+://)(?:([^:@/?]*)(?::[^@/]*)?@)?([^@?]*)(?:\?([^@]*))?")
_NEAR_MISS = re.compile(r"postgres[\w+]*:/", re.IGNORECASE)
_NAMING_OPTIONS = ("host=", "port=", "dbname=", "user=", "service=")


def is_url(where: Location) -> bool:
    return os.fspath(where).startswith(("postgresql://", "postgres://"))


def is_mistyped(where: Location) -> bool:
    """A URL that has been through `Path`, or has another program's scheme, is no file's name."""
    return not is_url(where) and _NEAR_MISS.match(os.fspath(where)) is not None


def is_ambiguous(url: str) -> bool:
    """With a stray @, part of a password could be taken for a host, and be shown or looked up."""
    return _URL.fullmatch(url) is None


def shown(where: Location) -> str:
    text = os.fspath(where)
    if not is_url(text) and not is_mistyped(text):
        return text
    if (match := _URL.fullmatch(text)) is None:
        return "postgresql://..."
    scheme, user, place, query = match.groups("")
    options = "&".join(one for one in query.split("&") if one.startswith(_NAMING_OPTIONS))
    return f"{scheme}{user and user + '@'}{place}{options and '?' + options}"
