"""Files and platform exports in, batches of posts out; and the writers."""

from distress.posts.atomic import atomic_path, check_output
from distress.posts.batch import Batch
from distress.posts.columns import find_column, find_text_columns
from distress.posts.errors import InputError
from distress.posts.filters import Filters
from distress.posts.formats import iter_table, read_table
from distress.posts.provenance import read_record
from distress.posts.source import PostSource, open_posts
from distress.posts.typed import TypedPosts
from distress.posts.writers import OUTPUT_SUFFIXES, CsvWriter, Writer, check_format, open_writer

__all__ = [
    "OUTPUT_SUFFIXES",
    "Batch",
    "CsvWriter",
    "Filters",
    "InputError",
    "PostSource",
    "TypedPosts",
    "Writer",
    "atomic_path",
    "check_format",
    "check_output",
    "find_column",
    "find_text_columns",
    "iter_table",
    "open_posts",
    "open_writer",
    "read_record",
    "read_table",
]
