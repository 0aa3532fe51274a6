"""A website change monitor that says what changed, and stays quiet about noise."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sitewatch.content.judging import compare
    from sitewatch.errors import AlreadyRunning, ConfigError, SitewatchError, UsageError
    from sitewatch.monitor import Monitor

__version__ = "0.1.0"
__all__ = ["AlreadyRunning", "ConfigError", "Monitor", "SitewatchError", "UsageError", "compare"]

# Loaded on first use, so that a command pays only for what it needs.
_HOMES = {
    "compare": "sitewatch.content.judging",
    "Monitor": "sitewatch.monitor",
    **dict.fromkeys(
        ("AlreadyRunning", "ConfigError", "SitewatchError", "UsageError"), "sitewatch.errors"
    ),
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sitewatch' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
