from datetime import datetime

from sitewatch.clock import Clock
from sitewatch.config.model import Config, Site
from sitewatch.config.secrets import Secrets
from sitewatch.store.database import Store
from sitewatch.structure.events import Event


def refuse_unusable(config: Config, secrets: Secrets) -> None: ...
def enqueue(
    store: Store, config: Config, run_id: str, site: Site, events: list[Event], now: datetime
) -> None: ...
def send_owed(store: Store, config: Config, secrets: Secrets, clock: Clock) -> list[str]:
    return []
