"""What psql takes, the inbox takes too, or refuses with the cause. psql itself is asked each time."""

import contextlib
import shlex
import subprocess

import pytest
from harness import environment, hookseal
from postgres import Postgres, program, reserve_port

PASSWORD = "hunter2 :/@'\\"
ENCODED = "hunter2%20%3A%2F%40%27%5C"
NEW_KEY = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
LEAF = "basicConstraints=CA:no"
# Name: its common name, its issuer, and its extensions. Without any it is of version 1.
CERTIFICATES = {
    "root": ("root", None, None),
    "impostor": ("root", None, None),
    "self_signed": ("db.test", None, None),
    "other_self_signed": ("db.test", None, None),
    "middle": ("middle", "root", "basicConstraints=critical,CA:true"),
    "fenced": ("fenced", "root", "basicConstraints=critical,CA:true\nnameConstraints=critical,permitted;DNS:example"),
    "modern": ("db.test", "root", f"{LEAF}\nsubjectAltName=DNS:other.test,IP:127.0.0.1"),
    "common_name": ("db.test", "root", LEAF),
    "address": ("127.0.0.1", "root", LEAF),
    "wildcard": ("*.db.test", "root", LEAF),
    "version_1": ("db.test", "root", None),
    "expired": ("db.test", "root", None),
    "below_middle": ("db.test", "middle", None),
    "below_fenced": ("db.test", "fenced", LEAF),
    "below_leaf": ("db.test", "modern", None),
    "client": ("certified", "root", None),
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")

    def openssl(arguments):
        subprocess.run(["openssl", *shlex.split(arguments)], cwd=home, check=True, capture_output=True)

    for name, (common_name, issuer, extensions) in CERTIFICATES.items():
        request = f"req {NEW_KEY} -subj /CN={common_name} -keyout {name}.key"
        if not issuer:
            openssl(f"{request} -x509 -out {name}.pem")
            continue
        openssl(f"{request} -out request")
        (home / "extensions").write_text(extensions or "")
        options = "-extfile extensions" if extensions else "-days -1" if name == "expired" else ""
        openssl(f"x509 -req -in request -CA {issuer}.pem -CAkey {issuer}.key -out {name}.pem {options}")
    for name, parts in {
        "below_middle": ["below_middle", "middle"],
        "below_fenced": ["below_fenced", "fenced"],
        "root_and_middle": ["root", "middle"],
        "root_and_leaf": ["root", "modern"],
    }.items():
        (home / f"{name}.pem").write_text("".join((home / f"{part}.pem").read_text() for part in parts))
    openssl("pkey -in client.key -aes256 -passout pass:hunter2 -out locked.key")
    return home


@pytest.fixture(scope="module")
def server(home):
    with contextlib.closing(Postgres(home / "modern.pem", home / "modern.key")) as server:
        quoted = PASSWORD.replace("'", "''")
        server.sql(f"CREATE ROLE guarded SUPERUSER LOGIN PASSWORD '{quoted}'")
        server.sql("CREATE ROLE certified SUPERUSER LOGIN; CREATE ROLE unencrypted SUPERUSER LOGIN")
        server.sql('CREATE DATABASE "my@db"')
        server.install({"clients.pem": home / "root.pem"})
        server.set("ssl_ca_file", "clients.pem")
        yield server


@pytest.fixture
def both(server, home):
    """Whether psql connects, and what the inbox says if it does not."""

    def both(text, **variables):
        with reserve_port() as closed:
            places = {"PORT": server.port, "CLOSED": closed.getsockname()[1], "FOLDER": server.directory}
            text, *values = (fill(it, places) for it in [text, *variables.values()])
            env = {"HOME": str(home), **dict(zip(variables, values, strict=True))}
            command = [program("psql"), "-Xw", "-d", text, "-c", "SELECT"]
            psql = subprocess.run(command, env=environment(env), cwd=home, capture_output=True)
            said = hookseal("inbox", "list", "--db", text, env=env, cwd=home).stderr
        assert "hunter2" not in said
        return psql.returncode == 0, None if "There is no inbox here" in said else said

    return both


def fill(text, places):
    for name, value in places.items():
        text = text.replace(name, str(value))
    return text


AT = "127.0.0.1:PORT/postgres"
ADMIN = f"postgres://admin@{AT}"
GUARDED = f"postgres://guarded@{AT}"
CERTIFIED = f"postgres://certified@{AT}?sslcert=client.pem"
KEYWORDS = "host=127.0.0.1 port=PORT dbname=postgres"


@pytest.mark.parametrize(
    ("text", "variables"),
    [
        (f"postgresql://guarded:{ENCODED}@{AT}?channel_binding=require", {}),
        (f"postgres://{AT}?user=guarded&password={ENCODED.replace('%40', '@')}", {}),
        ("postgres://admin@127.0.0.1:PORT/my@db", {}),
        ("postgres://127.0.0.1:PORT/my@db?user=admin", {}),
        ("postgres://admin@/postgres?host=FOLDER&port=PORT&sslmode=require", {}),
        (f"postgres://admin@127.0.0.1:CLOSED,{AT}?target_session_attrs=primary", {}),
        (f"{ADMIN}?target_session_attrs=prefer-standby&ssl=true&options=-c%20geqo%3Doff", {}),
        (f"{ADMIN}?keepalives_idle=30&keepalives_count=3&tcp_user_timeout=9000&connect_timeout=0&sslsni=0", {}),
        (f"{ADMIN}?gssencmode=disable&client_encoding=utf8&sslcompression=0&fallback_application_name=a", {}),
        (f"{ADMIN}?sslmode=require&ssl_max_protocol_version=TLSv1.2", {}),
        (f"{ADMIN}?sslmode=require", {"PGSSLMODE": "verify-full"}),
        (f"postgres://unencrypted@{AT}", {}),
        (f"{GUARDED}?sslmode=allow", {"PGPASSWORD": PASSWORD}),
        (f"{CERTIFIED}&sslkey=client.key", {}),
        (f"postgres://certified@{AT}", {"PGSSLCERT": "client.pem", "PGSSLKEY": "client.key"}),
        (KEYWORDS + r"  user = guarded password='hunter2 :/@\'\\'", {}),
        ("hostaddr=127.0.0.1,127.0.0.1 port=CLOSED,PORT user=admin dbname=postgres", {}),
        ("postgres://", {"PGHOST": "127.0.0.1", "PGPORT": "PORT", "PGUSER": "admin", "PGDATABASE": "postgres"}),
        (ADMIN, {"PGSSLMODE": "verify-full", "PGSSLROOTCERT": "root.pem", "PGPORT": "CLOSED"}),
    ],
)
def test_both_connect(both, text, variables):
    assert both(text, **variables) == (True, None)


@pytest.mark.parametrize(
    ("text", "variables", "cause"),
    [
        (ADMIN, {"PGSSLMODE": "verify-full"}, "Set sslrootcert"),
        (ADMIN, {"PGSSLMODE": "require", "PGSSLROOTCERT": "impostor.pem"}, "unknown issuer, CN=root"),
        (ADMIN, {"PGSSLMODE": "yes"}, "sslmode (or PGSSLMODE) must be one of"),
        (ADMIN, {"PGTARGETSESSIONATTRS": "standby"}, "asks for a standby"),
        (f"postgres://unencrypted@{AT}", {"PGREQUIRESSL": "1"}, "no pg_hba.conf entry"),
        (GUARDED, {}, "wants a password"),
        (GUARDED, {"PGPASSWORD": "hunter2"}, "password authentication failed"),
        (f"{ADMIN}?pgbouncer=true", {}, "does not know the parameter pgbouncer"),
        (f"{ADMIN}?schema=public", {}, "search_path"),
        (f"{ADMIN}?gssencmode=require", {}, "no Kerberos"),
        (f"{ADMIN}?connect_timeout=5s", {}, "whole number"),
        (f"{CERTIFIED}&sslkey=root.key", {}, "not the key of"),
        (f"{KEYWORDS} password=my hunter2 user=admin", {}, "single quotes"),
        (f"{KEYWORDS} password=my hunter2=x", {}, "single quotes"),
        (f"{KEYWORDS} password='hunter2", {}, "no closing quote"),
        ("host=127.0.0.1 port=PORT,PORT", {}, "one for each host"),
        ("postgres://admin@127.0.0.1:CLOSED,127.0.0.1:CLOSED/postgres", {}, "Connection refused"),
    ],
)
def test_both_refuse(both, text, variables, cause):
    psql_connects, said = both(text, **variables)
    assert not psql_connects
    assert cause in said


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        (f"{CERTIFIED}&sslkey=locked.key&sslpassword=hunter2", "openssl pkey"),
        (f"{ADMIN}?sslrootcert=root.pem&sslcrldir=revoked", "no revocation list"),
        (f"{ADMIN}?requirepeer=postgres", "requirepeer is not supported"),
        (f"{ADMIN}?sslrootcert=missing.pem", "Cannot read sslrootcert"),
        (f"{ADMIN}?sslrootcert=impostor.pem", "unknown issuer"),
    ],
)
def test_the_inbox_drops_no_safeguard_in_silence(both, text, fix):
    psql_connects, said = both(text)
    assert psql_connects
    assert fix in said


