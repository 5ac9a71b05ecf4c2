"""A pooler, a failover and a slow link between the inbox and PostgreSQL lose nothing."""

import contextlib
import os
import re
import socket
import socketserver
import threading
import time

import pytest
from harness import MIB, ROOT, Load, until
from postgres import PgBouncer, Postgres

QUICK = ("--timeout", "1s", "--retry", ",".join(["500ms"] * 200))


@pytest.mark.stores("postgres")
def test_behind_pgbouncer_which_is_killed(new_inbox, app, store, postgres):
    with contextlib.closing(PgBouncer(postgres)) as pooler:
        url = store.db.replace(f":{postgres.port}/", f":{pooler.port}/")
        inboxes = [new_inbox(url).serve("--forward", app.url, *QUICK) for _ in range(2)]
        with Load(*inboxes) as load:
            load.gets_through(500)
            assert not load.other_statuses
            assert not [entry for inbox in inboxes for entry in inbox.logged("store_failed")]
            pooler.kill()
            until(lambda: load.other_statuses)
            pooler.start()
            load.gets_through(100)
        assert set(load.other_statuses) == {503}
        load.all_arrive_at(app)
        inboxes[0].reaches(load.acknowledged[0], "delivered")


@pytest.fixture
def pair():
    """A primary that commits only what its standby has too."""
    with contextlib.closing(Postgres()) as primary, contextlib.closing(Postgres(standby_of=primary)) as standby:
        primary.set("synchronous_standby_names", "*")
        until(lambda: primary.sql("SELECT sync_state FROM pg_stat_replication") == "sync")
        yield primary, standby


@pytest.mark.parametrize("old_primary", ["crashes", "turns read-only"])
def test_a_failover(new_inbox, app, pair, old_primary):
    primary, standby = pair
    hosts = [standby, primary] if old_primary == "crashes" else [primary, standby]
    url = f"postgres://admin@{','.join(f'127.0.0.1:{host.port}' for host in hosts)}/postgres"
    inbox = new_inbox(url).serve("--forward", app.url, *QUICK)
    # Held back, so that an event that the standby lacks has not arrived already.
    app.answer = lambda arrival: 500
    with Load(inbox) as load:
        load.gets_through(100)
        if old_primary == "crashes":
            primary.stop("immediate")
        else:
            primary.set("default_transaction_read_only", "on")
        until(lambda: any("read-only" in entry["error"] for entry in inbox.logged("store_failed")))
        assert load.acknowledged[0] == inbox.json("show", load.acknowledged[0])["id"]
        standby.run("pg_ctl", "--wait", "promote")
        load.gets_through(100)
    app.answer = lambda arrival: 204
    assert set(load.other_statuses) == {503}
    load.all_arrive_at(app)
    until(lambda: inbox.health().status == 200)


@pytest.mark.stores("postgres")
def test_a_silent_host_is_passed_over(new_inbox, app, store):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = store.db.replace("@", f"@127.0.0.1:{silent.getsockname()[1]},")
        said = new_inbox(f"{url}?connect_timeout=2").operate("list").stderr
    assert "There is no inbox here" in said


class SlowLink(socketserver.ThreadingTCPServer):
    """Carries a megabyte a second to the server, and its answers at full speed."""

    daemon_threads = True

    def __init__(self, server_port):
        super().__init__(("127.0.0.1", 0), None)
        self.server_port = server_port
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def finish_request(self, client, _address):
        with socket.create_connection(("127.0.0.1", self.server_port)) as server:
            threading.Thread(target=self.carry, args=(server, client, 0), daemon=True).start()
            self.carry(client, server, 1 / MIB)

    @staticmethod
    def carry(source, sink, seconds_a_byte):
        with contextlib.suppress(OSError):
            while chunk := source.recv(64 * 1024):
                time.sleep(len(chunk) * seconds_a_byte)
                sink.sendall(chunk)
            sink.shutdown(socket.SHUT_WR)


@pytest.mark.stores("postgres")
def test_20_megabytes_over_a_slow_link(new_inbox, app, store, postgres):
    body = os.urandom(20 * MIB)
    with SlowLink(postgres.port) as link:
        url = store.db.replace(f":{postgres.port}/", f":{link.server_address[1]}/")
        inbox = new_inbox(url).serve("--forward", app.url)
        assert inbox.send("large", body) in (204, 503)
        app.receives(["large"])
        link.shutdown()
    assert app.accepted["large"].body == body


@pytest.mark.stores("postgres")
def test_the_grants_in_the_docs_suffice(new_inbox, app, store, postgres):
    grants = re.search(r"```sql\n(.*?)```", (ROOT / "docs/inbox-postgres.md").read_text(), re.DOTALL)[1]
    for role in ["limited", "unencrypted"]:
        store.sql(f"DO $$ BEGIN CREATE ROLE {role} LOGIN; EXCEPTION WHEN duplicate_object THEN END $$")
    # Other tests use these roles, in databases of their own.
    grants = grants.replace(" SET search", f" IN DATABASE {store.db.rpartition('/')[2]} SET search")
    store.sql(re.sub(r"\bowner\b", "unencrypted", re.sub(r"\binbox\b", "limited", grants)))
    assert new_inbox(store.db.replace("admin@", "unencrypted@")).operate("migrate").returncode == 0
    inbox = new_inbox(store.db.replace("admin@", "limited@")).serve("--forward", app.url)
    assert inbox.send("evt_1") == 204
    inbox.reaches("evt_1", "delivered")
