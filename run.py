"""Sets the project up in `.venv`, then runs it.

python run.py score examples/posts.csv     any `distress` command
python run.py test                         the tests; further arguments go to pytest
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LOCK = ROOT / "requirements.lock"
EXTRA_FOR = {"test": "dev", "train": "train", "label": "train", "reproduce": "train", "serve": "serve"}


def install(extra: str | None) -> None:
    """Install the locked versions, unless that has been done since they last changed."""
    wanted = hashlib.sha256(LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()[:12]
    stamp = ENVIRONMENT / f"installed-{extra or 'base'}-{wanted}"
    if stamp.exists() or stamp.with_name(f"installed-dev-{wanted}").exists():
        return
    print(f"Installing into {ENVIRONMENT}. This happens once.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    project = f".[{extra}]" if extra else "."
    # Compiling every module of every package would take longer than the installation.
    command = [PYTHON, "-m", "pip", "install", "--quiet", "--no-compile", "-c", LOCK.name, "-e", project]
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed. pip's message above says why.")
    stamp.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this script runs before anything has checked)
        sys.exit("distress needs Python 3.11 or later.")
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
