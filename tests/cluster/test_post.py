import random

import pytest

from worldkeep.cluster.post import Inbox, Outbox


@pytest.mark.parametrize("seed", range(20))
def test_letters_arrive_once_and_in_order_whichever_calls_are_lost_or_late(seed):
    rng, outbox, inbox = random.Random(seed), Outbox(), Inbox()
    bundles, receipts, read = [], [], []
    for letter in range(200):
        outbox.add(letter)
        bundles.append(outbox.bundle())
        if rng.random() < 0.5:
            read += inbox.open(rng.choice(bundles[-5:]))
            receipts.append(inbox.receipt)
        if receipts and rng.random() < 0.5:
            outbox.confirm(rng.choice(receipts[-5:]))
    read += inbox.open(outbox.bundle())
    outbox.confirm(inbox.receipt)
    assert read == list(range(200)) and not outbox


def test_either_end_may_start_again():
    outbox, inbox = Outbox(), Inbox()
    outbox.add("read")
    inbox.open(outbox.bundle())
    outbox.confirm(inbox.receipt)
    outbox.add("unread")
    assert Inbox().open(outbox.bundle()) == ["unread"]

    outbox = Outbox()
    outbox.add("first")
    outbox.confirm(inbox.receipt)
    assert inbox.open(outbox.bundle()) == ["first"]
