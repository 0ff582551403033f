"""What each kind of note holds. One that passes its checksum may still have been edited by hand."""

import base64
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from worldkeep._core import WORLD_REACH, BadData
from worldkeep.game.annotations import codec_from_description
from worldkeep.game.codec import Storage
from worldkeep.world.keeping.records import Layout, Note

# What reading arbitrary JSON as if it had a shape can raise.
MALFORMED = (
    BadData,
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    RecursionError,
    OverflowError,
)
Fits = Callable[[Any], object]


def _is(kind: type) -> Fits:
    return lambda value: isinstance(value, kind)


def _whole(low: float, high: float) -> Fits:
    return lambda value: type(value) is int and low <= value <= high


def _real(low: float, high: float) -> Fits:
    return lambda value: type(value) in (int, float) and low <= value <= high


def _maybe(fits: Fits) -> Fits:
    return lambda value: value is None or fits(value)


def _series(fits: Fits) -> Fits:
    return lambda value: type(value) is list and all(map(fits, value))


def _row(*members: Fits) -> Fits:
    return lambda value: (
        type(value) is list and all(fits(one) for fits, one in zip(members, value, strict=True))
    )


def _table(key: Fits, fits: Fits) -> Fits:
    return lambda value: all(map(key, value.keys())) and all(map(fits, value.values()))


def _exactly(**members: Fits) -> Fits:
    return lambda value: (
        value.keys() == members.keys() and all(fits(value[key]) for key, fits in members.items())
    )


def _name(value: Any) -> bool:
    """Ids are hashed from names, so half of a surrogate pair raises here."""
    return isinstance(value.encode(), bytes)


def _tiles(places: Any) -> bool:
    reach = 2 * WORLD_REACH
    return type(places) is list and all(
        type(x) is type(y) is int and abs(x) < reach > abs(y) for x, y in places
    )


def _harvest(value: Any) -> bool:
    count, bits = value
    return type(count) is int and len(base64.b64decode(bits)) == (count + 7) // 8


def _setting(setting: Any) -> bool:
    timers = setting.get("timers", {}).values()
    renamed = [setting.get("was", []), *setting.get("fields_were", {}).values()]
    renamed += [timer["was"] for timer in timers]
    arguments = [one for timer in timers for one in timer["arguments"]]
    return all(map(_series(_TEXT), renamed)) and all(
        map(_row(_TEXT, codec_from_description), arguments)
    )


