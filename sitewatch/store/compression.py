"""zstd, from wherever this Python has it."""

import sys

if sys.version_info >= (3, 14):
    from compression.zstd import ZstdDict, compress, decompress
else:
    from backports.zstd import ZstdDict, compress, decompress

__all__ = ["compress", "compress_against", "decompress", "decompress_against"]

_SMALLEST_PREFIX = 8  # zstd takes no shorter one


def compress_against(base: bytes, body: bytes) -> bytes:
    return compress(body, zstd_dict=_prefix(base))


def decompress_against(base: bytes, delta: bytes) -> bytes:
    return decompress(delta, zstd_dict=_prefix(base))


def _prefix(base: bytes) -> tuple[ZstdDict, int]:
    return ZstdDict(base.ljust(_SMALLEST_PREFIX), is_raw=True).as_prefix
