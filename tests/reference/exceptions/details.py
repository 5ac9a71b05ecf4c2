"""Providers that differ from their description in one step."""

import hashlib
import re
import unicodedata
import zlib
from dataclasses import replace
from urllib.parse import unquote_to_bytes

from ..encoding import ascii_lower
from ..engine import Described
from ..refusal import Refusal, require


class Cloudinary(Described):
    def macs(self, key, text, request):
        return [hashlib.new(name, text + key).digest() for name in ("sha1", "sha256")]

    def sizes(self):
        return [20, 32]


class Docusign(Described):
    most_entries = 100

    def signature_lines(self, request):
        numbered = r"(x-docusign-signature-|http_x_docusign_signature_)[0-9]*"
        values = (value.strip(" \t") for name, value in request.headers if re.fullmatch(numbered, ascii_lower(name)))
        return [value for value in values if value]


class EasyPost(Described):
    def secrets(self, text, signing):
        return super().secrets(unicodedata.normalize("NFKD", text), signing)


class HubSpot(Described):
    def texts(self, values):
        escapes = b"%(3A|2F|3F|40|21|24|27|28|29|2A|2C|3B)"
        decoded = re.sub(escapes, lambda escape: unquote_to_bytes(escape[0]), values["{url}"])
        return [self.joined({**values, "{url}": decoded}), *super().texts(values)]


class Orb(Described):
    def seconds(self, time):
        return super().seconds(time if re.search(r"(Z|[+-]..:..)\Z", time) else time + "Z")


class Patreon(Described):
    def __init__(self, description):
        super().__init__(replace(description, algorithm="hmac-md5"))


class Recurly(Described):
    """The time is the first item, with no label."""

    def part_time(self, items):
        return "".join(items[:1]), items[1:]

    def with_time(self, items, time):
        return [time, *items]


class Stream(Described):
    def texts(self, values):
        body = values["{body}"]
        return [inflated(body) if body.startswith(b"\x1f\x8b") else body]


def inflated(rest):
    most, whole = min(32 * 2**20, 200 * len(rest)), b""
    while rest:
        member = zlib.decompressobj(wbits=31)
        try:
            whole += member.decompress(rest, most + 1)
        except zlib.error as error:
            raise Refusal("signature_mismatch") from error
        require(len(whole) <= most, "body_too_large")
        require(member.eof, "signature_mismatch")
        rest = member.unused_data
    return whole


class Teams(Described):
    def delivery(self, claim, request):
        require(ascii_lower(request.single("authorization")).startswith("hmac "), "signature_mismatch")
        return super().delivery(claim, request)

    def recognises(self, request):
        lines = set(request.lines("authorization"))
        return len(lines) == 1 and lines.pop().startswith("HMAC ") and super().recognises(request)

    def sign(self, *arguments):
        return {"authorization": "HMAC " + super().sign(*arguments)["authorization"]}


class X(Described):
    """Its handshake signs any short token, so such a body is never an event."""

    def delivery(self, claim, request):
        require(not re.fullmatch(rb"[A-Za-z0-9+/_=-]{1,512}", request.body), "signature_mismatch")
        return super().delivery(claim, request)
