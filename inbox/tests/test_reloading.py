import contextlib
import http.client

import pytest
from harness import FORWARD_SECRET, PATIENCE, SECRET, Load, signed, until


@pytest.fixture
def configure(tmp_path, app):
    (tmp_path / "secret").write_text(SECRET)

    def configure(top="", **sources):
        table = '[sources.{}]\nsecret_file = "secret"\nforward = "{}/{}"\n{}\n'
        tables = (table.format(name, app.url, name, more) for name, more in sources.items())
        (tmp_path / "inbox.toml").write_text(top + "\n" + "".join(tables))

    return configure


def test_sources_and_secrets_change_on_one_open_connection(new_inbox, configure, app, tmp_path):
    configure(kept="", removed="")
    inbox = new_inbox().serve("--config", "inbox.toml")
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", inbox.port, timeout=PATIENCE)) as connection:
        connection.connect()
        connection.auto_open = False

        def send(event_id, path, secret):
            connection.request("POST", path, b"{}", signed(event_id, b"{}", secret))
            with connection.getresponse() as response:
                response.read()
                return response.status

        assert [send("a", "/kept", SECRET), send("b", "/added", SECRET)] == [204, 401]
        app.receives(["a"])
        configure(kept="", added="")
        (tmp_path / "secret").write_text(FORWARD_SECRET)
        assert inbox.reload()["sources"] == ["added", "kept"]
        assert [send("c", "/kept", SECRET), send("d", "/removed", FORWARD_SECRET)] == [401, 401]
        assert [send("e", "/kept", FORWARD_SECRET), send("f", "/added", FORWARD_SECRET)] == [204, 204]
    assert inbox.metrics()['requests_total{source="kept",result="stored"}'] == 2


def test_a_removed_destination_keeps_its_deliveries_until_it_is_back(new_inbox, app):
    inbox = new_inbox()

    def configure(*names):
        tables = "".join(f'to.{name}.forward = "{app.url}/{name}"\n' for name in names)
        return inbox.configure(f'[sources.shop]\nSOURCE\nretry = "1h"\n{tables}')

    inbox.serve(*configure("old"))
    assert inbox.operate("pause", "--destination", "old").returncode == 0
    inbox.send("a", path="/shop")
    flags = configure("new")
    inbox.reload()
    assert inbox.operate("resume").returncode == 0
    inbox.send("b", path="/shop")
    app.receives(["b"], at="new")
    removed = until(lambda: inbox.logged("destination_removed"))[0]
    assert (removed["destination"], removed["count"]) == ("old", 1)
    assert "these settings lack: shop/old" in inbox.operate("check", *flags, "--listen", "127.0.0.1:0").stdout
    assert inbox.metrics()['events{source="shop",destination="old",state="pending"}'] == 1
    configure("old", "new")
    inbox.reload()
    app.receives(["a"], at="old")
    assert [(arrival.path, arrival.id) for arrival in app.arrivals] == [("/webhooks/new", "b"), ("/webhooks/old", "a")]


def test_a_bad_file_or_secret_keeps_the_old_settings_loudly(new_inbox, configure, tmp_path):
    configure(shop="")
    inbox = new_inbox().serve("--config", "inbox.toml")
    configure(shop="tiemout = 1")
    failure = inbox.reload()
    assert (failure["event"], failure["level"], "tiemout" in failure["error"]) == ("reload_failed", "error", True)
    configure(shop="")
    (tmp_path / "secret").write_text("")
    assert "[sources.shop]" in inbox.reload()["error"]
    assert (inbox.send("a", path="/shop"), inbox.metrics()["reload_failed"]) == (204, 1)

    (tmp_path / "secret").write_text(SECRET)
    configure('read_timeout = "1s"', shop="")
    assert (inbox.reload()["event"], inbox.metrics()["reload_failed"]) == ("reloaded", 0)
    assert [entry["keys"] for entry in inbox.logged("restart_needed")] == [["read_timeout"]]


def test_flags_read_their_secret_file_again(serve, tmp_path):
    (tmp_path / "secret").write_text(FORWARD_SECRET)
    inbox = serve("--secret-file", "secret")
    assert inbox.send("a") == 401
    (tmp_path / "secret").write_text(SECRET)
    inbox.reload()
    assert inbox.send("a") == 204


@pytest.mark.stores
def test_reloaded_again_and_again_under_load(new_inbox, configure, app):
    configure(main='path = "/"')
    inbox = new_inbox().serve("--config", "inbox.toml")
    with Load(inbox) as load:
        for number in range(1, 13):
            load.gets_through(20)
            is_bad = number % 4 == 0
            configure(main=f'path = "/"\nconcurrency = {0 if is_bad else 1 + number % 3 * 8}', **{f"s{number}": ""})
            assert inbox.reload()["event"] == ("reload_failed" if is_bad else "reloaded")
    assert (load.other_statuses, load.broken) == ([], [])
    load.all_arrive_at(app)
    until(lambda: not inbox.ids("--state", "pending"))
    assert len(app.arrivals) == len(load.acknowledged)


def test_two_thousand_sources_start_within_the_usual_limit_on_files(new_inbox, configure, app):
    configure(**{f"s{number}": "" for number in range(2000)})
    inbox = new_inbox().serve("--config", "inbox.toml", wrapper=["prlimit", "--nofile=1024"])
    assert inbox.send("a", path="/s1999") == 204
    app.receives(["a"])


def test_a_file_holds_a_secret_on_each_line_and_the_inbox_says_which_matched(new_inbox, configure, app, tmp_path):
    configure(shop="")
    (tmp_path / "secret").write_text(f"{FORWARD_SECRET}\r\n{SECRET}\r\n")
    inbox = new_inbox().serve("--config", "inbox.toml")
    for event_id, secret in [("new", FORWARD_SECRET), ("old", SECRET)]:
        assert inbox.post(b"{}", signed(event_id, b"{}", secret), "/shop").status == 204
    app.receives(["new", "old"])
    until(lambda: [(line["id"], line["secret"]) for line in inbox.logged("stored")] == [("new", 1), ("old", 2)])
    assert inbox.metrics()['secret_matches_total{source="shop",secret="2"}'] == 1


def test_a_reload_that_needs_root_certificates_and_has_none_changes_nothing(new_inbox, configure, app, tmp_path):
    configure(kept="")
    (tmp_path / "none").mkdir()
    no_roots = {"SSL_CERT_FILE": "/dev/null", "SSL_CERT_DIR": str(tmp_path / "none")}
    inbox = new_inbox().serve("--config", "inbox.toml", env=no_roots)
    configure('[sources.added]\nsecret_file = "secret"\nforward = "https://127.0.0.1:1/"', kept="")
    assert "TLS" in inbox.reload()["error"]
    assert (inbox.send("a", path="/added"), inbox.send("b", path="/kept")) == (401, 204)
    app.receives(["b"])
