import pytest

from sitewatch.config.secrets import Secrets
from sitewatch.errors import ConfigError


def test_the_environment_comes_before_the_env_file(tmp_path, monkeypatch):
    (tmp_path / ".env").write_bytes(b"\xef\xbb\xbfSW_A=file\r\nexport SW_B='p${w}'\r\nSW_C=c\r\n")
    monkeypatch.setenv("SW_C", "environment")
    monkeypatch.setenv("SW_A", "")
    assert Secrets(tmp_path).resolve("${SW_A} ${SW_B} ${SW_C} $5") == "file p${w} environment $5"


def test_an_unset_name_is_an_error_that_names_both_places(tmp_path):
    with pytest.raises(ConfigError, match=rf"SW_NONE in the environment.*{tmp_path}/\.env"):
        Secrets(tmp_path).resolve("${SW_NONE}")


def test_a_value_cannot_add_a_line_to_a_header(tmp_path, monkeypatch):
    monkeypatch.setenv("SW_A", "hunter2\r\nX: y")
    with pytest.raises(ConfigError, match="line break") as raised:
        Secrets(tmp_path).resolve("${SW_A}")
    assert "hunter2" not in str(raised.value)


def test_resolved_values_are_redacted_also_when_escaped_or_nested(tmp_path, monkeypatch):
    monkeypatch.setenv("SW_KEY", "KEY")
    monkeypatch.setenv("SW_URL", "x://KEY/a b")
    secrets = Secrets(tmp_path)
    assert secrets.redact("KEY") == "KEY"
    secrets.resolve("${SW_KEY} ${SW_URL}")
    redacted = secrets.redact("x://KEY/a b, x%3A%2F%2FKEY%2Fa%20b, KEY")
    assert redacted == "${SW_URL}, ${SW_URL}, ${SW_KEY}" == secrets.redact(redacted)
