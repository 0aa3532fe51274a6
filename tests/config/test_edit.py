import random
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from sitewatch.config import edit
from sitewatch.config.edit import init_folder
from sitewatch.config.load import load_config
from sitewatch.config.model import Region
from sitewatch.config.tables import Place, Tables
from sitewatch.errors import ConfigError, UsageError

MINE = '''\
# Who we watch
[defaults]
ignore = [".ad"]  # everywhere

[[site]]  # the rival
name = "acme"
url = "acme.example"
pages = [
  "/pricing",  # moves often
  "/terms",
]

# To the desk
[[route]]
name = "desk"
sites = ["acme", "beta"]
to = "${DESK}"

# The supplier
[[site]]
name = "beta"
url = "beta.example"
[[site.region]]
name = "Lead time"
css = "#lead"
decision = """
[[site]]
# when we reorder"""
# The end
'''


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "sitewatch.toml"
    path.write_text(MINE)
    return path


def test_init_makes_a_valid_folder_and_never_overwrites(tmp_path):
    path = tmp_path / "new" / "sitewatch.toml"
    assert [file.name for file in init_folder(path)] == [path.name, "scrapy.cfg", ".gitignore"]
    assert load_config(path).sites == ()
    assert "sitewatch.settings" in path.with_name("scrapy.cfg").read_text()
    assert init_folder(path) == []


def test_init_extends_a_gitignore(path):
    gitignore = path.with_name(".gitignore")
    gitignore.write_bytes(b"*.log\r\n/data")
    assert gitignore in init_folder(path)
    assert gitignore.read_bytes() == b"*.log\r\n/data\r\n.env\r\n"
    assert path.read_text() == MINE


def test_adding_a_site_creates_the_file(tmp_path):
    path = tmp_path / "new" / "sitewatch.toml"
    site = edit.add_site(path, " acme.example/docs ", max_depth=0, crawl=False, tags=(), delay=None)
    assert load_config(path).sites == (site,)
    assert path.read_text().endswith(
        '\n\n[[site]]\nname = "acme.example_docs"\nurl = "https://acme.example/docs"\n'
        "max_depth = 0\ncrawl = false\n"
    )


def test_adding_a_site_leaves_every_other_byte(path):
    site = edit.add_site(path, "c.example", headers={"A": "b"}, quick_every=timedelta(hours=2))
    assert (site.headers, site.quick_every) == ({"A": "b"}, timedelta(hours=2))
    assert path.read_text().startswith(MINE)


def test_a_url_is_watched_twice_only_under_a_name_of_its_own(path):
    with pytest.raises(UsageError, match="already watched, as 'acme'"):
        edit.add_site(path, "acme.example")
    with pytest.raises(UsageError, match="already has a site named 'beta'"):
        edit.add_site(path, "acme.example", "beta")
    assert edit.add_site(path, "acme.example", "again").name == "again"
    edit.add_site(path, "https://c.example")
    assert edit.add_site(path, "http://c.example").name == "c.example-2"


def test_an_edit_that_would_be_invalid_is_not_written(path):
    with pytest.raises(ConfigError, match="not a CSS selector"):
        edit.add_site(path, "c.example", ignore=["a["])
    assert path.read_text() == MINE


def test_removing_a_site_takes_its_tables_and_keeps_the_comments_around_it(path):
    edit.remove_site(path, "beta")
    kept = MINE[: MINE.index('[[site]]\nname = "beta"')].replace(', "beta"', "")
    assert path.read_text() == kept + "# The end\n"


def test_removing_a_site_never_widens_a_route(path):
    edit.remove_site(path, "acme")
    with pytest.raises(UsageError, match="'desk' serves only 'beta'"):
        edit.remove_site(path, "beta")
    assert [site.name for site in load_config(path).sites] == ["beta"]


def test_pages_are_added_once_and_removed_however_they_were_written(path):
    for _ in range(2):
        edit.add_page(path, "acme", "/new")
    edit.remove_page(path, "acme", "https://acme.example/terms/")
    edit.remove_page(path, "acme", "/never")
    assert path.read_text() == MINE.replace("/terms", "https://acme.example/new")


def add_region(path, site, **keys):
    with edit.editing(path) as draft:
        Tables(draft).add("region", site, keys)


def test_a_region_goes_under_its_site_and_above_the_next_comment(path):
    add_region(path, "acme", name="Price", css='[id="p"]', kind="price")
    table = """[[site.region]]\nname = "Price"\ncss = '[id="p"]'\nkind = "price"\n\n"""
    assert path.read_text() == MINE.replace("# To the desk", table + "# To the desk")


def test_other_ways_to_write_a_site_can_be_edited(path):
    path.write_text("[[ Site ]]\nURL='a.example'\nIgnore='.a'\nregion=[{name='r', css='b'}]")
    with edit.editing(path) as draft:
        Tables(draft).set(Place("site", "a.example"), {"ignore": [".a", ".b"]})
    add_region(path, "a.example", name="s", css="i")
    [site] = load_config(path).sites
    assert (site.ignore, [region.name for region in site.regions]) == ((".a", ".b"), ["r", "s"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encoding_line_endings_mode_and_symlink_are_kept(path, tmp_path, encoding):
    path.write_text(MINE, encoding, newline="\r\n")
    path.chmod(0o640)
    link = tmp_path / "link.toml"
    link.symlink_to(path)
    edit.add_page(link, "acme", "/new")
    edit.add_site(link, "c.example")
    text = path.read_bytes().decode(encoding)
    assert path.read_bytes() == text.encode(encoding)
    assert text.count("\n") == text.count("\r\n") and "c.example" in text
    assert link.is_symlink() and path.stat().st_mode & 0o777 == 0o640


def test_edits_at_the_same_time_are_all_kept(path):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: edit.add_site(path, f"s{n}.example"), range(6)))
    assert len(load_config(path).sites) == 8


def test_any_text_comes_back_as_it_was_given(path):
    rng = random.Random(5)
    pieces = ['"', "'", "\\", "\n", "#", "[[site]]", "é", '"""', " ", "\x1b", "\x7f"]
    for n in range(30):
        region = Region(name=str(n), css="b", decision=f"<{''.join(rng.choices(pieces, k=4))}>")
        add_region(path, "acme", name=region.name, css=region.css, decision=region.decision)
        assert load_config(path).site("acme").regions[-1] == region
