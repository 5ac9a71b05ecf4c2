import base64
import hashlib
import shutil
import time

import pytest
from harness import FORWARD_SECRET, FORWARDING, MIB, hookseal, is_signed, signed, until


def secret_of(name):
    return "whsec_" + base64.b64encode(hashlib.sha256(name.encode()).digest()).decode()


def post(inbox, tenant, event_id="evt", secret=None):
    return inbox.post(b"{}", signed(event_id, b"{}", secret or secret_of(tenant)), f"/in/{tenant}")


def mount(folder, version, secrets):
    """Changes the folder in the steps that the kubelet takes."""
    old = list(folder.glob("..v*"))
    (folder / f"..v{version}").mkdir()
    for name, secret in secrets.items():
        (folder / f"..v{version}" / name).write_text(secret)
    (folder / "..data_tmp").symlink_to(f"..v{version}")
    (folder / "..data_tmp").replace(folder / "..data")
    present = {link.name for link in folder.iterdir() if not link.name.startswith("..")}
    for name in set(secrets) - present:
        (folder / name).symlink_to(f"..data/{name}")
    for name in present - set(secrets):
        (folder / name).unlink()
    for directory in old:
        shutil.rmtree(directory)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "secrets").mkdir()
    return tmp_path / "secrets"


@pytest.fixture
def shops(new_inbox, app, tmp_path, folder):
    def shops(more="", folders='"secrets"'):
        text = f'[sources.shops]\npath = "/in/{{tenant}}"\nsecret_dir = {folders}\nforward = "{app.url}"\n{more}'
        (tmp_path / "inbox.toml").write_text(text)
        return new_inbox().serve("--config", "inbox.toml", env=FORWARDING)

    return shops


@pytest.mark.stores
def test_each_tenant_has_its_own_secret_and_ids(shops, app, folder):
    for name in ["acme", "b.example"]:
        (folder / name).write_text(secret_of(name) + "\r\n", encoding="utf-8-sig")
    inbox = shops()
    assert [post(inbox, name).status for name in ["acme", "b.example", "acme"]] == [204] * 3
    assert post(inbox, "acme", secret=secret_of("b.example")).status == 401
    app.receives(["acme:evt", "b%2Eexample:evt"])
    assert sorted(arrival.headers["hookseal-tenant"] for arrival in app.arrivals) == ["acme", "b.example"]
    for arrival in app.arrivals:
        assert is_signed(arrival, FORWARD_SECRET)
        assert not is_signed(arrival, secret_of(arrival.headers["hookseal-tenant"]))


def test_an_unknown_tenant_is_refused_as_a_forgery_is_and_no_name_leaves_the_folder(shops, folder, tmp_path):
    secret = secret_of("acme")
    mount(folder, 1, {"acme": secret})
    for file in [tmp_path / "outside", folder / ".hidden"]:
        file.write_text(secret)
    inbox = shops("max_body_bytes = 1000")

    def seen(reply):
        return reply.status, reply.body, [header for header in reply.headers.items() if header[0] != "date"]

    forgery = seen(post(inbox, "acme", secret=secret_of("other")))
    names = ["nobody", "ACME", "", ".", "..", "../outside", "..%2Foutside", "%2e%2e%2foutside", "..\\outside", "acme."]
    names += [".hidden", "..data/acme", "acme/more", "acme%00", "{tenant}", str(tmp_path / "outside"), "a" * 300]
    assert forgery[0] == 401
    assert {name: seen(post(inbox, name, secret=secret)) for name in names} == dict.fromkeys(names, forgery)
    assert [inbox.post(bytes(1001), {}, f"/in/{name}").status for name in ["acme", "nobody"]] == [413, 413]
    assert post(inbox, "acme/", secret=secret).status == 204


def test_files_that_are_added_changed_or_removed_count_without_a_restart(shops, folder):
    inbox = shops()
    assert post(inbox, "kept").status == 401
    mount(folder, 1, {name: secret_of(name) for name in ["kept", "changed", "removed"]})
    assert [post(inbox, name).status for name in ["kept", "changed", "removed"]] == [204] * 3
    mount(folder, 2, {"kept": secret_of("kept"), "changed": secret_of("new"), "added": secret_of("added")})
    assert post(inbox, "added").status == 204
    time.sleep(2.1)
    assert [post(inbox, name).status for name in ["kept", "changed", "removed"]] == [204, 401, 401]
    assert post(inbox, "changed", secret=secret_of("new")).status == 204


def test_a_bad_file_is_named_and_stops_only_its_tenant(shops, folder):
    files = {"good": secret_of("good"), "empty": "", "two": "hunter2\nhunter2", "a b": secret_of("a b")}
    for name, text in files.items():
        (folder / name).write_text(text)
    (folder / "dangling").symlink_to("nothing")
    (folder / "nested").mkdir()
    inbox = shops()
    found = until(lambda: inbox.logged("tenants_found"))[0]
    assert (found["count"], found["unusable"]) == (1, 5)
    assert [entry["tenant"] for entry in inbox.logged("tenant_unusable")] == [
        "a b",
        "dangling",
        "empty",
        "nested",
        "two",
    ]
    assert [post(inbox, name).status for name in ["good", "empty", "two", "nested"]] == [204, 401, 401, 401]
    assert "hunter2" not in inbox.log_file.read_text()


def test_a_second_folder_holds_the_old_secret_during_a_change(shops, folder, tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old/acme").write_text(secret_of("old"))
    (folder / "acme").write_text(secret_of("new"))
    inbox = shops(folders='["secrets", "old"]')
    assert [post(inbox, "acme", secret=secret_of(name)).status for name in ["old", "new", "other"]] == [204, 204, 401]


def test_a_signed_url_has_the_tenant_in_it(new_inbox, app, folder):
    (folder / "acme").write_text(secret_of("acme"))
    inbox = new_inbox()
    url = f"http://127.0.0.1:{inbox.port}/in/{{tenant}}/sms"
    flags = ["--provider", "square", "--url", url, "--path", "/in/{tenant}/sms", "--secret-dir", folder]
    inbox.serve("--forward", app.url, *flags, env=FORWARDING)
    sent = hookseal("send", url.format(tenant="acme"), "--provider", "square", "--secret-file", folder / "acme")
    assert sent.returncode == 0, sent.stdout + sent.stderr
    assert until(lambda: app.arrivals)[0].headers["hookseal-tenant"] == "acme"


def test_a_fixed_path_goes_before_a_tenants(shops, app, folder):
    (folder / "own").write_text(secret_of("own"))
    inbox = shops(f'[sources.own]\npath = "/in/own"\nsecret_env = "HOOKSEAL_SECRET"\nforward = "{app.url}"')
    assert (post(inbox, "own").status, inbox.send("a", path="/in/own")) == (401, 204)


def test_ten_thousand_tenants_cost_little(shops, folder):
    inbox = shops()
    assert post(inbox, "t0").status == 401
    before = inbox.peak_memory()
    mount(folder, 1, {f"t{number}": secret_of(f"t{number}") for number in range(10_000)})
    inbox.reload()
    assert until(lambda: inbox.logged("tenants_found")[1:])[0]["count"] == 10_000
    assert {post(inbox, f"t{number}").status for number in range(0, 10_000, 500)} == {204}
    assert inbox.peak_memory() - before < 20 * MIB
