"""Changes from the page: comments stay, secrets stay where they were meant to go, undo is safe."""

import random
import tomllib

import pytest

from sitewatch.config.limits import Refused
from sitewatch.config.load import load_config
from sitewatch.config.mail import Mail
from sitewatch.config.secrets import Secrets
from sitewatch.config.tables import Place, Secret
from sitewatch.editor import Editor, Stale
from sitewatch.fetch.session import Storage
from sitewatch.login.files import Kept, SessionFiles
from sitewatch.notify.targets import targets_of

FILE = """\
# Ours.
browser = "/opt/chrome"

[[site]]  # the wiki
name = "wiki"
url = "https://wiki.example/"
delay = 2  # they asked
ignore = [
  ".ad",  # rotates
  ".clock",
]

[site.headers]
Authorization = "Bearer written-out-token"

[site.login]
url = "/login"
fields = { username = "ann", password = "${WIKI}" }

# Prices.
[[site.region]]
name = "price"
css = ".price"

[[site]]
url = "https://shop.example/"
steps = [{ type = { "#code" = "${CODE}" } }, { click = "#go" }]
region = [{ name = "a", css = ".a" }, { name = "b", css = ".b" }]
login.url = "/in"

[[site]]
name = "api"
url = "https://api.example/q"
body = { token = "${API}" }

[[route]]
name = "ops"
to = ["macosx://", "mailtos://ann:${MAIL}@mail.example:587?smtp=mail.example&from=a@x.example&to=b@x.example"]
webhook = "https://hook.example/written-out-path"
secret = "${HMAC}"
"""
WIKI, SHOP, API = (Place("site", name) for name in ("wiki", "shop.example", "api"))
LOGIN, OPS = Place("login", "wiki"), Place("route", "ops")
FIRST, SECOND = "(stored secret 1)", "(stored secret 2)"
MAIL = {"server": "mail.example", "user": "ann", "password": SECOND, "sender": "a@x.example"}
MAIL["to"] = ["b@x.example"]


@pytest.fixture
def editor(user):
    user.config.write_text(FILE)
    (user.folder / ".env").write_text("# Mine.\nMAIL=mail-password")
    return Editor(user.config, lambda: user.now)


def change(editor, place, revision=None, **keys):
    with editor.changing("Changed.", revision) as editing:
        editing.set(place, keys)
    return editing.change


def test_a_change_leaves_every_other_byte(editor):
    change(editor, WIKI, delay=3, ignore=[".ad"])
    assert editor.path.read_text() == FILE.replace("y = 2", "y = 3").replace('  ".clock",\n', "")


def test_comments_within_lists_and_tables_stay(editor):
    noted = FILE.replace('-token"', '-token"  # until May').replace(
        '[{ type = { "#code" = "${CODE}" } }, { click = "#go" }]',
        '[\n  # First.\n  { wait = "2s" },  # slow\n  { click = "#go" },  # opens\n]',
    )
    editor.path.write_text(noted)
    change(editor, WIKI, ignore=[".new", ".ad"], headers={"Authorization": FIRST, "Accept": "*"})
    change(editor, SHOP, steps=[{"wait_for": 2}, {"click": "#more"}])
    for old, new in [
        ('  ".clock",\n', ""),
        ('  ".ad"', '  ".new",\n  ".ad"'),
        ("May\n", 'May\nAccept = "*"\n'),
        ('{ click = "#go" }', '{click = "#more"}'),
    ]:
        noted = noted.replace(old, new)
    assert editor.path.read_text() == noted


@pytest.mark.parametrize(
    "written",
    ['["a", "b", "c"]', '[\n "a", # a\n # Above.\n "b", # b\n "c" # c\n]', '["a", # a\n "b","c",]'],
)
def test_any_edit_of_a_list_reads_back(editor, written):
    dice = random.Random(written)
    editor.path.write_text(
        f'[[site]]\nname = "wiki"\nurl = "https://a.example/"\ntags = {written}\n'
    )
    for _ in range(60):
        tags, tables = dice.sample("abcde", dice.randint(0, 5)), editor.tables()
        tables.set(WIKI, {"tags": tags})
        assert tomllib.loads(str(tables.draft.layout))["site"][0]["tags"] == tags


