"""Runs the sessions in docs/command.md, in order, against an endpoint on loopback."""

import os
import re
import shlex
import subprocess
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
COMMAND = Path(os.environ["HOOKSEAL_CLI"]).resolve()
BLOCKS = re.findall(r"^ *```console\n(.*?)^ *```", (ROOT / "docs/command.md").read_text(), re.DOTALL | re.MULTILINE)
STEPS = [step.partition("\n")[::2] for block in BLOCKS for step in re.split(r"(?m)^ *\$ ", block)[1:]]


@pytest.fixture
def environment():
    return {"PATH": f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"}


@pytest.fixture
def endpoint(environment):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            head = "".join(f"{name}: {value}\n" for name, value in self.headers.items())
            request = f"{head}\n".encode() + self.rfile.read(int(self.headers["content-length"]))
            verdict = subprocess.run([COMMAND, "verify", "-"], input=request, env=environment, capture_output=True)
            self.send_response(401 if verdict.returncode else 204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def pattern(shown):
    """Timings and made-up ids vary, and a line of three dots stands for any lines."""
    exact = re.escape(shown).replace(re.escape("...\n"), "(?s:.*)")
    return re.sub(r"(?<=in\\ )\d+|(?<=evt_test)\w+", lambda _: r"\w+", exact)


def test_each_command_prints_what_the_page_shows(tmp_path, environment, endpoint):
    (tmp_path / "tests").symlink_to(ROOT / "tests")
    steps = [step for step in STEPS if "hookseal handshake" not in step[0]]
    assert len(steps) == len(STEPS) - 1 > 0
    for command, shown in steps:
        exported = re.match(r"export (\w+)=", command)
        script = command.replace("localhost:3000", endpoint) + (f"; printenv {exported[1]}" if exported else "")
        done = subprocess.run(["sh", "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == shown.startswith("refused"), (command, done.stderr)
        if exported:
            environment[exported[1]] = done.stdout
        else:
            assert re.fullmatch(pattern(shown), done.stdout), (command, done.stdout)


def test_the_handshake_prints_the_secret(environment):
    [command] = [command for command, _ in STEPS if "hookseal handshake" in command]
    words = shlex.split(command.partition(">")[0].replace("3000", "0"))
    with subprocess.Popen(words, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as waiting:
        url = re.search(r"http://\S+", waiting.stderr.readline())[0]
        request = urllib.request.Request(url, b"", {"X-Hook-Secret": "from-asana"})
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()
        assert waiting.communicate()[0] == "from-asana\n"