_TEXT, _FLAG, _OBJECT = _is(str), _is(bool), _is(dict)
_ID, _COUNT, _SECONDS = _whole(0, 2**64 - 1), _whole(0, 2**61), _real(0, 1e12)
_METRES, _TURNS = _real(-WORLD_REACH, WORLD_REACH), _whole(0, 3)
_NEAR_THE_WORLD = _real(-2 * WORLD_REACH, 2 * WORLD_REACH)  # a level may overhang its edge
_POINT = {"x": _NEAR_THE_WORLD, "y": _NEAR_THE_WORLD}
_NAMES = _table(str.isdecimal, _name)
_PLACING = _exactly(
    key=_name, level=_name, **_POINT, turns=_TURNS, id=_name, loaded=_FLAG, visible=_FLAG
)
_SITE = _exactly(
    kind=_TEXT, id=_ID, seed=_ID, key=_name, **_POINT, turns=_COUNT, parent=_ID, depth=_COUNT
)
_BAN = _exactly(
    reason=_TEXT, since=lambda text: datetime.fromisoformat(text).tzinfo, identity=_maybe(_TEXT)
)
_AREA = {
    "map": _ID,
    "site": _SITE,
    "origin": _TEXT,
    "bounds": _row(*[_NEAR_THE_WORLD] * 4),
    "rows": _FLAG,
    "since": _maybe(_SECONDS),
    "run": _COUNT,
    "tiles?": _table(_TEXT, _tiles),
    "harvested?": _table(_TEXT, _harvest),
    "instances?": lambda all_of_them: all(
        _PLACING(one) and one["id"] == id for id, one in all_of_them.items()
    ),
    "level?": _name,
    "made_for?": _name,
    "loaded?": _FLAG,
    "visible?": _FLAG,
}
# A key that ends in "?" may be missing. Other keys than these are passed over.
_SHAPES: Mapping[str, Mapping[str, Fits]] = {
    "counters": {"game": _TEXT, "lease": _whole(1, 2**29), "tick": _COUNT, "run": _COUNT},
    "server": {
        "seed": _is(int),
        "secret": _is(int),
        "time": _SECONDS,
        "run": _COUNT,
        "run_ends": _table(str.isdecimal, _SECONDS),
        "state": _whole(1, 2**62),
        "start": _row(_name, _maybe(_name)),
    },
    "map": {
        "id": _ID,
        "name": _name,
        "copy": _maybe(_name),
        "seed": _ID,
        "secret": _ID,
        "context": _table(_TEXT, lambda values: _COUNT(values["_layout"])),
        "experience": _TEXT,
        "run": _COUNT,
        "state": _whole(1, 2**62),
        "on": _series(_TEXT),
        "off": _series(_TEXT),
        "layers": _maybe(_OBJECT),
        "levels": _series(_PLACING),
        "design": lambda design: _whole(1, 4096)(design["cell_size"]),
    },
    "player": {
        "id": _ID,
        "name": _name,
        "moved": _FLAG,
        "new?": _FLAG,
        "place": _maybe(
            _exactly(map=_name, copy=_maybe(_name), point=_maybe(_row(_METRES, _METRES)))
        ),
    },
    "layout": {
        "number": _whole(0, 2**31),
        "name": _name,
        "version": _COUNT,
        "fields": _is(list),
        "setting?": _setting,
    },
    "items": {"names": _NAMES, "slots?": _NAMES},
    "spare": {"of": _ID, "note": _OBJECT},
    "bans": {"bans": _table(_TEXT, _BAN)},
    "identity": {"name": _name, "identity": str.isascii},
    "cell": _AREA,
    "instance": _AREA | {"designed": _name},
    "level": _AREA | {"designed": _name},
}


def checked_note(note: Any) -> Note:
    """Raises ValueError, which names the key."""
    if not isinstance(note, dict) or not isinstance(note.get("kind"), str):
        raise ValueError('a note is an object with a "kind"')
    kind = note["kind"]
    if kind not in _SHAPES:  # a server would pass over it, and so lose what it says
        raise ValueError(f"{kind!r:.80} is no kind of note. The kinds are {', '.join(_SHAPES)}")
    for marked, fits in _SHAPES[kind].items():
        key = marked.rstrip("?")
        try:
            is_right = fits(note[key]) if key in note else key != marked
        except MALFORMED:
            is_right = False
        if not is_right:
            raise ValueError(
                f"the {key!r} of a note of kind {kind!r} {_complaint(note, key, fits)}"
            )
    if kind == "spare":
        checked_note(note["note"])
    if kind == "layout":
        _check_layout(note)
    return note


def _complaint(note: Note, key: str, fits: Fits) -> str:
    if key not in note:
        return "is missing"
    with suppress(*MALFORMED):
        if type(note[key]) in (str, float) and fits(int(note[key])):
            return f"cannot be {note[key]!r:.80}. Write a whole number, with no point and no quotes"
    return f"cannot be {note[key]!r:.80}"


def _check_layout(note: Note) -> None:
    try:
        layout = Layout.from_note(note)
        codecs = layout.codecs()
    except MALFORMED as error:
        raise ValueError(f"a note of kind 'layout' is malformed ({error!r})") from error
    for name, storage, kind in layout.fields:
        is_link = (storage, kind) == (Storage.REFERENCE, '"u64"')  # as built-in components have
        if not (_TEXT(name) and _COUNT(storage) and (storage == codecs[name].storage or is_link)):
            raise ValueError("the 'fields' of a note of kind 'layout' do not fit their types")
