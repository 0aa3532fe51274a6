"""What a new folder's files start with."""

CONFIG = """\
# What sitewatch watches. `sitewatch add URL` adds a site, and `sitewatch check` checks them all.
# Write a secret as ${NAME}, and put NAME=value in a file named .env beside this one.

# [defaults]                  # for every site
# delay = 0.5                 # seconds between requests

# [[site]]
# name = "example"
# url = "https://example.com/docs/"
# max_pages = 1000
# exclude = ["/docs/archive/*"]
# ignore = [".related-posts"]

# [[site.region]]             # one value, followed by name
# name = "Team plan price"
# page = "/pricing"
# css = "#team .price"
# kind = "price"

# [[route]]                   # where the news goes
# name = "team chat"
# to = ["${SLACK_URL}"]
"""

SCRAPY_CFG = """\
[settings]
default = sitewatch.settings
"""

IGNORED_BY_GIT = ("data/", ".env")
