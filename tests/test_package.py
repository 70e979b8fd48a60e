import ast
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SOURCE = ROOT / "src" / "distress"


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", ["posts", "scoring"])
def test_the_base_packages_import_no_other_part_and_no_torch(package):
    for path in (SOURCE / package).rglob("*.py"):
        for name in imports_of(path):
            assert not name.startswith("torch"), path
            assert not name.startswith("distress") or name.startswith(f"distress.{package}."), (path, name)


@pytest.mark.parametrize(("top", "allowed"), [("cli", {"cli", "__main__.py"}), ("server", {"cli", "server"})])
def test_nothing_builds_on_the_command_line_or_the_server(top, allowed):
    importers = {
        path.relative_to(SOURCE).parts[0]
        for path in SOURCE.rglob("*.py")
        if any(name.startswith(f"distress.{top}") for name in imports_of(path))
    }
    assert importers <= allowed


def test_help_imports_nothing_heavy():
    script = "import sys, distress.cli; print({'numpy', 'polars', 'onnxruntime', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_the_wheel_holds_every_file_and_scores_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        packed = set(wheel.namelist())
    files = (path for path in SOURCE.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    assert {path.relative_to(SOURCE.parent).as_posix() for path in files} <= packed
    script = "import distress; print(distress.load().folder, distress.score(['I am worried'])['status'][0])"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True)
    assert printed.strip() == f"{tmp_path / 'site' / 'distress' / 'scoring' / 'bundled'} ok"
