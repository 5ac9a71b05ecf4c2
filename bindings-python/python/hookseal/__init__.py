"""Verifies webhook signatures.

    verifier = hookseal.Verifier(os.environ["WEBHOOK_SECRET"])
    event = verifier.verify(request.headers, raw_body).json()

The `webhook` decorator is in hookseal.fastapi, hookseal.flask, hookseal.django and hookseal.aws. Middleware is in
hookseal.asgi and hookseal.wsgi.
"""

from ._errors import ConfigError, Error, VerificationError
from ._native import VERSION as __version__
from ._native import (
    Delivery,
    Explanation,
    Outcome,
    Signer,
    Verifier,
    generate_key_pair,
    generate_secret,
    providers,
    verify_webhook,
)

__all__ = [
    "ConfigError",
    "Delivery",
    "Error",
    "Explanation",
    "Outcome",
    "Signer",
    "VerificationError",
    "Verifier",
    "__version__",
    "generate_key_pair",
    "generate_secret",
    "providers",
    "verify_webhook",
]
