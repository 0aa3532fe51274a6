"""The one way from a capture to a staged result. Every other item passes untouched."""

from scrapy.pipelines import ItemPipelineManager

from sitewatch.items import closing_pipelines


class ItemProcessor(ItemPipelineManager):
    """Scrapy's own, with one more signal: a run that is cut short still has events to yield."""

    async def close_spider_async(self) -> None:
        assert self.crawler
        await self.crawler.signals.send_catch_log_async(closing_pipelines)
        await super().close_spider_async()
