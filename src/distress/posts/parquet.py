"""Parquet files."""

from collections.abc import Iterator
from typing import IO

import polars as pl

from distress.posts.errors import InputError
from distress.posts.table import CHUNK_ROWS, Chunk, Table


def parquet_table(name: str, file: IO[bytes]) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    damaged = InputError(f"{name} is a damaged or incomplete Parquet file. Save or download it again.")
    try:
        # Without these two settings, memory grows with the row group and with the file.
        parquet = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        schema = pl.DataFrame(parquet.schema_arrow.empty_table()).schema
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise damaged from error
    rows_read = 0

    def chunks() -> Iterator[Chunk]:
        nonlocal rows_read
        try:
            for batch in parquet.iter_batches(CHUNK_ROWS, use_threads=False):
                batch.validate(full=True)  # Polars trusts Arrow's text to be UTF-8
                rows_read += len(batch)
                yield Chunk(pl.DataFrame(batch), {})
        except (pa.ArrowException, OSError) as error:
            raise damaged from error

    return Table(schema, chunks(), share_read=lambda: rows_read / max(parquet.metadata.num_rows, 1))
