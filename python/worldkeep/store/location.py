"""Tells a database's URL from a file's path, and names either without giving away a password."""

import os
import re

Location = str | os.PathLike[str]

_URL = re.compile(r"(\w+://)(?:([^:@/?]*)(?::[^@/]*)?@)?([^@?]*)(?:\?([^@]*))?")
# A scheme, libpq's keywords, or user:password@host/. What starts with / or . is a path.
_NEAR_MISS = re.compile(
    r"(?![/.]).*?(postgres[\w+]*:/|\w\w://|password\s*=|:[^/\\]+@[^/\\]*/)",
    re.IGNORECASE | re.DOTALL,
)
_STRAY_PASSWORD = re.compile(r"password\s*=", re.IGNORECASE)  # after a wrong separator
_HOST = re.compile(r"(\[[^\]]*\]|[^:]*)(:[0-9]*)?")  # any other port may be a password
_NAMING_OPTIONS = ("host=", "port=", "dbname=", "user=", "service=")


def is_url(where: Location) -> bool:
    return os.fspath(where).startswith(("postgresql://", "postgres://"))


def is_mistyped(where: Location) -> bool:
    """A URL that has been through `Path`, is quoted, or is another program's, is no file's name."""
    return not is_url(where) and _NEAR_MISS.match(os.fspath(where)) is not None


def is_ambiguous(url: str) -> bool:
    """Part of a password could be taken for a host or a name, and be shown or looked up."""
    return _without_password(url) is None


def shown(where: Location) -> str:
    text = os.fspath(where)
    if not is_url(text) and not is_mistyped(text):
        return text
    return _without_password(text) or "postgresql://..."


def _without_password(url: str) -> str | None:
    if (match := _URL.fullmatch(url)) is None:
        return None
    scheme, user, place, query = match.groups("")
    options = "&".join(one for one in query.split("&") if one.startswith(_NAMING_OPTIONS))
    text = f"{scheme}{user and user + '@'}{place}{options and '?' + options}"
    hosts = place.partition("/")[0].split(",")
    return text if all(map(_HOST.fullmatch, hosts)) and not _STRAY_PASSWORD.search(text) else None
