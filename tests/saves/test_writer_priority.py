import os
import sys

import pytest

from worldkeep.save.writers import ThreadWriter


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a priority for each thread")
def test_the_thread_that_saves_gives_way_and_the_ticks_own_priority_stays():
    before, seen, writer = os.nice(0), [], ThreadWriter()
    writer.submit(lambda: seen.append(os.nice(0)), seen.append)
    writer.poll(wait=True)
    writer.close()
    assert seen == [min(19, before + 7), None]
    assert os.nice(0) == before
