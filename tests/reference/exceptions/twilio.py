"""Twilio: the URL and the sorted form, or a URL that holds the hash of the body."""

import hashlib
import hmac
import re
import string
from urllib.parse import quote

from ..encoding import ascii_lower
from ..engine import Described
from ..refusal import require
from ..request import after
from ..urls import Url, form_fields
from .forms import bounded_fields

SETTINGS = "x-twilio-webhooks-signature-settings"


class Twilio(Described):
    def read(self, request):
        claim = super().read(request)
        hash_name(request)
        return claim

    def macs(self, key, text, request):
        return [hmac.digest(key, text, hash_name(request))]

    def texts(self, values):
        url, body = values["{url}"].decode(), values["{body}"]
        body_hash = hash_in(url)
        require(body_hash in (None, hashlib.sha256(body).hexdigest()), "signature_mismatch")
        form = b"" if body_hash else b"".join(name + value for name, value in sorted(set(bounded_fields(body))))
        # Every form has an AccountSid, so a URL that has one may have swallowed a signed form.
        require("AccountSidAC" not in url, "signature_mismatch")
        urls = [text for text in spellings(Url.of(url)) if hash_in(text) == body_hash and "AccountSidAC" not in text]
        return [text.encode() + form for text in urls]


def hash_name(request):
    settings = request.single(SETTINGS) if request.lines(SETTINGS) else ""
    names = after("algorithm=", [setting.strip(" \t\n\f\r") for setting in settings.split(",")])
    name = ascii_lower(names[0]) if names else "hmac_sha1"
    require(name in ("hmac_sha1", "hmac_sha256"), "malformed_header")
    return name.removeprefix("hmac_")


def hash_in(url):
    return next(iter(after("bodySHA256=", Url.of(url).query[1:].split("&"))), None)


def spellings(given):
    """As it is called, as it is given, and as Twilio's Node SDK rewrites it; each with and without its port."""
    called = given._replace(user="", fragment=unless_inert(given))
    scheme, host = ascii_lower(called.scheme), ascii_lower(called.host)
    parsed = called._replace(scheme=scheme, host=host, path=without_dots(escaped(called.path, '"<>`{}^')))
    queries = (escaped(called.query, "\"'<>"), as_node_writes(called.query))
    for url in (called, given, *(parsed._replace(query=query) for query in queries)):
        yield str(url)
        yield str(url._replace(port="" if url.port else ":443" if scheme == "https://" else ":80"))


def unless_inert(url):
    """A fragment is dropped only if no server could read a parameter of the application's out of it."""
    item = r"(ct|rt|tt|rc|rp|sni|e)=[\w,-]*" + ("" if url.query else r"|[\w,-]*")
    return "" if all(re.fullmatch(item, each, re.ASCII) for each in url.fragment[1:].split("&")) else url.fragment


def escaped(text, punctuation):
    return quote(text, safe="".join(set(string.punctuation) - set(punctuation)))


def without_dots(path):
    kept, segments = [], path.split("/")[1:]
    for segment in segments:
        kept = kept[:-1] if segment == ".." else kept if segment == "." else [*kept, segment]
    return "/" + "/".join([*kept, ""] if segments[-1:] in (["."], [".."]) else kept)


def as_node_writes(query):
    """Through an object, which keeps a name's values together and puts names that are array indexes first."""
    by_name = {}
    for parameter in filter(None, query[1:].split("&")):
        [(name, value)] = form_fields(parameter.encode())
        by_name.setdefault(name, []).append(value)
    last = 2**32 - 1
    names = sorted(by_name, key=lambda name: min(int(name), last) if re.fullmatch(b"0|[1-9][0-9]*", name) else last)
    pairs = ["=".join(quote(half, safe="!*'()") for half in (name, value)) for name in names for value in by_name[name]]
    return "?" + "&".join(pairs) if pairs else ""
