"""A capture's way from bytes to staged result. Events, the other items, pass untouched."""
