"""CPU time to deliver 5,000 events, and to print their digest: python -m benchmarks.delivery"""

import resource
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from sitewatch.clock import utc_now
from tests.desks import MailServer, change, record
from tests.server import Reply, Server
from tests.user import User

EVENTS = 5000


def cpu_seconds(user: User, *args: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    user.program(sys.executable, "-m", "sitewatch", *args, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server() as desk, closing(MailServer()) as mail:
        desk.fallback, user = Reply("ok"), User(Path(folder))
        user.now = utc_now()
        targets = {"to": [mail.url], "webhook": desk.url()}
        routes = [{"name": when, "when": when, **targets} for when in ("now", "digest")]
        user.configure(desk.url(), tables={"route": routes})
        record(user, *(change(after=f"Text {n}", doc_id=str(n)) for n in range(EVENTS)))
        for command in ("outbox --resend", "digest --send", "digest", "digest --format html"):
            print(f"{command:24}{cpu_seconds(user, *command.split()):.2f} s")


if __name__ == "__main__":
    main()
