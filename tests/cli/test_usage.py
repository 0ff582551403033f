import re
import shlex
from importlib import metadata
from pathlib import Path

import pytest
import typer

from worldkeep.cli import app

ROOT = Path(__file__).parents[2]


def test_version(worldkeep):
    assert worldkeep("--version").finish().out == f"worldkeep {metadata.version('worldkeep')}\n"


@pytest.mark.parametrize("command", ["new", "serve", "view", "bots", "demo"])
def test_the_examples_in_help_and_docs_are_valid(worldkeep, command):
    parser = typer.main.get_command(app).commands[command]
    docs = (ROOT / "docs/command-line.md").read_text("utf-8")

    for text in worldkeep(command, "--help").finish().out, docs:
        examples = re.findall(rf"^ *worldkeep {command}\b(.*)", text, re.MULTILINE)
        assert examples
        for arguments in examples:
            parser.make_context(command, shlex.split(arguments, comments=True))
    for option in parser.params:
        assert option.param_type_name == "argument" or f"`{option.opts[0]}" in docs


def test_every_command_has_examples_that_parse():
    def visit(command, path):
        examples = re.findall(r"^worldkeep (.*)", command.epilog or "", re.MULTILINE)
        assert examples, path
        for words in map(shlex.split, examples):
            assert words[: len(path)] == path
            leaf = typer.main.get_command(app)
            while hasattr(leaf, "commands"):
                leaf = leaf.commands[words.pop(0)]
            leaf.make_context("worldkeep", words)
        for name, child in getattr(command, "commands", {}).items():
            visit(child, [*path, name])

    visit(typer.main.get_command(app), [])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("bots http://arena", "is a URL"),
        ("view 127.0.0.1:99999", "out of range"),
        ("serve arena --port 70000", "--port"),
        ("serve arena --timeout nan", "2 or more seconds"),
        ("serve arena --limit players=3", "connections_per_address"),
        ("serve arena --limit entities=0", "from 1 to a billion"),
        ("serve arena --log-level loud", "--log-level"),
        ("serve arena --status-every nan", "0 or more seconds"),
        ("serve nowhere --password \udcff", "not valid text"),
        ("demo --bots -1", "--bots"),
        ("demo --seconds 0", "above 0"),
        ("demo --seconds nan", "above 0"),
        ("demo --screenshot nowhere/demo.png", "no folder 'nowhere'"),
        ("demo --screenshot arena.py", ".png"),
    ],
)
def test_a_bad_argument_is_explained(worldkeep, arguments, words):
    worldkeep(*arguments.split()).assert_explains(2, words)
