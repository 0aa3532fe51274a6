"""A cache for the methods of objects that hold a parsed page."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast

_Method = TypeVar("_Method", bound=Callable[..., Any])


def cached_method(method: _Method) -> _Method:
    """The method, with its results kept in the instance by their positional arguments.

    `cache(self.method)` would tie the instance in a circle. The collector does not see how large
    the page's tree is, so hundreds of them would wait for it.
    """
    name = f"{method.__name__} results"

    @wraps(method)
    def cached(self: object, *arguments: Hashable) -> object:
        results = vars(self).setdefault(name, {})
        if arguments not in results:
            results[arguments] = method(self, *arguments)
        return results[arguments]

    return cast("_Method", cached)
