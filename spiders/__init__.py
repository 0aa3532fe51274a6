"""The spiders `full`, `quick` and `discover`. Each says which of a site's pages to request."""
