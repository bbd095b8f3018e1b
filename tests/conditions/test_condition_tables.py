"""Conditions as spreadsheets, pandas and R save them."""

import datetime
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
from openpyxl import Workbook

from amodal.common.errors import InputError
from amodal.conditions.loading import load_config

HEADER = ["shapes", "gap_percent", "trials", "shape_class"]
ROWS = [["natural", 12.125, 4, "wild bêtes"], ["natural", 29, 2, "wild bêtes"]]
FRAME = pd.DataFrame(ROWS, columns=HEADER)


def load(path, more=""):
    path.with_name("config.yaml").write_text(f"conditions: {path.name}\n{more}")
    return [
        list(c.model_dump().values())[: 4 if hasattr(c, "shapes") else None]
        for c in load_config(path.with_name("config.yaml")).conditions
    ]


def workbook(path, change=lambda sheet: None):
    book = Workbook()
    for row in (HEADER, *ROWS):
        book.active.append(row)
    change(book.active)
    book.save(path)
    return path


def percent_format(sheet):
    for row in (2, 3):
        sheet.cell(row, 2).value /= 100
        sheet.cell(row, 2).number_format = "0%"


def percent_as_unit(sheet):
    sheet["B2"].number_format, sheet["B3"].number_format = '0" %"', "0\\%"


def titled(sheet):
    sheet.move_range("A1:D3", rows=2, cols=1)
    sheet["B1"] = "My study; second try"
    sheet.merge_cells("B1:E1")


def other_sheets(sheet):
    sheet.parent.copy_worksheet(sheet).sheet_state = "hidden"
    sheet.parent.create_sheet("Read me", 0)["A1"] = "The trials are on the next sheet"


@pytest.mark.parametrize(
    "change",
    [
        lambda sheet: None,
        percent_format,
        percent_as_unit,
        titled,
        other_sheets,
        lambda sheet: sheet.merge_cells("D2:D3"),
        lambda sheet: sheet.cell(3, 2, "29,0"),
    ],
)
def test_conditions_from_a_workbook(tmp_path, change):
    assert load(workbook(tmp_path / "c.xlsx", change)) == ROWS


def rewritten(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in content for content in parts.values())
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content.replace(old, new))
    return path


def test_a_formula_gives_its_value_and_a_wrong_size_loses_no_row(tmp_path):
    path = rewritten(workbook(tmp_path / "c.xlsx"), b"<v>4</v>", b"<f>C3*2</f><v>4</v>")
    assert load(rewritten(path, b'ref="A1:D3"', b'ref="A1:D2"')) == ROWS


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s: s.cell(3, 2, datetime.date(2024, 5, 12)), "line 3: `gap_percent: 2024-05-12"),
        (lambda s: s.cell(2, 4, "=A2"), "cell D2: its formula was never calculated"),
        (lambda s: s.parent.copy_worksheet(s), "'Sheet' and 'Sheet Copy' each hold such a table"),
        (lambda s: s.cell(1, 3, "n"), "no header row has the column trials"),
        (lambda s: [s.cell(row, 16_000, 1) for row in range(4, 40)], "limit of 500000 cells"),
    ],
)
def test_a_workbooks_fault_is_named(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        load(workbook(tmp_path / "c.xlsx", change))


def test_a_damaged_or_swollen_workbook_is_refused(tmp_path):
    path = workbook(tmp_path / "c.xlsx")
    with pytest.raises(InputError, match="limit of 20 MB"):
        load(rewritten(path, b"<sheetData>", b"<sheetData>" + b" " * 21 * 2**20))
    path.write_bytes(path.read_bytes()[:999])
    with pytest.raises(InputError, match="damaged"):
        load(path)


R_TABLE = (
    '"shapes" "gap_percent" "trials" "shape_class"\n'
    '"1" "natural" 12.125 4 "wild bêtes"\n"2" "natural" 29 2 "wild bêtes"\n'
)


@pytest.mark.parametrize(
    "text",
    [
        FRAME.to_csv(),
        FRAME.reset_index(names="Unnamed: 0").to_csv(),
        FRAME.to_csv(sep=";", decimal=","),  # 29,0 shows that 12,125 is no twelve thousand
        R_TABLE,
        R_TABLE.replace('" ', '",').replace("5 4 ", "5,4,").replace("9 2 ", "9,2,"),
    ],
)
def test_conditions_from_pandas_and_r(tmp_path, text):
    (tmp_path / "c.csv").write_text(text, "utf-8", newline="")
    assert load(tmp_path / "c.csv") == ROWS


def test_a_missing_number_from_r_or_matlab_is_an_empty_cell(tmp_path):
    (tmp_path / "c.csv").write_text("trials,curvature_per_deg,standard_ms\n9,0,NA\n9,0.05,NaN\n")
    assert load(tmp_path / "c.csv", "task: motion") == [[9, 0, 1, 0, None], [9, 0.05, 1, 0, None]]


def test_a_thousand_with_a_point_is_never_one_trial(tmp_path):
    path = tmp_path / "c.csv"
    path.write_text("trials;curvature_per_deg\n1.000;0,05\n")
    assert load(path, "task: motion")[0][:2] == [1000, 0.05]
    path.write_text("trials;curvature_per_deg\n1.000;0\n")
    with pytest.raises(InputError, match="could be 1 or 1000"):
        load(path, "task: motion")


def test_a_config_without_a_workbook_does_not_load_its_library(repo):
    code = (
        "import sys; from amodal.conditions.loading import load_config; load_config('config.yaml');"
        "print('openpyxl' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=repo).strip() == b"False"
