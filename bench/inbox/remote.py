"""Whether forwarding keeps up with PostgreSQL 2 ms away, and what idle sources cost. Arguments: as in rig.py."""

import os
import time
from pathlib import Path

import load
import rig

ROUND_TRIP_MS = 2
STEADY_RATE = 1000
IDLE_SOURCES, IDLE_SECONDS = 500, 10


def measure_forwarding(database: str, application: int, sources: int, rate: int) -> list[object]:
    with rig.inbox(database, application, sources) as inbox:
        result = load.send_events(rig.SCRATCH, inbox.port, sources, rate)
        stored, forwarded = inbox.counts("stored", "success")
    shares = [out / taken for out, taken in zip(forwarded, stored) if taken]
    rates = [f"{sum(counts) / result.seconds:,.0f}" for counts in (stored, forwarded)]
    return [f"{sum(forwarded) / sum(stored):.2f}", f"{min(shares):.2f}", *rates]


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure_idling(database: str, application: int) -> str:
    with rig.inbox(database, application, IDLE_SOURCES) as inbox:
        before = cpu_seconds(inbox.pid)
        time.sleep(IDLE_SECONDS)
        return f"{(cpu_seconds(inbox.pid) - before) / IDLE_SECONDS:.1%}"


def main() -> None:
    with rig.postgres() as near, rig.serving("application.py") as application:
        server_port = near.split(":")[-1].rstrip("/")
        with rig.serving("distance.py", server_port, ROUND_TRIP_MS) as port:

            def new_database(name: str) -> str:
                rig.sql(f"{near}postgres", f"CREATE DATABASE {name}; CHECKPOINT;")
                return near.replace(server_port, str(port)) + name

            load.sign_events(rig.SCRATCH)
            rows: list[list[object]] = [
                [label, sources, *measure_forwarding(new_database(f"run_{rate}_{sources}"), application, sources, rate)]
                for label, rate in [(f"Steady {STEADY_RATE:,}/s", STEADY_RATE), ("Burst", 0)]
                for sources in (1, 100, 1000)
            ]
            rig.table(
                f"PostgreSQL {ROUND_TRIP_MS} ms away, {load.CONNECTIONS} senders for {load.SECONDS} s",
                ["Load", "Sources", "Forwarded over acknowledged", "Worst source", "Acknowledged/s", "Forwarded/s"],
                *rows,
            )
            rig.table(
                f"{IDLE_SOURCES} idle sources, over {IDLE_SECONDS} s",
                ["Store", "Share of a core"],
                ["SQLite", measure_idling("idle.db", application)],
                ["PostgreSQL", measure_idling(new_database("idle"), application)],
            )


main()
