"""How a run tells of its progress."""


class Observer:
    """Does nothing. Whoever shows progress overrides what it needs."""

    def waiting(self) -> None:
        """A run of another mode is at work."""

    def starting(self, known_pages: int) -> None:
        """Requests are about to go out."""

    def checked(self, site: str) -> None:
        """One more page is done."""

    def finished(self) -> None:
        """No more requests will go out."""
