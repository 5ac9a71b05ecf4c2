"""Each destination gets the events that it asks for, in its own way and under ids that cannot be confused."""

import hmac
import json
import re
import threading
import time
from urllib.parse import urlencode

import pytest
from harness import FORWARD_SECRET, FORWARDING, SECRET, Reply, hookseal, is_signed, until


@pytest.fixture
def route(new_inbox, app):
    """Serves the source shop, with a destination at the application for each name."""

    def route(source="", env=None, **destinations):
        text = f'[sources.shop]\nSOURCE\npath = "/"\n{source}\n'
        for name, keys in destinations.items():
            text += f'[sources.shop.to.{name}]\nforward = "{app.url}/{name}"\n{keys}\n'
        inbox = new_inbox()
        return inbox.serve(*inbox.configure(text), env=env)

    return route


def event(event_type="any", **fields):
    return json.dumps({"type": event_type, **fields}).encode()


def settled(inbox, app):
    until(lambda: not inbox.ids("--state", "pending"))
    return {name: sorted(arrivals) for name, arrivals in app.accepted_at.items() if arrivals}


def send_as_github(inbox, delivery, body, path="/"):
    signature = "sha256=" + hmac.new(SECRET.encode(), body, "sha256").hexdigest()
    headers = {"x-hub-signature-256": signature, "x-github-delivery": delivery, "x-github-event": "push"}
    assert inbox.post(body, headers, path).status == 204


@pytest.mark.stores
def test_filters_choose_and_what_nobody_wants_is_kept_for_a_replay(route, app):
    euro = 'where = { live = true, data.items.0.currency = ["eur", "ch?"] }'
    inbox = route(billing='types = ["invoice.*", "refund"]', euro=euro)
    eur = {"items": [{"currency": "eur"}]}
    events = {
        "both": event("invoice.paid", live=True, data=eur),
        "billed": event("refund", live=False, data=eur),
        "swiss": event("refunded", live=True, data={"items": [{"currency": "chf"}]}),
        "neither": event("customer.created", live=True),
        "binary": b"\xff\x00",
    }
    assert {inbox.send(event_id, body) for event_id, body in events.items()} == {204}
    assert settled(inbox, app) == {"billing": ["billed", "both"], "euro": ["both", "swiss"]}
    assert inbox.ids("--state", "skipped") == ["binary", "neither"]
    metrics = inbox.metrics()
    assert metrics['requests_total{source="shop",result="skipped"}'] == 2
    assert metrics['attempts_total{source="shop",destination="euro",result="success"}'] == 2
    assert inbox.operate("replay", "neither", "--destination", "euro").returncode == 0
    replay = until(lambda: app.arrivals[4:])[0]
    assert (replay.path, replay.body) == ("/webhooks/euro", events["neither"])


def test_each_has_its_own_key_and_headers_and_the_sources_as_defaults(route, app, tmp_path):
    (tmp_path / "key").write_text("\ufeffk-12345\r\n")
    own = """forward_secret_env = "OWN_KEY"
        forward_header = "x-private"
        headers = { Authorization = { env = "TOKEN" }, x-key = { file = "key" }, content-type = "text/own" }"""
    env = {"OWN_KEY": FORWARD_SECRET, "TOKEN": '"Bearer t-67890"'}
    inbox = route('forward_header = "x-common"\nretry = "none"', env=env, own=own, plain="")
    app.answer = lambda arrival: Reply(500, {}, f"no such token: t-67890 in {arrival.headers['x-key']}".encode())
    inbox.send("a", **{"x-private": "p", "x-common": "c", "content-type": "text/theirs"})
    until(lambda: len(inbox.ids("--state", "failed")) == 2)
    own, plain = sorted(app.arrivals, key=lambda arrival: arrival.path)
    names = ["authorization", "x-key", "content-type", "x-private", "x-common", "hookseal-destination"]
    expected = [["Bearer t-67890"], ["k-12345"], ["text/own"], ["p"], None, ["own"]]
    assert [own.headers.get_all(name) for name in names] == expected
    assert [plain.headers[name] for name in names] == [None, None, "text/theirs", None, "c", "plain"]
    assert is_signed(own, FORWARD_SECRET) and is_signed(plain, SECRET) and not is_signed(own, SECRET)
    assert "no such token: ******* in *******" in inbox.operate("show", "a", "--destination", "own").stdout


