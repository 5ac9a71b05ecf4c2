"""Who may use the console, and what its actions do."""

import re

import pytest
from console import TOKEN, WITH_CONSOLE, Operator, fields, words
from harness import hookseal, request, signed, until

PAGES = ["", "events", "find?q=evt_1", "event?seq=1", "body?seq=1", "refused", "request?seq=1", "request-body?seq=1"]


@pytest.fixture
def inbox(serve, app):
    app.answer = lambda arrival: 500
    return serve("--retry", "none", "--source", "orders", "--keep-refused", 5, env=WITH_CONSOLE)


@pytest.fixture
def operator(inbox):
    return Operator(inbox.admin_port)


def fail(inbox, *ids, body=b"{}"):
    assert {inbox.send(event_id, body) for event_id in ids} == {204}
    until(lambda: set(ids) <= set(inbox.ids("--state", "failed")))


def test_without_a_token_there_is_no_console(serve):
    inbox = serve(env={"HOOKSEAL_ADMIN_TOKEN": ""})
    for page in [*PAGES, "console.css"]:
        assert request(inbox.admin_port, "GET", f"/{page}").status == 404
    assert Operator(inbox.admin_port, None).post("sign-in", {"token": ""}).status == 404


@pytest.mark.parametrize("token", ["admin", "${HOOKSEAL_ADMIN_TOKEN}", "$HOOKSEAL_ADMIN_TOKEN", "# put the token here"])
def test_a_token_that_anyone_could_guess_is_refused(tmp_path, down_app, token):
    result = hookseal("inbox", "serve", "--forward", down_app.url, env={"HOOKSEAL_ADMIN_TOKEN": token}, cwd=tmp_path)
    assert result.returncode == 2 and "Make a token with" in result.stderr


def test_nothing_shows_before_sign_in(inbox):
    fail(inbox, "evt_1", body=b"private")
    stranger = Operator(inbox.admin_port, None)
    for stranger.cookie in [
        "",
        f"hookseal_session_{inbox.admin_port}=",
        f"hookseal_session_{inbox.admin_port}={TOKEN}",
    ]:
        for page in [*PAGES, "confirm?action=erase&seq=1"]:
            reply = stranger.get(page)
            assert reply.status == (401 if page else 200)
            assert "Admin token" in words(reply) and not re.search(b"private|orders", reply.body)
            assert "default-src 'none'" in reply.headers["content-security-policy"]
    wrong = stranger.post("sign-in", {"token": TOKEN[:-1]})
    assert wrong.status == 401 and "set-cookie" not in wrong.headers
    assert until(lambda: inbox.logged("console_refused"))[0]["code"] == "wrong_token"
    assert inbox.health().status == 200 and inbox.metrics()["store_up"] == 1
    assert request(inbox.port, "GET", "/").status == 405
    assert TOKEN[:-1] not in inbox.log_file.read_text()


def test_signing_in_leads_only_to_the_console_and_signing_out_ends_it(operator):
    for asked, given in [("./events?type=a*", "./events?type=a*"), ("//elsewhere.invalid", "./"), ("./\r\nx: y", "./")]:
        reply = operator.post("sign-in", {"token": f" {TOKEN}\n", "next": asked})
        assert reply.headers["location"] == given
        assert reply.headers["set-cookie"].endswith("; HttpOnly; SameSite=Lax")
    over_tls = operator.post("sign-in", {"token": TOKEN}, {"origin": f"https://127.0.0.1:{operator.port}"})
    assert over_tls.headers["set-cookie"].endswith("; Secure")
    assert operator.post("sign-out", fields(operator.get(""))).status == 303
    assert operator.get("events").status == 401


def test_only_the_consoles_own_form_acts(inbox, operator):
    fail(inbox, "evt_1")
    form = operator.question("erase", seq=1)
    others = Operator(inbox.admin_port).question("erase", seq=1)
    for changed in [{**form, "csrf": ""}, others]:
        assert operator.post("act", changed).status == 403
    for headers in [{"sec-fetch-site": "same-site"}, {"origin": "http://127.0.0.1:1"}, {"origin": "null"}]:
        assert operator.post("act", form, headers).status == 403
    assert Operator(inbox.admin_port, None).post("act", form).status == 401
    operator.get("act", **form)
    assert inbox.json("show", "evt_1")["state"] == "failed" and not inbox.logged("console_action")


