"""Tables of coordinates, as other programs write them."""

import numpy as np
import pandas as pd
import pytest
from figures import ELLIPSE, F_PX, STAR, F, assert_exactly, refusal
from hypothesis import given, settings
from hypothesis import strategies as st

from amodal.stimuli.importing.collect import import_shapes
from amodal.stimuli.importing.credits import given_notes
from amodal.stimuli.importing.found import Options
from amodal.stimuli.importing.reading import read_file

OVAL = (ELLIPSE[::30] * 100 + 300).round(2)


def read(folder, text, name="a.csv", encoding="utf-8", **options):
    (folder / name).write_bytes(text.encode(encoding))
    return read_file(Options(**options), folder / name)


def rows(points, form="{x:g},{y:g}", start=0):
    return "".join(form.format(x=x, y=y, i=i) + "\n" for i, (x, y) in enumerate(points, start))


def frame(points, names=None):
    return pd.DataFrame(points, columns=names)


WRITTEN = {
    "pandas": lambda p: frame(p).to_csv(),
    "pandas without index": lambda p: frame(p).to_csv(index=False),
    "pandas under a title": lambda p: "My outline\n" + frame(p).to_csv(index=False),
    "pandas without header": lambda p: frame(p).to_csv(header=False),
    "pandas with names": lambda p: frame(p, ["x", "y"]).to_csv(),
    "pandas in German": lambda p: frame(p).to_csv(sep=";", decimal=",", index=False),
    "pandas with tabs": lambda p: frame(p).to_csv(sep="\t"),
    "pandas printed": lambda p: frame(p, ["x", "y"]).to_string(),
    "pandas printed bare": lambda p: frame(p).to_string(),
    "pandas in rows": lambda p: frame(p).T.to_csv(),
    "pandas in rows without index": lambda p: frame(p).T.to_csv(index=False),
    "pandas in named rows": lambda p: frame(p[:, ::-1], ["y", "x"]).T.to_csv(),
    "pandas filtered": lambda p: frame(p).set_axis(np.arange(len(p)) * 3 + 7).to_csv(),
    "R write.csv": lambda p: '"","V1","V2"\n' + rows(p, '"{i}",{x:g},{y:g}', 1),
    "R write.csv2": lambda p: '"";"V1";"V2"\n' + rows(p, '"{i}";{x:g};{y:g}', 1).replace(".", ","),
    "R write.table": lambda p: '"V1" "V2"\n' + rows(p, '"{i}" {x:g} {y:g}', 1),
    "R write.table with names": lambda p: '"y" "x"\n' + rows(p, '"{i}" {y:g} {x:g}', 1),
    "R write.table with tabs": lambda p: "x\ty\n" + rows(p, "{i}\t{x:g}\t{y:g}", 1),
    "MATLAB writetable": lambda p: "Var1,Var2\n" + rows(p),
    "MATLAB writetable of a matrix": lambda p: "p_1,p_2\n" + rows(p),
    "MATLAB save -ascii": lambda p: rows(p, "   {x:.7e}  {y:.7e}"),
    "MATLAB complex row": lambda p: rows(p, "{x:g}{y:+g}i").strip().replace("\n", ","),
    "complex under a title": lambda p: "My shape\n" + rows(p, "{x:g}{y:+g}i"),
    "ImageJ": lambda p: " ,Label,Area,X,Y\n" + rows(p, "{i},a.tif,0,{x:g},{y:g}", 1),
    "no-break spaces": lambda p: rows(p, "{x:g}\u00a0{y:g}"),
    "named points": lambda p: "label,x,y\n" + rows(p, "p{i},{x:g},{y:g}"),
    "units, y first": lambda p: "Y (mm),X (mm)\n" + rows(p, "{y:g},{x:g}"),
    "suffixes, y first": lambda p: "t,pos_y,pos_x\n" + rows(p, "{i},{y:g},{x:g}"),
    "a comment names y first": lambda p: "# y x\n" + rows(p, "{y:g},{x:g}"),
    "rows and columns": lambda p: "row,col\n" + rows(p * [1, -1], "{y:g},{x:g}"),
    "napari": lambda p: (
        "index,shape-type,vertex-index,axis-0,axis-1\n"
        + rows(p * [1, -1], "0,polygon,{i},{y:g},{x:g}")
    ),
    "a title with y and x": lambda p: "Plot of y against x\n" + rows(p, "{x:g} {y:g}"),
    "a title that ends in y and x": lambda p: "Plot of y against x\n" + rows(p),
    "a title with y and x over a header": lambda p: "y x plot\nx y\n" + rows(p, "{x:g} {y:g}"),
    "a title with a number and tabs": lambda p: "Horse\t12\n" + rows(p, "{x:g}\t{y:g}"),
    "a title with a date": lambda p: "Horse 12, 3 May 2024\n" + rows(p),
    "quoted decimal commas": lambda p: (
        rows(p, '"{x:g}";"{y:g}"').replace(".", ",").replace(";", ",")
    ),
    "bars": lambda p: rows(p, "{x:g}|{y:g}"),
}


