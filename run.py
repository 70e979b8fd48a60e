"""Sets the project up in `.venv`, then runs it.

python run.py score examples/posts.csv     any `distress` command
python run.py test                         the tests; further arguments go to pytest
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LOCK = ROOT / "requirements.lock"
EXTRA_FOR = {"test": "dev", "train": "train", "label": "train", "reproduce": "train", "serve": "serve"}


def pinned_python() -> list[str]:
    """The version in `.python-version`: ONNX Runtime and Ray have no builds for later ones."""
    version = (ROOT / ".python-version").read_text().strip()
    if sys.version.startswith(f"{version}."):
        return [sys.executable]
    command = ["py", f"-{version}"] if os.name == "nt" else [f"python{version}"]
    if not shutil.which(command[0]):
        sys.exit(f"distress needs Python {version}. Install it, then run this command again.")
    return command


def install(extra: str | None) -> None:
    """Install the locked versions, unless that has been done since they last changed."""
    wanted = hashlib.sha256(LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()[:12]
    stamp = ENVIRONMENT / f"installed-{extra or 'base'}-{wanted}"
    if stamp.exists() or stamp.with_name(f"installed-dev-{wanted}").exists():
        return
    print(f"Installing into {ENVIRONMENT}. This happens once.", file=sys.stderr)
    if not PYTHON.exists():
        subprocess.check_call([*pinned_python(), "-m", "venv", ENVIRONMENT])
    project = f".[{extra}]" if extra else "."
    # Compiling every module of every package would take longer than the installation.
    command = [PYTHON, "-m", "pip", "install", "--quiet", "--no-compile", "-c", LOCK.name, "-e", project]
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed. pip's message above says why.")
    stamp.touch()


def main(arguments: list[str]) -> int:
    command = arguments[0] if arguments else ""
    install(EXTRA_FOR.get(command))
    if command == "test":
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    process = subprocess.Popen([PYTHON, "-m", "distress", *arguments])
    while process.returncode is None:
        try:
            process.wait()
        except KeyboardInterrupt:  # the command gets it too, and needs time to save its work
            continue
    return process.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
