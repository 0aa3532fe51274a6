from sitewatch.clock import Clock
from sitewatch.config.model import Config
from sitewatch.config.secrets import Secrets
from sitewatch.store.database import Store


def refuse_unusable(config: Config, secrets: Secrets) -> None: ...
def update(store: Store, config: Config, secrets: Secrets, clock: Clock) -> list[str]:
    return []
