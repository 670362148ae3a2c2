import csv
import io
import unicodedata
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from dashboard.hosting.memory import STORE
from dashboard.intake import read_table
from dashboard.intake.datasets import uploaded
from mlalgos import InputError

CLEAN = pd.DataFrame({"Größe": [1234.5, 2.5, -3.25, 40], "price": [10, 20.5, 30, 4000]})
TEXT = "Größe,price\n1234.5,10\n2.5,20.5\n-3.25,30\n40,4000\n"
GERMAN = "Größe;price\n1.234,5;10\n2,5;20,5\n-3,25;30\n40;4.000\n"


def read(text):
    return read_table(text.encode(), "file.csv")


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    return saved(book)


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


ROWS = [list(CLEAN), *CLEAN.to_numpy().tolist()]
SPELLINGS = {
    "clean": TEXT.encode(),
    "semicolons and decimal commas": GERMAN.encode(),
    "tabs": TEXT.replace(",", "\t").encode(),
    "spaces": TEXT.replace(",", "   ").encode(),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "Windows": GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": TEXT.replace("\n", "\r").encode(),
    "UTF-16": TEXT.replace(",", "\t").encode("utf-16"),
    "title": f"Our sales\n\n{TEXT}".encode(),
    "title with a comma": f"Sales, north\nExported:;today\n{GERMAN}".encode(),
    "title as wide as the table": f"Sales, north\n{TEXT}".encode(),
    "separator hint": f"sep=;\n{GERMAN}".encode(),
    "empty rows": TEXT.replace("\n", "\n\n,\n").encode(),
    "thousands": TEXT.replace("1234.5", '"1,234.5"').replace("4000", '"4,000"').encode(),
    "spaced thousands": GERMAN.replace("1.234", "1\u202f234").replace("4.000", "4 000").encode(),
    "money": TEXT.replace(",10", ",$10").replace("-3.25", "(3.25)").encode(),
    "padding and spare columns": TEXT.replace(",", " , ").replace("\n", ",,\n").encode(),
    "totals and a footnote": f"{TEXT}Total,4060.5\nSource: our own books\n".encode(),
    "header repeated": TEXT.replace("-3.25", "Größe,price\n-3.25").encode(),
    "units under the header": TEXT.replace("price\n", "price\nm²,(€)\n").encode(),
    "a unit in every cell": b"Gr\xf6\xdfe,price\n1234.5 m\xb2,10\n2.5 m\xb2,20.5\n-3.25m\xb2,30\n40 m\xb2,4000\n",
    "accents as two characters": unicodedata.normalize("NFD", TEXT).encode(),
    "code fence": f"```csv\n{TEXT}```\n".encode(),
    "Markdown table": "".join(
        f"| {row.replace(',', ' | ')} |\n" for row in TEXT.replace("e\n", "e\n--:,---\n").split()
    ).encode(),
    "typeset signs and digits": TEXT.replace("-3.25", "–3.25").replace("4000", "４０００").encode(),
    "workbook": workbook(ROWS),
    "workbook with a cover": workbook([["Read me"]], [["Our sales"], [], *([None, *row] for row in ROWS)]),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_clean_table(spelling):
    assert_frame_equal(read_table(SPELLINGS[spelling], "FILE.CSV"), CLEAN)


@pytest.mark.parametrize("text", ["1,5;2,5\n3,5;4\n", "1.5,2.5\n3.5,4", "A title\n1.5\t2.5\n3.5\t4\n"])
def test_without_a_header_no_example_is_lost(text):
    assert read(text).to_numpy().tolist() == [[1.5, 2.5], [3.5, 4]]


@pytest.mark.parametrize(("cell", "encoding"), [("−1.5", "utf-8"), ("-€1.5", "cp1252")])
@pytest.mark.parametrize("odd_rows", [1, 50])
def test_few_or_many_symbols_do_not_confuse_the_encoding(cell, encoding, odd_rows):
    text = "town,price\n" + f"Ames,{cell}\n" * odd_rows + "Des Moines,2\n" * 9
    assert read_table(text.encode(encoding), "file.csv")["price"][0] == -1.5


WORDS = [["average", "Hi, you"], ["none", "Win cash"], ["average", "See you"], ["none", "Call now"], ["average", "Ok"]]
LINES = "".join(f"{kind}\t{text}\n" for kind, text in WORDS)


@pytest.mark.parametrize(
    "text", [f"kind\ttext\n{LINES}", LINES, f"kind\ttext\n(label)\t[words]\n{LINES}", f"```\nkind\ttext\n{LINES}```"]
)
def test_a_table_of_words_keeps_every_example_and_gains_none(text):
    assert read(text).to_numpy().tolist() == WORDS


def test_between_tabs_a_quotation_mark_can_be_part_of_the_text():
    texts = ['"Hello', "Win", '"Soon" he said', "Ok"]
    assert read("kind\ttext\n" + "".join(f'"ham"\t{text}\n' for text in texts)).values.tolist() == [
        ["ham", text] for text in texts
    ]
    assert read('kind\ttext\nham\t"two\nlines"\nspam\tWin\n')["text"].tolist() == ["two\nlines", "Win"]


def test_a_minus_is_a_class_beside_a_plus_and_otherwise_a_gap():
    assert read("x,test,town\n1,+,Ames\n2,-,-\n3,+,Ames\n").isna().sum().tolist() == [0, 0, 1]


def test_a_unit_on_only_some_numbers_is_not_dropped():
    assert read("x,price\n1,300000\n2,5m\n3,200000\n")["price"].isna().tolist() == [False, True, False]
    assert read("x,length\n1,3 m\n2,50 cm\n3,2 m\n")["length"].tolist() == ["3 m", "50 cm", "2 m"]


def test_one_class_spelt_in_several_ways_is_one_class():
    dataset = uploaded("x,ok\n1,yes\n2,Yes\n3,Yes\n4,Yes.\n5,no\n6,Ｙｅｓ\n7,\n".encode(), "a.csv")
    assert (list(dataset.labels["ok"].categories), list(dataset.labels["ok"].codes)) == (
        ["no", "Yes"],
        [1, 1, 1, 1, 0, 1, -1],
    )
    assert dataset.notes[0] == "In “ok”, “yes” is read as “Yes”."


def test_years_can_be_column_names():
    assert list(read("town,2021,2022\nA,5,6.5\nB,7,9\n")) == ["town", "2021", "2022"]


def test_gaps_and_typing_slips_become_nan_and_only_slips_are_noted():
    table = read("x,y\n1,1o\n2,\n3,NA\n4,?\n5,inf\n6,1\n7,2\n8,3\n")
    assert table["y"].isna().tolist() == [True] * 5 + [False] * 3
    assert table.attrs["notes"] == ["“y” has 2 cells with no number, such as “1o”."]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("x,y\n1.234,1\n2.345,2\n", 1.234),
        ("x\ty\n1.234\t1\n2.345\t2\n", 1.234),
        ('x,y\n"1,234",1\n"2,345",2\n', 1234),
        ("x;y\n1,234;0,5\n2,345;2\n", 1.234),
        ("x;y\n1.234;0,5\n2.345;2\n", 1234),
        ("x;y\n1,234;0.5\n2,345;2\n", 1234),
        ("x;y\n1,234;1\n0,345;2\n", 1.234),
    ],
)
def test_three_digits_after_a_mark_are_read_by_the_rest_of_the_file(text, first):
    assert read(text)["x"][0] == first