def test_the_password_file(both, home, server):
    escaped = PASSWORD.replace("\\", "\\\\").replace(":", "\\:")
    lines = ["#*:*:*:*:wrong", "*:1:*:*:wrong", f"127.0.0.1:{server.port}:*:guarded:{escaped}", "*:*:*:*:wrong"]
    file = home / ".pgpass"
    file.write_text("\r\n".join(lines))
    file.chmod(0o644)
    psql_connects, said = both(GUARDED)
    assert not psql_connects
    assert "chmod 600" in said
    file.chmod(0o600)
    assert both(GUARDED) == (True, None)
    assert both(GUARDED, PGPASSFILE=str(file.rename(home / "passwords"))) == (True, None)


def test_a_service_is_below_the_string_and_above_the_environment(both, home, server):
    lines = ["[other]", "user=nobody", "[inbox]", "# here", "host=127.0.0.1", f"port={server.port}", "dbname=none"]
    (home / ".pg_service.conf").write_text("\n".join([*lines, "[last]", "user=nobody"]))
    assert both("service=inbox dbname=postgres", PGPORT="CLOSED", PGUSER="admin") == (True, None)
    assert "No service file has [lost]" in both(f"service=lost {KEYWORDS}")[1]


def test_the_root_certificate_in_the_home_folder_is_used(both, home, tmp_path):
    (tmp_path / ".postgresql").mkdir()
    for root, connects in [("root", True), ("impostor", False)]:
        (tmp_path / ".postgresql/root.crt").write_bytes((home / f"{root}.pem").read_bytes())
        psql_connects, said = both(f"{ADMIN}?sslmode=require", HOME=str(tmp_path))
        assert (psql_connects, said is None) == (connects, connects)


