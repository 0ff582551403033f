"""The client's end of a connection: bytes and time in, a mirrored map and events out."""

from copy import copy
from dataclasses import replace
from ipaddress import ip_address

from worldkeep._core import BadData, Excess
from worldkeep.errors import Disconnected, Rejected
from worldkeep.game import description
from worldkeep.game.packing import Reader
from worldkeep.game.structures import Component, Event
from worldkeep.lifecycle import server_state
from worldkeep.lifecycle.client_end import news
from worldkeep.lifecycle.client_end.calls import Calls
from worldkeep.lifecycle.client_end.queries import Queries
from worldkeep.lifecycle.client_end.untaken import Untaken
from worldkeep.limits import LARGEST_SERVER_MESSAGE
from worldkeep.net import messages
from worldkeep.net.address import Address
from worldkeep.net.cadence import Cadence
from worldkeep.net.gauge import Gauge
from worldkeep.net.link import Link, Outage, Restart
from worldkeep.net.text import printable
from worldkeep.world import notes
from worldkeep.world.catalog import Catalog
from worldkeep.world.entity import Entity
from worldkeep.world.map import Map
from worldkeep.world.mirror import Mirror
from worldkeep.world.notes import Note
from worldkeep.world.player import Player
from worldkeep.world.quota import Quota
from worldkeep.world.streaming import operations
from worldkeep.world.streaming.surveyor import Surveyor

_MOST_DIFFERENCES_SHOWN = 8
_SWELLING_OF_DECLARATIONS = 128  # bytes of classes for each of JSON


