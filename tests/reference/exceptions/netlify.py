"""Netlify: a JSON Web Token whose claims hold the hash of the body."""

import hashlib
import hmac
import re

from ..encoding import ENCODINGS, from_any_base64, to_base64url
from ..engine import Described
from ..json_text import only_member

TOKEN = re.compile(r"(([^.]*)\.(.*))\.([^.]+)", re.DOTALL)


def token_for(key, signed):
    return f"{signed}.{to_base64url(hmac.digest(key, signed.encode(), 'sha256'))}"


def member(encoded, name):
    found = only_member(from_any_base64(encoded) or b"", name)
    return found if type(found) is str else None


class Netlify(Described):
    def matches(self, kind, key, endpoint_id, claim, request):
        wanted = ("HS256", "netlify", hashlib.sha256(request.body).hexdigest())
        return any(
            token[0] == token_for(key, token[1])
            and (member(token[2], "alg"), member(token[3], "iss"), member(token[3], "sha256")) == wanted
            for token in filter(None, map(TOKEN.fullmatch, claim.signatures))
        )

    def recognises(self, request):
        items = [item for line in self.signature_lines(request) for item in re.split("[,; ]", line) if item]
        tokens = filter(None, map(TOKEN.fullmatch, items))
        return len(items) <= self.most_entries and any(ENCODINGS["base64url"].read(token[4]) for token in tokens)

    def sign(self, secrets, endpoint_id, message_id, timestamp, request):
        claims = f'{{"iss":"netlify","sha256":"{hashlib.sha256(request.body).hexdigest()}"}}'
        signed = to_base64url(b'{"alg":"HS256","typ":"JWT"}') + "." + to_base64url(claims.encode())
        return {self.description.headers[0]: ",".join(token_for(secret.keys[0], signed) for secret in secrets)}
