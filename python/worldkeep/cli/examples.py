"""The examples under `--help`, for the commands that come in groups."""

import typer

_BY_GROUP = {
    "cluster": {
        "run": [
            "arena:game --save postgresql:///arena",
            "arena --save postgresql://db/arena --ray-address auto",
        ],
        "status": ["--save postgresql:///arena --json"],
    },
    "levels": {"check": ["maps/town.tmx", "castle.ldtk --json"]},
    "saves": {
        "list": ["world.db"],
        "show": ["world.db", "world.db --player ada", "world.db --slot dawn --component Door"],
        "diff": ["world.db --from dawn", "old.db world.db"],
        "edit": ["world.db --player ada Health.current=100"],
        "verify": ["world.db"],
        "backup": ["world.db monday.db"],
        "export": ["world.db world.json"],
        "import": ["world.json mended.db"],
        "copy": ["world.db postgresql://localhost/world"],
        "copy-slot": ["world.db autosave-1 dawn"],
        "delete-slot": ["world.db dawn"],
        "bans": ["world.db"],
        "ban": ["world.db ada --reason cheating"],
        "unban": ["world.db ada"],
        "release": ["world.db ada", "world.db --all"],
    },
    "bench": {
        "field": ["", "--ticks 100 --check"],
        "travel": ["--rounds 100"],
        "stream": ["--seconds 30"],
        "save": ["--kept 100000 --loaded 10000"],
        "hunt": ["--wolves 2000"],
        "chaos": ["--seeds 1000", "--seeds 1 --first-seed 417 --trace"],
        "crash": ["--rounds 20 --seed 7"],
    },
}
_SHOWN_FOR_A_GROUP = 3


def epilog(*commands: str) -> str:
    return "\n\n".join(["Examples:", *(f"worldkeep {command}".strip() for command in commands)])


def add_group(app: typer.Typer, name: str, group: typer.Typer) -> None:
    """A command that has no entry above takes no arguments."""
    firsts = []
    for command in group.registered_commands:
        word = command.name or getattr(command.callback, "__name__", "").replace("_", "-")
        lines = [f"{name} {word} {rest}" for rest in _BY_GROUP[name].get(word, ["", "--json"])]
        command.epilog = epilog(*lines)
        firsts.append(lines[0])
    app.add_typer(group, name=name, epilog=epilog(*firsts[:_SHOWN_FOR_A_GROUP]))
