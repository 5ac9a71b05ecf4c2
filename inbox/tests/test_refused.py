import hmac
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import FORWARD_SECRET, FORWARDING, MIB, SECRET, is_signed, request, signed, until

WRONG_SECRET = {"HOOKSEAL_SECRET": FORWARD_SECRET}


def kept(inbox, count):
    return until(lambda: len(found := inbox.json("refused")) == count and found)


def everything_written(inbox):
    return b"".join(file.read_bytes() for file in inbox.directory.glob("inbox*") if file.suffix != ".toml")


@pytest.mark.stores
def test_events_refused_for_a_wrong_secret_are_recovered(serve, app):
    inbox = serve("--keep-refused", 10, env=WRONG_SECRET)
    assert [inbox.send(name, name.encode(), "/?q=1", traceparent="t") for name in ["a", "b", "a"]] == [401] * 3
    assert inbox.post(b"forged", signed("c", b"{}")).status == 401
    assert inbox.post(b"{}", signed("stale", b"{}", timestamp=1)).status == 401
    assert [it["cause_code"] for it in kept(inbox, 5)] == ["wrong_secret_or_body"] * 5

    recheck = ["recheck", "--forward", app.url]
    assert inbox.json(*recheck, "--source", "other") == {"genuine": 0, "stored": 0, "repeats": 0, "refused": 5}
    assert "3 genuine, 2 still refused" in inbox.operate(*recheck, "--dry-run").stdout
    assert (inbox.ids(), len(inbox.json("refused"))) == ([], 5)
    told = inbox.operate(*recheck).stdout
    assert "genuine_but_stale" in told
    assert "2 stored, 1 already there, 2 still refused" in told
    app.receives(["a", "b"])
    arrival = app.accepted["b"]
    assert (arrival.body, arrival.headers["hookseal-query"], arrival.headers["traceparent"]) == (b"b", "q=1", "t")
    assert (inbox.ids(), len(inbox.json("refused"))) == (["b", "a"], 2)


def test_a_request_is_rechecked_as_of_its_arrival(serve, store, down_app):
    inbox, an_hour_ago = serve("--keep-refused", 10), int(time.time()) - 3600
    assert inbox.post(b"{}", signed("a", b"{}", timestamp=an_hour_ago)).status == 401
    assert kept(inbox, 1)[0]["cause_code"] == "genuine_but_stale"
    assert inbox.json("recheck", "--forward", down_app.url)["stored"] == 0
    store.sql(f"UPDATE hookseal_refused SET received_at = {an_hour_ago}000")
    assert inbox.json("recheck", "--forward", down_app.url)["stored"] == 1


def test_a_wrong_provider_and_a_missing_tenant_are_recovered(new_inbox, app, tmp_path):
    (tmp_path / "secrets").mkdir()
    config = f'keep_refused = 5\n[sources.shops]\npath = "/{{tenant}}"\nsecret_dir = "secrets"\nforward = "{app.url}"\n'
    (tmp_path / "inbox.toml").write_text(config)
    inbox = new_inbox().serve("--config", "inbox.toml", env=FORWARDING)
    signature = "sha256=" + hmac.new(SECRET.encode(), b"{}", "sha256").hexdigest()
    headers = {"x-hub-signature-256": signature, "x-github-delivery": "d", "x-github-event": "push"}
    assert [inbox.post(b"{}", headers, path).status for path in ["/..", "/a/b", "/acme"]] == [401] * 3
    assert kept(inbox, 1)[0]["tenant"] == "acme"

    def recheck():
        return inbox.operate("recheck", "--config", tmp_path / "inbox.toml", env=FORWARDING).stdout

    assert "The tenant has no secret" in recheck()
    (tmp_path / "secrets/acme").write_text(SECRET)
    assert "other_provider" in recheck()
    (tmp_path / "inbox.toml").write_text(config + 'provider = "github"')
    assert "1 stored" in recheck()
    app.receives(["acme:d"])
    assert is_signed(app.accepted["acme:d"], FORWARD_SECRET)
    assert app.accepted["acme:d"].headers["x-github-event"] == "push"


