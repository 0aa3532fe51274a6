"""A search of every file, stored capture and output for what must not be there."""

import hashlib
import json
from urllib.parse import quote_plus

from sitewatch.store import captures
from sitewatch.store.database import Store
from tests.intranet import PASSWORD


def assert_no_leak(user, runs, sessions):
    with Store(user.folder / "data") as store:
        digests = store.column("SELECT digest FROM captures")
        places = {digest: captures.body_of(store, digest) for digest in digests}
    places |= {number: done.bytes + done.err.encode() for number, done in enumerate(runs)}
    places |= {str(f): f.read_bytes() for f in user.folder.rglob("*") if f.is_file()}
    hashes = (hashlib.new(name, PASSWORD.encode()).hexdigest() for name in ("md5", "sha256"))
    spellings = [PASSWORD, quote_plus(PASSWORD), json.dumps(PASSWORD)[1:-1], *hashes]
    for place, content in places.items():
        secrets = spellings if "/.sessions/" in str(place) else spellings + sessions
        assert [secret for secret in secrets if secret.encode() in content] == [], place