@pytest.mark.parametrize("truth", [F, OVAL], ids=["F", "oval"])
@pytest.mark.parametrize("form", WRITTEN)
def test_a_table_as_its_program_writes_it(tmp_path, form, truth):
    assert_exactly(read(tmp_path, WRITTEN[form](truth)), truth)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    st.sampled_from([",", ";", "\t", " ", "|"]),
    st.booleans(),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["", "Häuser\n", "Outline 1 of 2\n\n", "# made in 2024\n", "24\n"]),
    st.sampled_from([None, ["x", "y"], ["V1", "V2"], ["X_px", "Y_px"]]),
    st.booleans(),
    st.booleans(),
)
def test_no_way_of_saving_changes_the_outline(
    tmp_path_factory, separator, comma, encoding, end, title, names, header, index
):
    text = frame(OVAL, names).to_csv(
        sep=separator, decimal=".,"[comma], header=header, index=index, lineterminator="\n"
    )
    folder = tmp_path_factory.mktemp("table")
    assert_exactly(read(folder, (title + text).replace("\n", end), encoding=encoding), OVAL)


@pytest.mark.parametrize("first", ["0,1", "0.00,1.00", "24,2"])
def test_a_header_of_numbers_far_from_a_contour_is_no_point(tmp_path, first):
    assert_exactly(read(tmp_path, f"{first}\n{rows(OVAL.round())}"), OVAL.round())


def test_a_contour_may_begin_at_the_point_0_1(tmp_path):
    turn = np.arange(20) * np.pi / 10
    circle = np.column_stack([np.sin(turn), np.cos(turn)]).round(4)
    square = np.array([[0, 1], [0, 0], [1, 0], [1, 1]])
    for truth in (circle, square, np.vstack([[0, 1], F[[0, 9]], [-5, -200], [0, 1]])):
        assert_exactly(read(tmp_path, rows(truth)), truth)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("0,1\n" + rows(F), "line 1: '0 1' could be a header or a point"),
        ("10,2\n" + rows(F), "could be a header or a point"),
        ("2024,5\n" + rows(OVAL), "could be a header or a point"),
        ("x1,y1,x2,y2,x3,y3\n0,0,1,0,1,1\n0,1,2,3,4,0\n", "one point a row"),
        (rows(OVAL, "{x:g},{y:g},0"), "3 columns and no header"),
        ("Title\n\nx,y\n0,0\n1,l\n1,1", "line 5: y 'l' is not a number"),
        ("\0".join("x,y\n" + rows(F)), "save it as CSV UTF-8"),
    ],
    ids=range(7),
)
def test_an_ambiguous_table_is_refused_with_its_mend(tmp_path, text, reason):
    assert reason in refusal(read(tmp_path, text))


def test_a_row_of_sums_is_named(tmp_path):
    (found,) = read(tmp_path, f"x,y\n{rows(OVAL[4:])}{rows(OVAL[:4])}7200,7200\n")
    assert "(7200, 7200) lies far from the rest" in found.remark


