from pages import PAGES, ROOT, examples_of


def pytest_addoption(parser):
    parser.addoption("--page", default="", help="run only this page's examples")


def pytest_generate_tests(metafunc):
    if "example" in metafunc.fixturenames:
        page = metafunc.config.getoption("page")
        examples = [example for each in ([page] if page else PAGES) for example in chosen(each)]
        metafunc.parametrize("example", examples, ids=str)


def chosen(page):
    """A page in unconverted.txt has only its first example in each language run, if it is one that opens a package."""
    examples = examples_of(page)
    if page not in (ROOT / "tests/docs/unconverted.txt").read_text().split():
        return examples
    if page not in ("README.md", "docs/c.md") and page.split("/")[0][9:] not in ("python", "node", "ruby"):
        return []
    first = {example.language: example for example in reversed(examples)}
    for example in first.values():
        example.words["prints"] = "run.succeeded"
    return first.values()
