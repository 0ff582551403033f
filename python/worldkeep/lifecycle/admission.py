"""Decides whether a connection may become a player."""

import hashlib
import hmac
import json
import math
from typing import Any

from worldkeep._core import placed_id
from worldkeep.errors import Rejected
from worldkeep.game.names import NAME_RULE, is_name
from worldkeep.lifecycle.bans import Bans
from worldkeep.lifecycle.doorman import Guesses
from worldkeep.lifecycle.profile import SIMULATED
from worldkeep.limits import DEEPEST_OPTIONS
from worldkeep.net.link import Link
from worldkeep.net.messages import PROTOCOL, Declarations, Hello
from worldkeep.world.hooks import PlayerJoining
from worldkeep.world.keeping.vault import IDENTITIES
from worldkeep.world.realm import Realm

_SHORTEST_SECRET = 16


class Admission:
    def __init__(self, realm: Realm, password: str | None, admin_secret: str) -> None:
        self.bans = Bans(realm.vault)
        self._realm = realm
        self._password = _digest(password.encode()) if password else None
        self._admin_secret = _digest(admin_secret.encode())
        self._present: dict[str, str] = {}  # identities by name: they can resume with no read
        self._password_guesses = Guesses(realm, "password")
        self._admin_guesses = Guesses(realm, "admin secret")

    def identify(self, hello: Hello, link: Link, passkey: bytes | None) -> str:
        """Their identity, which is their secret hashed. Raises Rejected."""
        if hello.protocol != PROTOCOL:
            raise Rejected(
                f"The server speaks worldkeep protocol {PROTOCOL}, and this client "
                f"{hello.protocol}. Install the same version of worldkeep on both."
            )
        self._check_secrets(hello, link.address)
        # Before anything is sent, since a store that is away has this tried again.
        bound = self.bound_to(hello.name) if is_name(hello.name) else None
        self.check_game(hello, link)
        identity = self._identity_of(hello, passkey, bound)
        self.bans.check(hello.name, identity)
        return identity

    def is_admin(self, hello: Hello) -> bool:
        return hmac.compare_digest(self._admin_secret, _digest(hello.admin_secret.encode()))

    def ask_game(self, hello: Hello) -> dict[str, Any]:
        """Their options. Raises Rejected."""
        realm, options = self._realm, _options_of(hello)
        try:
            realm.ask(PlayerJoining(realm.server, hello.name, options))
        except Rejected:
            raise
        except Exception as error:
            raise self._refusal_for(error) from error
        return options

    def _refusal_for(self, fault: Exception) -> Rejected:
        self._realm.errors.append(fault)
        return Rejected("The server failed while letting you in. Its log says why.")

    def bind(self, name: str, identity: str) -> None:
        """The first to be let in under a name keeps it."""
        if self.bound_to(name) != identity:
            note = {"kind": "identity", "name": name, "identity": identity}
            self._realm.vault.write_timeless(placed_id(IDENTITIES, name), note, IDENTITIES)
        self._present[name] = identity

    def note_absence(self, name: str) -> None:
        self._present.pop(name, None)

    def bound_to(self, name: str) -> str | None:
        if name in self._present:
            return self._present[name]
        vault, about = self._realm.vault, placed_id(IDENTITIES, name)
        with vault.reads.remembered(), vault.reads.harmless():
            note = vault.note(about)
            is_damaged = note is None and vault.is_damaged(about)
        if is_damaged:
            raise Rejected(f"The server cannot tell whose name {name!r} is: its save is damaged.")
        return None if note is None else str(note["identity"])

    def _check_secrets(self, hello: Hello, address: str) -> None:
        if self._password:
            is_right = hmac.compare_digest(self._password, _digest(hello.password.encode()))
            refusal = "The server's password is missing or wrong."
            if not hello.password:  # it guesses nothing
                raise Rejected(refusal)
            self._password_guesses.check(address, is_right, refusal)
        if hello.admin_secret:
            refusal = "The admin secret is wrong. Correct it, or join without one."
            self._admin_guesses.check(address, self.is_admin(hello), refusal)

    def check_game(self, hello: Hello, link: Link) -> None:
        catalog = self._realm.catalog
        if hello.game and hello.game != catalog.game.name:
            raise Rejected(f"The server runs {catalog.game.name!r}, not {hello.game!r:.80}.")
        if hello.digest != catalog.digest:
            # A bare client builds its layouts from these; any other works out what differs.
            link.send_stream(Declarations(catalog.description).encode())
            if hello.digest:
                raise Rejected("The server runs another version of this game.")

    def _identity_of(self, hello: Hello, passkey: bytes | None, bound: str | None) -> str:
        if not is_name(hello.name):
            raise Rejected(f"A player's name is {NAME_RULE}.")
        if len(hello.secret) < _SHORTEST_SECRET:
            raise Rejected("The client's secret is too short.")
        own = _digest(hello.secret).hex()
        if hello.secret == passkey:
            return bound or f"{SIMULATED}{own}"
        if bound and not bound.startswith(SIMULATED) and not hmac.compare_digest(bound, own):
            raise Rejected(
                f"The name {hello.name!r} belongs to somebody else here. Choose another."
            )
        return own


def _digest(secret: bytes) -> bytes:
    return hashlib.sha256(secret).digest()


def _options_of(hello: Hello) -> dict[str, Any]:
    try:
        options = json.loads(hello.options)
    except (ValueError, RecursionError):
        options = None
    if not isinstance(options, dict):
        raise Rejected("The join options are not a JSON object.")
    _check_values([value for key, value in options.items() if key != "profile"], finite=True)
    _check_values([options.get("profile")], finite=False)  # its reader names the field
    return options


def _check_values(values: list[Any], *, finite: bool) -> None:
    """What Python can only just parse is too deep for a hook, or a cluster, to copy or encode."""
    for _ in range(DEEPEST_OPTIONS):
        if finite and not all(math.isfinite(one) for one in values if type(one) is float):
            raise Rejected("The numbers in the join options must be finite.")
        inner = [one for one in values if type(one) is list or type(one) is dict]
        if not inner:
            return
        values = [part for one in inner for part in (one.values() if type(one) is dict else one)]
    raise Rejected(f"The join options are nested more than {DEEPEST_OPTIONS} deep.")
