from pathlib import Path

import pytest

from sitewatch.config.load import parse_config
from sitewatch.errors import ConfigError


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[site]]\rurl = 'acme.example'\r", "CR alone"),
        ("```toml\n[[site]]\nurl = 'acme.example'\n```", "``` lines"),
        ("[[site]]\r\nurl =\xa0'acme.example'", "line 2.*no-break"),
        ("[[site]]\n\u200burl = 'acme.example'", "invisible space"),
        ("[[site]]\r\nurl = acme.example # a\xa0site\r\n", "straight quotes"),
    ],
)
def test_what_pasting_leaves_behind_is_named(text, cause):
    with pytest.raises(ConfigError, match=cause):
        parse_config(text, Path("sitewatch.toml"))
