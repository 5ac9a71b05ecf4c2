"""Why a request does not verify: the first of the usual mistakes that fits."""

from contextlib import suppress

from . import originals
from .keys import Secret, without_comment
from .providers import PROVIDERS
from .refusal import Refusal

BODY_CHANGES = {
    "body_whitespace_changed": originals.with_other_whitespace,
    "body_reserialized": originals.reserialized,
    "body_base64_encoded": originals.base64_decoded,
}


def explain(endpoint, request, now):
    try:
        endpoint.verify(request, now)
    except Refusal as refusal:
        if refusal.error_class == "config":
            raise
        return next(code for code, fits in causes(endpoint, request, now, refusal) if fits)
    return "ok"


def causes(endpoint, request, now, refusal):
    def is_signed(secrets=None, **changes):
        with suppress(Refusal):
            return endpoint.verify(request.changed(**changes), None, secrets)

    too_new = refusal.code == "timestamp_too_new"
    yield "timestamp_in_milliseconds", too_new and endpoint.is_fresh(refusal.timestamp // 1000, now)
    yield "genuine_but_stale", is_signed()
    yield "secret_used_as_text", any(is_signed(as_text(endpoint, prefix)) for prefix in ("", "whsec_"))
    for cause, candidates in BODY_CHANGES.items():
        yield cause, any(is_signed(body=body) for body in candidates(request.body))
    yield "url_differs", endpoint.scheme.signs_url and any(is_signed(url=url) for url in originals.urls(request))
    yield "body_empty", not request.body
    yield "other_provider", is_from_another(endpoint.scheme, request, refusal)
    yield "secret_has_comment", is_signed(list(uncommented(endpoint)))
    yield (
        "secret_wrong_kind",
        any(secret.text.startswith(endpoint.provider.other_secrets) for secret in endpoint.secrets),
    )
    yield "body_compressed", request.body.startswith(b"\x1f\x8b") or says_gzip(request)
    yield refusal.code, refusal.code in ("missing_header", "malformed_header")
    yield "wrong_secret_or_body", True


def as_text(endpoint, prefix):
    texts = [secret.text.removeprefix("whsec_") for secret in endpoint.secrets if secret.kind == "shared"]
    return [Secret("shared", [(prefix + text).encode()]) for text in texts]


def uncommented(endpoint):
    for secret in endpoint.secrets:
        if " #" in secret.text or "\t#" in secret.text:
            with suppress(Refusal):
                yield from endpoint.scheme.secrets(without_comment(secret.text), False)


def is_from_another(ours, request, refusal):
    others = [provider.scheme for provider in PROVIDERS.values()]
    # Any request may have an authorization header.
    foreign = {name for scheme in others for name in scheme.signature_headers} - {*ours.read_headers, "authorization"}
    if refusal.code == "missing_header" and any(map(request.lines, foreign)):
        return True
    fitting = (scheme.recognises(request) and all(map(request.lines, scheme.needed_headers)) for scheme in others)
    return not ours.recognises(request) and any(fitting)


def says_gzip(request):
    return any("gzip" in line.lower() for line in request.lines("content-encoding")[:1])