def test_in_a_workbook_only_text_can_have_points_between_thousands():
    assert read_table(workbook([["x", "y"], ["3.750", "39,1"], ["4.250", "40,5"]]), "a.xlsx")["x"][0] == 3750
    assert read_table(workbook([["x", "y"], [3.755, "39,1"], [4.251, "40,5"]]), "a.xlsx")["x"][0] == 3.755


def far_apart(cell):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active[cell] = 1
    return saved(book)


def archive(**parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for name, megabytes in parts.items():
            with packed.open(name, "w") as part:
                for _ in range(megabytes):
                    part.write(b" " * 2**20)
    return file.getvalue()


REFUSALS = {
    "could be 1234": lambda: b"x;y\n1.234;1\n2.345;2\n",
    "has 3 cells": lambda: b"x,y\n1,2\n3,4,5\n6,7\n",
    "never closed": lambda: b'x,y,z\n1,2,3\n4,"5,6\n7,8,9\n',
    "is empty": lambda: b" \n\n",
    "no rows": lambda: b"x,y\n",
    "a PDF": lambda: b"%PDF-1.7 1,2",
    "not text": lambda: bytes(range(256)) * 9,
    "zip archive": lambda: archive(notes=1),
    "not an xlsx workbook that can be opened": lambda: workbook(ROWS)[:-50],
    "limit of 50 MB": lambda: b"1,2\n" * 14_000_000,
    "limit of 500,000": lambda: b"x,y\n" + b"1,2\n" * 500_001,
    "2,001 columns": lambda: b",".join([b"1"] * 2001),
    "over a million characters": lambda: b"1,2\n" * 300 + b"," * 1_000_001,
    "has 2,000 cells": lambda: b"x,y\n" + b"1,2\n" * 9000 + b"1," * 1999 + b"1",
    "16,384 columns": lambda: far_apart("XFD1048576"),
    "limit is 25,000,000": lambda: far_apart("ZZ400000"),
    "unpacks to more": lambda: archive(**{"xl/workbook.xml": 501}),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refusal_names_its_cause(cause):
    with pytest.raises(ValueError, match=cause):
        read_table(REFUSALS[cause](), "file.csv")


def test_a_small_workbook_that_would_fill_the_memory_is_refused_before_it_is_opened(monkeypatch):
    monkeypatch.setattr(STORE, "budget", STORE.leased + 100 * 2**20)
    with pytest.raises(ValueError, match="needs about 610 MB"):
        read_table(far_apart("AX400000"), "file.xlsx")


def test_a_file_of_another_kind_is_named():
    with pytest.raises(ValueError, match=r"a \.docx file"):
        read_table(b"x,y\n1,2\n", "essay.docx")


def test_the_limits_themselves_are_allowed():
    assert read("x,y\n" + "1,2\n" * 500_000).shape == (500_000, 2)
    assert read(",".join(["1"] * 2000)).shape == (1, 2000)


@given(
    st.integers(0, 10_000),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), (",", ",")]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.booleans(),
)
def test_what_pandas_writes_is_read_back(seed, marks, quoting, header):
    rng = np.random.default_rng(seed)
    shape = rng.integers(2, 8, size=2)
    table = pd.DataFrame(rng.normal(size=shape) * 10.0 ** rng.integers(-9, 9, size=shape)).add_prefix("x")
    text = table.to_csv(sep=marks[0], decimal=marks[1], quoting=quoting, header=header, index=False)
    assert read(text).to_numpy().tolist() == table.to_numpy().tolist()


