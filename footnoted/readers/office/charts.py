"""A chart in an Office file, as the table of the values that it draws."""

from footnoted.readers.office.archive import Element
from footnoted.readers.sheets.grid import Sheet
from footnoted.readers.sheets.number_formats import displayed


def chart_title(chart: Element) -> str:
    """With the titles of its axes, which give the units."""
    paragraphs = (paragraph for title in chart.iter("{*}title") for paragraph in title.iter("{*}p"))
    titles = ("".join(text.text or "" for text in paragraph.iter("{*}t")) for paragraph in paragraphs)
    return " — ".join(["Values of a chart", *filter(None, titles)])


def chart_sheet(chart: Element) -> Sheet:
    """A row for each category and a column for each series. Empty if their categories differ."""
    sheet = Sheet()
    series = list(chart.iterfind(".//{*}ser"))
    categories = [_points(one.find("{*}cat")) for one in series]
    if not series or not categories[0] or any(other != categories[0] for other in categories):
        return sheet
    sheet.add_row(1, ["Category", *(one.findtext("{*}tx//{*}v") or "Value" for one in series)], is_bold=True)
    columns = [_points(one.find("{*}val"), _label_format(one)) for one in series]
    for number, (point, category) in enumerate(sorted(categories[0].items()), 2):
        sheet.add_row(number, [category, *(column.get(point, "") for column in columns)])
    return sheet


def _label_format(series: Element) -> str:
    own = (one for owner in (series, series.getparent()) for one in owner.iterfind("{*}dLbls/{*}numFmt"))
    return next((str(one.get("formatCode")) for one in own if one.get("sourceLinked") != "1"), "")


def _points(source: Element, format: str = "") -> dict[int, str]:
    if source is None or len(source.findall(".//{*}lvl")) > 1:
        return {}
    is_numeric = source.find("{*}numRef") is not None or source.find("{*}numLit") is not None
    format = format or source.findtext(".//{*}formatCode", "General")
    texts = {int(point.get("idx")): point.findtext("{*}v", "") for point in source.iter("{*}pt")}
    if not is_numeric:
        return texts
    return {at: displayed(float(text), format) for at, text in texts.items() if text[-1:].isdigit()}
