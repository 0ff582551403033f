"""Recordings. Their blocks are packed after the mutation, or checksums would stop nearly all."""

import struct
import zlib

import worldkeep as wk
from fuzz import inputs
from worldkeep.recording.blocks import HEADER, BlockFile, Kind, pack_block


class Replays:
    """Each piece is a block's number and its new contents, or 255 and the end of the file."""

    def __init__(self, traffic, folder):
        self._path = folder / "fuzzed.replay"
        self._path.write_bytes(traffic.recording)
        file = BlockFile(self._path)
        self._blocks = list(file.blocks_from(len(HEADER)))
        file.close()
        assert {block.kind for block in self._blocks} == set(Kind)
        self.seeds = [bytes([at]) + block.contents() for at, block in enumerate(self._blocks)]
        self.seeds.append(b"\xff" + pack_block(Kind.STEPS, self._blocks[-1].time, b""))

    def run(self, data):
        changed = {piece[0]: piece[1:] for piece in inputs.split(data) if piece}
        with self._path.open("wb") as file:
            file.write(HEADER)
            for at, block in enumerate(self._blocks):
                file.write(_packed(block, changed.get(at)))
            file.write(changed.get(255, b""))
        try:
            with wk.Replay(self._path) as replay:
                for time in (replay.duration / 3, replay.duration, 0.0):
                    replay.seek(time)
                    replay.update(0.2)
                    replay.display()
                return replay.warning is None
        except wk.ReplayError:
            return False


def _packed(block, contents):
    """Padded to its old size if it can be, since blocks name each other by their offsets."""
    packed = block.packed if contents is None else zlib.compress(contents, 9)
    packed = packed.ljust(len(block.packed))
    body = struct.pack("<BQI", block.kind, block.time, len(packed)) + packed
    return body + struct.pack("<I", zlib.crc32(body))
