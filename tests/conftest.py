import os
import subprocess
import sys

import pytest
from hypothesis import settings

# Tiny models gain nothing from threads, and on a busy machine torch's threads spin for minutes.
os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.register_profile("deep", max_examples=400, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def model():
    import distress

    return distress.load()


@pytest.fixture(scope="session")
def cli():
    """Run the real command in a process of its own."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "distress", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False, **options)

    return run
