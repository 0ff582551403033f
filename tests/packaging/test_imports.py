import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("worldkeep", {"psycopg", "ray", "pyglet", "typer", "rich", "worldkeep_viewer"}),
        ("worldkeep.testing", {"pyglet", "typer", "rich", "worldkeep_viewer"}),
        ("worldkeep.cli", {"psycopg", "ray", "pyglet", "worldkeep_viewer"}),
    ],
)
def test_an_import_loads_no_more_than_it_needs(module, unwanted):
    script = f"import sys, {module}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert module in loaded
    assert not loaded & unwanted
