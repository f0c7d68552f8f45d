"""Seeds derived from a user's seed."""

import hashlib


def derive_seed(seed: int, *labels: str | int) -> int:
    """63 bits that depend on the seed and every label, and are the same on every machine."""
    digest = hashlib.blake2b(repr((int(seed), *labels)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little") >> 1
