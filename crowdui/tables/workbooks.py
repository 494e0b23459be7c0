"""Excel workbooks as rows of text."""

import io
import math
import re
import warnings
import zipfile
from typing import Any

from crowdui.base.errors import CrowdUIError
from crowdui.tables.cells import cell_text
from crowdui.tables.delimited import Row
from crowdui.tables.limits import ALWAYS_ALLOWED, MAX_SHEET_ROWS, check_cells, check_unpacked


def excel_sheets(data: bytes, name: str) -> dict[str, list[Row]]:
    """The rows of each visible sheet."""
    import openpyxl

    try:
        check_unpacked(name, len(data), sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()))
        with warnings.catch_warnings(action="ignore"):  # about styles and other things that hold no data
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            return {sheet.title: _rows(sheet, name, len(data)) for sheet in sheets}
    except CrowdUIError:
        raise
    except Exception as error:  # a damaged workbook fails in zipfile, in the XML parser or in openpyxl
        raise CrowdUIError(
            f"{name} is cut short, damaged or not an .xlsx workbook. Unpack it if it is a zip, or save it again."
        ) from error


def _rows(sheet: Any, name: str, size: int) -> list[Row]:
    sheet.reset_dimensions()  # some programs record a wrong size
    rows: list[Row] = []
    cells = 0
    for row in sheet.iter_rows():
        if len(rows) == MAX_SHEET_ROWS:
            raise CrowdUIError(
                f"{name} has a row beyond {MAX_SHEET_ROWS:,}, which is the limit of a sheet. Save it again, or as CSV."
            )
        if (cells := cells + len(row)) > ALWAYS_ALLOWED:
            check_cells(name, size, len(rows) + 1, math.ceil(cells / (len(rows) + 1)))
        rows.append(["" if cell.value is None else _excel_text(cell) for cell in row])
    return rows


def _excel_text(cell: Any) -> str:
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(cell.value).zfill(len(cell.number_format))
    return cell_text(cell.value)
