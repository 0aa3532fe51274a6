"""Whether a product is in stock: as words say it, as markup shows it, and as one change."""
