import numpy as np
import pytest
from figures import ELLIPSE, FIGURES, STAR, assert_well_formed, miss
from scipy.io import savemat

from amodal.stimuli.geometry import as_complex, as_points
from amodal.stimuli.importing.found import NoOutline, Options
from amodal.stimuli.importing.reading import read_file
from amodal.stimuli.spacing import even_dots


def cell(items, shape=-1):
    array = np.empty(len(items), object)
    for index, item in enumerate(items):
        array[index] = item
    return array.reshape(shape)


def text(header="", separator=",", mark=".", encoding="utf-8"):
    def write(path, points):
        rows = (separator.join(f"{v:.6f}".replace(".", mark) for v in row) for row in points)
        path.write_text(header + "\n".join(rows), encoding)

    return write


SINGLE = {
    "header.csv": text("X,Y\n"),
    "bare.csv": text(),
    "padded.csv": text(separator=", "),
    "european.csv": text("Outline 1 of 2\n\nx;y\n", ";", ","),
    "bare european.csv": text("", ";", ","),
    "spaces.txt": text("% contour 1\n720\n", "   "),
    "spaces and commas.txt": text("x y\n", " ", ","),
    "unicode.tsv": text("", "\t", encoding="utf-16"),
    "y first.txt": lambda f, p: np.savetxt(f, p[:, ::-1], header="y x"),
    "rows.dat": lambda f, p: np.savetxt(f, p.T),
    "commented.csv": lambda f, p: np.savetxt(f, p, delimiter=",", header="x,y"),
    "complex.txt": lambda f, p: np.savetxt(f, as_complex(p)),
    "clockwise and closed.npy": lambda f, p: np.save(f, np.vstack([p, p[:1]])[::-1]),
    "rows.npy": lambda f, p: np.save(f, p.T),
    "complex.npy": lambda f, p: np.save(f, as_complex(p)),
    "opencv.npy": lambda f, p: np.save(f, (p * 9000 + 9000).astype(np.uint16)[:, None]),
    "records.npy": lambda f, p: np.save(f, np.rec.fromarrays(p.T, names="x,y")),
    "pair.npz": lambda f, p: np.savez(f, x=p[:, 0], y=p[:, 1]),
    "real.mat": lambda f, p: savemat(f, {"p": p, "title": "a", "box": np.eye(2), "n": 3}),
    "version 4.mat": lambda f, p: savemat(f, {"p": p.T}, format="4"),
    "complex.mat": lambda f, p: savemat(f, {"z": as_complex(p)}, do_compression=True),
    "struct.mat": lambda f, p: savemat(f, {"s": {"X": p[:, 0], "Y": p[:, 1]}}),
    "nested.mat": lambda f, p: savemat(f, {"s": {"inner": cell([{"contour": p}])}}),
}


def assert_are(found, truths):
    assert len(found) == len(truths)
    for each, truth in zip(found, truths, strict=True):
        assert each.points is not None, each.remark
        (dots,) = even_dots([each.points], 120)
        assert_well_formed(dots)
        assert miss(dots, truth) < 0.005


@pytest.mark.parametrize("figure", FIGURES)
@pytest.mark.parametrize("name", SINGLE)
def test_coordinates_come_back_within_half_a_percent(tmp_path, figure, name):
    SINGLE[name](tmp_path / name, FIGURES[figure])
    assert_are(read_file(Options(), tmp_path / name), [FIGURES[figure]])


THREE = as_points(np.outer([1, 1j, 2 + 1j], as_complex(ELLIPSE[::6])))
RAGGED = [ELLIPSE, STAR, THREE[1], THREE[2]]
GAP = np.full((1, 2), np.nan)


