"""A user's pipelines, among ours."""

import pytest

from tests.project import use_part
from tests.sites import html, news, numbered, publish

SHOUT = """
def process_item(self, item):
    if getattr(item, "sections", None):
        item.sections = [replace(each, text=each.text.upper()) for each in item.sections]
    return item
"""


@pytest.fixture
def site(server, user):
    publish(server, "/a", "/b")
    server["/a"] = html("Plans", "<p>Team costs $10.</p><p>Ask us.</p>")
    user.configure(server.url())
    user.check()
    return server


def values(report):
    return [
        (e["previous_value"], e["current_value"])
        for e in report["events"]
        if e["kind"] == "changed"
    ]


def test_a_rewrite_holds_for_both_sides(site, user):
    use_part(user, "ITEM_PIPELINES", 250, SHOUT)
    site["/a"] = html("Plans", "<p>Team costs $12.</p><p>Ask us.</p>")
    site["/b"] = html("/b", "<!-- rebuilt -->")
    assert values(user.check()) == [("TEAM COSTS $10.", "TEAM COSTS $12.")]


def test_a_rewrite_holds_across_a_move(site, user):
    use_part(user, "ITEM_PIPELINES", 250, SHOUT)
    site["/c"] = html("Plans", "<p>Team costs $12.</p><p>Ask us.</p>")
    site.redirect("/a", "/c")
    assert values(user.check()) == [("TEAM COSTS $10.", "TEAM COSTS $12.")]


@pytest.mark.parametrize("when", ["item.is_stored", "not item.is_stored"])
@pytest.mark.parametrize("error", ["DropItem", "ValueError"])
def test_a_capture_that_is_dropped_is_a_fault_and_its_edit_is_not_lost(site, user, when, error):
    methods = f"""
    def process_item(self, item):
        if hasattr(item, "capture") and {when}:
            raise {error}("no")
        return item
    """
    use_part(user, "ITEM_PIPELINES", 150, methods)
    site["/a"] = html("Plans", "<p>Team costs $12.</p><p>Ask us.</p>")
    assert user.start("check").wait().status == 0
    assert user.query("SELECT url FROM checks WHERE cause = 'unreadable'") == [(site.url("/a"),)]
    (user.folder / "scrapy.cfg").unlink()
    assert news(user.check())["events"] == [("changed", "/a")]


def test_a_pipeline_that_reads_a_comment_gets_a_document_for_it(site, user):
    methods = """
    def process_item(self, item):
        if getattr(item, "sections", None):
            build = item.capture.body.decode().partition("<!--")[2].partition("-->")[0]
            item.sections = [replace(each, text=each.text + build) for each in item.sections]
        return item
    """
    site["/b"] = html("/b", "<!-- built by Ann -->")
    user.check()
    use_part(user, "ITEM_PIPELINES", 250, methods)
    site["/b"] = html("/b", "<!-- built by Bob -->")
    [(before, after)] = values(user.check())
    assert "Ann" in before and "Bob" in after


def test_a_parsed_page_is_freed_without_the_garbage_collector(server, user):
    methods = """
    def process_item(self, item):
        import gc
        gc.disable()
        if getattr(item, "capture", None) and item.capture.url.endswith("/19"):
            alive = sum(type(each) is type(item) for each in gc.get_objects())
            print(alive, file=open("alive", "w"))
        return item
    """
    for path in publish(server, *numbered(20))[::2]:
        server[path] = "<div id=root></div><script src=/app.js></script>"  # unreadable
    user.configure(server.url(), concurrency=1)
    use_part(user, "ITEM_PIPELINES", 450, methods)
    user.start("check").wait()
    assert int((user.folder / "alive").read_text()) <= 3  # its own, and the last one's
