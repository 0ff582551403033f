"""./run fuzz [target] [seconds], or ./run fuzz target FILE to repeat a finding."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from fuzz import builds
from fuzz.targets import NATIVE, TARGETS

_LIMITS = ("-timeout=60", "-rss_limit_mb=3072", "-max_len=32768")


def main(name="all", amount="600", *extra):
    is_repeat = name in TARGETS and Path(amount).is_file()
    if (
        extra
        or name not in ("all", *TARGETS)
        or not (is_repeat or re.fullmatch(r"[1-9]\d*", amount))
    ):
        sys.exit(
            "Usage: ./run fuzz [target] [seconds], or ./run fuzz target FILE to repeat a finding.\n"
            f"The targets are all, {', '.join(TARGETS)}."
        )
    environment = builds.fuzzing()
    if is_repeat:
        return _start(name, environment, [os.path.abspath(amount)], None)
    passed = [_fuzz(one, environment, amount) for one in TARGETS if name in ("all", one)]
    return 0 if all(passed) else 1


def _fuzz(name, environment, seconds):
    folder = _folder(name)
    shutil.rmtree(folder / "findings", ignore_errors=True)
    options = [f"-max_total_time={seconds}", "-print_final_stats=1", folder / "corpus"]
    before = os.times()
    with (folder / "log").open("w") as log:
        code = _start(name, environment, options, log)
    after, text = os.times(), (folder / "log").read_text(errors="replace")
    busy = after.children_user + after.children_system - sum(before[2:4])
    runs = re.search(r"number_of_executed_units: (\d+)", text)
    edges = re.findall(r"^#\d+\s+(?:INITED|NEW|REDUCE|DONE)\s+cov: (\d+)", text, re.MULTILINE) or [
        0
    ]
    print(
        f"{name}: {int(runs[1]) if runs else 0:,} runs in {busy:.0f} s of CPU, which took the "
        f"edges covered from {int(edges[0]):,} to {int(edges[-1]):,}",
        flush=True,
    )
    findings = sorted((folder / "findings").iterdir())
    for finding in findings:
        print(f"  ./run fuzz {name} {finding.relative_to(builds.ROOT)}")
    if code or findings:
        print(f"  It failed. See {folder / 'log'}.")
    return not (code or findings)


def _start(name, environment, options, log):
    folder = _folder(name)
    if name in NATIVE:  # or AddressSanitizer cannot see where a small `bytes` ends
        environment = environment | {"PYTHONMALLOC": "malloc"}
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "fuzz.engine", name, folder, scratch, *_LIMITS]
        command += [f"-artifact_prefix={folder}/findings/", *options]
        return subprocess.run(command, env=environment, cwd=builds.ROOT, stderr=log).returncode


def _folder(name):
    folder = builds.ROOT / "build" / "fuzz" / name
    for part in ("corpus", "findings"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    return folder


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
