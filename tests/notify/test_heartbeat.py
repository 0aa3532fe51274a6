from tests.server import Reply, in_turn
from tests.sites import html


def test_it_follows_each_healthy_run_and_no_other(user, server, new_server):
    service = new_server()
    service["/ping"] = in_turn(Reply(status=502), "OK")
    server["/"] = html("Home")
    user.configure(server.url(), heartbeat=service.url("/ping"))
    user.check()
    assert [request.status for request in service.log] == [502, 200]
    user.run("check", "--due")
    server["/"] = Reply(status=500)
    user.check(status=1)
    assert len(service.log) == 2


def test_a_url_that_sites_share_needs_all_of_them_to_be_well(user, server, new_server):
    service, other = new_server(), new_server()
    service.fallback = Reply("OK")
    server["/"] = server["/own"] = other["/"] = html("Home")
    pings = {server.url(): "/shared", other.url(): "/shared", server.url("/own"): "/own"}
    sites = [{"url": url, "heartbeat": service.url(path)} for url, path in pings.items()]
    user.write_config({"site": sites})
    user.check()
    assert sorted(service.paths()) == ["/own", "/shared"]
    other["/"] = Reply(status=500)
    user.check(status=1)
    assert service.paths()[2:] == ["/own"]


def test_a_run_that_still_owes_something_sends_none(user, server, new_server):
    service = new_server()
    server["/"] = html("Home")
    mirror = {"path": "mirror", "remote": "nowhere.git"}
    user.configure(server.url(), heartbeat=service.url(), tables={"mirror": mirror})
    user.check(status=1)
    assert not service.log


def test_a_failure_is_told_without_the_url(user, server, new_server):
    service, closed = new_server(), new_server()
    closed.close()
    server["/"] = html("Home")
    user.configure(server.url(), heartbeat="${PING}")
    for value, words in [
        (service.url("/s3cret"), "HTTP 404"),
        (closed.url("/s3cret"), "refused the connection"),
        ("s3cret", "not an http or https URL"),
        ("", "${PING} has no value"),
    ]:
        user.env["PING"] = value
        said = user.run("check", "-v").err
        assert words in said and "s3cret" not in said
