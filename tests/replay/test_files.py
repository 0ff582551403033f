import os
import random
import struct
import subprocess
import sys
import tracemalloc
import zlib
from pathlib import Path

import pytest

import worldkeep as wk
from worldkeep.recording import checkpoints
from worldkeep.testing import Sim

from support.recordings import Witness, picture
from support.woods import Tree, woods

FIXTURES = Path(__file__).parents[1] / "fixtures"
SOUND = (FIXTURES / "format-1.replay").read_bytes()
HEADER = 16


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.replay"


def blocks_of(data):
    """By docs/replay.md alone."""
    at = HEADER
    while at < len(data):
        kind, time, size = struct.unpack_from("<BQI", data, at)
        yield kind, time, zlib.decompress(data[at + 13 : at + 13 + size])
        at += size + 17


def block(kind, time, packed):
    body = struct.pack("<BQI", kind, time, len(packed)) + packed
    return body + struct.pack("<I", zlib.crc32(body))


def child(script, *arguments):
    tests = str(Path(__file__).parents[1])
    return subprocess.run(
        [sys.executable, "-c", f"import sys; sys.path.append({tests!r})\n{script}", *arguments],
        capture_output=True,
        text=True,
        timeout=120,
    )


def test_a_recording_of_format_1_still_plays():
    with wk.Replay(FIXTURES / "format-1.replay") as replay:
        tree = replay.game.components["Tree"]
        replay.seek(7.5)
        assert (replay.name, replay.map.name, replay.warning) == ("ada", "woods", None)
        assert [player.name for player in replay.map.players] == ["ada", "bob"]
        assert replay.avatar.equipment[wk.Slot.RIGHT_HAND].kind.name == "sword"
        assert [one[tree].apples for one in replay.map.query(tree)].count(77) == 1
        assert replay.map.tile_at(3, 3).name == "wall"
        replay.update(60)
        assert (replay.map.name, round(replay.duration)) == ("inn", 10)
        replay.seek(0.5)
        assert 77 not in [one[tree].apples for one in replay.map.query(tree)]


def test_it_holds_nothing_that_the_client_sent(path):
    game, _ = woods()

    @game.command
    def whisper(player: wk.Player, words: str) -> None:
        pass

    keys = {"password": "open sesame", "admin_secret": "sesame-for-the-admin-alone"}
    with Sim(game, **keys) as sim:
        ada = wk.Client(game, "ada", **keys, options={"t": "token-7"}, record=path)
        sim.connect(ada).call(whisper, "my pin is 1234")
        told = ada.admin.inspect()
        sim.wait(6)
        assert told.result()
        secret = sim._connections[ada].session.passkey
    plain = b"".join(contents for _, _, contents in blocks_of(path.read_bytes()))
    assert b"whisper" in plain
    assert [one for one in (b"sesame", b"token-7", b"my pin", secret) if one in plain] == []


def test_it_never_replaces_a_file_and_leaves_none_without_joining(path):
    game, _ = woods()
    with Sim(game, password="x") as sim:
        with pytest.raises(wk.Rejected):
            sim.connect(wk.Client(game, "ada", record=path))
        assert not path.exists()
        late = wk.Client(game, "ada", password="x", record=path)
        path.write_text("mine")
        for record in (lambda: sim.connect(late), lambda: wk.Client(game, "bob", record=path)):
            with pytest.raises(wk.ReplayError, match=r"run.replay exists"):
                record()
    assert path.read_text() == "mine"
    with pytest.raises(wk.ReplayError, match="No such file"):
        wk.Client(game, "ada", record=path.parent / "nowhere" / "a.replay")


