"""Errors that a user can act on. The text of each names the cause and the next step."""


class SitewatchError(Exception):
    """sitewatch could not do its work."""

    exit_status = 1


class UsageError(SitewatchError):
    """The command or call names something that does not exist or cannot work."""

    exit_status = 2


class ConfigError(UsageError):
    """The configuration needs mending."""


class AlreadyRunning(SitewatchError):
    """A run of the same mode is at work on the store, or waiting. Try again later."""

    exit_status = 3
