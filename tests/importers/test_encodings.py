"""A file is read right or refused."""

import pytest

from sitewatch.errors import UsageError


def table(name):
    return f"name,url\r\n{name},https://acme.example/\r\n"


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Café", "cp1252"), ("О нас", "cp1251"), ("Část", "cp1250"), ("料金", "shift_jis")],
)
def test_a_legacy_encoding_is_refused_until_it_is_named(folder, name, encoding):
    with pytest.raises(UsageError, match=r"Line 2 of it is not UTF-8.*--encoding"):
        folder.bring("sites.csv", table(name).encode(encoding))
    assert not folder.config_path.exists()
    assert [site.name for site in folder.bring("sites.csv", encoding=encoding)] == [name]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_unicode_needs_no_option(folder, encoding):
    (site,) = folder.bring("sites.csv", table("О нас").encode(encoding))
    assert site.name == "О нас"


@pytest.mark.parametrize("encoding", ["klingon", "base64"])
def test_an_unknown_encoding_is_named(folder, encoding):
    with pytest.raises(UsageError, match=f"'{encoding}' is not a known encoding"):
        folder.bring("sites.csv", table("A"), encoding=encoding)
