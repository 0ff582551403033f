"""./run sanitize [address | thread] [pytest arguments]"""

import shutil
import subprocess
import sys

from fuzz import builds

# Where the C++ holds Python's objects. Seeing each of those as an allocation slows all Python.
_HANDLING_OBJECTS = ["tests/bindings", "tests/net"]
_THREADED = [
    "tests/bench/test_replication_bench.py::test_threads_and_vector_instructions_change_no_byte",
    "tests/saves/test_write_faults.py",
    "tests/saves/test_real_players.py",
]


def main(*arguments):
    if arguments[:1] in (("address",), ("thread",)):
        kind, *arguments = arguments
        passed = [_test(kind, arguments or (_THREADED if kind == "thread" else []))]
    elif arguments:
        sys.exit(f"Name a sanitizer before the arguments for pytest: {__doc__}")
    else:
        passed = [
            _test("thread", _THREADED),
            _test("address", _HANDLING_OBJECTS, PYTHONMALLOC="malloc"),
            _test("address", [f"--ignore={folder}" for folder in _HANDLING_OBJECTS]),
        ]
    return 0 if all(passed) else 1


def _test(kind, arguments, **settings):
    environment = builds.sanitized(kind) | settings
    # Reports go to files, since a test may expect a process to die, and drop what it printed.
    folder = builds.ROOT / "build" / kind / "reports"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"):
        environment[name] += f":log_path='{folder / 'report'}'"
    command = [sys.executable, "-m", "pytest", *arguments]
    code = subprocess.run(command, env=environment, cwd=builds.ROOT).returncode
    reports = sorted(folder.iterdir())
    for report in reports:
        print(report.read_text(errors="replace"), file=sys.stderr)
    print(f"{kind}: pytest exited with {code}, and the sanitizers made {len(reports)} reports")
    return code == 0 and not reports


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
