"""Data frames and Parquet files."""

import io
from typing import Any

from feasarm.errors import TableError, missing_extra
from feasarm.tables.documents import read_records
from feasarm.tables.source import CHUNK_ROWS, Grid


def is_frame(source: Any) -> bool:
    return hasattr(source, "columns") and hasattr(source, "dtypes")


def read_frame(frame: Any) -> Grid:
    if hasattr(frame, "iloc"):  # pandas; a named index is a column like any other
        named = [name for name in frame.index.names if name and name not in frame.columns]
        frame = frame.reset_index(named) if named else frame
        series = [frame.iloc[:, at] for at in range(frame.shape[1])]
        columns = [each.astype(object).where(each.notna(), None).tolist() for each in series]
    else:
        columns = [each.to_list() for each in frame.get_columns()]
    return _from_columns("the frame", list(map(str, frame.columns)), columns)


def read_parquet(name: str, data: bytes) -> Grid:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise missing_extra("Reading Parquet", "parquet") from None
    try:
        table = pyarrow.parquet.ParquetFile(io.BytesIO(data)).read()
        columns = [column.to_pylist() for column in table.columns]
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise TableError(f"{name} is not a readable Parquet file ({error}).") from None
    return _from_columns(name, table.column_names, columns)


def _from_columns(name: str, header: list[str], columns: list[list[Any]]) -> Grid:
    if any(
        isinstance(next(filter(lambda cell: cell is not None, each), 0), dict) for each in columns
    ):
        records = (dict(zip(header, row, strict=True)) for row in zip(*columns, strict=True))
        return read_records(name, enumerate(records, 1), "row")
    count = len(columns[0]) if columns else 0
    chunks = (
        (
            range(start + 1, min(start + CHUNK_ROWS, count) + 1),
            list(zip(*(each[start : start + CHUNK_ROWS] for each in columns), strict=True)),
        )
        for start in range(0, count, CHUNK_ROWS)
    )
    return Grid(name, header, chunks, "row")
