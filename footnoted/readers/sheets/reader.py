"""Spreadsheets and CSV: each visible sheet's tables, cited by sheet and row."""

from footnoted.readers.document import Document, check_length
from footnoted.readers.sheets.delimited import csv_grids
from footnoted.readers.sheets.layout import add_sheet
from footnoted.readers.tables.grid import Sheet, Workbook
from footnoted.text import counted, one_line


def read_csv(text: str) -> Document:
    check_length(len(text))
    return read_workbook(csv_grids(text))


def read_workbook(book: Workbook) -> Document:
    document = Document()
    if book.hidden_sheets:
        document.leave_out(counted(book.hidden_sheets, "hidden sheet"))
    for sheet in (sheet for sheet in book.sheets if sheet.rows):
        name = one_line(sheet.name)
        document.go_to(f"Sheet {name}" if name else "")
        document.heading(name)
        add_sheet(sheet, document, f"Sheet {name}, row" if name else "Row")
        if hidden := hidden_parts(sheet):
            document.leave_out(f"{hidden} of sheet {name}")
    for reason in book.omissions:
        document.leave_out(reason)
    return document


def hidden_parts(sheet: Sheet) -> str:
    rows = len(sheet.hidden_rows.intersection(sheet.rows))
    filled = {at for cells in sheet.rows.values() for at, cell in enumerate(cells) if cell}
    counts = {"hidden row": rows, "hidden column": len(sheet.hidden_columns & filled)}
    return " and ".join(counted(count, noun) for noun, count in counts.items() if count)
