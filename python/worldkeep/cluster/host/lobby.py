"""A host lets in whoever shows a ticket. The gateway has made every other check."""

from worldkeep.cluster.host.custody import Custody
from worldkeep.game.names import is_name
from worldkeep.lifecycle.admission import Admission
from worldkeep.lifecycle.bans import Bans
from worldkeep.lifecycle.lobby import Lobby
from worldkeep.net.link import Restart
from worldkeep.net.messages import Hello
from worldkeep.net.session import Session
from worldkeep.world.keeping.vault import Vault

_NO_TICKET = (
    "this is one map of a cluster, and the ticket for it is wrong, used or too old. "
    "Connect to the cluster's own address"
)


def fresh_bans(vault: Vault) -> Bans:
    """As the gateway has committed them. Raises SaveError."""
    with vault.reads.harmless():
        return Bans(vault)


class HostAdmission(Admission):
    def bind(self, name: str, identity: str) -> None:
        """The gateway has."""


class HostLobby(Lobby):
    """Whoever is not let in is sent off without a goodbye, so that they ask the gateway again."""

    custody: Custody
    is_open = True

    def holds(self, name: str) -> bool:
        return name in self._admitted

    def drop_everybody(self, reason: str) -> None:
        super().drop_everybody(Restart(f"The map is restarting: {reason}."))

    def _identify(self, session: Session, hello: Hello) -> bool:
        bans = fresh_bans(self._realm.vault)  # there may be one since the gateway looked
        if not self.is_open or self.custody.is_leaving(hello.name):
            session.lose("this map no longer has the player", at_fault=False)
        elif not is_name(hello.name) or not self.custody.redeem(session, hello.name, hello.secret):
            session.lose(_NO_TICKET, at_fault=False)
        else:
            bans.check(hello.name, session.identity)
            self._admission.check_game(hello, session.link)
        return session.ending is None

    def _ask_game(self, session: Session, hello: Hello) -> None:
        """The options came with the ticket, as the game's hook has left them."""
