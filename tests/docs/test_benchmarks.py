"""The benchmarks are too slow to run here, so this only keeps them from going stale unseen."""

from importlib import import_module
from pkgutil import iter_modules

import pytest

import benchmarks

HELPERS = {"manuals", "measuring", "web_store"}
NAMES = sorted({module.name for module in iter_modules(benchmarks.__path__)} - HELPERS)


@pytest.mark.parametrize("name", NAMES)
def test_a_benchmark_loads_and_gives_its_command(name):
    assert f"python -m benchmarks.{name}" in import_module(f"benchmarks.{name}").__doc__
