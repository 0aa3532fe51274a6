from pathlib import Path

import pytest

from sitewatch.config.load import parse_config
from sitewatch.errors import ConfigError
from sitewatch.sitewide.actions import Actions
from sitewatch.urls import address_of

SITE = '[[site]]\nurl = "https://acme.example/"\n{}\n[site.login]\n'


def site(keys, above=""):
    return parse_config(SITE.format(above) + keys, Path("sitewatch.toml")).sites[0]


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ('url = "http://acme.example/login"', "down to http"),
        ('password = "hunter2"', "belongs in the `fields`"),
        ('fields = "hunter2"', "Write a table"),
        ('fields = { password = ["hunter2"] }', "in quotes"),
        ('fields = { a = "hunter2" }\nsteps = [{ click = "#go" }]', "Keep one"),
        ('fields = { code = "{totp}" }', "Add it as `totp`"),
        ('totp = "hunter2"\nsteps = [{ click = "#go" }]', "Nothing enters the code"),
    ],
)
def test_a_mistake_is_named_and_no_value_is_shown(keys, advice):
    with pytest.raises(ConfigError, match=advice) as raised:
        site(keys)
    assert "hunter2" not in str(raised.value)


def test_what_is_stored_of_a_login_does_not_depend_on_its_password():
    one, other = (site(f'fields = {{ log = "watcher", pwd = "{p}" }}').login for p in "ab")
    assert (one.account, one.layout) == (other.account, other.layout)


@pytest.mark.parametrize(
    ("login", "path", "acts"),
    [
        ("/door", "/door?back=/plans", True),
        ("/index.php?title=Door", "/index.php?title=Door&returnto=Plans", True),
        ("/index.php?title=Door", "/index.php?title=Plans", False),
        ("/", "/?p=12", False),
        ("/door", "/wp-admin/index.php", True),
        ("/door", "/docs/guide/admin/", False),
        ("/door", "/admin/reports", False),
    ],
)
def test_the_crawl_keeps_off_the_login_and_the_administration(login, path, acts):
    actions = Actions(site(f'url = "{login}"', 'include = ["/*", "/admin/*"]'))
    assert actions.acts(address_of(f"https://acme.example{path}")) is acts


@pytest.mark.parametrize(
    ("password", "is_concealed"), [("hunter2", True), ("secret", False), ("opensesame", True)]
)
def test_a_short_password_is_concealed_unless_it_is_a_word(password, is_concealed):
    login = site(f'fields = {{ username = "watcher", password = "{password}" }}').login
    assert login.passwords(str) == ({password: "${PASSWORD}"} if is_concealed else {})
