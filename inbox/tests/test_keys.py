"""Vendors with no shared secret: accounts, fetched keys, and tokens that must be written nowhere."""

import base64
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from fetching.authority import Authority
from fetching.vendor import Vendor, scheme, signed
from harness import FORWARD_SECRET, FORWARDING, SECRET, hookseal, is_signed, until

NO_SECRET = {**FORWARDING, "HOOKSEAL_SECRET": None}
TOKEN = "hunter2hunter2hunter2"
APPLE = {"bundle_id": "com.example.app", "environment": "sandbox"}


def written(inbox):
    return b"".join(file.read_bytes() for file in inbox.directory.glob("inbox*") if file.suffix != ".toml")


def kept(inbox, count):
    return until(lambda: len(found := inbox.json("refused")) == count and found)


def flags(account):
    return [f"--account={name}={value}" for name, value in account.items()]


@pytest.fixture(scope="session")
def pairs(tmp_path_factory):
    """A provider's signing key and public key, as files."""
    folder = tmp_path_factory.mktemp("pairs")

    def pair(provider):
        files = [folder / f"{provider}.{kind}" for kind in ["signing", "public"]]
        if not files[0].exists():
            for file, line in zip(files, hookseal("secret", "--provider", provider).stdout.splitlines()):
                file.write_text(line)
        return files

    return pair


@pytest.fixture
def send(pairs):
    def send(inbox, provider, account, *more, path="/"):
        url = f"http://127.0.0.1:{inbox.port}{path}"
        keys = ["--provider", provider, "--secret-file", pairs(provider)[0], *flags(account)]
        result = hookseal("send", url, *keys, "--timeout=60s", "--json", *more)
        return json.loads(result.stdout)["status"]

    return send


@pytest.fixture
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture
def vendor(authority):
    vendor = Vendor(authority.server_context())
    yield vendor
    vendor.close()


@pytest.fixture
def fetching(serve, vendor, authority, tmp_path):
    def fetching(way, *more):
        (tmp_path / "acme.json").write_text(scheme(vendor.url(way)))
        return serve("--scheme", "acme.json", *more, env={**NO_SECRET, **authority.environment})

    return fetching


def test_requests_share_one_fetch_that_outlives_its_sender_and_a_reload(fetching, vendor, app):
    inbox = fetching("held")
    with inbox.connect() as first:
        [(name, value)] = signed(b"").items()
        first.sendall(f"POST / HTTP/1.1\r\nhost: a\r\n{name}: {value}\r\ncontent-length: 0\r\n\r\n".encode())
        until(lambda: vendor.requests["held"])
        first.shutdown(socket.SHUT_RDWR)
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda body: inbox.post(body, signed(body)), [b"%d" % number for number in range(8)])
        assert inbox.post(b"{}", {}).status == 401
        vendor.released.set()
        assert [reply.status for reply in replies] == [204] * 8
    assert inbox.reload()["event"] == "reloaded"
    assert [inbox.post(b"{}", signed(body)).status for body in [b"{}", b"[]"]] == [204, 401]
    assert len(vendor.requests["held"]) <= 2, "one more is for the signature that fits no key"
    assert is_signed(until(lambda: app.arrivals)[0], FORWARD_SECRET)


def test_a_key_that_cannot_be_had_is_a_503_and_recheck_fetches_it(fetching, vendor, authority, app, tmp_path):
    inbox = fetching("failing", "--keep-refused", 5)
    reply = inbox.post(b"{}", signed(b"{}"))
    assert (reply.status, reply.headers["retry-after"]) == (503, "5")
    assert "500" in until(lambda: inbox.logged("key_unavailable"))[0]["error"]
    assert (kept(inbox, 1)[0]["code"], len(vendor.requests["failing"])) == ("key_unavailable", 1)

    def recheck():
        source = ["--forward", app.url, "--scheme", tmp_path / "acme.json"]
        return inbox.operate("recheck", *source, env={**NO_SECRET, **authority.environment}).stdout

    assert "still refused: key_unavailable" in recheck()
    (tmp_path / "acme.json").write_text(scheme(vendor.url("well")))
    assert "1 stored" in recheck()
    assert until(lambda: app.arrivals)[0].body == b"{}"


