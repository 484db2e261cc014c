"""Small office files, built from the XML that office programs write."""

import io
import zipfile

RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
OPEN_DOCUMENT = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text", "style", "table", "draw")
)
THEME = """<clrScheme><dk1><sysClr lastClr="000000"/></dk1><lt1><srgbClr val="FFFFFF"/></lt1></clrScheme>
<fmtScheme><fillStyleLst><solidFill><schemeClr val="phClr"/></solidFill></fillStyleLst></fmtScheme>"""


def archive(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in parts.items():
            file.writestr(name, content)
    return data.getvalue()


def links(*targets):
    entries = (
        f'<Relationship Id="r{n}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/>'
        for n, (kind, target) in enumerate(targets)
    )
    return f"<Relationships>{''.join(entries)}</Relationships>"


def xlsx(sheet, settings=""):
    """A workbook of one sheet, named Data, whose style 1 is a short date."""
    return archive(
        {
            "_rels/.rels": links(("officeDocument", "xl/workbook.xml")),
            "xl/workbook.xml": f'<workbook xmlns:r="{RELATIONSHIPS}">{settings}<sheets><sheet name="Data" r:id="r0"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": links(("worksheet", "/xl/one.xml"), ("styles", "styles.xml")),
            "xl/styles.xml": '<styleSheet><cellXfs><xf/><xf numFmtId="14"/></cellXfs></styleSheet>',
            "xl/one.xml": sheet,
        }
    )


def pptx(*slides, notes="", master=""):
    """Each slide is its attributes and its shapes. The first has the notes and the master."""
    ids = "".join(f'<sldId r:id="r{n}"/>' for n in range(len(slides)))
    return archive(
        {
            "_rels/.rels": links(("officeDocument", "ppt/presentation.xml")),
            "ppt/presentation.xml": f'<presentation xmlns:r="{RELATIONSHIPS}"><sldIdLst>{ids}</sldIdLst><sldSz cx="100" cy="100"/></presentation>',
            "ppt/_rels/presentation.xml.rels": links(*(("slide", f"s{n}.xml") for n in range(len(slides)))),
            "ppt/_rels/s0.xml.rels": links(("notesSlide", "notes.xml"), ("slideLayout", "layout.xml")),
            "ppt/_rels/layout.xml.rels": links(("slideMaster", "master.xml")),
            "ppt/_rels/master.xml.rels": links(("theme", "theme.xml")),
            "ppt/master.xml": f'<sldMaster><cSld>{master}</cSld><clrMap bg1="lt1" tx1="dk1"/></sldMaster>',
            "ppt/theme.xml": f"<theme><themeElements>{THEME}</themeElements></theme>",
            "ppt/notes.xml": f"<notes>{notes}</notes>",
            **{
                f"ppt/s{n}.xml": f"<sld {attributes}><cSld><spTree>{shapes}</spTree></cSld></sld>"
                for n, (attributes, shapes) in enumerate(slides)
            },
        }
    )


def shape(runs, x=0, y=0, role="", fill=""):
    runs = runs if runs.startswith("<") else f"<r><t>{runs}</t></r>"
    placeholder = f'<ph type="{role}"/>' if role else ""
    frame = f'<xfrm><off x="{x}" y="{y}"/><ext cx="20" cy="5"/></xfrm>'
    return f"<sp><nvSpPr><nvPr>{placeholder}</nvPr></nvSpPr><spPr>{frame}<prstGeom prst='rect'/>{fill}</spPr><txBody><p>{runs}</p></txBody></sp>"


def open_document(kind, content, styles=""):
    return archive(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": f"<office:document-content {OPEN_DOCUMENT}><office:automatic-styles>{styles}</office:automatic-styles>"
            f"<office:body><office:{kind}>{content}</office:{kind}></office:body></office:document-content>",
        }
    )
