"""The names that may not join. They are one note, which loading a slot does not rewind."""

import logging
from dataclasses import dataclass
from datetime import UTC, datetime

from worldkeep.errors import Rejected
from worldkeep.world.keeping.records import Note
from worldkeep.world.keeping.vault import BANS, Vault

log = logging.getLogger("worldkeep.server")


@dataclass(frozen=True)
class Ban:
    """One of `server.bans`. With `aliases`, it covers every name that has this one's secret."""

    name: str
    reason: str
    since: datetime
    aliases: bool


def new_entry(reason: str, identity: str | None) -> Note:
    return {"reason": reason, "since": datetime.now(UTC).isoformat(), "identity": identity}


def bans_in(entries: dict[str, Note]) -> list[Ban]:
    bans = (
        Ban(name, one["reason"], datetime.fromisoformat(one["since"]), bool(one["identity"]))
        for name, one in entries.items()
    )
    return sorted(bans, key=lambda ban: ban.since)


class Bans:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._entries: dict[str, Note] = (vault.note(BANS) or {}).get("bans", {})  # by name

    def listed(self) -> list[Ban]:
        return bans_in(self._entries)

    def add(self, name: str, reason: str, identity: str | None) -> None:
        self._entries[name] = new_entry(reason, identity)
        self._write()
        log.info("%r is banned: %r", name, reason)

    def lift(self, name: str) -> None:
        if self._entries.pop(name, None) is None:
            raise KeyError(f"{name!r} is not banned. See server.bans.")
        self._write()
        log.info("%r is no longer banned.", name)

    def check(self, name: str, identity: str) -> None:
        """Raises Rejected."""
        for banned, entry in self._entries.items():
            if banned == name or entry["identity"] == identity:
                reason = f" ({entry['reason']})" if entry["reason"] else ""
                raise Rejected(f"You are banned from this server{reason}.")

    def _write(self) -> None:
        self._vault.write_timeless(BANS, {"kind": "bans", "bans": dict(self._entries)})
