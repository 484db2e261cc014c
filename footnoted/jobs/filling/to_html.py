"""A table as one page that needs no network: it sorts by any column, and each cell opens its evidence."""

from string import Template

from footnoted.jobs.filling.numbers import number_in
from footnoted.jobs.filling.records import NOT_ESTABLISHED, Cell, Quote, Row, Table
from footnoted.jobs.notices import first_notices
from footnoted.report.file_links import FileLinks
from footnoted.report.formats.page_markup import text
from footnoted.report.formats.standalone import own_file, standalone
from footnoted.text import counted


def render(table: Table) -> bytes:
    template, style, script = (own_file(__package__, f"page.{kind}") for kind in ("html", "css", "js"))
    headers = (f'<th scope="col" dir="auto">{text(name)}</th>' for name in [table.heading, *table.columns])
    counts = (f'<li class="{_class(name)}"><b>{n:,}</b> {name}</li>' for name, n in table.counts.items() if n)
    body = Template(template).substitute(
        title=text(table.title),
        byline=text(f"{counted(len(table), 'row')}, filled on {table.date} with {table.model}."),
        counts="".join(counts),
        notices="".join(f'<p class="notice">{text(one)}</p>' for one in first_notices(table.notices)),
        headers="".join(headers),
        rows="\n".join(_row(row, table) for row in table.rows),
    )
    return standalone(table.title, body, style, script)


def _row(row: Row, table: Table) -> str:
    cells = "".join(_cell(row.cells[column], column, table.links) for column in table.columns)
    return f'<tr><th scope="row" dir="auto" data-value="{text(row.name)}">{text(row.name)}</th>{cells}</tr>'


def _cell(cell: Cell, column: str, links: FileLinks) -> str:
    number = number_in(cell.value, column)
    order = f'data-value="{text(cell.value)}"' + (f' data-number="{number.value}"' if number else "")
    inside = text(cell.value)
    if cell.why:
        inside = f"{NOT_ESTABLISHED} <small>{cell.short_reason}</small>"
    elif cell.status == "inference":
        inside += " <small>inference</small>"
    elif cell.stored and (target := FileLinks().target(cell.stored.link)):
        inside = f'<a href="{text(target)}" target="_blank" rel="noreferrer">{inside}</a>'
    remarks = [
        f"<p>{text(remark)}</p>" for remark in ["" if cell.evidence else cell.detail, *cell.working] if remark
    ]
    quotes = [_quote(one, bool(cell.why), links) for one in cell.evidence]
    quotes += [_quote(quote, False, links) for one in cell.proposed for quote in one.evidence]
    if evidence := "".join([*remarks, *dict.fromkeys(quotes)]):
        inside = f'<details><summary>{inside}</summary><div class="evidence">{evidence}</div></details>'
    return f'<td dir="auto" class="{_class(cell.status)}" {order}>{inside}</td>'


def _quote(one: Quote, shows_value: bool, links: FileLinks) -> str:
    source = text(one.source or links.shown(one.url))
    if target := links.target(one.url):
        source = f'<a href="{text(target)}" target="_blank" rel="noreferrer">{source}</a>'
    value = f"<p><b>{text(one.value)}</b></p>" if shows_value else ""
    context = f'<p class="origin">{text(one.context)}</p>' if one.context else ""
    return (
        f'{value}{context}<blockquote dir="auto">{text(one.quote)}</blockquote><p class="origin">{source}</p>'
    )


def _class(status: str) -> str:
    return status.replace(" ", "-")
