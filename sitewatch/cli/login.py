"""`login`."""

from shlex import quote

import click

from sitewatch.cli.app import App, with_app
from sitewatch.cli.output import say


@click.command()
@click.argument("site")
@with_app
def login(app: App, site: str) -> None:
    """Sign in yourself, in a browser, and keep the session.

    It is for single sign-on, captchas and the like. A site without a [site.login] is given one.
    """
    from sitewatch.config.edit import add_login
    from sitewatch.config.network import use_network_settings
    from sitewatch.login.by_hand import sign_in_by_hand
    from sitewatch.store.lookup import site_named

    found = site_named(app.config, site)
    use_network_settings(app.config.folder)
    hint = "Sign in in the browser's window. Then press Enter here, or close the window."
    sign_in_by_hand(app.config, found, lambda: say(hint))
    if found.login is None:
        add_login(app.config_path, found.name)
    say(f"The session is kept. To try it: sitewatch doctor {quote(found.name)}")
