"""Excel workbooks as rows of text."""

import io
import re
import warnings
from typing import Any, cast

from crowdui.base.errors import CrowdUIError
from crowdui.tables.cells import cell_text
from crowdui.tables.delimited import Row


def excel_sheets(data: bytes, name: str) -> dict[str, list[Row]]:
    """The rows of each visible sheet."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and other things that hold no data
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in sheets:
                cast(Any, sheet).reset_dimensions()  # some programs record a wrong size
            return {sheet.title: [list(map(_excel_text, row)) for row in sheet.iter_rows()] for sheet in sheets}
    except Exception as error:  # a damaged workbook fails in zipfile, in the XML parser or in openpyxl
        raise CrowdUIError(
            f"{name} is cut short, damaged or not an .xlsx workbook. Unpack it if it is a zip, or save it again."
        ) from error


def _excel_text(cell: Any) -> str:
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(cell.value).zfill(len(cell.number_format))
    return cell_text(cell.value)
