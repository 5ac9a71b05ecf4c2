"""Receives Typizer's and Lingo.dev's events, so that neither a repeat nor a crash loses or doubles one.

pip install ./bindings-python fastapi uvicorn
HOOKSEAL_SECRET=whsec_... python examples/python/receiver.py
"""

import json
import logging
import os
import sqlite3
import threading
from contextlib import closing

import hookseal
import uvicorn
from fastapi import FastAPI
from hookseal.fastapi import webhook

SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS events (id TEXT PRIMARY KEY, body BLOB NOT NULL, done INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE IF NOT EXISTS results (event_id TEXT NOT NULL, summary TEXT NOT NULL);
"""
RETRY_SECONDS = 60

app = FastAPI()
event_stored = threading.Event()


def connect() -> sqlite3.Connection:
    return sqlite3.connect(os.getenv("DATABASE", "events.sqlite"), timeout=30)


@app.post("/webhooks")
@webhook(hookseal.Verifier(os.getenv("HOOKSEAL_SECRET")))
def receive(delivery: hookseal.Delivery) -> None:
    """Commits before it answers, because the sender never retries after a 2xx."""
    with closing(connect()) as db, db:
        db.execute("INSERT INTO events (id, body) VALUES (?, ?) ON CONFLICT DO NOTHING", (delivery.id, delivery.body))
    event_stored.set()


def summarize(body: bytes) -> str:
    event = json.loads(body)
    subject = event.get("jobId") or event["data"]["object"].get("id", "")
    return f"{event['type']} {subject}"


def work(db: sqlite3.Connection, event_id: str) -> None:
    """The result and the mark commit together, and only one process can set the mark."""
    with db:
        if db.execute("UPDATE events SET done = 1 WHERE id = ? AND NOT done", (event_id,)).rowcount:
            (body,) = db.execute("SELECT body FROM events WHERE id = ?", (event_id,)).fetchone()
            db.execute("INSERT INTO results VALUES (?, ?)", (event_id, summarize(body)))


def work_forever() -> None:
    db = connect()
    while True:
        event_stored.clear()
        for (event_id,) in db.execute("SELECT id FROM events WHERE NOT done").fetchall():
            try:
                work(db, event_id)
            except Exception:
                logging.exception("Event %r failed and will be tried again", event_id)
        event_stored.wait(RETRY_SECONDS)


if __name__ == "__main__":
    with closing(connect()) as setup:
        setup.executescript(SCHEMA)
    threading.Thread(target=work_forever, daemon=True).start()
    uvicorn.run(app, host="127.0.0.1", port=int(os.getenv("PORT", "8000")))
