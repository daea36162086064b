"""How a link's or a token's secret is kept."""

import hashlib


def digest_of(secret: str) -> str:
    """A plain hash will do: the secret is random and long, and can't be guessed as a password can."""
    return hashlib.sha256(secret.encode()).hexdigest()