def two(form, header="", between=""):
    return header + between.join(
        rows(points, form.replace("ID", str(k))) for k, points in enumerate((F, OVAL), start=1)
    )


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (two("ID,{i},{x:g},{y:g}", "specimen_id,coord_id,x,y\n"), ["a 1", "a 2"]),
        (two("horse,ID,{x:g},{y:g}", "label,id,x,y\n"), ["a 1", "a 2"]),
        (two("{x:g},{y:g},leafID", "x,y,Blatt\n"), ["leaf1", "leaf2"]),
        (two("ID,ID5,{x:g},{y:g}", "ObjectID,object_area,x,y\n"), ["a 1", "a 2"]),
        (two("sID,{x:g},{y:g}", "name,x,y\n"), ["s1", "s2"]),
        (two("{i},{x:g},{y:g}", "point,x,y\n"), ["", ""]),
        (two("{i},{x:g},{y:g}", ",x,y\n"), ["", ""]),
        (two("ID,{x:g},{y:g}"), ["a 1", "a 2"]),
        (two("leafID {x:g} {y:g}"), ["leaf1", "leaf2"]),
        (two("ID,{i},{x:g},{y:g}", "0,1,2,3\n"), ["a 1", "a 2"]),
        (two("{x:g} {y:g}", between="\n"), ["", ""]),
        (two("{x:g},{y:g}", between="NA,NA\n"), ["", ""]),
        (two("{x:g},{y:g}", "x,y\n", between="NaN,NaN\n"), ["", ""]),
        (rows([*F, F[0], *OVAL, OVAL[0]]), ["", ""]),
    ],
    ids=range(14),
)
def test_a_table_may_hold_several_outlines(tmp_path, text, names):
    found = read(tmp_path, text)
    assert_exactly(found, F, OVAL)
    assert [each.name for each in found] == names
    assert len({each.place for each in found}) == 2


@pytest.mark.parametrize("column", ["segment_id", "visible"])
def test_stretches_of_one_outline_stay_together(tmp_path, column):
    table = frame(OVAL, ["x", "y"]).assign(**{column: np.arange(24) // 8})
    assert_exactly(read(tmp_path, table.to_csv()), OVAL)
    assert_exactly(read(tmp_path, "\n".join(map(rows, np.split(OVAL, 3)))), OVAL)


def test_a_shape_file_keeps_its_names_and_notes(tmp_path):
    text = "shape,x,y,credit\n" + rows(F - 500, '# 1,{x:g},{y:g},"A\n# B"')
    (found,) = read(tmp_path, text)
    assert (found.name, found.notes) == ("# 1", {"credit": "A\n# B"})


def test_the_axes_are_as_the_user_says(tmp_path):
    assert_exactly(read(tmp_path, rows(F_PX[:, ::-1]), axes="row-column"), F)
    assert_exactly(read(tmp_path, "x,y\n" + rows(F_PX), axes="y-down"), F)


def test_each_sheet_of_a_workbook_is_read(tmp_path):
    star = (STAR * 8).round() / 8  # such as 1.125, which text could mean as thousands
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        frame(F).to_excel(book, sheet_name="f")
        frame(star + 2, ["x", "y"]).to_excel(book, sheet_name="star", startrow=2, startcol=1)
        frame([["Drawn in May"]], ["Notes"]).to_excel(book, sheet_name="notes", index=False)
    found = read_file(Options(), tmp_path / "a.xlsx")
    assert_exactly(found, F, star + 2)
    assert [each.place for each in found] == ["f", "star"]


def test_names_in_an_unstated_encoding_get_a_remark(tmp_path):
    text = "shape,x,y\n" + rows(F, "лист,{x:g},{y:g}")
    assert "save it as CSV UTF-8" in read(tmp_path, text, encoding="cp1251")[0].remark
    assert read(tmp_path, text, encoding="utf-16")[0].remark == ""
    (tmp_path / "credits.csv").write_bytes("file,credit\na,Иванов".encode("cp1251"))
    assert "save it as CSV UTF-8" in given_notes({tmp_path / "a.csv": tmp_path})[1][0]


def test_credits_from_a_workbook_that_is_still_open(tmp_path):
    (tmp_path / "my f.csv").write_text(rows(F))
    (tmp_path / "~$credits.xlsx").write_text("Excel's lock")
    table = {"File": ["my\u00a0f"], "Author": ["Zoë"], "Licence": ["NA"]}
    pd.DataFrame(table).to_excel(tmp_path / "credits.xlsx")
    result = import_shapes([tmp_path], 120, Options(licence="CC0"))
    (shape,) = result.outlines
    assert (shape.notes["credit"], shape.notes["licence"], result.refused) == ("Zoë", "CC0", [])
