"""Office files and calendars, made for tests."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import openpyxl
import xlwt
from docx.oxml.ns import nsdecls

_ODF_NAMES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text", "table", "style", "draw")
)
_FOOTNOTES = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/footnotes"


def zipped(parts):
    stream = BytesIO()
    with ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return stream.getvalue()


def parts_of(body):
    with ZipFile(BytesIO(body)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def saved(document):
    stream = BytesIO()
    document.save(stream)
    return stream.getvalue()


def _filled(rows):
    """Each cell's row, column, value and format. A pair is a value with its format."""
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            if cell is not None:
                yield y, x, *(cell if isinstance(cell, tuple) else (cell, "General"))


def xlsx(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for y, x, value, number_format in _filled(rows):
            sheet.cell(y + 1, x + 1, value).number_format = number_format
    return saved(book)


def xlsx_of(rows):
    """A workbook whose one sheet has these rows of XML."""
    parts, name = parts_of(xlsx(Sheet=[])), "xl/worksheets/sheet1.xml"
    namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    sheet = f'<worksheet xmlns="{namespace}"><sheetData>{rows}</sheetData></worksheet>'
    return zipped(parts | {name: sheet})


def xls(**sheets):
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for y, x, value, number_format in _filled(rows):
            sheet.write(y, x, value, xlwt.easyxf(num_format_str=number_format))
    return saved(book)


def word(body, footer="", footnote=""):
    """A Word file with this XML for its body, its footer's paragraph and footnote 2."""
    document = docx.Document()
    document.sections[0].footer.paragraphs[0].text = "FOOTER"
    parts = parts_of(saved(document))

    def edit(name, old, new):
        parts[name] = parts[name].replace(old.encode(), new.encode())

    edit("word/document.xml", "<w:body>", f"<w:body>{body}")
    edit("word/footer1.xml", "<w:r><w:t>FOOTER</w:t></w:r>", footer)
    link = f'<Relationship Id="notes" Type="{_FOOTNOTES}" Target="footnotes.xml"/>'
    edit("word/_rels/document.xml.rels", "</Relationships>", f"{link}</Relationships>")
    note = f'<w:footnote w:id="2">{footnote}</w:footnote>'
    return zipped(
        parts | {"word/footnotes.xml": f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>"}
    )


def odf(kind, body, footer="", manifest=""):
    page = f"<style:master-page><style:footer>{footer}</style:footer></style:master-page>"
    content = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": f"<office:document-content {_ODF_NAMES}>{content}"
            "</office:document-content>",
            "styles.xml": f"<office:document-styles {_ODF_NAMES}>{page}</office:document-styles>",
            "META-INF/manifest.xml": f"<manifest>{manifest}</manifest>",
        }
    )


def ods(cells, repeats=1):
    """A spreadsheet with one row of XML, that many times."""
    row = f'<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>'
    return odf("spreadsheet", f'<table:table table:name="Sheet">{row}</table:table>')


def calendar(*events, head="PRODID:Acme"):
    """Each event is its lines, parted by "|"."""
    entries = "".join(f"BEGIN:VEVENT|{event}|END:VEVENT|" for event in events)
    return f"BEGIN:VCALENDAR|{head}|{entries}END:VCALENDAR|".replace("|", "\r\n").encode()
