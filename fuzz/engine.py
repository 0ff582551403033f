"""Runs one target under libFuzzer, through atheris. fuzz/__main__.py starts it."""

import logging
import random
import sys
import traceback
import zlib
from pathlib import Path

import atheris

from fuzz import inputs, targets

# Refusals are logged, and fuzzing makes little else.
logging.disable()


def main(name, folder, scratch, *options):
    with atheris.instrument_imports(include=["nothing" if name in targets.NATIVE else "worldkeep"]):
        from fuzz import traffic

        make = targets.load(name)
    target = make(traffic.play(Path(scratch)), Path(scratch))
    for seed in target.seeds:
        Path(folder, "corpus", f"seed-{zlib.crc32(seed):08x}").write_bytes(seed)
    mutator = {} if name in targets.NATIVE else {"custom_mutator": _mutate}
    is_repeat = Path(options[-1]).is_file()
    test = target.run if is_repeat else _going_on(target.run, Path(folder))
    atheris.Setup([sys.argv[0], *options], test, **mutator)
    atheris.Fuzz()


def _going_on(run, folder):
    """An exception does not end the run. The first input to raise it in each place is kept."""
    seen = set()

    def test(data):
        try:
            run(data)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            place = [one for one in frames if "worldkeep" in one.filename][-1:] or frames[-1:]
            name = f"{type(error).__name__}-{Path(place[0].filename).stem}-{place[0].lineno}"
            if name not in seen:
                seen.add(name)
                (folder / "findings" / name).write_bytes(data)
                print(f"finding {name}", file=sys.stderr)
                traceback.print_exc()

    return test


def _mutate(data, most, seed):
    rng = random.Random(seed)
    if rng.random() < 0.6 and (changed := inputs.mutate_text(data, rng)) != data:
        return changed[:most]
    return atheris.Mutate(data, most)


if __name__ == "__main__":
    main(*sys.argv[1:])
