import base64
import functools
import re
from typing import Callable, NamedTuple


def to_base64(raw):
    return base64.b64encode(raw).decode()


def from_any_base64(text):
    """Either alphabet, with some or all of the padding left off. None for anything else."""
    found = re.fullmatch(r"([A-Za-z0-9+/_-]*)(=*)", text)
    if not found:
        return None
    digits, padding = found.groups()
    full_padding = -len(digits) % 4
    if full_padding == 3 or len(padding) > full_padding:
        return None
    return base64.b64decode(digits + "=" * full_padding, altchars="-_")


def from_canonical_base64(text):
    raw = from_any_base64(text)
    return raw if raw is not None and to_base64(raw) == text else None


@functools.lru_cache
def ascii_lower(text):
    return text.encode().lower().decode()


def to_base64url(raw):
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


def from_hex(text):
    return bytes.fromhex(text) if re.fullmatch(r"([0-9a-fA-F]{2})*", text) else None


class Encoding(NamedTuple):
    write: Callable
    read: Callable  # gives None for a text that is not in this encoding


def with_one_spelling(write, forgiving):
    return Encoding(write, lambda text: raw if (raw := forgiving(text)) and write(raw) == text else None)


ENCODINGS = {
    "hex": Encoding(bytes.hex, from_hex),
    "hex-lower": with_one_spelling(bytes.hex, from_hex),
    "base64": with_one_spelling(to_base64, from_any_base64),
    "base64url": with_one_spelling(to_base64url, from_any_base64),
}
