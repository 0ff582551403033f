"""What a save says about the server as a whole."""

from typing import TYPE_CHECKING

from worldkeep.errors import SaveError
from worldkeep.game.builtins import MapInfo
from worldkeep.game.features import Role
from worldkeep.world import traits
from worldkeep.world.keeping.vault import COUNTERS, SERVER, SERVER_HOME

if TYPE_CHECKING:
    from worldkeep.world.map import Map
    from worldkeep.world.realm import Realm

# A spawned id is a lease in its high bits plus a counter. The top bit marks placed ids.
LEASE_BITS = 32


def read_counters(realm: "Realm") -> None:
    """These never rewind, not even with a slot."""
    vault = realm.vault
    note = vault.note(COUNTERS)
    if note is None and (vault.note(SERVER) or vault.is_damaged(COUNTERS)):
        raise SaveError(f"{vault.name} has lost count of its ids. It is untouched; use a backup.")
    if note is None:
        return
    if note["game"] != realm.game.name:
        raise SaveError(
            f"{vault.name} is a save of the game {note['game']!r}, not of {realm.game.name!r}. It "
            "was left as it is. Name another file."
        )
    realm.next_id = note["lease"] << LEASE_BITS
    realm.tick, realm.run = max(realm.tick, note["tick"]), note["run"]


def write(realm: "Realm", start: "Map") -> None:
    # Two ahead: the counter may carry into the next lease before another commit lands.
    lease = (realm.next_id >> LEASE_BITS) + 2
    counters = {"game": realm.game.name, "lease": lease, "tick": realm.tick, "run": realm.run}
    realm.vault.write_timeless(COUNTERS, {"kind": "counters", **counters})
    note = {"kind": "server", "seed": realm.seed, "secret": realm.secret, "time": realm.time}
    note |= {"run": realm.run, "run_ends": realm.run_ends, "state": realm.backstage._state.id}
    realm.vault.write_note(SERVER, SERVER, note | {"start": [start.name, start.copy]})


def read(realm: "Realm") -> tuple[str, str | None] | None:
    """Returns the start map's names, or None for a save that has nothing yet."""
    note = realm.vault.note(SERVER)
    if note is None:
        if realm.vault.is_damaged(SERVER):
            raise SaveError(f"{realm.vault.name} has lost its seed. It is untouched; use a backup.")
        return None
    realm.seed, realm.secret = note["seed"], note["secret"]
    realm.clock = round(note["time"] * realm.game.tick_rate)
    realm.run_ends = {int(run): time for run, time in note["run_ends"].items()}
    realm.run_ends[note["run"]] = note["time"]
    realm.run += 1

    backstage, declared = realm.backstage, realm.game._defaults[Role.SERVER_STATE]
    backstage._streamer.keeper.discard_all()
    backstage._state = backstage._handle(note["state"])
    backstage._streamer.loader.fill(SERVER_HOME)
    if note["state"] not in backstage._world:
        backstage._world.spawn(note["state"], 1, [MapInfo(True)], ())
    traits.add_missing(backstage._state, declared)
    name, copy = note["start"]
    return realm.game._renames.latest("map", name), copy