class Guest:
    def __init__(
        self,
        catalog: Catalog | None,
        hello: messages.Hello,
        timeout: float,
        manual_loading: bool,
        quota: Quota,
    ) -> None:
        self.catalog = catalog
        self.map: Mirror | None = None  # the one that is being received
        self.server_state: Entity | None = None
        self.loading: messages.Prepare | None = None  # the map that we are on our way to
        self._loaded: messages.Prepare | None = None  # the last that we said we are ready for
        self.playing = False
        self._shown: Mirror | None = None  # differs from `map` until our own entities have come
        self._backstage: Mirror | None = None
        self._progress: messages.Progress | None = None
        self._manual_loading = manual_loading
        self.simulated = False
        self.quota = quota
        self.surveyor: Surveyor | None = None  # of the map that we are on our way to
        self.player: Player | None = None  # set once their own entities have arrived
        self.events = Untaken(quota.most_bytes)
        self.calls = Calls()
        self.queries = Queries()
        self.gauge = Gauge()
        self.grace = 0.0  # seconds, as the server has it
        self.reconnecting = False  # from an outage until our own entities are here again
        self.outage: Outage | None = None  # while no attempt is under way
        self.redirect: messages.Redirect | None = None  # until it is being followed
        self.is_on_cluster = False
        self._ticket: bytes | None = None  # for the server that is being dialled
        self._is_crossing = False  # from one map's process to another's, until we have arrived
        self.direction = (0.0, 0.0)
        self.inputs: dict[str, Component] = {}  # by the name of their class
        self.error: Exception | None = None
        self._hello = hello
        self._timeout = timeout
        self._link: Link | None = None
        self._reader = messages.MessageReader(LARGEST_SERVER_MESSAGE)
        self._cadence = Cadence()
        self._controller = 0
        self._differences: list[str] = []
        self._silence = 0.0

    # ---- From the transport ----

    def link_opened(self, link: Link, secret: bytes) -> None:
        self._link = link
        self._silence = 0.0
        hello, ticket, self._ticket = replace(self._hello, secret=secret), self._ticket, None
        if ticket is not None:  # which stands for all that the gateway has checked
            hello = replace(hello, secret=ticket, password="", admin_secret="", options="{}")
        link.send_stream(hello.encode())

    def stream_received(self, data: bytes) -> None:
        self._silence = 0.0
        try:
            for message in self._reader.read(data):
                if self.error is None and self.redirect is None:
                    self._take(message)
        except BadData as error:
            self._blame(error)

    def datagram_received(self, data: bytes) -> None:
        self._silence = 0.0
        if self.map is not None and self.error is None:
            try:
                self.quota.check_time()
                self.gauge.saw_update(self.map._replica.apply_datagram(data))
            except BadData as error:
                self._blame(error)

    def link_lost(self, reason: str) -> None:
        self._link = None
        if self.redirect is not None:
            return
        if isinstance(reason, Outage):
            self._lose(reason)
        else:
            self.end(Disconnected(reason))

    # ---- From the user ----

    def advance(self, seconds: float) -> None:
        seconds = min(seconds, 1.0)  # our own stall says nothing about the server
        self._silence += seconds
        if self._link is not None and self._silence > self._timeout:
            self._lose(Outage(f"The server has been silent for {self._timeout:g} seconds."))
        try:
            for surveyor in (self.surveyor, self.map and self.map._surveyor):
                if self._link is not None and surveyor and (said := surveyor.work(self.simulated)):
                    self._link.send_stream(messages.Ground(surveyor.visit, said).encode())
        except Excess as error:
            self._blame(error)
        if self._link is None or self.map is None:
            return
        avatar = self.player.avatar if self.player and self.map is self._shown else None
        self.map._replica.advance(
            seconds, *self.direction, avatar.id if avatar else 0, self.playing
        )
        ticks = seconds * self.map._catalog.game.tick_rate
        if self._cadence.should_report(ticks, any(self.direction)):
            for report in self.map._replica.take_reports():
                self._link.send_datagram(report)
        if not self._is_crossing:
            self.calls.send(self._link)
        self.queries.send(self._link)
        self.gauge.ping(self._link)

    def set_input(self, component: Component) -> None:
        self.inputs[type(component).__name__] = copy(component)
        if self.map is not None:
            self.map._replica.set_controls(self._inputs_for(self.map._catalog))

    def finish_loading(self) -> None:
        if self.loading and self.loading is not self._loaded and self._link is not None:
            self._loaded = self.loading
            self._link.send_stream(messages.Ready(self.loading.visit).encode())

    def end(self, error: Exception) -> None:
        if self.error is None:
            self.error, self.reconnecting = error, False
            self._hang_up(str(error))

    def send_remaining_calls(self) -> None:
        if self._link is not None and not self._is_crossing:
            self.calls.send(self._link)
            self.queries.send(self._link)

    def start_attempt(self) -> None:
        """Before each redial."""
        assert self.catalog is not None
        self.outage = self._ticket = None
        self._reader = messages.MessageReader(LARGEST_SERVER_MESSAGE)
        attempt = self._hello.attempt + 1
        self._hello = replace(self._hello, game=self.catalog.game.name, attempt=attempt)

    def follow(self) -> messages.Redirect:
        """Before the redirect is dialled."""
        redirect, self.redirect = self.redirect, None
        assert redirect is not None
        self._ticket, self._reader = redirect.ticket, messages.MessageReader(LARGEST_SERVER_MESSAGE)
        return redirect

    def set_options(self, options: str) -> None:
        """For a redial that finds a server which has never heard of us."""
        self._hello = replace(self._hello, options=options)

    def _blame(self, error: BadData) -> Disconnected:
        if isinstance(error, Excess):
            ending = Disconnected(f"The server {self.quota.explain(error)}")
        else:
            ending = Disconnected(f"The server sent bad data: {printable(str(error))}.")
        self.end(ending)
        return ending

    def _hang_up(self, reason: str) -> None:
        link, self._link = self._link, None
        if link is not None:
            link.close(reason)
        self.calls.fail(str(reason))
        self.queries.fail(str(reason))
        self.gauge.forget_link()

    def _lose(self, outage: Outage) -> None:
        may_return = self.reconnecting or self.grace > 0 or isinstance(outage, Restart)
        self._hang_up(outage)
        self._is_crossing = False
        if self.error or not (self.is_on_cluster or (self.player is not None and may_return)):
            self.end(Disconnected(str(outage)))
            return
        self.outage, self.playing = outage, False
        self.map = self.loading = self.surveyor = None
        if not self.reconnecting:
            self.reconnecting = True
            self._tell(news.Reconnecting(str(outage)))

    # ---- From the server ----

    def _take(self, message: messages.Message) -> None:
        self.quota.check_time()
        self.quota.unpacked = 0
        if isinstance(message, messages.Frame) and self.map is not None:
            for told in self.map._apply_frame(message.tick, message.operations):
                if isinstance(told, Event):
                    self.events.add(told, self.quota.unpacked)
                else:
                    self._read_note(told)
            if self._is_crossing and self.map is self._shown:
                self._is_crossing = False
                self.calls.reject_all()  # any answers came in this frame
        elif isinstance(message, messages.Ground):
            for surveyor in (self.surveyor, self.map and self.map._surveyor):
                if surveyor and surveyor.visit == message.visit:
                    surveyor.read(message.operations)
        elif isinstance(message, messages.Prepare) and self.catalog is not None:
            self._prepare(message, self.catalog)
        elif isinstance(message, messages.Redirect) and self.catalog is not None:
            self._take_redirect(message)
        elif isinstance(message, messages.Progress):
            if self.loading is not None and message != self._progress:
                self._progress = message
                self._tell(news.TravelProgress(message.fraction, printable(message.step)))
        elif isinstance(message, messages.Cancel):
            self.loading = self.surveyor = None
            self._weigh_maps()
            self._tell(news.TravelFailed(printable(message.reason)))
        elif isinstance(message, messages.EnterMap) and self.catalog and self.loading:
            place = self.loading.map, self.loading.copy or None
            self.map = Mirror(
                self.catalog,
                place,
                message.visit,
                message.tick,
                self._map_holding,
                self.surveyor,
                self.quota,
                self._blame,
            )
            self.map._replica.set_controls(self._inputs_for(self.catalog))
            self.gauge.forget_updates()
            self._cadence = Cadence()
            self.grace = message.grace if 0 <= message.grace < 1e9 else 0.0
            self._controller, self.loading, self.surveyor = message.controller, None, None
            self._weigh_maps()
        elif isinstance(message, messages.Declarations) and self.map is None:
            self.quota.check(len(message.json) * _SWELLING_OF_DECLARATIONS)
            if self.catalog is not None and self._hello.digest:
                self._differences = description.differences(message.json, self.catalog.description)
            elif self.catalog is None or self.catalog.description != message.json:
                self.catalog = Catalog(description.rebuild(message.json), message.json)
        elif isinstance(message, messages.Ping):
            self.gauge.saw_ping(message.number)
        elif isinstance(message, messages.Query):
            self.queries.read_answer(message)
        elif isinstance(message, messages.Goodbye):
            self.end(self._error_of(message))
        else:
            raise BadData(f"a {type(message).__name__} message has no place here")

    def _prepare(self, message: messages.Prepare, catalog: Catalog) -> None:
        self.surveyor = None
        if message.plan:
            plan = operations.unpack_plan(message.plan, self._home(catalog))
            self.surveyor = Surveyor(catalog, message.map, plan, message.visit, self.quota)
        self._weigh_maps()
        before = self.loading
        self.loading = now = replace(
            message, map=printable(message.map), copy=printable(message.copy)
        )
        # The map that we are crossing to says again what the one that we have left has said.
        is_repeat = before and now.plan and before == replace(now, visit=before.visit, plan=b"")
        if not is_repeat:
            self._progress = None
            self._tell(news.TravelBegun(now.map, now.copy or None))
        if is_repeat or not self._manual_loading:
            self.finish_loading()

    def _take_redirect(self, redirect: messages.Redirect) -> None:
        try:
            Address(str(ip_address(redirect.host or "::")), redirect.port, redirect.fingerprint)
        except ValueError:
            raise BadData("it sent us on to something that is no address") from None
        link, self._link = self._link, None
        if link is not None:
            link.close("the player is going on to their map")
        self.redirect, self.is_on_cluster, self._is_crossing = redirect, True, self.map is not None
        self.map = self.surveyor = None
        self.queries.fail("The player changed maps before the answer came.")
        self.gauge.forget_link()

    def _error_of(self, goodbye: messages.Goodbye) -> Exception:
        if not goodbye.refused:
            return Disconnected(f"The server ended the connection: {printable(goodbye.reason)}.")
        shown = self._differences[:_MOST_DIFFERENCES_SHOWN]
        if more := len(self._differences) - len(shown):
            shown.append(f"and {more} more")
        return Rejected("\n  ".join(printable(line) for line in (goodbye.reason, *shown)))

    def _read_note(self, reader: Reader) -> None:
        note, map = notes.read_kind(reader), reader.map
        if note is Note.SERVER_STATE:
            self.server_state = server_state.apply_note(reader, self._home(map._catalog))
            return
        if note is Note.ENTERED and isinstance(map, Mirror):
            self._arrive(map)
        if self.player is None or not self.player.present:
            raise BadData("a note came before the player's own entities")
        if note in (Note.PLAYER_EVENT, Note.MAP_EVENT):
            about = self.player.state if note is Note.PLAYER_EVENT else map.state
            if (event := notes.unpack_event(reader, about)) is not None:
                self.events.add(event, self.quota.unpacked)
        elif note is Note.PLAY_BEGUN:
            self.playing = True
            self._tell(news.PlayBegun())
        elif note is not Note.ENTERED:
            self.calls.read_reply(note, reader)

    def _arrive(self, map: Mirror) -> None:
        arrived = map._player_of(self._controller) if map.get(self._controller) else None
        if arrived is None or map is self._shown:
            raise BadData("a note came before the player's own entities")
        if self.player is None:
            self.player = arrived
        self.player.controller, self.player.state = arrived.controller, arrived.state
        map._players[self._controller] = self.player
        left, self._shown, self.playing = self._shown, map, False
        if left is not None:
            left._empty()
        self._weigh_maps()
        self._tell(news.TravelArrived(map.name, map.copy))
        if self.reconnecting:
            self.reconnecting = False
            self._tell(news.Reconnected())

    def _inputs_for(self, catalog: Catalog) -> list[Component]:
        """A restarted server may declare them anew. One whose fields have changed is let go."""
        return [
            cls._of(held._read())
            for cls in catalog.game._inputs
            if (held := self.inputs.get(cls.__name__)) is not None
            and held._fields.describe() == cls._fields.describe()
        ]

    def _home(self, catalog: Catalog) -> Mirror:
        if self._backstage is None or self._backstage._catalog is not catalog:
            self._backstage = Mirror(
                catalog, ("server", None), 0, 0, self._map_holding, None, self.quota, self._blame
            )
            self._weigh_maps()
        return self._backstage

    def _map_holding(self, id: int) -> Map | None:
        return next((map for map in (self._shown, self._backstage) if map and map._holds(id)), None)

    def _tell(self, event: Event) -> None:
        if self.catalog is not None:
            about = self.player.state if self.player else self._home(self.catalog)._handle(0)
            self.events.add(event._concerning(about), 0)

    def _weigh_maps(self) -> None:
        """After any has come or gone. Raises Excess."""
        maps = (self.map, self._shown, self._backstage)
        surveyors = (self.surveyor, *(map._surveyor for map in maps if map))
        self.events.burden(self.quota.hold({one for one in surveyors if one}))
        self.quota.check()
