"""Strict Ed25519. `cryptography` checks the signature, but cannot tell whether a point has small order."""

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

P = 2**255 - 19
D = -121665 * pow(121666, -1, P) % P
ORDER_8_Y = 2707385501144840649318225287225658788936804267575313519463743609750303402022
SMALL_ORDER_Y = {0, 1, P - 1, ORDER_8_Y, P - ORDER_8_Y}


def is_strong_point(encoded):
    y = int.from_bytes(encoded, "little") % 2**255 % P
    x_squared = (y * y - 1) * pow(D * y * y + 1, -1, P)
    on_curve = pow(x_squared, (P - 1) // 2, P) != P - 1
    return len(encoded) == 32 and on_curve and y not in SMALL_ORDER_Y


def public_key(seed):
    return Ed25519PrivateKey.from_private_bytes(seed).public_key().public_bytes_raw()


def sign(seed, message):
    return Ed25519PrivateKey.from_private_bytes(seed).sign(message)


def verify(public, signature, message):
    try:
        Ed25519PublicKey.from_public_bytes(public).verify(signature, message)
    except InvalidSignature:
        return False
    return is_strong_point(signature[:32])


def verify_any(public, offered, message):
    """Only the first four count, so that a forgery cannot cost much more than an event."""
    return any(verify(public, signature, message) for signature in [raw for raw in offered if len(raw) == 64][:4])
