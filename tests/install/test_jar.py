"""The jar in dist/, taken by Maven from a local repository."""

import shutil
import zipfile

import pytest
from consumer import NO_COMPILER, ROOT, package

# The checkout's own repository, so that the tests leave nothing in the user's.
MAVEN = ("mvn", "--batch-mode", "--quiet", f"-Dmaven.repo.local={ROOT}/build/java/repository")
PLUGINS = "org.apache.maven.plugins"
JAVA = ("java", "--enable-native-access=ALL-UNNAMED", "-XX:TieredStopAtLevel=1")
RUNNER = "io.github.hookseal.Runner"
BACKEND = '{"op":"backend"}\n'


@pytest.fixture
def class_path(user):
    """Of the runner, compiled against the jar."""
    path = f".:{package('*.jar')}:{ROOT}/build/java/lib/build/*"
    user.run("javac", "-cp", path, "-d", ".", user.runner("java"))
    return path


def test_the_example_and_the_vectors_through_maven(user):
    user.env["MAVEN_OPTS"] = "-XX:TieredStopAtLevel=1 " + user.env.get("MAVEN_OPTS", "")
    user.run(*MAVEN, f"{PLUGINS}:maven-install-plugin:3.1.4:install-file", f"-Dfile={package('*.jar')}")
    shutil.copytree(ROOT / "examples/java", user.folder, dirs_exist_ok=True)
    user.run(*MAVEN, f"{PLUGINS}:maven-dependency-plugin:3.11.0:build-classpath", "-Dmdep.outputFile=path")
    resolved = (user.folder / "path").read_text()
    assert "/repository/io/github/hookseal/hookseal/" in resolved

    (gson,) = ROOT.glob("build/java/lib/build/gson-*.jar")
    path = f".:{resolved}:{gson}"
    user.run("javac", "-cp", path, "-d", ".", *user.folder.glob("src/**/*.java"), user.runner("java"))
    user.check_vectors(NO_COMPILER, *JAVA, "-cp", path, RUNNER)


def test_it_has_no_dependency():
    with zipfile.ZipFile(package("*.jar")) as jar:
        assert b"<dependenc" not in jar.read("META-INF/maven/io.github.hookseal/hookseal/pom.xml")
        assert all(name.startswith(("io/github/hookseal/", "META-INF/")) or name[-1] == "/" for name in jar.namelist())


def test_a_temporary_folder_mounted_noexec(user, class_path):
    def run(*options):
        mounted = 'mount -t tmpfs -o noexec none noexec && exec "$@" 2>&1'
        java = (*JAVA, "-Djava.io.tmpdir=noexec", *options, "-cp", class_path, RUNNER)
        return user.run("unshare", "--mount", "--map-root-user", "sh", "-c", mounted, "-", *java, stdin=BACKEND)

    (user.folder / "noexec").mkdir()
    assert "not mounted noexec. Start Java with -Dhookseal.tmpdir" in run()
    assert '"ring"' in run("-Dhookseal.tmpdir=.")

    with zipfile.ZipFile(package("*.jar")) as jar:
        (library,) = (jar.extract(name, user.folder) for name in jar.namelist() if name.endswith(".so"))
    assert '"ring"' in run(f"-Dhookseal.library={library}")
    assert "must name the file libhookseal_java.so" in run("-Dhookseal.library=absent.so")
