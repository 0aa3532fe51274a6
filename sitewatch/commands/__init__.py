"""Replaces Scrapy's own `crawl`, which exits with 0 whatever happened."""
