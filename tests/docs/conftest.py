from pages import PAGES, examples_of


def pytest_addoption(parser):
    parser.addoption("--page", default="", help="run only this page's examples")


def pytest_generate_tests(metafunc):
    if "example" in metafunc.fixturenames:
        page = metafunc.config.getoption("page")
        examples = [example for each in ([page] if page else PAGES) for example in examples_of(each)]
        metafunc.parametrize("example", examples, ids=str)
