"""Makes each Python under a sanitizer load the instrumented core in place of the installed one."""

import os
import sys
from importlib.util import spec_from_file_location


class InstrumentedCore:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == "worldkeep._core":
            return spec_from_file_location(name, os.environ["WORLDKEEP_SANITIZED_CORE"])
        return None


sys.meta_path.insert(0, InstrumentedCore)