def test_tables_are_found_however_they_are_written(editor):
    with editor.changing("Changed.") as editing:
        editing.set(Place("region", SHOP.name, 1), {"kind": "price"})
        editing.remove(Place("region", SHOP.name, 0))
        editing.remove(Place("region", "wiki"))
        editing.add("page", "wiki", {"match": "/a", "unstable": True})
        editing.set(Place("login", SHOP.name), {"fields": {"user": "bo", "password": "new one"}})
        editing.set(WIKI, {"headers": {"Authorization": FIRST, "Accept-Language": "de"}})
    wiki, shop, _ = load_config(editor.path).sites
    assert [(region.name, region.kind) for region in shop.regions] == [("b", "price")]
    assert (shop.login.url, shop.login.user) == ("https://shop.example/in", "bo")
    assert (wiki.regions, wiki.overrides[0].match) == ((), "/a")
    assert wiki.headers == {"Authorization": "Bearer written-out-token", "Accept-Language": "de"}
    assert "# Prices." in editor.path.read_text()


def test_no_secret_is_shown_and_what_is_shown_can_be_given_back(editor):
    before = load_config(editor.path)
    for place in (WIKI, SHOP, API, LOGIN, OPS):
        shown = editor.tables().shown(place)
        assert "${" not in repr(shown) and "written-out" not in repr(shown)
        change(editor, place, **shown)
    assert load_config(editor.path) == before


@pytest.mark.parametrize(
    "secret", ["a'b\"c", "$HOME #x", "ends in \\", "x\\'\\n", "a=b${", "ż\u2028B=1"]
)
def test_a_secret_reads_back_from_a_file_that_only_its_owner_can_read(editor, secret):
    change(editor, LOGIN, fields={"username": "ann", "password": secret})
    change(editor, WIKI, headers={"X-Team": Secret("it's")})
    env, (wiki, *_) = editor.path.with_name(".env"), load_config(editor.path).sites
    secrets = Secrets(env.parent)
    assert secrets.resolve(wiki.login.fields["password"]) == secret
    assert list(secrets.in_file().values()) == ["mail-password", secret, "it's"]
    assert env.read_text().startswith("# Mine.\n") and env.stat().st_mode & 0o777 == 0o600
    assert ".env" in env.with_name(".gitignore").read_text()


@pytest.mark.parametrize(
    ("place", "keys", "blamed"),
    [
        (WIKI, {"url": "https://other.example/"}, "login.fields"),
        (WIKI, {"url": "https://wiki.example:8443/"}, "login.fields"),
        (WIKI, {"proxy": "http://other.example:3128"}, "login.fields"),
        (WIKI, {"verify_tls": False}, "login.fields"),
        (WIKI, {"headers": {"Authorization": FIRST, "Host": "other.example"}}, "login.fields"),
        (WIKI, {"headers": {"Accept": FIRST}}, "headers"),
        (WIKI, {"headers": {"Accept": "${MAIL}"}}, "headers"),
        (WIKI, {"heartbeat": "https://other.example/${MAIL}"}, "heartbeat"),
        (WIKI, {"name": "other"}, "name"),
        (WIKI, {"browser": "/bin/sh"}, "browser"),
        (LOGIN, {"url": "https://other.example/"}, "login.fields"),
        (LOGIN, {"fields": {"password": "one\nSITEWATCH_PASSWORD=two"}}, "login.fields"),
        (SHOP, {"pages": ["https://other.example/"]}, "steps"),
        (SHOP, {"pages": ["/out/other.example"]}, "steps"),
        (SHOP, {"steps": [{"click": "a.out"}, {"fill": "#code", "value": FIRST}]}, "steps"),
        (Place("region", SHOP.name), {"page": "https://other.example/"}, "steps"),
        (API, {"pages": ["https://other.example/q"]}, "body"),
        (API, {"url": "http://api.example/q"}, "body"),
        (OPS, {"webhook": "https://other.example/"}, "secret"),
        (OPS, {"to": [MAIL | {"server": "other.example"}]}, "to"),
        (OPS, {"to": [MAIL | {"security": "none", "port": 587}]}, "to"),
        (OPS, {"to": ["dbus://"]}, "to"),
        (OPS, {"to": ["discord://1/a?x=1;%54emplate=/etc/passwd"]}, "to"),
        (OPS, {"to": ["mailto://a:b@x.example?pgppub=/etc/passwd"]}, "to"),
        (OPS, {"to": ["nothing://known"]}, "to"),
    ],
)
def test_what_would_reach_too_far_is_refused_and_nothing_is_written(editor, place, keys, blamed):
    with pytest.raises(Refused) as refusal:
        change(editor, place, **keys)
    assert refusal.value.key == blamed
    assert editor.path.read_text() == FILE
    assert Secrets(editor.path.parent).in_file() == {"MAIL": "mail-password"}


