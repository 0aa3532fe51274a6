from tests.crawler import new_run, no_proxy_variables, run, serve, site, web

__all__ = ["new_run", "no_proxy_variables", "run", "serve", "site", "web"]
