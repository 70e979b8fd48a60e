"""Label a file of posts, as a job that resumes."""

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

import polars as pl

from distress.jobs import Summary, Task, run_to_file
from distress.labelling.labeller import MARK, Labeller, label_table
from distress.labelling.scheme import Scheme
from distress.posts import PostSource, check_output, iter_table, open_writer, read_record
from distress.posts.atomic import hidden_beside

Update = Callable[[int, float | None], None]


def label_file(
    source: PostSource,
    labeller: Labeller,
    output: Path,
    *,
    kmeans: bool = False,
    update: Update | None = None,
    note: Callable[[str], None] = lambda message: None,
) -> Summary:
    """Write each post with its scores and label. `kmeans` finds the cut between two labels in the scores."""
    name = labeller.model.name
    # A folder's path can name the user.
    model = {"name": Path(name).name if Path(name).exists() else name, "fingerprint": labeller.model.fingerprint}
    task = Task(labeller.label, {"origin": MARK, "labeller": model, **asdict(labeller.scheme)})
    if not kmeans:
        return run_to_file(source, task, output, update, note)
    check_output(output, source.files)
    scored = hidden_beside(output, "scored.parquet")
    summary = run_to_file(source, task, scored, update, note)
    try:
        summary.flagged = _cut_by_kmeans(scored, labeller.scheme, output, note)
    finally:
        scored.unlink()
    return summary


def _cut_by_kmeans(scored: Path, scheme: Scheme, output: Path, note: Callable[[str], None]) -> dict[str, int]:
    """Copy `scored` to `output` with new labels, and count each flag."""
    from distress.labelling.clustering import cluster

    first = pl.selectors.by_name(scheme.scored[0])
    clustering = cluster(pl.scan_parquet(scored, glob=False).select(first).drop_nulls().collect().to_numpy()[:, 0])
    note(f"K-means found {len(clustering.centres)} clusters, and cut the scores at {clustering.cut:.3f}.")
    scheme = replace(scheme, threshold=clustering.cut)
    record = (read_record(scored) or {}) | {"threshold": clustering.cut, "kmeans": clustering._asdict()}
    flagged = dict.fromkeys(scheme.scored, 0)
    with open_writer(output, record=record) as writer:
        for frame in iter_table(scored):
            labels = label_table(frame[list(scheme.scored)].to_numpy(), scheme)
            writer.write(frame.with_columns(labels))
            flagged = {name: count + int(labels[f"{name}_flag"].sum()) for name, count in flagged.items()}
    return flagged
