"""Tests that need other programs. `HALFMOVE` names the binary."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[2]


@pytest.fixture(scope="session")
def halfmove(root, tmp_path_factory):
    store = tmp_path_factory.mktemp("store")

    def run(*arguments):
        command = [os.environ["HALFMOVE"], "--store", store, *map(str, arguments)]
        return subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout

    return run


@pytest.fixture(scope="session", params=["KRBvKR", "KQvKP"])
def lesson(request, halfmove, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lesson")
    halfmove("lesson", request.param, "--out", folder)
    return folder


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    """A page with a touch screen, whose script must not fail."""
    context = browser.new_context(has_touch=True)
    page = context.new_page()
    errors = []
    page.on("pageerror", errors.append)
    yield page
    context.close()
    assert errors == []
