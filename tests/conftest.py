import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from crowdui.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

# No test may reach Prolific. Those that use the stand-in set its address, and a token of their own.
os.environ.pop("PROLIFIC_TOKEN", None)
os.environ["PROLIFIC_URL"] = "not an address"


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def data():
    """The folder of reference data (exact values, sample exports, real crowds), which is not ours to ship."""
    folder = Path(os.environ.get("CROWDUI_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        (pytest.fail if "CROWDUI_DATA" in os.environ else pytest.skip)(
            "needs the reference data: set CROWDUI_DATA to its folder"
        )
    return folder


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run a command in an empty folder, and check its exit code. A traceback fails the test."""
    monkeypatch.chdir(tmp_path)

    def run(*args, ok=True):
        result = CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False)
        assert result.exit_code in ((0,) if ok else (1, 2)), result.output
        return result

    return run


@pytest.fixture(scope="module")
def browser():
    """Chromium. It lasts for one module, because asyncio.run fails in a thread where Playwright is open."""
    from playwright.sync_api import sync_playwright

    names = (os.environ.get("CROWDUI_BROWSER", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium: install it, or set CROWDUI_BROWSER")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()