@pytest.mark.parametrize(
    ("provider", "account", "name", "wrong"),
    [
        ("apple-app-store", APPLE, "bundle_id", "com.example.other"),
        ("paypal", {"webhook_id": "8PT597110X687430L"}, "webhook_id", "0EH40505U7160970P"),
        ("google-pubsub", {"audience": "https://app.example", "email": "a@b.example"}, "email", "c@b.example"),
    ],
)
def test_recheck_recovers_what_a_wrong_account_refused(serve, app, send, pairs, provider, account, name, wrong):
    source = ["--provider", provider, "--secret-file", pairs(provider)[1]]
    inbox = serve(*source, *flags({**account, name: wrong}), "--keep-refused", 5, env=NO_SECRET)
    assert send(inbox, provider, account) == 401
    assert kept(inbox, 1)[0]["code"] == ("signature_mismatch" if provider == "paypal" else "wrong_account")
    assert (b"eyJhbGci" in written(inbox)) == (provider == "apple-app-store")
    assert inbox.json("recheck", "--forward", app.url, *source, *flags(account), env=NO_SECRET)["stored"] == 1
    arrival = until(lambda: app.arrivals)[0]
    assert arrival.headers["hookseal-body-signed"] == (None if provider == "apple-app-store" else "false")
    assert "authorization" not in arrival.headers


def test_a_jws_goes_on_as_it_came_and_is_read_by_its_payload(serve, app, send, pairs):
    source = ["--provider", "apple-app-store", "--secret-file", pairs("apple-app-store")[1], *flags(APPLE)]
    inbox = serve(*source, "--order-by", "data.bundleId", "--retry", "1h", env=NO_SECRET)
    app.answer = lambda arrival: 500
    assert {send(inbox, "apple-app-store", APPLE, "--id", name) for name in "aab"} == {200}
    # Signed in another second, the repeat has another body, and is kept as skipped.
    assert [(event["id"], event["type"]) for event in inbox.json("list", "--state", "pending")] == [
        ("b", "TEST"),
        ("a", "TEST"),
    ]
    until(lambda: inbox.logged("attempt_failed"))
    inbox.stop()
    [arrival] = app.arrivals
    payload = json.loads(arrival.body)["signedPayload"].split(".")[1]
    assert json.loads(base64.urlsafe_b64decode(payload + "=="))["notificationUUID"] == "a"


def test_account_values_come_from_text_variables_files_and_tenants(new_inbox, app, send, pairs, tmp_path):
    (tmp_path / "bundles").mkdir()
    (tmp_path / "bundles/acme").write_text("com.acme\r\n", encoding="utf-8-sig")
    (tmp_path / "bundles/other").write_text("com.other")
    (tmp_path / "bundle").write_text("com.file\n")
    public = pairs("apple-app-store")[1]
    shared = f'provider = "apple-app-store"\nsecret_file = "{public}"\nforward = "{app.url}"\naccount.app_id = 7'
    lines = ["[sources.own]", shared, 'account.bundle_id = ["com.text", { env = "BUNDLE" }, { file = "bundle" }]']
    lines += ["[sources.shops]", shared, 'path = "/in/{tenant}"', 'account.bundle_id = { dir = "bundles" }']
    (tmp_path / "inbox.toml").write_text("\n".join(lines))
    inbox = new_inbox().serve("--config", "inbox.toml", env={**NO_SECRET, "BUNDLE": "com.env"})

    def status(path, name):
        return send(inbox, "apple-app-store", {"bundle_id": f"com.{name}", "app_id": 7}, path=path)

    assert [status("/own", name) for name in ["text", "env", "file", "acme"]] == [200, 200, 200, 401]
    assert [status(f"/in/{tenant}", "acme") for tenant in ["acme", "other", "nobody"]] == [200, 401, 401]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("", '"webhook_id": Developer Dashboard'),
        ('account.webhook_id = { env = "NOT_SET" }', "account.webhook_id: The account lacks a value. Set NOT_SET"),
        ('account.webhook_id = { env = "hunter2" }', "a name, not the secret"),
        ('account.webhook_id = { evn = "hunter2" }', 'expected a string, a number, { env = "NAME" }'),
        ('account.webhook_id = { file = "hunter2" }', "Cannot read the file"),
        ("account.webhook_id = []", "is empty"),
        ('account.webhook_id = { dir = "." }', "need each other"),
        ('account.webhook_id = "8PT5"\npath = "/{tenant}"', "need each other"),
        ('account.webhook_id = "8PT5"\nsecret_env = "HOOKSEAL_SECRET"', "give no secret"),
    ],
)
def test_a_wrong_account_stops_the_start(lines, message, tmp_path, down_app):
    (tmp_path / "inbox.toml").write_text(f'[sources.a]\nprovider = "paypal"\nforward = "{down_app.url}"\n{lines}')
    result = hookseal("inbox", "check", "--config", "inbox.toml", env=FORWARDING, cwd=tmp_path)
    assert (result.returncode, message in result.stderr, "hunter2" in result.stderr) == (2, True, False), result


