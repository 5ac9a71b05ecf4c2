"""What must hold for every vendor."""

from .common import ID, NOW, explain, sent, sign, verify
from .headers import cgi
from .senders import SENDERS


def cases():
    for sender in SENDERS.values():
        yield from basics(sender)
        if sender.per_second:
            yield from times(sender)
        else:
            yield sender.case(verify, "no time is signed, so no tolerance", "invalid_option", tolerance=300)
        if sender.url:
            yield from urls(sender)


def basics(sender):
    case, headers, mismatch = sender.case, sender.headers(), "signature_mismatch"
    (name, signature), *others = headers
    [[_, old_signature], *_] = sender.headers(pair=1)
    new_secret, old_secret = (public for _, public in sender.pairs)
    timestamp = NOW if sender.per_second else None
    delivery = {"id": sender.id, "id_signed": sender.id not in (None, ID), "timestamp": timestamp, "key_index": 0}

    yield case(verify, "genuine", delivery)
    yield case(verify, "CGI names", delivery, [[cgi(name), value] for name, value in headers])
    yield case(verify, "a secret in quotes", "ok", secrets=f'"{new_secret}"\r\n')
    yield case(verify, "the second secret", {"key_index": 1}, secrets=[old_secret, new_secret])
    yield case(verify, "the second signature", "ok", [[name, f"{old_signature}, x=1, {signature}"], *others])
    yield case(verify, "the same signature twice", "ok", [[name, f"{signature}, {signature}"], *others])
    yield case(verify, "a changed body", mismatch, headers, body=sender.body.replace(b"1", b"2", 1))
    yield case(verify, "the wrong secret", mismatch, secrets=old_secret)
    yield case(verify, "a shortened signature", mismatch, [[name, signature[:-4]], *others])
    yield case(verify, "no signature", "missing_header", others)
    yield case(verify, "33 entries", "malformed_header", [[name, signature + ",x" * 32], *others])
    yield case(verify, "an unset secret", "invalid_secret", secrets="undefined")
    yield case(verify, "an endpoint id", "invalid_option", endpoint_id="ep_a")
    yield case(sign, "signing", headers)
    yield case(explain, "a newline added", "body_whitespace_changed", headers, body=sender.body + b"\n")
    yield case(explain, "its headers given to standard", "other_provider", provider="standard", secrets="whsec_AQ")
    yield case(explain, "given standard headers", "other_provider", sent())


def times(sender):
    case, limit = sender.case, sender.tolerance
    if limit:
        yield case(verify, "at its tolerance", "ok", now=NOW + limit)
        yield case(verify, "too old", "timestamp_too_old", now=NOW + (sender.retries_for or limit) + 1)
        yield case(verify, "too new", "timestamp_too_new", now=NOW - limit - 1)
    else:
        yield case(verify, "a retry a day later", {"timestamp": NOW}, now=NOW + 86400)
    if sender.retries_for:
        yield case(verify, "its last retry", {"timestamp": NOW}, now=NOW + sender.retries_for)
    yield case(verify, "a given tolerance applies", "timestamp_too_old", now=NOW + 11, tolerance=10)
    yield case(explain, "stale", "genuine_but_stale", now=NOW + 11, tolerance=10)
    if sender.name == "linear":
        return
    time = NOW * sender.per_second
    refreshed = [[name, value.replace(str(time - 1), str(time))] for name, value in sender.headers(time=time - 1)]
    yield case(verify, "a refreshed time", "signature_mismatch", refreshed)
    yield case(verify, "a leading zero", "malformed_header", sender.headers(time=f"0{time}"))
    yield case(verify, "a body that is not UTF-8", {"id_signed": False}, body=b"\xff\0")
    if sender.per_second == 1000:
        yield case(verify, "milliseconds round down", {"timestamp": NOW}, sender.headers(time=time + 999))
        yield case(verify, "seconds for milliseconds", "timestamp_too_old", sender.headers(time=NOW), tolerance=300)
        yield case(sign, "signing with milliseconds for seconds", "invalid_option", time=time)
    else:
        milliseconds = sender.headers(time=NOW * 1000)
        yield case(explain, "milliseconds for seconds", "timestamp_in_milliseconds", milliseconds, tolerance=300)


def urls(sender):
    yield sender.case(verify, "another url", "signature_mismatch", url=sender.url + "0")
    yield sender.case(verify, "http for https", "signature_mismatch", url=sender.url.replace("https", "http"))
    yield sender.case(verify, "no url", "invalid_option", url=None)
    yield sender.case(verify, "no url comes before no headers", "invalid_option", [], url=None)
    yield sender.case(explain, "no url is raised, not explained", "invalid_option", url=None)
    yield sender.case(sign, "signing without a url", "invalid_option", url=None)
