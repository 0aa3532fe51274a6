"""The Scrapy settings of a worker in the tests."""

USER_AGENT = "worker/1.0"
