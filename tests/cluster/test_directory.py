"""Moments that a whole cluster reaches only by chance, on a real database."""

import psycopg
import pytest

from worldkeep import limits
from worldkeep.cluster import directory
from worldkeep.cluster.directory import Standing, Transfer
from worldkeep.store import Fenced
from worldkeep.store.postgres import PostgresStore, grant

HARBOUR, ISLE = ("harbour", None), ("isle", None)
HAND_OVER = Transfer("ada", 2, ISLE, b"to the isle", "[]", "parcel")


@pytest.fixture
def db(database):
    """The harbour has handed ada over to the isle."""
    PostgresStore(database).close()
    with psycopg.connect(database, autocommit=True) as db:
        directory.start_anew(db)
        assert directory.direct(db, Transfer("ada", 0, HARBOUR, b"in", "[]"), is_there=False)
        assert redeem(db, HARBOUR, b"in")
        directory.fence_and_transfer(db, {}, [HAND_OVER])
        yield db


def redeem(db, map, ticket):
    return directory.redeem(db, map, grant(db, directory.owner_name(map)), "ada", ticket)


def wait(db, seconds):
    db.execute("UPDATE worldkeep.players SET expires = expires - %s * interval '1s'", (seconds,))
    directory.drop_expired(db)


def test_a_ticket_is_good_within_its_life(db):
    wait(db, limits.TICKET_LIFE / 2)
    assert redeem(db, ISLE, HAND_OVER.ticket)


def test_a_ticket_expires_and_its_player_goes_back_to_the_gateway(db):
    wait(db, limits.TICKET_LIFE)
    assert redeem(db, ISLE, HAND_OVER.ticket) is None
    assert directory.standing_of(db, "ada").holder is None


@pytest.mark.parametrize("outage", [0, 10 * limits.TICKET_LIFE])
def test_a_hand_over_whose_answer_was_lost_is_repeated_after_any_outage(db, outage):
    wait(db, outage)
    before = directory.standing_of(db, "ada")
    directory.fence_and_transfer(db, {}, [HAND_OVER])
    assert directory.standing_of(db, "ada") == before


def arrive(db):
    assert redeem(db, ISLE, HAND_OVER.ticket)


def arrive_on_a_map_that_dies(db):
    arrive(db)
    directory.unseat_all(db, ISLE)


def join_again(db):
    wait(db, limits.TICKET_LIFE)
    assert directory.standing_of(db, "ada") == Standing(4, None)
    assert directory.direct(db, Transfer("ada", 4, ISLE, b"again", "[]"), is_there=False)


@pytest.mark.parametrize("go_on", [arrive, arrive_on_a_map_that_dies, join_again])
def test_it_is_fenced_once_another_map_may_have_written_the_player(db, go_on):
    go_on(db)
    with pytest.raises(Fenced, match="'ada' has been given to another process"):
        directory.fence_and_transfer(db, {}, [HAND_OVER])