@pytest.mark.parametrize(
    ("content", "truths"),
    [
        (THREE, THREE),
        (THREE.transpose(1, 2, 0), THREE),
        (THREE.transpose(2, 1, 0), THREE),
        (THREE[:2], THREE[:2]),
        (THREE[:2].transpose(1, 2, 0), THREE[:2]),
        (as_complex(THREE), THREE),
        (as_complex(THREE).T, THREE),
        (as_complex(THREE[:2]).T, THREE[:2]),
        ({"x": THREE[..., 0].T, "y": THREE[..., 1].T}, THREE),
        ({"x": cell([p[:, 0] for p in RAGGED]), "y": cell([p[:, 1] for p in RAGGED])}, RAGGED),
        (cell(RAGGED), RAGGED),
        (cell([as_complex(p) for p in RAGGED], (2, 2)).T, RAGGED),
        (np.vstack([ELLIPSE, GAP, STAR, GAP]), [ELLIPSE, STAR]),
    ],
)
def test_a_matlab_file_may_hold_many_shapes(tmp_path, content, truths):
    savemat(tmp_path / "a.mat", {"shapes": content})
    found = read_file(Options(), tmp_path / "a.mat")
    assert_are(found, truths)
    assert [each.place for each in found] == [f"shapes {i + 1}" for i in range(len(truths))]


def test_a_struct_array_names_its_shapes_and_a_bad_one_stops_no_other(tmp_path):
    rows = [("bow", STAR[[0, 4, 8, 2, 6]]), ("star", STAR)]
    savemat(tmp_path / "a.mat", {"s": np.array(rows, [("name", object), ("points", object)])})
    bow, star = read_file(Options(), tmp_path / "a.mat")
    assert (bow.points, bow.place, star.name) == (None, "s 1 points", "star")
    assert "crosses or touches itself" in bow.remark


def test_pixel_coordinates_are_turned_upright_on_request(tmp_path):
    np.save(tmp_path / "a.npy", STAR * [1, -1])
    assert_are(read_file(Options(axes="y-down"), tmp_path / "a.npy"), [STAR])


@pytest.mark.parametrize(
    ("name", "write", "reason"),
    [
        ("a.npy", lambda f: np.save(f, ELLIPSE[:400]), "open curve"),
        ("a.npy", lambda f: np.save(f, cell(RAGGED)), "pickled"),
        ("a.npy", lambda f: np.save(f, np.vstack([STAR, [[np.inf, 0]]])), "infinite"),
        ("a.npy", lambda f: np.save(f, np.insert(ELLIPSE, 300, [0, np.nan], axis=0)), "missing"),
        ("a.npz", lambda f: f.write_text("rubbish"), "damaged"),
        ("a.mat", lambda f: f.write_text("rubbish" * 99), "damaged"),
        ("a.mat", lambda f: f.write_bytes(b"MATLAB 7.3".ljust(124) + b"\0\2IM"), "'-v7'"),
        ("a.txt", lambda f: f.write_text("0 0\n1 0\n1 l\n0 1"), "line 3: 'l' is not a number"),
        ("a.txt", lambda f: f.write_text("O 0\n1 0\n1 1\n0 1"), "line 1: 'O' is not a number"),
        ("a.txt", lambda f: f.write_text("0 0\n1 0\n1\n0 1"), "line 3: it needs 2 values"),
        ("a.txt", lambda f: f.write_text("1 0 0\n1 1 0\n1 0 1"), "3 columns and no header"),
        *(
            ("a.csv", lambda f, cell=cell: f.write_text(f"{cell},0\n1,0\n1,1\n0,1"), "line 1: ")
            for cell in ("", "NaN", "inf", "#DIV/0!", "about 3")
        ),
        ("a.csv", lambda f: f.write_text(""), "empty"),
    ],
)
def test_bad_coordinates_are_refused_with_their_reason(tmp_path, name, write, reason):
    write(tmp_path / name)
    (found,) = read_file(Options(), tmp_path / name)
    assert found.points is None and reason in found.remark


def test_prose_is_not_taken_for_coordinates(tmp_path):
    (tmp_path / "a.txt").write_text("A crow.\n2 legs, 2 wings\n1 beak")
    assert isinstance(read_file(Options(), tmp_path / "a.txt"), NoOutline)
