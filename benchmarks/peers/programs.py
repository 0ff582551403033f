"""Installs and builds each program that is compared, and says how to run it."""

import json
import os
import platform
import shlex
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from peers.simulation import write_script
from worldkeep.bench.workloads import WORKLOADS

FULL_TICKS = 300
_SOURCE = Path(__file__).parent

Word = str | Path


class Failure(Exception):
    """A tool is missing, or a program failed."""


@dataclass(frozen=True)
class Program:
    title: str
    version: str
    ticks: int
    # Given a workload, the ticks to measure, and worldkeep's bytes for a client in this round.
    command: Callable[[str, int, float], list[Word]]


def output(*command: Word, folder: Path = _SOURCE.parent) -> str:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, cwd=folder, stdout=subprocess.PIPE, text=True)
    except OSError as error:
        advice = "Install it, or leave its peer out with --peers."
        raise Failure(f"Cannot run {words[0]}: {error.strerror}. {advice}") from error
    if done.returncode:
        raise Failure(f"`{shlex.join(words)}` failed with status {done.returncode}.")
    return done.stdout.strip()


class Workshop:
    """Builds in `builds`, which can be kept. Scripts go in `scratch`."""

    def __init__(self, builds: Path, scratch: Path) -> None:
        self._builds = builds
        self._scratch = scratch
        self._script = cache(self._write_script)
        self._compiler = shlex.split(os.environ.get("CXX", "g++"))

    def worldkeep(self) -> Program:
        project = tomllib.loads((_SOURCE.parents[1] / "pyproject.toml").read_text())["project"]
        bench: list[Word] = [sys.executable, "-m", "worldkeep", "bench"]
        return Program(
            "worldkeep",
            f"{project['version']}, Python {platform.python_version()}",
            FULL_TICKS,
            lambda name, ticks, _: [*bench, name, "--json", "--ticks", str(ticks)],
        )

    def conventional(self, program: Path) -> Program:
        return Program(
            "conventional C++",
            self._compiler_version(),
            FULL_TICKS,
            lambda name, ticks, _: [program, name, "--ticks", str(ticks)],
        )

    def colyseus(self) -> Program:
        folder = self._stage("colyseus")
        flags = "--no-audit", "--no-fund", "--no-package-lock", "--omit=peer", "--ignore-scripts"
        output("npm", "install", *flags, folder=folder)
        package = json.loads((folder / "node_modules/@colyseus/schema/package.json").read_text())
        return Program(
            "Colyseus",
            f"@colyseus/schema {package['version']}, Node {output('node', '--version')[1:]}",
            60,
            lambda name, ticks, _: ["node", folder / "main.js", self._script(name, 30, ticks)],
        )

    def replicon(self, split: bool = False) -> Program:
        folder = self._stage("replicon")
        output("cargo", "build", "--release", "--target-dir", "target", folder=folder)
        program = folder / "target/release/replicon-peer"
        crates = tomllib.loads((folder / "Cargo.toml").read_text())["dependencies"]
        ours, bevy = (crates[name]["version"].lstrip("=") for name in ("bevy_replicon", "bevy"))
        flags = ["--split"] if split else []
        return Program(
            "bevy_replicon, split" if split else "bevy_replicon",
            f"{ours}, Bevy {bevy}, Rust {output('rustc', '--version').split()[1]}",
            10,
            lambda name, ticks, _: [program, self._script(name, 6, ticks), *flags],
        )

    def python(self) -> Program:
        plain: list[Word] = [sys.executable, "-m", "peers.plain"]
        return Program(
            "Python with struct",
            f"Python {platform.python_version()}",
            60,
            lambda name, ticks, _: [*plain, self._script(name, 30, ticks)],
        )

    def floor(self) -> Program:
        self._builds.mkdir(parents=True, exist_ok=True)
        program = self._builds / "floor"
        output(*self._compiler, "-std=c++20", "-O2", _SOURCE / "floor.cpp", "-o", program)

        def command(name: str, ticks: int, size: float) -> list[Word]:
            return [program, name, str(WORKLOADS[name].clients), str(size), str(ticks)]

        return Program("copying the bytes", self._compiler_version(), FULL_TICKS, command)

    def _compiler_version(self) -> str:
        return output(*self._compiler, "--version").splitlines()[0]

    def _write_script(self, name: str, warm_up_ticks: int, ticks: int) -> Path:
        return write_script(self._scratch / f"{warm_up_ticks}+{ticks}", name, warm_up_ticks, ticks)

    def _stage(self, name: str) -> Path:
        """Copies only files that differ, so that any checkout can reuse a build."""
        for source in filter(Path.is_file, (_SOURCE / name).rglob("*")):
            copy = self._builds / source.relative_to(_SOURCE)
            if not copy.exists() or copy.read_bytes() != source.read_bytes():
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, copy)
        return self._builds / name


PEERS: dict[str, Callable[[Workshop], Program]] = {
    "colyseus": Workshop.colyseus,
    "replicon": Workshop.replicon,
    "replicon-split": partial(Workshop.replicon, split=True),
    "python": Workshop.python,
    "floor": Workshop.floor,
}