WALK = """
import os, resource, signal
import worldkeep as wk
from support.woods import woods
from worldkeep.testing import Sim
sim = Sim(woods()[0])
ada = sim.connect(wk.Client(sim.server.game, "ada", record=sys.argv[1]))
ada.move(1, 0)
sim.wait(3.4)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_killed_client_has_recorded_all_but_its_last_second(path):
    assert child(WALK + "os.kill(os.getpid(), signal.SIGKILL)", path).returncode == -9
    with wk.Replay(path) as replay:
        replay.seek(99)
        assert replay.duration > 2.4 and replay.avatar[wk.Position].x > 15


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_full_disk_ends_the_recording_loudly_and_not_the_game(path):
    done = child(
        WALK + "resource.setrlimit(resource.RLIMIT_FSIZE, (os.path.getsize(sys.argv[1]) + 9, -1))\n"
        "sim.wait(9); ada.move(0, 0); sim.settle(); sim.assert_converged()\n"
        "sim.leave(ada); sim.connect(ada); sim.close(); print(ada.recording_error)",
        path,
    )
    assert done.returncode == 0, done.stderr
    assert done.stderr == done.stdout and "run.replay has stopped after 3." in done.stdout
    with wk.Replay(path) as replay:
        assert "cut off" in replay.warning and 2.9 < replay.duration < 4


@pytest.mark.parametrize("harm", ["cut", "flip"])
def test_a_harmed_file_plays_truly_up_to_the_harm(harm, path, tmp_path, caplog):
    game, _ = woods(lambda cell: cell.place("tree", cell.random_position(), Tree()))
    with Sim(game) as sim:
        ada = sim.connect(Witness(game, "ada", path))
        for apples in range(16):
            sim.server.map("woods").query(Tree)[0][Tree].apples = apples
            sim.wait(0.5)
    data, durations = path.read_bytes(), []
    for at in range(HEADER, len(data), len(data) // 60):
        rest = b"" if harm == "cut" else bytes([data[at] ^ 16]) + data[at + 1 :]
        path.write_bytes(data[:at] + rest)
        try:
            replay = wk.Replay(path)
        except wk.ReplayError as error:
            assert "before its first moment" in str(error) and not durations
            continue
        with replay:
            replay.seek(99)
            time = min(ada.moments, key=lambda time: abs(time - replay.duration))
            assert picture(replay) in (ada.midway[time], ada.moments[time])
            assert harm == "cut" or replay.warning in caplog.text
            durations.append(replay.duration)
    assert durations == sorted(durations) and len(set(durations)) > 8 and durations[-1] > 7


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (SOUND[:9], "cut off"),
        (SOUND[:HEADER], "cut off"),
        (b"\x89PNG\r\n\x1a\n" + bytes(99), "not a worldkeep recording"),
        ((FIXTURES / "format-1.db").read_bytes(), "a save"),
        (SOUND.replace(b"\r\n", b"\n"), "as if it were text"),
        (SOUND[:12] + b"\x02" + SOUND[13:], "format 2 .* or a newer one"),
        (SOUND[:14] + b"\x09" + SOUND[15:], "protocol 9"),
        (SOUND[:HEADER] + struct.pack("<BQI", 1, 0, 2**32 - 1), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_file_is_refused_by_name(data, cause, path):
    path.write_bytes(data)
    with pytest.raises(wk.ReplayError, match=f"run.replay is .*{cause}"):
        wk.Replay(path)


def test_what_is_no_file_is_refused(path):
    for wrong, cause in ((path, "No such file"), (path.parent, "not a file")):
        with pytest.raises(wk.ReplayError, match=cause):
            wk.Replay(wrong)


def test_a_block_is_not_inflated_beyond_the_limit(path, monkeypatch):
    monkeypatch.setattr("worldkeep.recording.blocks.LARGEST_RECORDED_BLOCK", 1 << 20)
    *_, (_, end, _) = blocks_of(SOUND)
    path.write_bytes(SOUND + block(1, end + 1000, zlib.compress(bytes(1 << 26))))
    tracemalloc.start()
    with wk.Replay(path) as replay:
        replay.seek(99)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "too large" in replay.warning and replay.position == end / 1e6 and peak < 1 << 24


def test_wrong_contents_under_right_checksums_end_in_a_warning_at_worst(path):
    rng, blocks, warned = random.Random(5), list(blocks_of(SOUND)), 0
    packed = [block(kind, time, zlib.compress(data, 1)) for kind, time, data in blocks]
    for _ in range(int(os.environ.get("WORLDKEEP_ROUNDS", 150))):
        at = rng.randrange(len(blocks))
        kind, time, data = blocks[at][0], blocks[at][1], bytearray(blocks[at][2])
        for _ in range(rng.choice([1, 2, 8])):
            data[rng.randrange(len(data))] = rng.choice([0, 1, 255, rng.randrange(256)])
        wrong = block(kind, time, zlib.compress(data, 1))
        path.write_bytes(b"".join([SOUND[:HEADER], *packed[:at], wrong, *packed[at + 1 :]]))
        try:
            replay = wk.Replay(path)
        except wk.ReplayError as error:
            assert "damaged" in str(error)
            continue
        with replay:
            for seconds in (7, 99, 1):
                replay.seek(seconds)
                replay.update(3)
                assert replay.position <= replay.duration and replay.display().id.ndim == 1
            warned += replay.warning is not None
    assert warned > 20


def test_a_checkpoint_without_a_plan_is_skipped(path, monkeypatch, caplog):
    path.write_bytes(SOUND)
    sound, unpack = wk.Replay(path), checkpoints._CHECKPOINT.unpack

    def without_plan(reader):
        who, place, *rest = unpack(reader)
        return who, (*place[:3], b""), *rest

    monkeypatch.setattr(checkpoints._CHECKPOINT, "unpack", without_plan)
    with sound:
        sound.seek(sound.duration)
        assert sound.finished and "no plan" in caplog.text
