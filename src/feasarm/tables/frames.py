"""Data frames and Parquet files."""

import io
import re
from typing import Any

import numpy as np

from feasarm.errors import TableError, missing_extra
from feasarm.tables.documents import read_document
from feasarm.tables.source import CHUNK_ROWS, Grid, Wanted

_NEEDLESS = re.compile(r"( 00:00:00)?\.0{9}|(?<=\.[0-9]{6})000")  # in a time to the nanosecond


def is_frame(source: Any) -> bool:
    return hasattr(source, "collect_schema") or (
        hasattr(source, "columns") and hasattr(source, "dtypes")
    )


def read_frame(frame: Any, wanted: Wanted) -> Grid:
    if hasattr(frame, "iloc"):  # pandas; a named index is a column like any other
        named = [name for name in frame.index.names if name and name not in frame.columns]
        frame = frame.reset_index(named) if named else frame
        columns = [_of_pandas(frame.iloc[:, at]) for at in range(frame.shape[1])]
    elif hasattr(frame, "collect_schema"):
        frame = frame.lazy().collect()
        columns = list(map(_of_polars, frame.get_columns()))
    else:
        raise TableError(f"Give a pandas or polars frame, not a {type(frame).__name__}.")
    return _from_columns("the frame", list(map(str, frame.columns)), columns, wanted)


def read_parquet(name: str, data: bytes, wanted: Wanted) -> Grid:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise missing_extra("Reading Parquet", "parquet") from None
    try:
        table = pyarrow.parquet.ParquetFile(io.BytesIO(data)).read()
        columns = list(map(_of_arrow, table.columns))
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise TableError(f"{name} is not a readable Parquet file ({error}).") from None
    return _from_columns(name, table.column_names, columns, wanted)


def _of_pandas(series: Any) -> list[Any]:
    dtype = getattr(series.dtype, "numpy_dtype", series.dtype)
    if dtype in (np.float32, np.float16):
        return _as_printed(series.to_numpy(dtype, na_value=np.nan))
    return series.astype(object).where(series.notna(), None).tolist()


def _of_polars(series: Any) -> list[Any]:
    if str(series.dtype) in ("Float32", "Float16"):
        return _as_printed(series.to_numpy())
    if str(series.dtype).startswith("Datetime(time_unit='ns'"):
        return _as_times(series.cast(str).to_list())
    return series.to_list()


def _of_arrow(column: Any) -> list[Any]:
    kind = str(column.type)
    if kind in ("float", "halffloat"):
        return _as_printed(column.to_numpy())
    if kind.startswith(("timestamp[ns", "time64[ns")):
        return _as_times(column.cast("string").to_pylist())
    return (
        column.cast("duration[us]", safe=False) if kind == "duration[ns]" else column
    ).to_pylist()


def _as_printed(values: Any) -> list[Any]:
    """Short floats as the decimals that they stand for: widened, 0.8 would be 0.800000012."""
    return values.astype(str).astype(np.float64).tolist()


def _as_times(texts: list[str | None]) -> list[Any]:
    """Python's own times stop at the microsecond, which would merge distinct items."""
    return [text and _NEEDLESS.sub("", text) for text in texts]


def _from_columns(name: str, header: list[str], columns: list[list[Any]], wanted: Wanted) -> Grid:
    if any(
        isinstance(next(filter(lambda cell: cell is not None, each), 0), dict) for each in columns
    ):
        records = [dict(zip(header, row, strict=True)) for row in zip(*columns, strict=True)]
        return read_document(name, records, wanted, "row")
    count = len(columns[0]) if columns else 0
    chunks = (
        (
            range(start + 1, min(start + CHUNK_ROWS, count) + 1),
            list(zip(*(each[start : start + CHUNK_ROWS] for each in columns), strict=True)),
        )
        for start in range(0, count, CHUNK_ROWS)
    )
    return Grid(name, header, chunks, "row")
