"""An application that pushes back, is down, or wants its events in order."""

import email.utils
import json
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import MIB, Reply, until


def send_all(inbox, count):
    ids = [f"evt_{number}" for number in range(count)]
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(inbox.send, ids)) == {204}
    return ids


def limited(per_second, refusal):
    taken, lock = Counter(), threading.Lock()

    def answer(arrival):
        with lock:
            taken[int(arrival.time)] += 1
            return 204 if taken[int(arrival.time)] <= per_second else refusal

    return answer


@pytest.mark.stores
def test_429_with_retry_after_fails_no_event(serve, app):
    app.answer = limited(60, Reply(429, {"retry-after": "1"}, b""))
    inbox = serve("--retry", "none")
    ids = send_all(inbox, 150)
    app.receives(ids)
    assert len(app.arrivals) < 2 * len(ids)
    assert not inbox.logged("event_failed", "attempt_failed")


def test_retry_after_may_be_a_date_and_retry_cuts_the_rest_short(serve, app):
    app.answer = lambda arrival: Reply(
        503, {"retry-after": email.utils.formatdate(time.time() + 600, usegmt=True)}, b""
    )
    inbox = serve("--retry", "none")
    inbox.send("a")
    until(lambda: inbox.logged("attempt_deferred") and inbox.json("show", "a")["attempts"][0]["status"])
    app.answer = lambda arrival: 204
    inbox.send("b")
    assert inbox.json("show", "b")["attempts"] == []
    inbox.operate("retry", "a")
    app.receives(["a", "b"])


@pytest.mark.stores
def test_rate_caps_the_attempts_a_second(serve, app):
    inbox = serve("--rate", 20)
    ids = send_all(inbox, 31)
    until(lambda: len(inbox.ids("--state", "delivered")) == len(ids))
    times = [arrival.time for arrival in app.arrivals]
    assert (len(times), max(times) - min(times) > 1.2) == (len(ids), True)


@pytest.mark.stores
def test_the_first_success_releases_the_backlog_gradually(serve, down_app):
    inbox = serve("--retry", "5h")
    ids = send_all(inbox, 40)
    until(lambda: len(inbox.logged("attempt_failed")) == len(ids))
    assert len({entry["next_attempt_at"][:16] for entry in inbox.logged("attempt_failed")}) > 5
    down_app.come_up()
    inbox.send("first")
    down_app.receives(ids)
    assert down_app.arrivals[-1].time - down_app.arrivals[0].time > 1


@pytest.mark.stores
def test_events_with_one_key_go_out_in_order_through_two_inboxes(serve, app):
    busy, seen, overlaps, tries = set(), defaultdict(list), [], Counter()

    def answer(arrival):
        key, number = arrival.id.split("_")
        overlaps.extend(busy & {key})
        busy.add(key)
        time.sleep(0.005)
        busy.discard(key)
        tries[arrival.id] += 1
        if int(number) % 7 == 3 and tries[arrival.id] == 1:
            return 500
        seen[key].append(int(number))
        return 204

    def send_line(key):
        for number in range(15):
            assert inboxes[number % 2].send(f"{key}_{number}", json.dumps({"data": {"key": key}}).encode()) == 204

    app.answer = answer
    inboxes = [serve("--order-by", "data.key", "--retry", "100ms") for _ in range(2)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(send_line, "abcd"))
    until(lambda: len(app.accepted) == 4 * 15)
    assert (seen, overlaps) == ({key: list(range(15)) for key in "abcd"}, [])


@pytest.mark.stores
def test_a_damaged_event_fails_loudly_and_the_rest_go_on(serve, down_app, store):
    inbox = serve("--retry", "1h")
    for event_id, size in [("no body", 2), ("no large body", MIB), ("bad header", 2), ("whole", MIB)]:
        inbox.send(event_id, bytes(size))
    until(lambda: len(inbox.logged("attempt_failed")) == 4)
    store.sql("DELETE FROM hookseal_payloads WHERE event IN (SELECT seq FROM hookseal_events WHERE id LIKE 'no %')")
    store.sql("""UPDATE hookseal_payloads SET headers = 'not a name:x'
        WHERE event IN (SELECT seq FROM hookseal_events WHERE id = 'bad header')""")
    down_app.come_up()
    inbox.operate("retry", "--pending")
    for event_id in ["no body", "no large body", "bad header"]:
        assert "damaged" in inbox.reaches(event_id, "failed")["attempts"][-1]["error"]
    down_app.receives(["whole"])
    until(lambda: [entry["level"] for entry in inbox.logged("event_failed")] == ["error"] * 3)


@pytest.mark.stores
def test_2000_sources_start_forward_and_idle(new_inbox, app, tmp_path):
    def cpu_ticks():
        return sum(map(int, Path(f"/proc/{inbox.process.pid}/stat").read_text().split()[13:15]))

    source = f'secret_env = "HOOKSEAL_SECRET"\nforward = "{app.url}"\n'
    (tmp_path / "inbox.toml").write_text("".join(f"[sources.s{number}]\n{source}" for number in range(2000)))
    inbox = new_inbox().serve("--config", "inbox.toml")
    inbox.send("a", path="/s1999")
    inbox.reaches("a", "delivered")
    before = cpu_ticks()
    time.sleep(1)
    assert cpu_ticks() - before < 10
