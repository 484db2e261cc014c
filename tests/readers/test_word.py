import io

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from read_pages import read_in_worker, sentence_with, texts

URL = "https://www.example.org/news/tides"
PROSE = "The barrage across the estuary has made electricity from the tides for over fifty years."


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def test_word_gives_headings_lists_tables_and_accepted_changes():
    document = docx.Document()
    document.add_heading("Costs", 1)
    paragraph = document.add_paragraph("The fee is ")
    paragraph._p.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>5</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>7 for:</w:t></w:r></w:ins>"))
    paragraph.add_run("secret").font.hidden = True
    document.add_paragraph("boats", style="List Bullet")
    table = document.add_table(3, 2)
    table.cell(1, 0).merge(table.cell(2, 0))
    for row, column, text in [(0, 0, "Port"), (0, 1, "Fee"), (1, 0, "Brest"), (1, 1, "7"), (2, 1, "9")]:
        table.cell(row, column).text = text
    page = read_in_worker(saved(document), "file:///fees.bin")
    assert texts(page) == ["Costs", "The fee is 7 for:", "boats", "Port | Fee", "Brest | 7", "Brest | 9"]
    assert sentence_with(page, "boats").lead_in == "The fee is 7 for:"
    assert page.sentences[-1].lead_in.endswith("Port | Fee")
    assert (page.kind, page.sentences[-1].heading) == ("Word document", "Costs")
