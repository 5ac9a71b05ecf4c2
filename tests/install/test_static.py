"""The static command serves in a root that holds nothing else, started as the Dockerfile starts it."""

import json
import os
import shutil
import socket
import subprocess

from consumer import ROOT, package


def instruction(name):
    lines = (ROOT / "Dockerfile").read_text().splitlines()
    return next(line.removeprefix(name).strip() for line in reversed(lines) if line.startswith(name))


def test_in_an_empty_root(user):
    command = user.unpack(package("hookseal-cli-*-musl.tar.gz")) / "bin/hookseal"
    user.check_command(command)
    root = user.folder / "root"
    for folder in ["usr/local/bin", "etc/hookseal", "data"]:
        (root / folder).mkdir(parents=True)
    shutil.copy(command, root / "usr/local/bin")
    secret = user.run(command, "secret").strip()
    (root / "etc/hookseal/secret").write_text(secret)

    with socket.socket() as no_application:
        no_application.bind(("127.0.0.1", 0))
        forward = f"http://127.0.0.1:{no_application.getsockname()[1]}/"
        (root / "etc/hookseal/inbox.toml").write_text(f'[sources.a]\nsecret_file = "secret"\nforward = "{forward}"')
        variables = dict(pair.split("=") for pair in instruction("ENV").split())
        enter = [shutil.which("unshare"), "--map-root-user", f"--root={root}", f"--wd={instruction('WORKDIR')}"]
        enter += json.loads(instruction("ENTRYPOINT"))
        arguments = ["127.0.0.1:0" if word.startswith("0.0.0.0:") else word for word in json.loads(instruction("CMD"))]
        with subprocess.Popen([*enter, *arguments], env=variables, stderr=subprocess.PIPE, text=True) as inbox:
            try:
                address = next(line["address"] for line in map(json.loads, inbox.stderr) if "address" in line)
                sender = {**os.environ, "HOOKSEAL_SECRET": secret}
                subprocess.run([command, "send", f"http://{address}/a"], env=sender, check=True)
            finally:
                inbox.terminate()
    assert inbox.returncode == 0
    assert len(json.loads(subprocess.check_output([*enter, "inbox", "list", "--json"], env=variables))) == 1


def test_the_systemd_unit(user):
    command = user.unpack(package("hookseal-cli-*-musl.tar.gz")) / "bin/hookseal"
    unit = user.folder / "hookseal-inbox.service"
    unit.write_text((ROOT / "packaging" / unit.name).read_text().replace("/usr/local/bin/hookseal", str(command)))
    # An unknown setting is only a warning.
    verified = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert verified.returncode == 0 and unit.name not in verified.stderr, verified.stderr
