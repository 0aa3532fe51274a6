import re
from base64 import b64decode

from redis import Redis

from tests.intranet import LOGIN, PASSWORD, Intranet


def test_a_worker_signs_in_once_and_neither_password_nor_session_crosses(cluster, server, user):
    cluster.worker(SITE_PASSWORD=PASSWORD)
    site = Intranet(server, pages=1)
    user.configure(server.url(), login=LOGIN, tables={"broker": cluster.url})
    redis, crossed = Redis.from_url(cluster.url), b""
    with redis.connection_pool.get_connection()._sock as watcher:
        watcher.sendall(b"MONITOR\r\n")
        user.check()
        site.texts["/p0"] = "Room 0 is closed."
        [event] = user.check()["events"]
        redis.echo("the end")
        while b"the end" not in crossed:
            crossed += watcher.recv(65536)
    assert (event["current_value"], len(site.attempts)) == ("Room 0 is closed.", 1)
    crossed += b"".join(map(b64decode, re.findall(rb'body\\": \\"([\w+/=]+)', crossed)))
    assert b"${SITE_PASSWORD}" in crossed
    assert b"battery" not in crossed and site.issued[0].encode() not in crossed
    assert not (user.folder / ".sessions").exists()
