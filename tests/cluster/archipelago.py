"""The game of the cluster's tests. It knows nothing of clusters, and runs on one server too."""

import json
import logging
import os
import time
from contextlib import suppress
from pathlib import Path

import worldkeep as wk
from worldkeep.store import InDoubt, StoreAway

game = wk.Game("archipelago", reconnect_grace=20.0, client_profiles=True)
guarded = game.feature("guarded")
harbour = game.map("harbour", starts={"pier": (9.0, 0.0)}, sleep_after=1.0)
isle = game.map(
    "isle",
    start=(5.0, 5.0),
    sleep_after=1.0,
    experience=game.experience("wild", features=[guarded]),
)
game.map("arena", remember=False)
game.map("wreck", experience=game.experience("sunk", assets={"hull": lambda: 1 / 0}))
harbour.portal((0.0, 30.0), to=isle)


@game.component
class Rank(wk.Component):
    level: wk.u8 = 1


@game.component(carried=False)
class Score(wk.Component):
    points: wk.u32 = 0


@game.component(saved=False)
class Haste(wk.Component):
    factor: wk.u8 = 1


@game.component
class Tide(wk.Component):
    height: wk.u32 = 0


@game.event
class Bell(wk.Event):
    text: str


PEARL = game.item("pearl")
TORCH = game.item("torch", slots=[wk.Slot.LEFT_HAND])
game.player_state(Rank(), Score())
game.avatar(wk.Inventory(), Haste())
game.server_state(Tide())
TASKS = []


@isle.generator(version=1)
def palms(cell):
    cell.place("palm", cell.random_position(), Rank(cell.rng.integers(1, 9)))


@game.each(Tide)
def rise(tick, entity):
    entity[Tide].height += 1


@game.timer
def promote(avatar):
    avatar.player.state[Rank].level += 10


@game.command
def run(player: wk.Player, code: str) -> str:
    """Statements, and then an expression whose value is returned as JSON."""
    *statements, last = code.strip().split("\n")
    names = globals() | {"player": player, "server": player.server, "map": player.map}
    try:
        exec("\n".join(line.strip() for line in statements), names)
        return json.dumps(eval(last.strip(), names), default=repr)
    except Exception as error:
        raise wk.Rejected(f"{type(error).__name__}: {error}") from error


def folder():
    return Path(os.environ["ARCHIPELAGO"])


def write_down(event):
    """One file for all processes, as they share nothing else."""
    name = event.name if hasattr(event, "name") else event.player.name
    entry = [name, event.map.name, type(event).__name__]
    if isinstance(event, wk.PlayerArriving) and event.origin:
        entry += [event.origin.name, event.previous.state[Score].points, dict(event.player.options)]
    if isinstance(event, wk.PlayerLeaving) and event.destination:
        entry += [event.destination.name]
    with (folder() / "hooks").open("a") as file:
        print(json.dumps(entry), file=file)


for hook in ("Arriving", "Entered", "Leaving", "Left", "Dropped", "Resumed"):
    game.on(getattr(wk, f"Player{hook}"))(write_down)
game.on(wk.FeatureAttached)(write_down)
game.on(wk.FeatureDetached)(write_down)


@game.on(wk.PlayerJoining)
def vet(event):
    if event.name == "pirate":
        raise wk.Rejected("No pirates.")
    event.options["vetted"] = {"a set"} if event.name == "oddity" else True


@game.on(wk.PlayerLeaving)
def toll(event):
    if event.draft and event.player.state[Score].points == 13:
        raise wk.Rejected("Unlucky.")
    if event.draft and event.player.state[Score].points >= 100:
        event.draft.state[Rank].level += 1


if os.environ.get("ARCHIPELAGO_SERVICE"):

    @game.profile_loader
    def load_profile(name):
        path = folder() / f"profile-{name}"
        return json.loads(path.read_text()) if path.exists() else None

    @game.profile_saver
    def save_profile(name, profile):
        if (folder() / "outage").exists():
            raise OSError("The service is down.")
        (folder() / f"profile-{name}").write_text(json.dumps(profile))


def lose_hand_overs_answer(server):
    """The next one lands. Then this map is without the database until `cut off` is deleted."""
    real, cut_off = server._store.commit, folder() / "cut off"

    def commit(*arguments):
        is_handing_over = any(transfer.to for transfer in arguments[-1].args[-1])
        real(*arguments)
        if is_handing_over:
            server._store.commit = commit_later
            cut_off.touch()
            raise InDoubt("The answer was lost.")

    def commit_later(*arguments):
        if cut_off.exists():
            raise StoreAway("The database is away.")
        real(*arguments)

    server._store.commit = commit


class Trap(logging.Handler):
    """Holds a process at the step that the file `trap` names, until `sprung` is deleted."""

    def emit(self, record):
        trap, sprung = folder() / "trap", folder() / "sprung"
        with suppress(FileNotFoundError):
            if record.getMessage().endswith(trap.read_text()):
                trap.rename(sprung)
                while sprung.exists():
                    time.sleep(0.005)

    def createLock(self):
        self.lock = None  # the other thread goes on


if "ARCHIPELAGO" in os.environ:  # in the cluster's processes, and not where tests are collected
    logging.getLogger("worldkeep.trace").addHandler(Trap())
