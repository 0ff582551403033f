import signal

import pytest

from worldkeep.bench import namespace

from support.postgres import Postgres

# A background job inherits Ctrl+C as ignored, and so would the programs that tests send it to.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def private_keyring(tmp_path_factory, monkeypatch):
    """No test reads or writes the keys or the world of whoever runs it."""
    monkeypatch.setenv("WORLDKEEP_HOME", str(tmp_path_factory.mktemp("keyring")))
    monkeypatch.delenv("WORLDKEEP_SAVE", raising=False)


@pytest.fixture(scope="session")
def private_network():
    """Skips where no network namespace can be made."""
    if (reason := namespace.why_not()) is not None:
        pytest.skip(reason)


@pytest.fixture(scope="session")
def postgres():
    """A test that stops it starts it again."""
    with Postgres() as server:
        yield server


@pytest.fixture
def database(postgres):
    """The URL of an empty database, which is dropped afterwards."""
    url = postgres.url()
    yield url
    postgres.start()
    postgres.drop(url)
