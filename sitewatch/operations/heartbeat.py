from sitewatch.config.model import Config
from sitewatch.config.secrets import Secrets
from sitewatch.report.shape import Report


def beat(config: Config, secrets: Secrets, report: Report, *, is_sound: bool) -> list[str]:
    return []