def test_an_answer_that_quotes_a_secret_url_is_stored_without_it(route, app):
    url = app.url.replace("//", "//user:hunter2@") + "/T0PSECRET?key=K3Y"
    inbox = route('forward = { env = "URL" }\nretry = "none"', env={"URL": url})
    app.answer = lambda arrival: Reply(404, {}, f"No {arrival.path} for {arrival.headers['authorization']}.".encode())
    inbox.send("a")
    inbox.reaches("a", "failed")
    assert re.search(r"No \*+\?\*+ for Basic \*+\.", inbox.operate("show", "a").stdout)


def test_a_lone_source_takes_a_destinations_keys_itself(route, app):
    inbox = route('forward = { env = "URL" }\ntypes = "a"\nheaders.x-team = "billing"', env={"URL": app.url})
    assert [inbox.send(name, event(name)) for name in "ab"] == [204, 204]
    assert settled(inbox, app) == {"webhooks": ["a"]} and app.accepted["a"].headers["x-team"] == "billing"


@pytest.mark.stores
def test_one_that_waits_hangs_fails_or_rests_delays_no_other(route, app):
    answers = {"failing": lambda _: 500, "resting": lambda _: Reply(429, {"retry-after": "600"}, b"")}
    answers["hanging"] = app.hang
    app.answer = lambda arrival: answers.get(arrival.headers["hookseal-destination"], lambda _: 204)(arrival)
    destinations = dict.fromkeys([*answers, "fine"], "")
    inbox = route('timeout = "10m"\nretry = "1h"\norder_by = "type"', late='delay = "2s"', **destinations)
    ids, began = [f"evt_{number}" for number in range(20)], time.time()
    assert {inbox.send(event_id, event()) for event_id in ids} == {204}
    app.receives(ids, at="late")
    assert list(app.accepted_at["fine"]) == ids
    assert app.accepted_at["late"]["evt_0"].time - began >= 2
    assert len(app.arrivals) == 2 * len(ids) + len(answers)


def test_sources_with_one_url_never_share_an_id(new_inbox, app, tmp_path):
    (tmp_path / "tenants").mkdir()
    (tmp_path / "tenants/acme").write_text(SECRET)
    inbox, same = new_inbox(), app.url.replace("http://", "HTTP://me:word@")
    flags = inbox.configure(f"""[sources]
        one = {{ SOURCE, forward = "{app.url}", to.own.forward = "{app.url}/own" }}
        two = {{ SOURCE, forward = "{same}" }}
        github = {{ SOURCE, provider = "github", forward = "{app.url}" }}
        shops = {{ secret_dir = "tenants", path = "/in/{{tenant}}", forward = "{app.url}" }}""")
    inbox.serve(*flags, env=FORWARDING)
    assert {inbox.send("42", path=path) for path in ["/one", "/two", "/in/acme"]} == {204}
    for chosen in ["one~42", "acme:shops~42"]:
        send_as_github(inbox, chosen, b"{}", "/github")
    shared = ["acme:shops~42", "github~acme%3Ashops%7E42", "github~one%7E42", "one~42", "two~42"]
    assert settled(inbox, app) == {"webhooks": shared, "own": ["42"]}
    assert all(is_signed(arrival, FORWARD_SECRET) for arrival in app.arrivals)
    assert {app.accepted[name].headers["hookseal-sender-id"] for name in ["acme:shops~42", "two~42"]} == {"42"}
    assert inbox.json("show", "two~42")["source"] == "two"


