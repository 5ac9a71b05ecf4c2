"""Standard Webhooks: v1, v1a, v2a and the endpoint challenge."""

import hashlib
import hmac
import re
from dataclasses import dataclass
from typing import Callable

from .. import edwards
from ..encoding import from_canonical_base64, to_base64
from ..refusal import require
from ..request import Claim, after, is_id
from ..times import read_time


def hmac_sha256(key, message):
    return hmac.digest(key, message, "sha256")


def version_and_message(kind, endpoint_id, message_id, time, body):
    text = f"{message_id}.{time}.".encode() + body
    if kind == "shared":
        return "v1,", text
    if endpoint_id is None:
        return "v1a,", text
    return "v2a,", hashlib.sha256(f"{endpoint_id}.".encode() + text).digest()


@dataclass
class Standard:
    secrets: Callable
    signature_headers = read_headers = ("webhook-signature", "svix-signature")
    needed_headers = ()
    signs_time = True
    signs_url = False

    def read(self, request):
        prefix = "webhook" if request.lines("webhook-signature") else "svix"
        request.require_headers(f"{prefix}-id", f"{prefix}-timestamp", f"{prefix}-signature")
        message_id = request.single(f"{prefix}-id")
        require(is_id(message_id) and not re.search(r"\.[0-9]{10}", message_id), "malformed_header")
        time = read_time(request.single(f"{prefix}-timestamp"))
        entries = [entry.removesuffix(",") for entry in request.entries(request.lines(f"{prefix}-signature"), " ")]
        return Claim(entries, message_id, str(time), time)

    def matches(self, kind, key, endpoint_id, claim, request):
        version, message = version_and_message(kind, endpoint_id, claim.id, claim.time, request.body)
        offered = [raw for text in after(version, claim.signatures) if (raw := from_canonical_base64(text))]
        if kind == "shared":
            return hmac_sha256(key, message) in offered
        return edwards.verify_any(key, offered, message)

    def delivery(self, claim, request):
        return {"id": claim.id, "id_signed": True, "timestamp": claim.seconds}

    def recognises(self, request):
        lines = request.lines("webhook-signature") or request.lines("svix-signature")
        return any(re.search("(^| )v(1|1a|2a),[^ ]", line) for line in lines)

    def sign(self, secrets, endpoint_id, message_id, time, request):
        entries = []
        for secret in secrets:
            version, message = version_and_message(secret.kind, endpoint_id, message_id, time, request.body)
            sign = hmac_sha256 if secret.kind == "shared" else edwards.sign
            entries.append(version + to_base64(sign(secret.keys[0], message)))
        return {"webhook-id": message_id, "webhook-timestamp": str(time), "webhook-signature": " ".join(entries)}

    def challenge_response(self, secret, endpoint_id, challenge):
        version, key = "v1,", secret.keys[0]
        if secret.kind == "public":
            require(endpoint_id is not None, "invalid_option")
            version, key = "v2a,", key + f".{endpoint_id}".encode()
        return version + to_base64(hmac_sha256(hmac_sha256(key, b"wev-v1"), challenge.encode()))
