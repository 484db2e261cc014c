"""A chart in an Office file, as the table of the values that it draws."""

from footnoted.readers.document import Document
from footnoted.readers.office.archive import Element
from footnoted.readers.office.drawn_text import text_of
from footnoted.readers.sheets.number_formats import displayed
from footnoted.readers.tables.grid import Sheet, visible_lines
from footnoted.readers.tables.rows import add_table

_UNITS = {
    **{"hundreds": 1e2, "thousands": 1e3, "tenThousands": 1e4, "hundredThousands": 1e5, "millions": 1e6},
    **{"tenMillions": 1e7, "hundredMillions": 1e8, "billions": 1e9, "trillions": 1e12},
}


def add_chart(chart: Element, document: Document, caption: str) -> None:
    """A row for each category and a column for each series, under the titles of the chart and its axes."""
    series = chart.findall(".//{*}plotArea/*/{*}ser")  # Those that a filter hides lie deeper.
    categories = [_points(one.find("{*}cat")) for one in series]
    if not series or not categories[0] or any(other != categories[0] for other in categories):
        document.leave_out("charts of a kind that is not read")
        return
    sheet, units = Sheet(), [_unit(one, chart) for one in series]
    names = (one.findtext("{*}tx//{*}v") or "Value" for one in series)
    header = (
        f"{name} (× {unit:,.0f})" if unit > 1 else name for name, unit in zip(names, units, strict=True)
    )
    sheet.add_row(1, ["Category", *header])
    sheet.header_rows.add(1)
    columns = [
        _points(one.find("{*}val"), _label_format(one), unit) for one, unit in zip(series, units, strict=True)
    ]
    for number, (point, category) in enumerate(sorted(categories[0].items()), 2):
        sheet.add_row(number, [category, *(column.get(point, "") for column in columns)])
    titles = (text_of(title, document) or title.findtext(".//{*}v") for title in chart.iter("{*}title"))
    add_table(
        document, visible_lines(sheet), " — ".join(filter(None, [caption, "Values of a chart", *titles]))
    )


def _unit(series: Element, chart: Element) -> float:
    """An axis may show its values in thousands or millions, and the chart's titles then say so."""
    own = {one.get("val") for one in series.getparent().iterfind("{*}axId")}
    for axis in chart.iter("{*}valAx"):
        if axis.find("{*}axId").get("val") in own:
            for unit in axis.iter("{*}builtInUnit", "{*}custUnit"):
                name = unit.get("val", "thousands")
                return _UNITS.get(name) or max(float(name), 1)
    return 1


def _label_format(series: Element) -> str:
    own = (one for owner in (series, series.getparent()) for one in owner.iterfind("{*}dLbls/{*}numFmt"))
    return next((str(one.get("formatCode")) for one in own if one.get("sourceLinked") != "1"), "")


def _points(source: Element, format: str = "", unit: float = 1) -> dict[int, str]:
    if source is None or len(source.findall(".//{*}lvl")) > 1:
        return {}
    is_numeric = source.find("{*}numRef") is not None or source.find("{*}numLit") is not None
    format = format or source.findtext(".//{*}formatCode", "General")
    texts = {int(point.get("idx")): point.findtext("{*}v", "") for point in source.iter("{*}pt")}
    if not is_numeric:
        return texts
    return {at: displayed(float(text) / unit, format) for at, text in texts.items() if text[-1:].isdigit()}
