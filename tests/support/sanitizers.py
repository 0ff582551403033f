"""For tests that cannot run under `./run sanitize`."""

import os

import pytest

measures_memory = pytest.mark.skipif(
    "WORLDKEEP_SANITIZED_CORE" in os.environ,
    reason="a sanitizer has its own heap, and reserves terabytes of address space",
)