@pytest.mark.stores
def test_a_filters_action_takes_what_was_counted_and_only_once(inbox, operator, app):
    fail(inbox, "evt_1", "evt_2", body=b'{"type": "invoice.paid", "to": "ada@example.com"}')
    fail(inbox, "other", body=b'{"type": "run.failed", "to": "ada@example.com"}')
    form = operator.question("replay", type="invoice.*", contains="ada@", since="1h")
    assert form["count"] == "2"
    fail(inbox, "later", body=b'{"type": "invoice.paid", "to": "ada@example.com"}')
    app.answer = lambda arrival: 204
    assert [operator.post("act", form).status for _ in range(2)] == [303, 303]
    until(lambda: len(app.accepted) == 2)
    assert {arrival.headers["hookseal-replay-of"] for arrival in app.accepted.values()} == {"evt_1", "evt_2"}
    assert until(lambda: inbox.logged("console_action_done"))[0]["count"] == 2
    assert len(inbox.ids()) == 6
    [line] = inbox.logged("console_action")
    assert (line["action"], line["count"], line["target"]["type"]) == ("replay", 2, "invoice.*")
    assert "ada@" not in inbox.log_file.read_text()
    assert "Choose an event, or set a filter" in words(operator.get("confirm", action="replay"))


@pytest.mark.stores
def test_erasing_many_needs_their_count(inbox, operator):
    fail(inbox, "evt_1", "evt_2", body=b"private")
    form = operator.question("erase", state="failed")
    assert "not the count" in words(operator.follow(operator.post("act", {**form, "typed": 3})))
    assert "more events match now" in words(operator.follow(operator.post("act", {**form, "count": 1})))
    assert operator.get("body", seq=operator.seq("evt_1")).body == b"private"
    operator.post("act", {**form, "typed": 2})
    assert until(lambda: inbox.logged("console_action_done"))[0]["count"] == 2
    assert operator.get("body", seq=operator.seq("evt_1")).status == 410
    assert "It was erased" in words(operator.get("confirm", action="retry", seq=operator.seq("evt_1")))


@pytest.mark.stores
def test_a_paused_source_is_resumed(inbox, operator, store, app):
    fail(inbox, "evt_1")
    store.sql("UPDATE hookseal_sources SET paused_at = 1")
    assert "The source orders is paused" in words(operator.get(""))
    operator.post("act", operator.question("resume", source="orders"))
    assert until(lambda: inbox.logged("console_action_done"))[0]["count"] == 1
    assert "1 event failed" in words(operator.get(""))


@pytest.mark.stores
def test_pages_keep_the_filter_and_miss_no_event(inbox, operator):
    ids = [f"evt_{number}" for number in range(60)]
    fail(inbox, *ids, body=b'"a&b c"')
    fail(inbox, "other")
    first = operator.get("events", contains="a&b c")
    second = operator.get(re.search(r'href="([^"]*)" data-key="n"', first.body.decode())[1].replace("&#38;", "&"))
    assert re.findall(r"evt_\d+|other", words(first) + words(second)) == ids[::-1]
    assert "No event matches" in words(operator.get("events", text="a&b c", searched="1_1"))
    assert operator.get("find", q="a&b c").headers["location"] == "./events?text=a%26b+c"
    for name, value in [("since", "yesterday"), ("state", "lost"), ("source", "\0")]:
        reply = operator.get("events", **{name: value})
        assert reply.status == 400 and f"needs mending {name.title()}" in words(reply)


def test_a_body_downloads_as_it_came_and_never_as_a_page(inbox, operator):
    body = b"<script>\xff\0"
    assert inbox.send("evt_1", body, **{"content-type": "text/html"}) == 204
    reply = operator.get("body", seq=1)
    assert (reply.body, reply.headers["content-type"]) == (body, "application/octet-stream")
    assert reply.headers["content-disposition"].startswith("attachment")
    assert "not UTF-8 text" in words(operator.get("event", seq=1))
    assert "No such event" in words(operator.get("event", seq=2))


def test_a_refused_request_shows_its_cause_and_no_credential(inbox, operator):
    headers = {**signed("evt_1", b'{"a":1}'), "authorization": "Bearer private"}
    assert inbox.post(b'{"a": 1}', headers).status == 401
    until(lambda: "Body reserialized" in words(operator.get("refused")))
    page = words(operator.get("request", seq=1))
    assert "A request to orders was refused" in words(operator.get(""))
    assert "evt_1" in page and "private" not in page and headers["webhook-signature"] not in page


@pytest.mark.stores("postgres")
def test_a_store_that_is_away_is_named(operator, postgres):
    postgres.stop("fast")
    try:
        reply = operator.get("")
    finally:
        postgres.start()
    assert reply.status == 503 and "The store cannot be read" in words(reply)
    assert operator.get("").status == 200
