import pytest
from cluster.voyages import Voyage


@pytest.fixture(scope="module")
def shared(postgres, tmp_path_factory):
    """One cluster for a module."""
    with pytest.MonkeyPatch.context() as patch:
        folder = tmp_path_factory.mktemp("cluster")
        patch.setenv("ARCHIPELAGO", str(folder))
        patch.setenv("WORLDKEEP_HOME", str(folder))
        voyage = Voyage(postgres.url(), folder, "--password", "tern", "--admin-secret", "albatross")
        try:
            yield voyage
        finally:
            assert voyage.close() == 0, voyage.log.read_text()[-5000:]


@pytest.fixture
def cluster(shared, monkeypatch):
    monkeypatch.setenv("WORLDKEEP_HOME", str(shared.folder))
    start = len(shared.log.read_text())
    yield shared
    shared.send_all_home()
    print(shared.story(start))


@pytest.fixture
def launch(database, tmp_path, monkeypatch):
    """Starts clusters of the test's own, all on one database."""
    monkeypatch.setenv("ARCHIPELAGO", str(tmp_path))
    started = []

    def launch(*options):
        started.append(Voyage(database, tmp_path, *options))
        return started[-1]

    yield launch
    for voyage in started:
        voyage.close()
        print(voyage.story())
