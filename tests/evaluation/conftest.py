import pytest
from typer.testing import CliRunner

from distress.cli import app


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command in this process, in an empty folder. A user's mistake is raised as `InputError`."""
    monkeypatch.chdir(tmp_path)

    def invoke(line):
        result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    return invoke