@given(
    st.lists(st.tuples(st.integers(-9, 9), st.text('ab ,;\t|"\né=', max_size=6)), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
)
def test_any_text_in_quotes_is_read_back_beside_its_number(rows, separator):
    rows = [[float(number), f"<{text}>"] for number, text in rows]
    text = pd.DataFrame(rows, columns=["x", "text"]).to_csv(sep=separator, index=False, quoting=csv.QUOTE_NONNUMERIC)
    assert read(text).to_numpy().tolist() == rows


@given(st.text(alphabet='0123,;.\t\n\n "-exa', max_size=60) | st.binary(max_size=40).map(bytes.hex))
def test_any_text_gives_a_table_or_a_plain_message(text):
    try:
        assert len(uploaded(text.encode(), "a.csv").whole) > 0
    except InputError as error:
        assert str(error).endswith(".")  # noqa: PT017


def test_unusable_columns_are_set_aside_by_name():
    text = ",ID,town,sold,year,x,x\n0,7,Ames,1/2/2024,2024,1,5\n1,9,Boone,3 Feb 2024,2024,2,3\n"
    dataset = uploaded(text.encode(), "a.csv")
    assert list(dataset.table) == ["x", "x (2)"]
    assert dataset.notes == (
        "Set aside: Unnamed 1, ID (an ID); town (text, except as classes); sold (dates); year (constant).",
    )


def test_numbers_whose_squares_no_lesson_could_hold_are_set_aside():
    dataset = uploaded(b"huge,tiny,big,small\n1e200,1e-200,1e30,1e-18\n1,0,1,2e-18\n", "a.csv")
    assert list(dataset.table) == ["big", "small"]
    assert "huge, tiny (numbers too large or too small" in dataset.notes[0]


def test_a_file_is_known_by_its_content():
    keys = [uploaded(text.encode(), "a.csv").key for text in (TEXT, TEXT, TEXT.replace("30", "31"))]
    assert keys[0] == keys[1] != keys[2]
