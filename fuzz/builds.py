"""Builds the core with sanitizers, and gives the environment that Python loads it in."""

import os
import platform
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CLANG = os.environ.get("CLANG", "clang++")
GCC = os.environ.get("GCC", "g++")  # Clang's ThreadSanitizer crashes when Python preloads it


def sanitized(kind):
    """`kind` is "address", which includes undefined behaviour, or "thread"."""
    folder = ROOT / "build" / kind
    _build(kind, folder)
    paths = [ROOT / "fuzz" / "startup", ROOT, ROOT / "python", ROOT / "viewer", ROOT / "tests"]
    runtime = (
        _runtime("asan", ".so")
        if kind == "address"
        else _output(GCC, "-print-file-name=libtsan.so")
    )
    return os.environ | {
        "WORLDKEEP_SANITIZED_CORE": str(folder / f"_core{sysconfig.get_config_var('EXT_SUFFIX')}"),
        "PYTHONPATH": os.pathsep.join(map(str, paths)),
        # Python has no C++ library, and the runtime looks for that one's `throw` as it starts.
        "WORLDKEEP_PRELOAD": f"{runtime} libstdc++.so.6",
        # Python frees little at exit. libFuzzer has to be loaded first, to be told of coverage.
        "ASAN_OPTIONS": "detect_leaks=0:verify_asan_link_order=0",
        "UBSAN_OPTIONS": "print_stacktrace=1",
        "TSAN_OPTIONS": "halt_on_error=1:die_after_fork=0",
    }


def fuzzing():
    """As for "address", with Clang's libFuzzer, which atheris prefers to its own."""
    environment = sanitized("address")
    library = ROOT / "build" / "address" / "libfuzzer.so"
    if not library.exists():
        whole = ["-Wl,--whole-archive", _runtime("fuzzer_no_main", ".a"), "-Wl,--no-whole-archive"]
        subprocess.run([CLANG, "-shared", *whole, "-o", library], check=True)
    preloaded = environment["WORLDKEEP_PRELOAD"]
    environment["WORLDKEEP_PRELOAD"] = f"{os.path.relpath(library, ROOT)} {preloaded}"
    environment["ASAN_OPTIONS"] += ":malloc_context_size=3:quarantine_size_mb=32"  # for speed
    return environment


def _build(kind, folder):
    if not (folder / "build.ninja").exists():
        settings = {
            "WORLDKEEP_SANITIZE": kind,
            "CMAKE_CXX_COMPILER": CLANG if kind == "address" else GCC,
            "Python_EXECUTABLE": sys.executable,
            "pybind11_DIR": _output(sys.executable, "-m", "pybind11", "--cmakedir"),
        }
        defined = [f"-D{name}={value}" for name, value in settings.items()]
        _output("cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", *defined)
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count()))
    subprocess.run(["cmake", "--build", folder, "--parallel", jobs], check=True)


def _runtime(name, suffix):
    for file in (f"libclang_rt.{name}-{platform.machine()}{suffix}", f"libclang_rt.{name}{suffix}"):
        if os.path.isabs(path := _output(CLANG, f"-print-file-name={file}")):
            return path
    sys.exit(f"{CLANG} has no {file}. Install its runtime libraries, as in libclang-rt-dev.")


def _output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()
