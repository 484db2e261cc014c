"""A saved page's content policy admits its own style and script by their hashes, and nothing else."""

from base64 import b64encode
from hashlib import sha256


def policy_hash(code: str) -> str:
    return "sha256-" + b64encode(sha256(code.encode()).digest()).decode()
