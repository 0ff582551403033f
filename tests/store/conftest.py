from contextlib import ExitStack, closing

import pytest

from worldkeep.store import open_store


@pytest.fixture
def path(tmp_path):
    return tmp_path / "world.db"


@pytest.fixture(params=["sqlite", "postgres"])
def where(request, path):
    """A place for a new save, for each kind of store."""
    return path if request.param == "sqlite" else request.getfixturevalue("database")


@pytest.fixture
def opened():
    """`open_store`, closing what it opened when the test ends."""
    with ExitStack() as stack:
        yield lambda where, **how: stack.enter_context(closing(open_store(where, **how)))


@pytest.fixture
def store(opened, where):
    return opened(where)
