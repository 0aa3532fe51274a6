from datetime import date, time
from struct import pack

import pytest

from sitewatch.config.model import PageRules
from sitewatch.content import Capture, NotADocument, Unreadable, extract
from sitewatch.content.formats.office import limits
from sitewatch.content.judging import compare
from tests.documents import odf, ods, parts_of, word, xls, xlsx, xlsx_of, zipped

URL, UNDECLARED = "https://acme.example/file", "application/octet-stream"
EURO = "#,##0.00 [$€-407]"
HEAD = ["Product", "Price", "Stock"]
JUG, MUG, CUP = ["Jug", (12.5, EURO), 4], ["Mug", (8, EURO), 17], ["Cup", (5, EURO), 230]
COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".ljust(512, b"\0")


def text(body, kind=UNDECLARED, any_format=False):
    return extract(Capture(URL, body, kind), PageRules(), any_format).text


def changes(before, after, **rules):
    found = compare(before, after, URL, UNDECLARED, rules=PageRules(**rules))
    assert found.verdict != "fault"
    return found.changes


def edits(before, after, **rules):
    return [(c.region, c.previous_value, c.current_value) for c in changes(before, after, **rules)]


def refusal(body, kind=UNDECLARED):
    with pytest.raises(Unreadable) as raised:
        text(body, kind)
    return f"{raised.value.cause}: {raised.value.message}"


