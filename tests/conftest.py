import logging
import os
import shutil
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

# Before torch loads. On a busy machine its threads would otherwise spin for minutes, waiting for each other.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")

settings.register_profile("quick", max_examples=50, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # A worker takes whole files. Those that read the demo go together, or each worker would run it.
    with_demo = {item.path for item in items if "demo" in item.fixturenames}
    for item in items:
        item.add_marker(pytest.mark.xdist_group("demo" if item.path in with_demo else item.path.stem))
        # `make test` runs these alone: beside busy tests, Chromium's storage does not keep up with a reload.
        if "browser" in item.fixturenames:
            item.add_marker("browser")


@pytest.fixture(autouse=True)
def own_log_handlers(monkeypatch):
    """A command's handler would outlive its test, and write to a stream that pytest has closed."""
    monkeypatch.setattr(logging.getLogger("vidcap"), "handlers", [])


@pytest.fixture(autouse=True)
def own_environment():
    """A command that runs within the test process sets variables, such as its device."""
    with mock.patch.dict(os.environ):
        yield


@pytest.fixture(scope="session")
def real_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data is not beside this checkout")
    return folder


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def tab(browser):
    """A browser tab without a network, in which no script may fail."""
    tab = browser.new_context(offline=True).new_page()
    errors = []
    tab.on("pageerror", lambda error: errors.append(error))
    yield tab
    tab.context.close()
    assert not errors
