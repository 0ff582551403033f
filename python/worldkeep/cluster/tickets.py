"""Sends a client on to a map, with what that map must know of it."""

import json
import secrets

from worldkeep.cluster.letters import Whereabouts
from worldkeep.net.link import Outage
from worldkeep.net.messages import Redirect
from worldkeep.net.session import Session


def new_ticket() -> bytes:
    return secrets.token_bytes(32)


def credentials_of(session: Session) -> str:
    """What the gateway found when it admitted them."""
    return json.dumps([session.identity, session.is_admin, session.options])


def take_credentials(session: Session, credentials: str) -> None:
    session.identity, session.is_admin, session.options = json.loads(credentials)


def send_on(session: Session, to: Whereabouts, ticket: bytes) -> None:
    if session.ending is None:
        assert to.address is not None and to.address.fingerprint is not None
        host = "" if to.is_at_gateway else to.address.host
        session.send(Redirect(host, to.address.port, to.address.fingerprint, ticket))
        session.drop(Outage("The player was sent on to their map."))
