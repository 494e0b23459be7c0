"""Parquet files, and the frames of polars, Arrow and others, as pandas frames."""

from typing import Any, Protocol, TypeAlias, TypeGuard

import pandas as pd
import pyarrow as pa

from crowdui.base.errors import CrowdUIError
from crowdui.tables.limits import check_cells, check_unpacked


class ArrowFrame(Protocol):
    """A frame that offers Arrow's interface."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Frame: TypeAlias = pd.DataFrame | ArrowFrame


def is_frame(value: object) -> TypeGuard[Frame]:
    """Whether this is a table in memory. A single column offers Arrow's interface too, but has no schema."""
    return isinstance(value, pd.DataFrame) or all(hasattr(type(value), a) for a in ("__arrow_c_stream__", "schema"))


def as_pandas(frame: Frame) -> pd.DataFrame:
    """Columns keep Arrow's types, so that whole numbers with gaps are not rounded to floats."""
    converted: pd.DataFrame = (
        frame if isinstance(frame, pd.DataFrame) else pa.table(frame).to_pandas(types_mapper=_dtype)
    )
    return converted


def _dtype(kind: Any) -> pd.ArrowDtype | None:
    return pd.ArrowDtype(kind) if pa.types.is_integer(kind) or pa.types.is_nested(kind) else None


def parquet_frame(data: bytes, name: str) -> pd.DataFrame:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(data))
        about = file.metadata
        check_cells(name, len(data), about.num_rows, about.num_columns)
        check_unpacked(name, len(data), sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups)))
        return as_pandas(file.read())
    except CrowdUIError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise CrowdUIError(f"{name} is a Parquet file that is cut short or damaged. Save or copy it again.") from error
