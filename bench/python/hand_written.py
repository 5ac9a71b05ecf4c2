"""What a careful programmer writes without a library."""

from __future__ import annotations

import base64
import hashlib
import hmac
import time
from typing import Protocol

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey


class Headers(Protocol):
    def __getitem__(self, name: str, /) -> str: ...


class Refused(Exception):
    pass


def decode(secret: str) -> bytes:
    return base64.b64decode(secret.partition("_")[2])


def verify(key: bytes, headers: Headers, body: bytes) -> str:
    event_id, timestamp = headers["webhook-id"], headers["webhook-timestamp"]
    if abs(time.time() - int(timestamp)) > 300:
        raise Refused("stale")
    prefix = f"{event_id}.{timestamp}.".encode()
    # One call is quickest for a small body, and no copy for a large one.
    if len(body) < 16384:
        digest = hmac.digest(key, prefix + body, "sha256")
    else:
        mac = hmac.new(key, prefix, "sha256")
        mac.update(body)
        digest = mac.digest()
    expected = b"v1," + base64.b64encode(digest)
    for entry in headers["webhook-signature"].encode().split():
        if hmac.compare_digest(entry, expected):
            return event_id
    raise Refused("no match")


def verify_ed25519(key: Ed25519PublicKey, endpoint_id: str, headers: dict[str, str], body: bytes) -> str:
    """Python's standard library has no Ed25519, so this one uses `cryptography`."""
    event_id, timestamp = headers["webhook-id"], headers["webhook-timestamp"]
    if abs(time.time() - int(timestamp)) > 300:
        raise Refused("stale")
    digest = hashlib.sha256(f"{endpoint_id}.{event_id}.{timestamp}.".encode() + body).digest()
    for entry in headers["webhook-signature"].split():
        if entry.startswith("v2a,"):
            try:
                key.verify(base64.b64decode(entry[4:]), digest)
            except InvalidSignature:
                continue
            return event_id
    raise Refused("no match")


def verify_github(key: bytes, headers: dict[str, str], body: bytes) -> str:
    if not hmac.compare_digest("sha256=" + hmac.digest(key, body, "sha256").hex(), headers["x-hub-signature-256"]):
        raise Refused("no match")
    return headers["x-github-delivery"]
