"""What Ray runs for a map. The map ticks on a thread of its own; Ray's calls carry letters."""

import logging
import os
import queue
import secrets
import threading
import time

import ray

from worldkeep.cluster.host.server import Berth, Host
from worldkeep.cluster.letters import Ended, FromHost, Licence, MapKey, Starting, ToHost
from worldkeep.cluster.post import Bundle, Inbox, Outbox, Receipt
from worldkeep.cluster.settings import Settings
from worldkeep.errors import DeclarationError, SaveError
from worldkeep.game.game import Game
from worldkeep.net.address import is_local
from worldkeep.net.quic.udp import EVERY_ADDRESS, resolve

log = logging.getLogger("worldkeep.server")
_LONGEST_WAIT = 1.0  # seconds
_CANNOT_START = "the map's process cannot start; the cluster's log says why"


class MapActor:
    def __init__(
        self, settings: Settings, map: MapKey, gateway_node: str, home: str | None
    ) -> None:
        if home is not None:  # Ray was started with another
            os.environ["HOME"] = home
        self._settings = settings
        self._map = map
        self._is_beside_gateway = ray.get_runtime_context().get_node_id() == gateway_node
        self._node: str = ray.util.get_node_ip_address()  # type: ignore[no-untyped-call]
        self._inbox = Inbox()
        self._unread: queue.SimpleQueue[ToHost] = queue.SimpleQueue()
        self._early: list[ToHost] = []  # that came with the licence
        self._outbox: Outbox[FromHost] = Outbox()
        self._boxes = threading.Condition()
        try:
            game = settings.load_game()  # here, as a module may expect the main thread
        except Exception as error:
            self._give_up(error)
        else:
            threading.Thread(target=self._live, args=(game,), name="map", daemon=True).start()

    def __repr__(self) -> str:
        """Ray starts each line of this process's log with it."""
        return "/".join(filter(None, self._map))

    # ---- For the gateway ----

    def deliver(self, bundle: Bundle[ToHost]) -> Receipt:
        with self._boxes:
            for letter in self._inbox.open(bundle):
                self._unread.put(letter)
            return self._inbox.receipt

    def collect(self, receipt: Receipt) -> Bundle[FromHost]:
        with self._boxes:
            self._outbox.confirm(receipt)
            self._boxes.wait_for(lambda: self._outbox, _LONGEST_WAIT)
            return self._outbox.bundle()

    # ---- For the host ----

    def send(self, letter: FromHost) -> None:
        with self._boxes:
            self._outbox.add(letter)
            self._boxes.notify_all()

    def take(self) -> list[ToHost]:
        letters, self._early = [*self._early, *_drain(self._unread, 0)], []
        return letters

    def _live(self, game: Game) -> None:
        """After a fault the process ends, and Ray starts it again from the last commit."""
        try:
            try:
                berth = self._berth()
                host = Host(game, self._settings, self._map, self._wait_for_licence(), self)
                host.moor(berth, self._settings.map_ports)
            except (DeclarationError, OSError) as error:
                self._give_up(error)
            else:
                self.send(host.serve())
        except BaseException as error:
            trace = None if isinstance(error, SaveError) else error
            log.critical("The process of the map %r ends. %s", self._map[0], error, exc_info=trace)
            time.sleep(_LONGEST_WAIT)  # for that to reach the log, and for the cause to pass
            os._exit(1)

    def _wait_for_licence(self) -> Licence:
        """Whatever comes before it was meant for an earlier life."""
        starting = Starting(secrets.token_hex(8), self._node, os.getpid())
        while True:
            self.send(starting)
            letters = _drain(self._unread, _LONGEST_WAIT)
            for at, letter in enumerate(letters):
                if isinstance(letter, Licence) and letter.life == starting.life:
                    self._early = letters[at + 1 :]
                    return letter

    def _berth(self) -> Berth:
        host, public = self._settings.host, os.environ.get("WORLDKEEP_PUBLIC_HOST")
        if not self._is_beside_gateway and is_local(resolve(host, 0)[0][0]):
            raise OSError(f"--host is {host}, and this is another node. Use --host 0.0.0.0.")
        if not self._is_beside_gateway and host not in EVERY_ADDRESS:
            host = self._node
        if public:  # a client does not stop to look names up
            return Berth(host, resolve(public, 0)[0][0])
        return Berth(host, None if self._is_beside_gateway else self._node)

    def _give_up(self, error: Exception) -> None:
        log.error("The map %r cannot start on %s. %s", self._map[0], self._node, error)
        self.send(Ended(_CANNOT_START))


def _drain(letters: queue.SimpleQueue[ToHost], patience: float) -> list[ToHost]:
    try:
        found = [letters.get(timeout=patience)]
    except queue.Empty:
        return []
    return found + [letters.get_nowait() for _ in range(letters.qsize())]