def run(words, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{words}</w:t></w:r>'


def p(*runs, style="Normal"):
    inside = "".join(each if each.startswith("<") else run(each) for each in runs)
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{inside}</w:p>'


def table(*rows):
    cells = ("".join(f"<w:tc>{p(cell)}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{each}</w:tr>' for each in cells)}</w:tbl>"


def field(instruction, result):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{mark}"/></w:r>' for mark in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{separate}{run(result)}{end}"


def cell(shown, attributes=""):
    return f"<table:table-cell {attributes}><text:p>{shown}</text:p></table:table-cell>"


@pytest.mark.parametrize("make", [xlsx, xls])
def test_a_cell_is_named_by_its_sheet_row_and_column(make):
    title = [["Price list", None, None], []]
    before = make(Notes=[["Hello"]], Prices=[*title, HEAD, JUG, MUG])
    after = make(Notes=[["Hello"]], Prices=[*title, HEAD, ["Jug", (1.859, EURO), 4], MUG])
    (change,) = changes(before, after)
    assert (change.region, change.previous_value) == ("Prices › Jug › Price", "€12.50")
    assert (change.previous_amount, change.current_amount) == ("12.50", "1.859")
    assert (change.currency, change.layer) == ("€", "product")


def test_a_cell_without_labels_is_named_by_its_number_and_letter():
    before, after = (xlsx(Data=[[], [None, 1, 2], [None, n, 4]]) for n in (3, 5))
    assert edits(before, after) == [("Data › row 3 › column B", "3", "5")]


def test_an_inserted_row_or_column_is_one_change():
    before = xlsx(Prices=[HEAD, JUG, MUG])
    assert edits(before, xlsx(Prices=[HEAD, CUP, JUG, MUG])) == [
        ("Prices › Cup", None, "Cup | €5 | 230")
    ]
    sizes = zip([HEAD, JUG, MUG], ["Size", "large", "small"], strict=True)
    wider = xlsx(Prices=[[row[0], size, *row[1:]] for row, size in sizes])
    assert edits(before, wider) == [("Prices", None, "Size\nlarge\nsmall")]


def test_a_value_that_moves_to_an_empty_cell_has_changed():
    days = ["Name", "Monday", "Tuesday"]
    before, after = (xlsx(Rota=[days, row]) for row in (["Ann", "x"], ["Ann", None, "x"]))
    assert edits(before, after) == [
        ("Rota › Ann › Monday", "x", None),
        ("Rota › Ann › Tuesday", None, "x"),
    ]


def test_the_rules_for_order_and_text_apply():
    before, after = xlsx(Prices=[HEAD, JUG, MUG, CUP]), xlsx(Prices=[HEAD, CUP, JUG, MUG])
    assert len(edits(before, after)) == 1
    assert edits(before, after, ignore_order=True) == []
    before, after = (xlsx(Prices=[[f"Batch {n}"], HEAD, JUG]) for n in (1, 2))
    assert edits(before, after) == [("Prices", "Batch 1", "Batch 2")]
    assert edits(before, after, ignore_text=(r"Batch \d",)) == []


def test_every_kind_of_workbook_spells_its_values_alike():
    row = [1.0, 0.1 + 0.2, 4006381333931, (0.075, "0.0%"), (-3.5, '"$"0.00'), True]
    row += [(date(2027, 3, 1), "dd.mm.yy"), (time(9, 30), "h:mm"), (7, '0" pcs"'), "a\n b"]
    kinds = [
        ("1,00", 'float" office:value="1.0'),
        ("0,3", 'float" office:value="0.3'),
        ("4E+12", 'float" office:value="4006381333931'),
        ("7,5 %", 'percentage" office:value="0.075'),
        ("-$3.50", 'currency" office:currency="USD" office:value="-3.5'),
        ("WAHR", 'boolean" office:boolean-value="true'),
        ("01.03.27", 'date" office:date-value="2027-03-01'),
        ("9:30", 'time" office:time-value="PT09H30M00S'),
        ("7 pcs", 'float" office:value="7'),
        ("a<text:s/>b", "string"),
    ]
    opened = ods("".join(cell(shown, f'office:value-type="{kind}"') for shown, kind in kinds))
    line = "1 | 0.3 | 4006381333931 | 7.5% | -$3.50 | TRUE | 2027-03-01 | 09:30 | 7 | a b"
    assert {text(xlsx(Sheet=[row])), text(xls(Sheet=[row])), text(opened)} == {f"# Sheet\n{line}"}


def test_saving_a_workbook_again_is_no_change():
    shared = xlsx(Sheet=[["Jug", 1]])
    inline = '<c t="inlineStr"><is><r><t>J</t></r><r><t>ug</t></r></is></c><c><v>1.0</v></c>'
    backwards = zipped(dict(reversed(parts_of(xlsx_of(f'<row r="3">{inline}</row>')).items())))
    assert edits(shared, backwards) == []


def test_a_text_is_read_as_its_reader_sees_it():
    tracked = f"<w:del><w:r><w:delText>14</w:delText></w:r></w:del><w:ins>{run('30')}</w:ins>"
    note = '<w:r><w:footnoteReference w:id="2"/></w:r>'
    sentence = p("Pay with", "in ", tracked, " days.", note)
    in_word = word(
        p(run("Draft", "<w:vanish/>"))
        + p("Terms", style="Heading1")
        + f"<w:sdt><w:sdtContent>{sentence}</w:sdtContent></w:sdt>"
        + table(["Plan", "Fee"], ["Team", "$49"]),
        footer=run("Acme, page ") + field(" PAGE ", "7"),
        footnote=p("Working days."),
    )
    rows = (cell("Plan") + cell("Fee"), cell("Team") + cell("$49"))
    in_odf = odf(
        "text",
        "<text:tracked-changes><text:p>14</text:p></text:tracked-changes>"
        "<text:table-of-content><text:p>Terms 4</text:p></text:table-of-content>"
        '<text:h text:outline-level="1">Terms</text:h>'
        "<text:p>Pay <text:span>within</text:span> 30 days."
        "<office:annotation><text:p>Sure?</text:p></office:annotation>"
        "<text:note><text:note-citation>1</text:note-citation>"
        "<text:note-body><text:p>Working days.</text:p></text:note-body></text:note></text:p>"
        f"<table:table>{''.join(f'<table:table-row>{r}</table:table-row>' for r in rows)}"
        "</table:table>",
        footer="<text:p>Acme, page <text:page-number>2</text:page-number></text:p>",
    )
    expected = (
        "# Terms\nPay within 30 days.\nFootnote: Working days.\nPlan | Fee\nTeam | $49\n"
        "# Page footer\nAcme, page"
    )
    assert text(in_word) == text(in_odf) == expected


def test_an_edit_to_a_text_is_named_by_its_heading():
    def terms(days, fee, year):
        body = p(f"Valid in {year}.") + p("Terms", style="Heading1") + p("Fees", style="Heading2")
        body += p(f"Pay &lt;b&gt;within {days} days. Thank you.")
        return word(body + table(["Plan", "Fee"], ["Solo", "$9"], ["Team", fee]))

    assert edits(terms(30, "$49", 2026), terms(14, "$59", 2027)) == [
        ("file", "Valid in 2026.", "Valid in 2027."),
        ("Terms › Fees", "Pay <b>within 30 days.", "Pay <b>within 14 days."),
        ("Terms › Fees › Team › Fee", "$49", "$59"),
    ]


def test_a_slide_is_named_by_its_first_line():
    def slides(goal):
        box = f"<draw:text-box><text:p>Goals</text:p><text:p>Open {goal}.</text:p></draw:text-box>"
        return odf("presentation", f"<draw:page><draw:frame>{box}</draw:frame></draw:page>")

    assert edits(slides("Oslo"), slides("Rome")) == [("Goals", "Open Oslo.", "Open Rome.")]


@pytest.mark.parametrize("kind", ["", "application/zip", "text/html", "application/msword"])
def test_the_bytes_decide_the_format(kind):
    assert text(odf("text", "<text:p>Hello</text:p>"), kind) == "Hello"


@pytest.mark.parametrize(
    "body",
    [
        zipped({"readme.txt": "Hello"}),
        zipped({"[Content_Types].xml": "<a/>", "ppt/presentation.xml": "<a/>"}),
        COMPOUND + "WordDocument\0Workbook\0".encode("utf-16-le"),
    ],
    ids=["zip", "pptx", "doc"],
)
def test_other_archives_are_no_documents(body):
    with pytest.raises(NotADocument):
        text(body)


def test_a_sparse_sheet_is_read():
    corners = (
        '<row r="1"><c r="A1"><v>1</v></c></row><row r="9999"><c r="XFD9999"><v>2</v></c></row>'
    )
    assert text(xlsx_of(corners)) == "# Sheet\n1 |\n| 2"
    assert (
        text(ods(cell("a") + cell("", 'table:number-columns-repeated="999999999"'))) == "# Sheet\na"
    )


def test_a_file_past_a_limit_is_refused(monkeypatch):
    assert "100,000 paragraphs and filled cells" in refusal(ods(cell("a"), repeats=10**12))
    assert "10,000,000 characters" in refusal(ods(cell("a" * 1000), repeats=20_000))
    row = cell("", 'table:number-columns-repeated="999999999999"')
    wide = odf("text", f"<table:table><table:table-row>{row}</table:table-row></table:table>")
    assert "with the empty ones" in refusal(wide)
    diagonal = xlsx(Sheet=[[None] * n + [1] for n in range(600)])
    assert "300,000 cells in its used rows" in refusal(diagonal)
    monkeypatch.setattr(limits, "MAX_POSITIONS", 1000)
    assert "with the empty ones" in refusal(xlsx_of('<row r="999999999999"/>'))
    monkeypatch.setattr(limits, "MAX_TAGS", 1000)
    assert "1,000 XML tags" in refusal(odf("text", "<text:p/>" * 1000))
    monkeypatch.setattr(limits, "MAX_XML_BYTES", 5000)
    assert refusal(odf("text", " " * 5000)).startswith("too_large: The file unpacks to more than")


def test_a_damaged_or_encrypted_file_is_a_fault():
    book = xlsx(Prices=[HEAD, JUG])
    nested = odf("text", "<text:list>" * 300 + "</text:list>" * 300)
    for body in (
        book[:-200],
        xlsx_of("<row>"),
        xls(Prices=[HEAD])[:-3000] + b"W\0o\0r\0k\0b\0o\0o\0k\0\0\0",
        nested,
    ):
        assert refusal(body).startswith("unreadable: The body is not whole, valid")
    declared = "application/vnd.oasis.opendocument.text"
    assert "not whole, valid Word, Excel or OpenDocument" in refusal(b"<p>Sign in", declared)
    assert refusal(odf("text", "<text:p> </text:p>")).startswith("empty")
    locked = COMPOUND + "EncryptedPackage\0".encode("utf-16-le")
    for body in (locked, odf("text", "", manifest="<encryption-data/>")):
        assert refusal(body).startswith("unreadable: The file needs a password. Name it under")
    assert text(locked, any_format=True).endswith("needs a password. Only its bytes are watched.")


def test_an_old_workbook_whose_sectors_run_in_a_circle_is_a_fault():
    end, free = -2, -1

    def sector(*numbers):
        return pack(f"<{len(numbers)}i", *numbers).ljust(512, b"\xff")

    def entry(name, kind, child, start):
        written = f"{name}\0".encode("utf-16-le")
        return pack("<64sHBx3i36xii4x", written, len(written), kind, free, free, child, start, 64)

    sizes = pack("<5H10x8i", 0x3E, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, 2, 1, end, 0)
    header = (COMPOUND[:24] + sizes + sector(0))[:512]
    directory = entry("Root Entry", 5, 1, 3) + entry("Workbook", 2, free, 0)
    body = header + sector(-3, end, end, end) + directory.ljust(512, b"\0") + sector(0) + sector()
    assert "not whole, valid Excel (reading it raised ValueError)" in refusal(body)


def test_struck_out_text_reads_so_in_word_and_opendocument():
    runs = [run("Now "), run("$4", "<w:strike/>"), run("0", "<w:strike/>"), run(" $35")]
    parts = parts_of(
        odf("text", '<text:p>Now <text:span text:style-name="T1">$40</text:span> $35</text:p>')
    )
    style = '<style:text-properties style:text-line-through-style="solid"/>'
    style = f'<style:style style:name="T1">{style}</style:style><office:body>'
    parts["content.xml"] = parts["content.xml"].replace(b"<office:body>", style.encode())
    assert text(word(p(*runs))) == text(zipped(parts)) == "Now ~~$40~~ $35"
