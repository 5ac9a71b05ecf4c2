import json
from pathlib import Path

import pytest

pytest.register_assert_rewrite("server")


def pytest_addoption(parser):
    parser.addoption("--server", default="", help="a language, or LANGUAGE/NAME")


def pytest_generate_tests(metafunc):
    entries = {
        f"{file.stem}/{entry['name']}": entry
        for file in sorted(Path(__file__).parent.glob("servers/*.json"))
        for entry in json.loads(file.read_bytes())
    }
    wanted = metafunc.config.getoption("server")
    chosen = {name: entry for name, entry in entries.items() if wanted in ("", name, name.split("/")[0])}
    if not chosen:
        raise pytest.UsageError(f"--server must be one of {', '.join(entries)}, or a language")
    for fixture, key in (("running_server", "command"), ("example_entry", "example")):
        if fixture in metafunc.fixturenames:
            of_kind = {name: entry for name, entry in chosen.items() if key in entry}
            metafunc.parametrize(fixture, of_kind.values(), ids=of_kind, indirect=True, scope="session")


@pytest.fixture(scope="session")
def running_server(request, tmp_path_factory):
    from server import Server

    server = Server(request.param, tmp_path_factory.mktemp("server"))
    yield server
    server.kill()


@pytest.fixture
def server(running_server):
    running_server.forget()
    yield running_server
    # Shown when a test fails.
    print(running_server.new_log()[-3000:])


@pytest.fixture(scope="session")
def example_entry(request):
    return request.param