def test_an_event_by_another_method_is_kept(serve):
    inbox = serve("--keep-refused", 1, "--provider", "sanity", env=FORWARDING)
    assert request(inbox.port, "GET", "/").status == 401
    assert kept(inbox, 1)[0]["method"] == "GET"


def test_nothing_is_kept_unless_asked(serve):
    inbox = serve(env=WRONG_SECRET)
    assert inbox.send("a") == 401
    inbox.stop()
    assert (inbox.json("refused"), "--keep-refused" in inbox.operate("refused").stdout) == ([], True)


def test_what_waits_is_written_before_the_inbox_stops(serve):
    inbox = serve("--keep-refused", 1, env=WRONG_SECRET)
    assert inbox.send("a") == 401
    inbox.stop()
    assert len(inbox.json("refused")) == 1


def test_credentials_are_not_kept_and_signatures_are_not_shown(serve):
    inbox, body = serve("--keep-refused", 10), b"\x1b[2J\xff"
    credentials = dict.fromkeys(["Authorization", "Cookie", "X-Api-Key", "X-Gitlab-Token", "X-Session-Id"], "hunter2")
    headers = {**signed("evt\x9b", b"other"), **credentials, "x-acme": "unknown-to-us"}
    assert inbox.post(body, headers).status == 401
    number = kept(inbox, 1)[0]["number"]
    assert b"hunter2" not in everything_written(inbox)
    shown = inbox.json("refused", number)["headers"]
    assert (shown["webhook-signature"], shown["x-acme"]) == (None, None)
    assert shown["webhook-timestamp"] == headers["webhook-timestamp"]
    text = inbox.operate("refused", number).stdout
    assert "webhook-signature: (hidden)" in text
    assert text.replace("\n", "").isprintable()
    assert inbox.operate("refused", number, "--body", text=False).stdout == body
    assert inbox.operate("refused", number + 1).returncode == 1


@pytest.mark.parametrize("provider", ["asana", "notion", "meta", "standard"])
def test_a_secret_that_is_handed_over_is_written_nowhere(serve, provider):
    inbox = serve("--keep-refused", 10, "--provider", provider, env=FORWARDING)
    notion = json.dumps({"verification_token": "secret_hunter2"}).encode()
    signature = "sha256=" + hmac.new(SECRET.encode(), notion, "sha256").hexdigest()
    echoed = inbox.post(b"", {"X-Hook-Secret": "hunter2"}).headers["x-hook-secret"]
    assert echoed == ("hunter2" if provider == "asana" else None)
    inbox.post(notion, {})
    inbox.post(notion, {"x-notion-signature": signature})
    request(inbox.port, "GET", "/?hub.mode=subscribe&hub.challenge=1&hub.verify_token=hunter2")
    assert inbox.post(b"an ordinary forgery", {}).status == 401
    inbox.stop()
    assert [it["bytes"] for it in inbox.json("refused")] == [19]
    assert b"hunter2" not in everything_written(inbox)
    assert bool(inbox.logged("secret_not_taken")) == (provider in ["asana", "notion"])


@pytest.mark.stores
def test_only_the_last_are_kept(serve):
    inbox = serve("--keep-refused", 3)
    for sizes in [[1, 2], [3, 4], [5, 6, 7, 8]]:
        assert {inbox.post(bytes(size), {}).status for size in sizes} == {401}
        until(lambda last=sizes[-1]: [it["bytes"] for it in inbox.json("refused", "--limit", 1)] == [last])
    assert [it["bytes"] for it in inbox.json("refused")] == [8, 7, 6]
    assert inbox.json("refused", "--source", "other") == []


def test_a_flood_fills_neither_memory_nor_the_disk(serve, app):
    inbox, junk = serve("--keep-refused", 1_000_000), os.urandom(8 * MIB)
    with ThreadPoolExecutor(2) as pool:
        flood = pool.map(lambda _: inbox.post(junk, {}).status, range(80))
        assert {inbox.send(f"evt_{number}") for number in range(20)} == {204}
        assert set(flood) == {401}
    assert inbox.peak_memory() < 320 * MIB
    assert 0 < until(lambda: sum(it["bytes"] for it in inbox.json("refused"))) <= 256 * MIB
    app.receives([f"evt_{number}" for number in range(20)])