def test_a_secret_that_is_entered_again_may_go_elsewhere_but_the_session_does_not(editor):
    session = SessionFiles(editor.path.parent, load_config(editor.path).sites[0])
    kept = Kept(storage={"https://wiki.example": Storage()})
    session.save(kept)
    change(editor, WIKI, url="https://wiki.example/docs/")
    assert SessionFiles(editor.path.parent, load_config(editor.path).sites[0]).load() == kept
    with editor.changing("Changed.") as editing:
        editing.set(WIKI, {"proxy": "proxy.example:1", "headers": {"Authorization": "Bearer new"}})
        editing.set(LOGIN, {"fields": {"username": "ann", "password": "again"}})
    assert not session.file.exists()
    session.save(kept)  # as a check does that was at work meanwhile
    assert SessionFiles(editor.path.parent, load_config(editor.path).sites[0]).load() == Kept()


def test_mail_keeps_its_password_for_other_readers(editor):
    change(editor, OPS, to=[FIRST, MAIL | {"to": ["c+d@x.example", "e@x.example"]}])
    local, mail, _ = targets_of(load_config(editor.path).routes)
    sent = Mail.of(mail.endpoint(Secrets(editor.path.parent)).url)
    assert local.url == "macosx://"
    assert (sent.password, sent.to) == ("mail-password", ("c+d@x.example", "e@x.example"))


def test_a_new_site_does_not_inherit_a_secret_nor_does_one_that_undo_brings_back(editor):
    removal = editor.remove_site("api")
    defaults = '[defaults]\nheaders = { X-Key = "${KEY}" }\n'
    editor.path.write_text(editor.path.read_text() + defaults)
    with pytest.raises(Refused, match="X-Key"):
        editor.undo(removal.id)
    with pytest.raises(Refused, match="X-Key"), editor.changing("Added.") as editing:
        editing.add("site", "new", {"url": "https://other.example/"})
    with editor.changing("Added.") as editing:
        editing.add("site", "new", {"url": "https://other.example/", "headers": {"X-Key": "own"}})


def test_an_edit_made_meanwhile_is_not_overwritten(editor):
    revision = editor.revision()
    editor.path.write_text(FILE + "# Later.\n")
    with pytest.raises(Stale):
        change(editor, WIKI, revision, delay=9)
    assert editor.path.read_text() == FILE + "# Later.\n"


def test_undo_keeps_later_edits_or_is_refused(editor):
    editor.undo(editor.remove_site("wiki").id)
    assert editor.path.read_text() == FILE
    before = load_config(editor.path)
    removal, first = editor.remove_site("wiki"), change(editor, API, delay=5)
    second = change(editor, API, retries=9)
    with pytest.raises(Refused, match="edited since"):
        editor.undo(first.id)
    editor.undo(removal.id)
    after = load_config(editor.path)
    assert (after.site("wiki"), after.site("api").retries) == (before.site("wiki"), 9)
    editor.undo(second.id)
    editor.undo(first.id)
    assert load_config(editor.path).site("api") == before.site("api")
    with pytest.raises(Refused, match="undone already"):
        editor.undo(first.id)


def test_a_rename_and_its_undo_take_the_history_along(editor, user):
    editor.set_paused("wiki", True)
    renamed = editor.rename_site("wiki", "handbook")
    assert user.query("SELECT name FROM sites") == [("handbook",)]
    editor.undo(renamed.id)
    assert user.query("SELECT name FROM sites") == [("wiki",)]
    assert editor.path.read_text() == FILE
