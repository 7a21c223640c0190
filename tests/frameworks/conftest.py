"""These tests run in an environment of their own: `make frameworks`."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.frameworks.stage import Players
from tests.support.provider import Provider

os.environ.update(
    DO_NOT_TRACK="1",
    PRAISONAI_TELEMETRY_DISABLED="true",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    LANGSMITH_TRACING="false",
    MASTRA_TELEMETRY_DISABLED="1",
    AWS_EC2_METADATA_DISABLED="true",
    # Here the package is a link in node_modules, and must find its peers beside that link.
    NODE_OPTIONS="--preserve-symlinks",
)


@pytest.fixture
def provider(monkeypatch):
    with Provider() as provider:
        for name, value in provider.environment.items():
            monkeypatch.setenv(name, value)
        yield provider


@pytest.fixture(scope="session")
def players():
    with Players() as players:
        yield players


@pytest.fixture(scope="session")
def node():
    return [os.environ["NODE"], "--no-warnings"]


@pytest.fixture
def node_test(node):
    def run(script):
        command = [*node, "--test", "--test-timeout=300000", Path(__file__).parent / script]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    return run
