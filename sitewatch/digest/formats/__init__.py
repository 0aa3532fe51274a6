"""The formats of `digest --format`. To add one, add a module here, named after the format.

It defines `write(digest, store)`, which returns the text. `digest.captures` holds the links to the
review page, and is empty where there is none.
"""

from pkgutil import iter_modules

NAMES = tuple(module.name for module in iter_modules(__path__))
