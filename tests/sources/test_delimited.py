import gzip

import pytest

from tests.ingest.plain import everything, load, names, refusal, traces, values

CLEAN = (
    "case,activity,timestamp,resource\n"
    "c1,Prüfung öffnen,2024-03-04 09:00,Büro Süd\n"
    "c2,Créer,2024-03-04 09:30,Équipe\n"
    "c1,Close,2024-03-04 10:00,Büro Süd\n"
)
HEADER, ROWS = CLEAN.split("\n", 1)
SAVED = {
    **{f"separated by {mark!r}": CLEAN.replace(",", mark) for mark in ";\t|"},
    **{f"lines end in {end!r}": CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\r\r\n", "\n\n")},
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252")},
    "gzipped": gzip.compress(CLEAN.encode()),
    "no last line end": CLEAN.rstrip(),
    "title": "Orders, by day; 2024\n\n" + CLEAN,
    "title as wide as the table": "Orders,,,\nFrom,2024,To,2025\n" + CLEAN,
    "Excel's hint": "sep=~\n" + CLEAN.replace(",", "~"),
    "blank rows": CLEAN + ",,,\n   \n,\n",
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "spaces and quotes": CLEAN.replace(",", ", ").replace("Close", '"Close"'),
    "spare separator on every line": CLEAN.replace("\n", ",\n"),
    "spare separator on the rows": HEADER + "\n" + ROWS.replace("\n", ",\n"),
    "spare separator on the header": HEADER + ",\n" + ROWS,
    "header repeated": CLEAN + HEADER,
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one(write, way):
    assert everything(load(write(SAVED[way]))[0]) == everything(load(write(CLEAN))[0])


def test_rows_that_are_not_events_are_counted(write):
    _, account = load(write(f"Orders\n\n{CLEAN},,,\n{HEADER}\n"))
    assert account.left_out == {"empty rows": 1, "repeated headers": 1, "rows above the header": 2}


def test_the_encoding_is_judged_where_ascii_ends(write):
    text = "case,activity\n" + "c1,Open\n" * 100_000 + "c1,Prüfung öffnen\n"
    log, account = load(write(text.encode("cp1252")))
    assert log.activity.names.to_pylist() == ["Open", "Prüfung öffnen"]
    assert "cp1252" in account.notes[0]


def test_a_named_encoding_and_separator_are_used(write):
    log, _ = load(write("case^activity\nc1^Été,x\n".encode("cp850")), encoding="IBM850", separator="^")
    assert traces(log) == {"c1": ["Été,x"]}


def test_bytes_outside_the_encoding_are_named_by_line(write):
    message = refusal(write(b"case,activity\nc1,A\nc1,\xff\n"), encoding="UTF8")
    assert "line 3" in message and "--encoding" in message


def test_repeated_and_missing_headers_keep_every_column(write):
    log, _ = load(write("case,activity,note,note,\nc1,A,x,y,z\n"))
    assert {name: found for name, (_, found) in values(log.event_attributes).items()} == {
        "note": ["x"],
        "note (2)": ["y"],
        "column 5": ["z"],
    }


def test_quotes_inside_an_unquoted_field_are_text(write):
    assert names(load(write('case,activity\nc1,Cut 5" pipe\nc1,Say "ok"\n'))[0].activity) == [
        'Cut 5" pipe',
        'Say "ok"',
    ]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_bad_rows_keep_their_lines_and_text_below_values_with_line_breaks(write, end):
    rows = [
        "Title",
        "case,activity,timestamp",
        'c1,"Two',
        'lines",2024-03-04',
        "",
        "c1,Too,many,2024-03-05",
        'c1,"A, b",soon',
        'c1,"Never closed,2024-03-06',
        "c1,Few",
        'c1,"Kept",2024-03-07',
        ",No case,2024-03-08",
    ]
    log, account = load(write(end.join(rows)), skip_bad_rows=True)
    assert traces(log) == {"c1": [f"Two{end}lines", "Kept"]}
    assert [(bad["line"], bad["row"]) for bad in account.bad_rows.to_pylist()] == [
        (line, rows[line - 1]) for line in (6, 7, 8, 9, 11)
    ]
    assert account.left_out["bad rows"] == 5


def test_an_open_quote_in_the_last_column_does_not_swallow_the_rows_below(write):
    assert "line 2: a quoted field" in refusal(write('case,activity\nc1,"A\nc1,B\nc1,C\n'))


def test_many_bad_rows_are_counted_and_the_first_listed(write):
    message = refusal(write("case,activity\nc1,A\n" + "c1,\n" * 30))
    assert "30 rows" in message and "line 12:" in message and "and 20 more" in message


def test_skipping_every_row_is_refused(write):
    assert "No row is left" in refusal(write("case,activity,timestamp\nc1,A,soon\n"), skip_bad_rows=True)


@pytest.mark.parametrize(
    ("content", "words"), [("", "is empty"), ("case,activity", "no events"), (b"\xff\xfe", "no events")]
)
def test_a_file_without_rows_is_refused(write, content, words):
    assert words in refusal(write(content))


def test_a_header_with_a_blank_first_cell_is_not_a_title(write):
    path = write(",Ticket,Step\n0,T1,Open\n1,T1,Close\n2,T2,Open\n")
    assert "'Ticket': 'T1', 'T2'" in refusal(path)


@pytest.mark.parametrize(
    "text",
    [
        'case,activity,timestamp,note\n1,B,2024-01-02,"\n2,A,2024-01-01,"\n2,B,2024-01-02,y\n',
        'case\tnote\tactivity\n1\t"big\tA\n1\tx\tB\n2\tpipe 5"\tA\n2\tx\tB\n',
    ],
)
def test_two_stray_quotes_do_not_swallow_the_rows_between_them(write, text):
    assert "line 2: a stray quote" in refusal(write(text))
    assert traces(load(write(text), skip_bad_rows=True)[0]) == {"2": ["B"]}


def test_an_address_with_as_many_commas_as_a_row_is_one_field(write):
    address = "Ann\n1 Main St, Apt 2, Albany, NY"
    log, _ = load(write(f'case,activity,timestamp,to\n1,A,2024-01-01,"{address}"\n'))
    assert values(log.event_attributes) == {"to": ("string", [address])}


def test_a_databases_null_marker_is_no_value(write):
    log, account = load(write("case,activity,user\n1,A,\\N\n\\N,B,x\n"), skip_bad_rows=True)
    assert names(log.originator) == [None]
    assert account.bad_rows["reason"].to_pylist() == ["it has no case id"]
