"""The receiver that one would write by hand: verify, insert, commit, answer. It forwards nothing."""

import os
import sqlite3

from fastapi import FastAPI, Request, Response
from standardwebhooks import Webhook, WebhookVerificationError

webhook = Webhook(os.environ["HOOKSEAL_SECRET"])
database = sqlite3.connect("baseline.db", check_same_thread=False)
database.executescript("""
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;
    CREATE TABLE events (id TEXT PRIMARY KEY, body BLOB NOT NULL, is_done INTEGER NOT NULL DEFAULT 0);
""")
app = FastAPI()


@app.post("/s0")
async def receive(request: Request) -> Response:
    body = await request.body()
    try:
        webhook.verify(body, dict(request.headers))
    except WebhookVerificationError:
        return Response(status_code=401)
    with database:
        database.execute("INSERT OR IGNORE INTO events (id, body) VALUES (?, ?)", (request.headers["webhook-id"], body))
    return Response(status_code=204)
