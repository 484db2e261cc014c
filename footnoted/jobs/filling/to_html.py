"""A table's view: it sorts by any column, and each cell opens its evidence."""

from markupsafe import Markup

from footnoted.jobs.filling.numbers import number_in
from footnoted.jobs.filling.records import Table
from footnoted.report.formats.tree import may_link
from footnoted.report.links import FileLinks
from footnoted.report.page.templating import fill, standalone
from footnoted.report.page.view import INFERENCE
from footnoted.results import first_notices


def render(table: Table) -> bytes:
    return standalone(table.title, view(table, table.links))


def view(table: Table, links: FileLinks) -> Markup:
    return fill(
        "table.html",
        table=table,
        notices=first_notices(table.notices),
        links=links,
        may_link=may_link,
        number_in=number_in,
        INFERENCE=INFERENCE,
    )
