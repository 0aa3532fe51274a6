from collections.abc import Sequence
from datetime import datetime

from sitewatch.config.model import Site
from sitewatch.store.database import Store


def apply_retention(store: Store, sites: Sequence[Site], now: datetime) -> None: ...