@pytest.fixture
def present(server, home):
    def present(name):
        server.install({f"{name}.crt": home / f"{name}.pem", "server.key": home / f"{name}.key"})
        server.set("ssl_cert_file", f"{name}.crt")

    yield present
    present("modern")


@pytest.mark.parametrize(
    ("certificate", "host", "roots", "cause"),
    [
        ("self_signed", "db.test", "self_signed", None),
        ("self_signed", "other.test", "self_signed", "is for [db.test]"),
        ("self_signed", "db.test", "other_self_signed", "is self-signed"),
        ("common_name", "DB.test", "root", None),
        ("modern", "db.test", "root", "is for [other.test, 127.0.0.1]"),
        ("address", "127.0.0.1", "root", None),
        ("wildcard", "a.db.test", "root", None),
        ("wildcard", "a.b.db.test", "root", "is for [*.db.test]"),
        ("version_1", "db.test", "root", None),
        ("version_1", "db.test", "impostor", "sslrootcert"),
        ("expired", "db.test", "root", "Renew it"),
        ("below_middle", "db.test", "root_and_middle", None),
        ("below_leaf", "db.test", "root_and_leaf", "sslrootcert"),
        ("below_fenced", "db.test", "root", "no alternative name"),
    ],
)
def test_certificates_are_judged_as_by_psql(both, present, certificate, host, roots, cause):
    present(certificate)
    url = f"postgres://admin@{host}:PORT/postgres?hostaddr=127.0.0.1"
    assert both(f"{url}&sslmode=require") == (True, None)
    for version in ["TLSv1.2", "TLSv1.3"]:
        checked = f"{url}&sslmode=verify-full&sslrootcert={roots}.pem&ssl_max_protocol_version={version}"
        psql_connects, said = both(checked)
        assert psql_connects == (cause is None)
        assert cause in said if cause else said is None


@pytest.mark.parametrize(
    "text",
    [
        "${DATABASE_URL}",
        "$DATABASE_URL",
        "$(DATABASE_URL)",
        "%DATABASE_URL%",
        "{{ database_url }}",
        "DATABASE_URL",
        "postgres://me:${PASSWORD}@127.0.0.1:CLOSED/db",
    ],
)
def test_a_variable_that_nothing_expanded_makes_no_file(tmp_path, down_app, text):
    file = tmp_path / "inbox.toml"
    source = f'[sources.a]\nsecret_env = "HOOKSEAL_SECRET"\nforward = "{down_app.url}"'
    file.write_text(f'db = "{fill(text, {"CLOSED": down_app.server_port})}"\nlisten = "127.0.0.1:0"\n{source}')
    result = hookseal("inbox", "serve", "--config", file, cwd=tmp_path)
    assert (result.returncode, list(tmp_path.iterdir())) == (2, [file])
    assert "HOOKSEAL_DB" in result.stderr


@pytest.mark.parametrize("text", [f'"{ADMIN}"', f"postgres://admin:1/b?c$@{AT}"])
def test_a_url_as_people_paste_it(server, text):
    assert "There is no inbox here" in hookseal("inbox", "list", "--db", fill(text, {"PORT": server.port})).stderr
