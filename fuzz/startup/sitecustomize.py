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


# Only Python gets the sanitizer's runtime: other programs that tests start may hang with it.
if os.environ.pop("LD_PRELOAD", None) != os.environ["WORLDKEEP_PRELOAD"]:
    preloading = os.environ | {"LD_PRELOAD": os.environ["WORLDKEEP_PRELOAD"]}
    os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], preloading)
sys.meta_path.insert(0, InstrumentedCore)
