"""How one input holds several pieces, and how the JSON and XML inside them is mutated."""

import re

# Lengths in place of a separator would not survive a fuzzer's insertions.
_SEPARATOR = b"\xf5|\xf6"
_ODD = (
    rb"null true false -1 0 1 2 0.5 -0.0 255 65536 16777216 4294967295 9223372036854775808 1e308 "
    rb'-1e18 1e999 NaN "" "x" ".." "\ud800" "\u0000" "\u00b2" [] [[]] [null] [{}] [1,2] {} {"1":1}'
).split()
_ODD += [b"9" * 400, b'"%s"' % (b"x" * 300), b"[" * 200 + b"]" * 200]
_SCALAR = rb'"[^"]*"|-?\d[\d.e+-]*|null|true|false'
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        rb"(?<=[:,\[=]) ?(?:%s)(?![:\d])" % _SCALAR,  # a value
        rb"\[[^\[\]]*\]|\{[^{}]*\}",  # an innermost list or object
        rb'"\w+": ?(?:%s),' % _SCALAR,  # a member
        rb' \w+="[^"]*"',  # an attribute
        rb"<[^<]*/>",  # an element
    )
]


def join(pieces):
    return _SEPARATOR.join(pieces)


def split(data, most=200):
    return data.split(_SEPARATOR)[:most]


def mutate_text(data, rng):
    """Changes one token and leaves the syntax whole, as changes of bytes seldom do."""
    pattern = rng.choices(_PATTERNS, [12, 3, 2, 2, 1])[0]
    found = list(pattern.finditer(data))
    if not found:
        return data
    victim, choices = rng.choice(found), [rng.choice(found)[0]]
    if pattern not in _PATTERNS[:2]:
        choices += [b"", victim[0] * 2]
    elif data[victim.start() - 1 : victim.start()] == b"=":
        choices += [b'"%s"' % odd.strip(b'"') for odd in rng.sample(_ODD, 2)]
    else:
        choices += rng.sample(_ODD, 2)
    return data[: victim.start()] + rng.choice(choices) + data[victim.end() :]
