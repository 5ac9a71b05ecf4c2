from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from types import GenericAlias
from typing import Any, Generic, Protocol, final

from typing_extensions import Buffer, Self, TypeAlias, TypeVar

from ._errors import ConfigError, VerificationError
from .types import ExplanationCode, Provider

__all__ = [
    "BROKEN",
    "CONSUMED",
    "ENDED",
    "ENDED_UNSURE",
    "HASH_BACKEND",
    "KEPT",
    "OPEN",
    "VERSION",
    "Delivery",
    "Explanation",
    "GuardedPath",
    "Incoming",
    "Outcome",
    "Signer",
    "Verifier",
    "checked_limit",
    "codes",
    "generate_key_pair",
    "generate_secret",
    "providers",
    "verify_webhook",
    "websocket_refused",
]

class _HasItems(Protocol):
    def items(self) -> Iterable[tuple[object, object]]: ...

_Headers: TypeAlias = _HasItems | Iterable[tuple[object, object] | list[Any]]
_Secrets: TypeAlias = str | None | list[str] | list[str | None] | tuple[str | None, ...]
_Scheme: TypeAlias = str | Mapping[str, object]
_Time: TypeAlias = float | datetime
_Body = TypeVar("_Body", bound=Buffer | str)
_Body_co = TypeVar("_Body_co", bound=Buffer | str, default=bytes, covariant=True)

VERSION: str
HASH_BACKEND: str

def verify_webhook(secret: _Secrets, headers: _Headers, body: Buffer | str, now: _Time | None = None) -> bool:
    """Whether a Standard Webhook is genuine and fresh. A Verifier is faster and says why not."""

@final
class Verifier:
    """Prepared keys and settings for one endpoint. Build it once and share it between threads."""

    def __new__(
        cls,
        secrets: _Secrets,
        *,
        provider: Provider | str | None = None,
        scheme: _Scheme | None = None,
        tolerance: float | timedelta | None = None,
        endpoint_id: str | None = None,
        verify_token: str | None = None,
        challenge: bool | None = None,
    ) -> Self: ...
    def verify(
        self,
        headers: _Headers,
        body: _Body,
        now: _Time | None = None,
        url: str | None = None,
        method: str | None = None,
    ) -> Delivery[_Body]:
        """Returns the Delivery, or raises VerificationError. `body` must be the bytes as they came."""

    def receive(
        self,
        headers: _Headers,
        body: _Body,
        now: _Time | None = None,
        url: str | None = None,
        method: str | None = None,
    ) -> Outcome[_Body]:
        """What to answer to a request, handshakes and refusals included. Raises only for the application's mistake."""

    def explain(
        self,
        headers: _Headers,
        body: Buffer | str,
        now: _Time | None = None,
        url: str | None = None,
        method: str | None = None,
    ) -> Explanation:
        """Tries the usual mistakes behind a refusal. It is slow, and is for a person who is debugging."""

    def challenge_response(self, challenge: str | bytes) -> str:
        """The value of the response header that answers an endpoint challenge."""

@final
class Delivery(Generic[_Body_co]):
    """A genuine event."""

    @property
    def id(self) -> str | None: ...
    @property
    def id_signed(self) -> bool: ...
    @property
    def body_signed(self) -> bool: ...
    @property
    def timestamp(self) -> int | None: ...
    @property
    def key_index(self) -> int: ...
    @property
    def body(self) -> _Body_co: ...
    def json(self) -> Any:
        """Parses the body, skipping a byte order mark. Raises VerificationError with the code `invalid_json`."""

    @classmethod
    def __class_getitem__(cls, key: Any) -> GenericAlias: ...

@final
class Outcome(Generic[_Body_co]):
    """What to answer, and the event if the request is a genuine one."""

    @property
    def delivery(self) -> Delivery[_Body_co] | None: ...
    @property
    def error(self) -> VerificationError | ConfigError | None: ...
    @property
    def status(self) -> int: ...
    @property
    def headers(self) -> dict[str, str]: ...
    @property
    def body(self) -> bytes: ...
    @classmethod
    def __class_getitem__(cls, key: Any) -> GenericAlias: ...

@final
class Explanation:
    """Why a request does or does not verify."""

    @property
    def code(self) -> ExplanationCode: ...
    @property
    def message(self) -> str: ...

@final
class Signer:
    """Signs bodies as a provider would, with one signature for each secret."""

    def __new__(
        cls,
        secrets: _Secrets,
        *,
        provider: Provider | str | None = None,
        scheme: _Scheme | None = None,
        endpoint_id: str | None = None,
    ) -> Self: ...
    def sign(
        self,
        body: Buffer | str,
        id: str | None = None,
        timestamp: _Time | None = None,
        url: str | None = None,
        method: str | None = None,
        *,
        headers: _Headers | None = None,
    ) -> dict[str, str]:
        """The headers to send with `body`. Without `id` it makes one, and without `timestamp` it reads the clock."""

def generate_secret() -> str:
    """A new random secret for Standard Webhooks."""

def generate_key_pair() -> tuple[str, str]:
    """A new Ed25519 pair: the signing key, then the public key."""

def providers() -> list[str]:
    """The names that the `provider` option takes."""

@final
class Incoming:
    def __new__(cls, headers: _Headers, is_environ: bool, limit: int, explains: bool) -> Self: ...
    @property
    def declared(self) -> int | None: ...
    @property
    def wanted(self) -> int: ...
    @property
    def outcome(self) -> Outcome | None: ...
    def take(self, piece: bytes, stream: int) -> None: ...
    def decide(self, verifier: Verifier | None, url: str | None, query: bytes, method: str) -> Outcome: ...

@final
class GuardedPath:
    def __new__(cls, path: str) -> Self: ...
    def covers(self, roots: list[str] | list[bytes], path: str | bytes) -> bool: ...
    def could_cover(self, path: str | bytes) -> bool: ...

OPEN: int
ENDED: int
ENDED_UNSURE: int
BROKEN: int
CONSUMED: int
KEPT: int

def checked_limit(max_body_bytes: int | None) -> int: ...
def codes() -> tuple[list[str], list[str]]: ...
def websocket_refused() -> VerificationError: ...
