"""The files that were added, their posts and the answers. What a method has written is on disk when it returns."""

import io
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec
import polars as pl
from platformdirs import user_data_path

from distress.server.replies import RequestError
from distress.server.review.database import open_database
from distress.server.review.phrases import Phrases, default_phrases
from distress.server.review.records import Answer, Batch, NewPost, Post
from distress.server.review.selection import CONDITIONS, Selection, fold

PREVIEW_CHARACTERS = 240
SHOWN_CHARACTERS = 200_000
_POSTS_AT_ONCE = 5_000
_POST = """
    SELECT json_object(
        'id', id, 'batch', batch, 'row', row, 'status', status, 'pinned', pinned, 'scores', json(scores),
        'flags', json(flags), 'answer', json(answer), 'decision', decision, 'version', version,
        'details', json(details), 'text', ''
    ), text FROM posts JOIN texts ON post = id WHERE id = ?
"""


def default_store() -> Path:
    return user_data_path("distress", appauthor=False) / "review.sqlite"


class Store:
    """It may be shared between threads."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._database = open_database(path)
        self._database.create_function("fold", 1, fold, deterministic=True)
        edited = self._database.execute("SELECT lines FROM phrases").fetchone()
        self.phrases = Phrases(edited[0].split("\n") if edited else default_phrases())

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def batches(self) -> list[Batch]:
        """Newest first."""
        with self._transaction() as db:
            return [_batch(db, id_) for (id_,) in db.execute("SELECT id FROM batches ORDER BY id DESC")]

    def batch(self, batch_id: int) -> Batch:
        with self._transaction() as db:
            return _batch(db, batch_id)

    def add_batch(self, batch: Batch) -> None:
        with self._transaction() as db:
            batch.id = db.execute("INSERT INTO batches (facts) VALUES (?)", [_json(batch)]).lastrowid or 0

    def update_batch(self, batch: Batch) -> None:
        with self._transaction() as db:
            _update_batch(db, batch)

    def add_posts(self, batch: Batch, posts: Sequence[NewPost], table: pl.DataFrame, share: float) -> None:
        """Append to a batch. A post that is already in the store keeps its answer."""
        table.write_parquet(parquet := io.BytesIO(), statistics=False)
        folded = [fold(" ".join([post.text, *post.details.values()])) for post in posts]
        with self._transaction() as db:
            pins = self.phrases.found_in([post.text for post in posts])
            for row, (post, pinned, searched) in enumerate(zip(posts, pins, folded, strict=True), batch.rows):
                post_id = _insert_post(db, batch, row, post, pinned)
                db.execute("INSERT INTO texts VALUES (?, ?, ?)", [post_id, _json(post.details), post.text])
                db.execute("INSERT INTO searched VALUES (?, ?)", [post_id, searched])
            db.execute("INSERT INTO chunks VALUES (?, ?, ?)", [batch.id, batch.rows, parquet.getvalue()])
            _update_batch(db, msgspec.structs.replace(batch, rows=batch.rows + len(posts), share=share))
        batch.rows, batch.share = batch.rows + len(posts), share

    def delete_batch(self, batch_id: int) -> None:
        with self._transaction() as db:
            db.execute("DELETE FROM batches WHERE id = ?", [batch_id])
        with self._lock:
            # Deleted rows are zeroed, but pages that were rearranged earlier can still hold copies.
            self._database.execute("VACUUM")

    def counts(self, batch_id: int) -> dict[str, int]:
        """How many posts each filter shows."""
        sums = ", ".join(f"coalesce(sum(posts * ({condition})), 0)" for condition in CONDITIONS.values())
        kinds = "SELECT count(*) AS posts, {0} FROM posts WHERE batch = ? GROUP BY {0}"
        query = f"SELECT {sums} FROM ({kinds.format('decision, status, pinned, flagged')})"
        with self._transaction() as db:
            return dict(zip(CONDITIONS, db.execute(query, [batch_id]).fetchone(), strict=True))

    def posts(self, batch_id: int, selection: Selection, limit: int) -> list[Post]:
        """One page of the queue, with the start of each text."""
        values = {"batch": batch_id, "search": fold(selection.search), "after": selection.after, "limit": limit}
        with self._transaction() as db:
            found = db.execute(selection.query(blind=_batch(db, batch_id).outputs.blind), values).fetchall()
            return [_post(db, post_id, PREVIEW_CHARACTERS) for (post_id,) in found]

    def post(self, post_id: int) -> Post:
        with self._transaction() as db:
            return _post(db, post_id, SHOWN_CHARACTERS)

    def save_answer(self, post_id: int, answer: Answer, version: int) -> Post:
        """Save it in every batch that holds the post, unless the answer has changed since `version`."""
        with self._transaction() as db:
            post = _post(db, post_id, PREVIEW_CHARACTERS)
            if post.version != version:
                raise RequestError(409, "This post was changed in another tab, so nothing was saved here.")
            _check_answer(answer, _batch(db, post.batch))
            (key,) = db.execute("SELECT key FROM posts WHERE id = ?", [post_id]).fetchone()
            _set_answer(db, key, answer, version + 1)
            return _post(db, post_id, PREVIEW_CHARACTERS)

    def chunks(self, batch: Batch) -> Iterator[tuple[pl.DataFrame, list[Post]]]:
        """The batch's table a part at a time, with each row's post."""
        first = 0
        while first < batch.rows:
            with self._transaction() as db:
                _batch(db, batch.id)
                query = "SELECT parquet FROM chunks WHERE batch = ? AND first_row = ?"
                table = pl.read_parquet(db.execute(query, [batch.id, first]).fetchone()[0])
                query = "SELECT id FROM posts WHERE batch = ? AND row >= ? ORDER BY row LIMIT ?"
                found = db.execute(query, [batch.id, first, table.height]).fetchall()
                posts = [_post(db, post_id) for (post_id,) in found]
            yield table, posts
            first += table.height

    def set_phrases(self, phrases: Phrases) -> None:
        """Replace the list, and pin every stored post anew."""
        with self._transaction() as db:
            db.execute("DELETE FROM phrases")
            db.execute("INSERT INTO phrases VALUES (?)", ["\n".join(phrases.lines)])
            stored = db.execute("SELECT id, pinned, text FROM posts JOIN texts ON post = id")
            changed = []
            while rows := stored.fetchmany(_POSTS_AT_ONCE):
                pins = phrases.found_in([text for _, _, text in rows])
                changed += [row[:1] for row, pinned in zip(rows, pins, strict=True) if pinned != row[1]]
            db.executemany("UPDATE posts SET pinned = NOT pinned WHERE id = ?", changed)
            self.phrases = phrases

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._database:
                yield self._database
        except sqlite3.OperationalError as error:
            raise RequestError(507, f"The store cannot be used ({error}). Check the disk's free space.") from error


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _batch(db: sqlite3.Connection, batch_id: int) -> Batch:
    if not (found := db.execute("SELECT facts FROM batches WHERE id = ?", [batch_id]).fetchone()):
        raise RequestError(404, "This file has been deleted.")
    return msgspec.structs.replace(msgspec.json.decode(found[0], type=Batch), id=batch_id)


def _update_batch(db: sqlite3.Connection, batch: Batch) -> None:
    db.execute("UPDATE batches SET facts = ? WHERE id = ?", [_json(batch), batch.id])


def _post(db: sqlite3.Connection, post_id: int, characters: int | None = None) -> Post:
    if not (found := db.execute(_POST, [post_id]).fetchone()):
        raise RequestError(404, "This post's file has been deleted.")
    post = msgspec.json.decode(found[0], type=Post)
    post.text = found[1][:characters]
    return post


def _insert_post(db: sqlite3.Connection, batch: Batch, row: int, post: NewPost, pinned: bool) -> int | None:
    earlier = db.execute("SELECT answer, version FROM posts WHERE key = ? LIMIT 1", [post.key]).fetchone()
    answer, version = (msgspec.json.decode(earlier[0], type=Answer), earlier[1]) if earlier else (Answer(), 0)
    if answer == Answer() != post.answer:
        answer, version = post.answer, version + 1
        _set_answer(db, post.key, answer, version)
    flagged = post.flags is not None and batch.outputs.flagged(post.flags)
    worry = batch.outputs.worry(post.status, post.scores, post.flags)
    cells = [batch.id, row, post.key, post.status, pinned, flagged, worry]
    cells += [_json(post.scores), _json(post.flags), _json(answer), answer.decision(post.flags), version]
    return db.execute(f"INSERT INTO posts VALUES (NULL{', ?' * len(cells)})", cells).lastrowid


def _set_answer(db: sqlite3.Connection, key: bytes, answer: Answer, version: int) -> None:
    for post_id, flags in db.execute("SELECT id, flags FROM posts WHERE key = ?", [key]).fetchall():
        db.execute(
            "UPDATE posts SET answer = ?, decision = ?, version = ? WHERE id = ?",
            [_json(answer), answer.decision(msgspec.json.decode(flags)), version, post_id],
        )


def _check_answer(answer: Answer, batch: Batch) -> None:
    if answer.labels is None:
        return
    if answer.skipped or len(answer.labels) != len(batch.outputs.names):
        raise RequestError(422, "`labels` needs a 0 or 1 for each output, and cannot go with `skipped`.")
    if batch.outputs.exclusive and answer.labels.count(1) != 1:
        raise RequestError(422, "Choose exactly one class in `labels`.")
