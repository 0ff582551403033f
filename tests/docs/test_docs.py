"""The manual's samples run, its links lead somewhere, and it names the whole public API."""

import os
import re
import shlex
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

import worldkeep as wk

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
# The viewer's sample needs a display: tests/viewer runs it, and looks at its picture.
# The README's is run below, as the example that it equals.
RUN_ELSEWHERE = {"embedding.md", "README.md"}
CALL_TESTS = "\n[test() for name, test in list(globals().items()) if name.startswith('test_')]\n"


def samples(page):
    return [code for language, code in FENCE.findall(page.read_text()) if language == "python"]


def prose(page):
    return FENCE.sub("", page.read_text())


def script_of(page):
    """The page with all but its Python blanked out, so that a traceback gives the page's lines."""
    text, script = page.read_text(), ""
    for fence in FENCE.finditer(text):
        if fence[1] == "python":
            script += "\n" * (text.count("\n", 0, fence.start(2)) - script.count("\n")) + fence[2]
    return script + CALL_TESTS


def run(script, folder):
    path = os.pathsep.join(filter(None, [str(EXAMPLES), os.environ.get("PYTHONPATH")]))
    environment = {**os.environ, "PYTHONPATH": path}
    done = subprocess.run(
        [sys.executable, script],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if samples(page) and page.name not in RUN_ELSEWHERE],
    ids=lambda page: page.name,
)
def test_the_samples_of_a_page_run_in_order(page, tmp_path):
    script = tmp_path / f"{page.stem}_md.py"
    script.write_text(script_of(page))
    run(script, tmp_path)


def test_the_readme_shows_the_smallest_example_and_it_works(tmp_path):
    (sample,) = samples(ROOT / "README.md")
    assert sample == (EXAMPLES / "smallest.py").read_text()
    assert len(sample.splitlines()) <= 30
    seen = run(EXAMPLES / "smallest.py", tmp_path)
    assert re.match(r"Bob sees Ada: .*Score\(points=[1-9]", seen)


def test_the_tutorial_adds_up_to_its_example_files():
    *game, test, host = samples(ROOT / "docs" / "tutorial.md")
    files = [(EXAMPLES / name).read_text() for name in ("grove.py", "test_grove.py", "host.py")]
    assert files == ["\n\n".join(game), test, host]


@pytest.mark.parametrize(
    "page",
    [*PAGES, *sorted(ROOT.glob("docs/*/*.md")), EXAMPLES / "README.md"],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_relative_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_lists_every_page():
    readme = prose(PAGES[0])
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name})" not in readme] == []


def test_the_docs_name_all_of_the_public_api_and_nothing_that_it_lacks():
    named = {name for page in PAGES for name in re.findall(r"\bwk\.(\w+)", page.read_text())}
    assert set(wk.__all__) - named == set()
    assert {name for name in named if name[0].isupper()} - set(wk.__all__) == set()


def hosting_command(start):
    """The arguments of the hosting page's command that starts so."""
    page = (ROOT / "docs" / "hosting.md").read_text()
    (line,) = re.findall(rf"^\S*worldkeep ({re.escape(start)}.*)", page, re.MULTILINE)
    return shlex.split(line.replace("/opt/grove", shlex.quote(str(EXAMPLES))))


def test_a_hosted_world_is_restored_from_its_backup_and_its_key(tmp_path, monkeypatch):
    command = [sys.executable, "-m", "worldkeep"]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WORLDKEEP_HOME", str(tmp_path / "friend"))

    def worldkeep(*arguments):
        subprocess.run([*command, *arguments], check=True, timeout=120)

    @contextmanager
    def service(home):
        on_loopback = ["--host", "127.0.0.1", "--port", "0"]  # the later option wins
        with subprocess.Popen(
            [*command, *hosting_command("serve /opt"), *on_loopback],
            env={**os.environ, "WORLDKEEP_HOME": home, "WORLDKEEP_PASSWORD": "moss"},
            stdout=subprocess.PIPE,
            text=True,
        ) as server:
            try:
                yield server.stdout.readline().split()[-1].replace("127.0.0.1", "localhost")
            finally:
                server.terminate()
                server.communicate(timeout=120)
        assert server.returncode == 0

    def avatar_of_ada(address, password="moss"):
        with wk.Client(None, "ada", password=password, timeout=60).connect(address) as ada:
            while not ada.ready:
                ada.update(0.01)
                time.sleep(0.01)
            return ada.avatar.id

    with service("keys") as address:
        with pytest.raises(wk.Rejected, match="password"):
            avatar_of_ada(address, password=None)
        avatar = avatar_of_ada(address)
    restore = hosting_command("saves copy")
    with service("keys") as again:
        assert again.partition("#")[2] == address.partition("#")[2]
        worldkeep(*hosting_command("saves backup")[:-1], restore[2])
    Path("world.db").unlink()
    worldkeep(*restore)
    with service("keys") as address:
        assert avatar_of_ada(address) == avatar
    with service("new keys") as address, pytest.raises(wk.Rejected, match="somebody else"):
        avatar_of_ada(address)

    worldkeep(*hosting_command("saves release"))
    with service("new keys") as address:
        assert avatar_of_ada(address) == avatar
