import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from amodal.common.errors import InputError
from amodal.common.tables import read_table, table_bytes


def read(tmp_path, content):
    return read_table(tmp_path / "t.csv", ["name", "size_cm"], content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "name,size_cm\nbär,1.5\n007,1234.5\n",
        "sep=;\r\nName;Size cm;\r\n;;\r\nbär;1,5;\r\n007;1.234,5;\r\n",
        'A title\r\rsize_cm\tNAME\r1.5\t"bär"\r1,234.5\t007',
        ' "name", "size_cm"\nbär , "1,5"\n007, 1.2345E3\n\n',
    ],
)
def test_the_same_table_however_it_was_saved(tmp_path, text, encoding):
    table = read(tmp_path, text.encode(encoding))
    assert table.frame["name"].tolist() == ["bär", "007"]
    assert table.numbers("size_cm").tolist() == [1.5, 1234.5]


def test_valid_utf8_is_never_taken_for_another_encoding(tmp_path):
    table = read(tmp_path, "name,size_cm\n0,0\n2250.5,1.5\né,−1000\n".encode())
    assert (table.frame["name"][4], table.numbers("size_cm")[-1]) == ("é", -1000)


def test_other_cells_settle_a_decimal_comma(tmp_path):
    table = read(tmp_path, b"name;size_cm\na;1,234\nb;0,5\nc;2.000\n")
    assert table.numbers("size_cm").tolist() == [1.234, 0.5, 2000]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"name;size_cm\na;1,234\n", "line 2: size_cm '1,234' could be a decimal or thousands"),
        (b"name,size_cm\na,1\n\nb,1,5\n", "line 4: 3 cells under a header of 2"),
        (b"name,size_cm\na,inf\n", "line 2: size_cm 'inf' is not a number"),
        (b"name,size_cm\na\n", "line 2: size_cm '' is not a number"),
        (b'name,size_cm\n"a,1\n', "quote marks"),
        (b"name,size_cm,Name\n", "two columns are called 'name'"),
        (b"name,size\n", "no header row has the column size_cm"),
        (b"", "no header row"),
        (b"PK\x03\x04 a workbook", "Save it as CSV"),
    ],
)
def test_a_fault_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content).numbers("size_cm")


@given(
    st.text("=+-@'\",;a1é\n ", min_size=1).filter(lambda text: text == text.strip()),
    st.floats(allow_nan=False, allow_infinity=False),
)
def test_text_stays_text_and_numbers_come_back_exactly(name, size):
    content = table_bytes(pd.DataFrame({"name": [name], "size_cm": [size]}))
    assert content.split(b"\n", 1)[1].lstrip(b'"')[:1] not in b"=+-@"
    table = read_table("t.csv", ["name"], content)
    assert (table.frame["name"].item(), table.numbers("size_cm").item()) == (name, size)
