"""Cuts one tick of the whole server into a batch, and sees it to the store."""

import logging
from collections.abc import Sequence

from worldkeep.errors import SaveError
from worldkeep.lifecycle.conductor import Conductor
from worldkeep.save.writers import Answer, Writer
from worldkeep.store import Batch, Fenced, SaveSlot, Store, StoreAway
from worldkeep.world import hooks
from worldkeep.world.keeping import server_notes
from worldkeep.world.realm import Realm

log = logging.getLogger("worldkeep.server")


class Committer:
    def __init__(self, realm: Realm, conductor: Conductor, store: Store, writer: Writer) -> None:
        self.error: Exception | None = None  # of the last commit
        self._realm = realm
        self._conductor = conductor
        self._store = store
        self._writer = writer
        # A batch holds only what is new since the one before, so it must not land if that failed.
        self._failures = 0  # the writer's count
        self._failures_heard = 0

    def prepare(self, slots: Sequence[str | None]) -> None:
        """The game's last word."""
        realm = self._realm
        for slot in slots:
            realm.announce(hooks.Saving(realm.server, slot, None))
        for map in (*realm.maps, realm.backstage) if realm.game._before_save else ():
            realm.call_for_each(map, realm.game._before_save, None)

    def commit(self, slots: Sequence[SaveSlot], answer: Answer) -> None:
        realm, atlas, heard = self._realm, self._conductor.atlas, self._failures_heard
        if realm.vault.failure is not None:  # the world may be half changed
            raise realm.vault.failure
        unread = None
        try:
            for map in realm.maps:
                map._streamer.write_everything()
                atlas.write_note(map)
        except StoreAway as error:
            unread = error  # the batch is not whole, so it fails like any other
        realm.backstage._streamer.keeper.flush()
        server_notes.write(realm, atlas.start)
        batch = Batch(*realm.vault.ledger.cut())

        def work() -> None:
            try:
                if unread is not None:
                    raise unread
                if self._failures != heard:
                    raise SaveError(f"A commit to {self._store.name} failed just before this one.")
                self._store.commit(batch, slots)
            except BaseException:
                self._failures += 1
                raise

        self._writer.submit(work, lambda error: self._conclude(error, answer))

    def _conclude(self, error: Exception | None, answer: Answer) -> None:
        ledger, earlier, self.error = self._realm.vault.ledger, self.error, error
        if error is None:
            ledger.committed()
            if earlier is not None:
                log.warning("Saving works again, and %s holds everything.", self._store.name)
        else:
            ledger.failed()
            self._failures_heard += 1
        if isinstance(error, Fenced):  # the server stops
            self._realm.vault.failure = self._realm.vault.failure or error
        elif error is not None:
            log.error(
                "THE WORLD IS NOT BEING SAVED. The game goes on, and it is tried again. %s",
                error,
                exc_info=None if isinstance(error, SaveError) else error,
            )
        answer(error)