def basic(token):
    return base64.b64encode(f"user:{token}".encode()).decode()


GRAPH = b'{"value": [{"clientState": "%s", "id": 1.0}]}'
# The source's flags, its secret, and a request: the body, headers and path.
TOKENS = {
    "header": ("--provider=telegram", TOKEN, (b"{}", {"x-telegram-bot-api-secret-token": TOKEN}, "/?a=1")),
    "basic": ("--provider=postmark", f"user:{TOKEN}", (b"{}", {"authorization": f"Basic {basic(TOKEN)}"}, "/?a=1")),
    "query": ("--scheme=query.json", TOKEN, (b"{}", {"x-forwarded-uri": f"/?t={TOKEN}"}, f"/?a=1&t={TOKEN}")),
    "body": ("--provider=microsoft-graph", TOKEN, (GRAPH % TOKEN.encode(), {}, "/?a=1")),
}


@pytest.mark.parametrize("place", TOKENS)
def test_a_token_is_written_nowhere_and_is_still_rechecked(serve, app, tmp_path, place):
    source, secret, sent = TOKENS[place]
    (tmp_path / "query.json").write_text('{"token": {"query": "t"}}')
    inbox = serve(source, "--keep-refused", 5, env={**FORWARDING, "HOOKSEAL_SECRET": "user:" + SECRET})
    assert inbox.post(*sent).status == 401
    assert "(" not in "".join(inbox.json("refused", kept(inbox, 1)[0]["number"])["headers"])

    def recheck(key):
        env = {"HOOKSEAL_SECRET": secret, "HOOKSEAL_FORWARD_SECRET": key}
        return inbox.operate("recheck", "--forward", app.url, source, env=env, cwd=tmp_path).stdout

    assert "another forwarding key" in recheck(SECRET)
    assert "1 stored" in recheck(FORWARD_SECRET)
    arrival = until(lambda: app.arrivals)[0]
    assert arrival.body == (GRAPH % b"REDACTED" if place == "body" else b"{}")
    assert arrival.headers["hookseal-query"] == ("a=1&t=REDACTED" if place == "query" else "a=1")
    seen = written(inbox) + str(arrival.headers).encode()
    assert (TOKEN.encode() in seen, basic(TOKEN).encode() in seen) == (False, False)


def test_another_providers_token_and_a_confirmation_are_not_kept(serve):
    inbox = serve("--keep-refused", 5)
    confirmation = json.dumps({"Type": "SubscriptionConfirmation", "SubscribeURL": f"/?Token={TOKEN}"}).encode()
    for sent in [(confirmation, {}), *(TOKENS[place][2] for place in ["header", "basic", "body"])]:
        assert inbox.post(*sent).status == 401
    kept(inbox, 3)
    assert (TOKEN.encode() in written(inbox), basic(TOKEN).encode() in written(inbox)) == (False, False)


def test_a_tokens_header_cannot_be_forwarded(down_app):
    source = ["--forward", down_app.url, "--provider", "postmark", "--forward-header", "authorization"]
    result = hookseal("inbox", "check", *source, env={**FORWARDING, "HOOKSEAL_SECRET": f"user:{TOKEN}"})
    assert "cannot be authorization" in result.stderr
