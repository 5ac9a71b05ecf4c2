"""What a middleware must know when the application inside it is Django, without importing Django."""

from __future__ import annotations

import sys


def forced_root() -> str:
    settings = getattr(sys.modules.get("django.conf"), "settings", None)
    return str((settings is not None and settings.configured and settings.FORCE_SCRIPT_NAME) or "")


def drop_broken_connections() -> None:
    """Django does this in its request cycle, which a request never reaches if the verifier function fails."""
    if "django.db" in sys.modules and sys.modules["django.conf"].settings.configured:
        sys.modules["django.db"].close_old_connections()


async def drop_broken_connections_async() -> None:
    """On the thread where Django runs an async function's queries."""
    if "django.db" in sys.modules:
        await sys.modules["asgiref.sync"].sync_to_async(drop_broken_connections)()