@pytest.mark.parametrize(
    ("field", "body"),
    [
        ("entry.0.id", b'{"entry": [{"id": 7}]}'),
        ("repository.id", urlencode({"payload": '{"repository": {"id": 7}}'}).encode()),
        ("data.id", urlencode({"a": "b", "data[id]": "7"}).encode()),
    ],
)
def test_a_path_finds_its_field_in_a_list_a_form_and_githubs_payload(route, app, field, body):
    app.answer = lambda arrival: 500 if arrival.id == "first" else 204
    keys = f'order_by = "{field}"\nwhere = {{ "{field}" = 7 }}'
    inbox = route('provider = "github"\nretry = "300ms"', env=FORWARDING, app=keys)
    for delivery in ["first", "second"]:
        send_as_github(inbox, delivery, body)
    app.receives(["second"])
    assert [arrival.id for arrival in app.arrivals] == ["first", "first", "second"]


def test_a_wrapped_event_is_routed_by_its_payload_in_a_replay_too(route, app, tmp_path):
    (tmp_path / "body").write_text('{"plan": "gold"}')
    inbox = route(
        'provider = "braintree"\naccount.public_key = "k1"',
        env=FORWARDING,
        gold='where.plan = "gold"',
        free='where.plan = "free"',
    )
    url = f"http://127.0.0.1:{inbox.port}/"
    sender = ["--provider", "braintree", "--account", "public_key=k1"]
    hookseal("send", url, *sender, "--body", tmp_path / "body", check=True)
    assert b"gold" not in until(lambda: app.arrivals)[0].body
    assert inbox.operate("replay", app.arrivals[0].id).returncode == 0
    assert {name: len(ids) for name, ids in settled(inbox, app).items()} == {"gold": 2}


def test_a_setting_that_finds_no_value_says_so_once(route):
    inbox = route(a='types = "x"', b="where.typo = 1", c='order_by = "data.typo"', d="where.id = 0")
    assert {inbox.send(f"evt_{number}", b'{"id": 1}') for number in range(45)} == {204}
    until(lambda: len(inbox.logged("stored")) == 45)
    said = {entry["destination"]: entry["error"] for entry in inbox.logged("no_value_found")}
    assert len(inbox.logged("no_value_found")) == 3
    assert "no type" in said["a"] and "at typo" in said["b"] and "kept no order" in said["c"]


@pytest.mark.stores
def test_a_line_goes_at_full_speed_after_retry_pending(serve, down_app):
    inbox, ids = serve("--order-by", "type", "--retry", "1h"), [f"evt_{number}" for number in range(60)]
    assert {inbox.send(event_id, event()) for event_id in ids} == {204}
    until(lambda: inbox.json("show", "evt_0")["attempts"][0]["error"])
    down_app.come_up()
    assert inbox.operate("retry", "--pending").returncode == 0
    down_app.receives(ids)
    assert [arrival.id for arrival in down_app.arrivals] == ids
    # One for each look at the store would take 15 s.
    assert down_app.arrivals[-1].time - down_app.arrivals[0].time < 7


@pytest.mark.stores
@pytest.mark.parametrize("command", [["cancel"], ["erase", "--yes"]])
def test_the_next_in_line_goes_when_the_attempt_of_a_withdrawn_event_ends(serve, app, command):
    ended = threading.Event()
    app.answer = lambda arrival: ended.wait() and 500 if arrival.id == "first" else 204
    inbox = serve("--order-by", "type", "--timeout", "10m", "--retry", "1h")
    assert [inbox.send(event_id, event()) for event_id in ["first", "second"]] == [204, 204]
    until(lambda: app.arrivals)
    result = inbox.operate(*command, "first")
    assert result.returncode == 0, result.stderr
    time.sleep(0.6)
    assert len(app.arrivals) == 1
    ended.set()
    app.receives(["second"])
