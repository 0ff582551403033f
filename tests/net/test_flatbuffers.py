"""What we assume of FlatBuffers, whose verifier differs between releases."""

import pytest

from worldkeep._core import BadData
from worldkeep.limits import LARGEST_SERVER_MESSAGE
from worldkeep.net import messages as wire

EXTREMES = [
    wire.Hello(0, "", "", "", b"", "", ""),
    wire.Hello(2**32 - 1, "é", "\0", "🐉", b"\0", "p", "{}", 2**64 - 1, 2**32 - 1, "admin"),
    wire.Declarations(""),
    wire.Prepare(0, "", "", b""),
    wire.Ground(2**16 - 1, b""),
    wire.Ready(0),
    wire.Progress(0.0, ""),
    wire.Cancel(""),
    wire.EnterMap(0, 0, 0, 0.0),
    wire.EnterMap(1, 2**64 - 1, 2**64 - 1, float("inf")),
    wire.Call(0, 0, 0, b"", 0),
    wire.Goodbye("", False),
    wire.Ping(0),
    wire.Query(0, ""),
]


def read(data):
    return list(wire.MessageReader(LARGEST_SERVER_MESSAGE).read(data))


@pytest.mark.parametrize("message", EXTREMES, ids=lambda one: type(one).__name__)
def test_empty_and_largest_values_come_back(message):
    assert read(message.encode()) == [message]


def test_no_table_is_taken_for_a_frame_or_misaligned_by_what_came_before():
    """A frame starts with an odd byte, and a table with the low byte of its size."""
    sent = [wire.EnterMap(1, 2, 3, 4.0)]
    for size in range(40):
        sent += [wire.Ground(1, bytes(size)), wire.EnterMap(1, 2**40 + size, 3, 4.0)]

    assert read(b"".join(message.encode() for message in sent)) == sent


def test_the_verifiers_own_limits_are_above_ours():
    message = wire.Ground(1, bytes(LARGEST_SERVER_MESSAGE - 64))

    assert read(message.encode()) == [message]


@pytest.mark.parametrize("size", range(16))
def test_a_table_of_nothing_is_bad_data(size):
    with pytest.raises(BadData):
        read(size.to_bytes(4, "little") + bytes(size))
