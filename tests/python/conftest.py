"""Tests that need other programs. `HALFMOVE` names the binary."""

import os
import subprocess
from pathlib import Path

import pytest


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


@pytest.fixture(scope="session", params=["KRBvKR", "KNNvKP"])
def lesson(request, halfmove, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lesson")
    halfmove("lesson", request.param, "--out", folder)
    return folder
