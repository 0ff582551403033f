"""Cuts one tick of the whole server into a batch, and sees it to the store."""

import logging
from collections.abc import Callable, Sequence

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
        self.realm = realm
        self.conductor = conductor
        self.store = store
        self.writer = writer
        # A batch holds only what is new since the one before, so it must not land if that failed.
        self._failures = 0  # the writer's count
        self._failures_heard = 0

    def prepare(self, slots: Sequence[str | None]) -> None:
        """The game's last word."""
        realm = self.realm
        for slot in slots:
            realm.announce(hooks.Saving(realm.server, slot, None))
        for map in (*realm.maps, realm.backstage) if realm.game._before_save else ():
            realm.call_for_each(map, realm.game._before_save, None)

    def commit(self, slots: Sequence[SaveSlot], answer: Answer) -> None:
        realm, atlas, heard = self.realm, self.conductor.atlas, self._failures_heard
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
        self._write_server_notes()
        write, answer = self._job(Batch(*realm.vault.ledger.cut()), slots, answer)

        def work() -> None:
            try:
                if unread is not None:
                    raise unread
                if self._failures != heard:
                    raise SaveError(f"A commit to {self.store.name} failed just before this one.")
                write()
            except BaseException:
                self._failures += 1
                raise

        self.writer.submit(work, lambda error: self._conclude(error, answer))

    def _write_server_notes(self) -> None:
        server_notes.write(self.realm, self.conductor.atlas.start)

    def _job(
        self, batch: Batch, slots: Sequence[SaveSlot], answer: Answer
    ) -> tuple[Callable[[], None], Answer]:
        """What the writer's thread does, and who hears how that went."""
        return lambda: self.store.commit(batch, slots), answer

    def _conclude(self, error: Exception | None, answer: Answer) -> None:
        ledger, earlier, self.error = self.realm.vault.ledger, self.error, error
        if error is None:
            ledger.committed()
            if earlier is not None:
                log.warning("Saving works again, and %s holds everything.", self.store.name)
        else:
            ledger.failed()
            self._failures_heard += 1
        if isinstance(error, Fenced):  # the server stops
            self.realm.vault.failure = self.realm.vault.failure or error
        elif error is not None:
            log.error(
                "THE WORLD IS NOT BEING SAVED. The game goes on, and it is tried again. %s",
                error,
                exc_info=None if isinstance(error, SaveError) else error,
            )
        answer(error)
