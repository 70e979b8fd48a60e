"""Runs an experiment's steps once each. A killed experiment resumes, and a finished one only rebuilds its report."""

import json
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from distress.posts import atomic_path
from distress.training.loop import Run
from distress.training.progress import Progress, silent
from distress.training.workspace import workspace

Result = dict[str, Any]


@dataclass(frozen=True)
class Runner:
    folder: Path
    progress: Progress

    def result(self, name: str, compute: Callable[[Run], Result], *, seed: int = 0) -> Result:
        """The step's result from `runs/NAME.json`, computed first if it is not there. It must hold no post."""
        path = self.folder / "runs" / f"{name}.json"
        if not path.exists():
            unfinished = self.folder / "unfinished" / name
            with self.progress(name) as update:
                result = compute(Run(seed, unfinished / "training.pt", update))
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_path(path) as partial:
                partial.write_text(json.dumps(result, separators=(",", ":")) + "\n", encoding="utf-8")
            shutil.rmtree(unfinished, ignore_errors=True)
        loaded: Result = json.loads(path.read_text(encoding="utf-8"))
        return loaded


@contextmanager
def open_runner(folder: Path, settings: Mapping[str, object], progress: Progress = silent) -> Iterator[Runner]:
    """`settings` is all that the results depend on. A folder made with other settings is refused."""
    with workspace(folder, settings):
        yield Runner(folder, progress)
