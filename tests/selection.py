"""A pytest plugin: which tests are slow, which use the database, and no silent skipping in CI."""

import pytest

NO_SHARED = "../shared is absent"
SLOW_FIXTURES = {"browser", "live_server", "shared_data", "tiny_gguf", "smollm2_gguf"}


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help=f"fail a test that skips, unless {NO_SHARED}")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left out of the quick run, as it needs a compiled extra or takes seconds")
    config.addinivalue_line("markers", "database: uses the database and no browser; CI runs it on PostgreSQL too")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        names = set(getattr(item, "fixturenames", ()))
        if names & SLOW_FIXTURES:
            item.add_marker("slow")
        if "browser" not in names and (names & {"db", "transactional_db"} or item.get_closest_marker("django_db")):
            item.add_marker("database")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _strict((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _strict((yield), collector.config)


def _strict(report, config):
    if report.skipped and config.getoption("no_skips") and NO_SHARED not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"Skipping is not allowed here: {report.longrepr}"
    return report
