"""`worldkeep bench cluster`."""

import json
import subprocess
from typing import Annotated

import typer

from worldkeep.bench import namespace
from worldkeep.cli.cluster import require_extra
from worldkeep.cli.failures import Failure
from worldkeep.cli.logs import working
from worldkeep.cli.options import AsJson
from worldkeep.cli.tables import print_table


def cluster(
    rounds: Annotated[int, typer.Option(min=1, help="How often to compare two maps with one.")] = 5,
    travels: Annotated[int, typer.Option(min=1, help="How many hand-overs to time.")] = 100,
    as_json: AsJson = False,
) -> None:
    """Two busy maps beside one, and hand-overs, on a Ray and a PostgreSQL of its own."""
    require_extra("ray", "psycopg")
    if (reason := namespace.why_not()) is not None:
        raise Failure(f"This did not run, as it starts Ray only in a private network. {reason}")
    command = namespace.python("-m", "worldkeep.bench.cluster", str(rounds), str(travels))
    with working("Measuring a cluster"):
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise Failure(f"The benchmark failed: {done.stderr.strip()}")
    if as_json:
        print(done.stdout.strip())
    else:
        print_table(json.loads(done.stdout).items())
