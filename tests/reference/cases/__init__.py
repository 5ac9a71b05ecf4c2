"""The cases behind tests/vectors, one file for each group. Each states its own expected code."""

from . import (
    bodies,
    calls,
    causes,
    ed25519,
    explain,
    headers,
    placeholders,
    providers,
    secrets,
    signatures,
    times,
    twilio,
    vendor_quirks,
    vendors,
)

GROUPS = {
    "secrets": secrets.cases,
    "options": calls.option_cases,
    "headers": headers.cases,
    "times": times.cases,
    "signatures": signatures.cases,
    "bodies": bodies.cases,
    "ed25519": ed25519.cases,
    "one-line": calls.one_line_cases,
    "signer": calls.signer_cases,
    "challenge": calls.challenge_cases,
    "explain": explain.cases,
    "vendors": vendors.cases,
    "vendor-quirks": vendor_quirks.cases,
    "twilio": twilio.cases,
    "twilio-urls": twilio.url_cases,
    "providers": providers.cases,
    "placeholders": placeholders.cases,
    "causes": causes.cases,
}
