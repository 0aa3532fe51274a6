"""A user's own Scrapy code, in their folder."""

from textwrap import dedent


def use_settings(user, code):
    """Makes `code` the folder's settings module, `mine`, in which parts can be defined too."""
    (user.folder / "scrapy.cfg").write_text("[settings]\ndefault = mine\n")
    (user.folder / "mine.py").write_text("from sitewatch.settings import *\n" + dedent(code))
    user.env["PYTHONDONTWRITEBYTECODE"] = "1"


def use_part(user, table, order, methods):
    """Adds one class with these methods to a table of middlewares or pipelines."""
    body = "".join(f"    {line}\n" for line in dedent(methods).splitlines())
    imports = (
        "import scrapy\nfrom scrapy.exceptions import *\nfrom msgspec.structs import replace\n"
    )
    use_settings(user, f"{imports}{table} = {{'mine.Part': {order}}}\nclass Part:\n{body}")
