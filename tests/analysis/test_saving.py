"""A report's figures, against matplotlib's own saving, and the process that draws them ahead."""

import io
import os
import re
import subprocess
import sys
import time
import zlib
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from fontTools.ttLib import TTFont
from matplotlib.font_manager import findfont, get_font
from matplotlib.markers import MarkerStyle
from PIL import Image

from amodal.analysis import plots
from amodal.analysis.report import helper, saving, style
from amodal.analysis.report.helper import Helper
from amodal.analysis.report.page import Plot, Section, drawing_ahead, write_page
from amodal.analysis.report.style import legend, looks, panels, render, styled

SHARES = pd.DataFrame({"model": ["linear"], "share": 0.5, "share_low": 0.4, "share_high": 0.7})


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(helper, "cpu_count", lambda: 2)


@styled
def example():
    figure, axes = panels(3, 2, sharey=True)
    for scale, panel in zip([1, 1e3, 1e-2], axes, strict=True):
        panel.plot(scale * np.arange(5), np.arange(5) ** 3)
        panel.set(title="Жук λ", xlabel="first", ylabel="second")
    legend(figure, looks(["linear", "a long name of a model"]))
    return figure


def test_the_png_has_the_pixels_and_the_resolution_that_matplotlib_saves():
    plain = io.BytesIO()
    styled(example().savefig)(plain, format="png")
    found, expected = Image.open(io.BytesIO(render(example())["png"])), Image.open(plain)
    np.testing.assert_array_equal(found, expected.convert("RGB"))
    assert found.info["dpi"] == expected.info["dpi"]


@pytest.mark.parametrize("name", ["a class with a long name " * 5, "NO_SPACES_AT_ALL" * 6])
def test_long_names_are_whole_and_neither_overlap_nor_leave_the_figure(name):
    figure, axes = styled(panels)(4, 2)
    for panel in axes:
        panel.set_title(name)
    heading = figure.suptitle(name)
    styled(legend)(figure, looks(["a", name, "b", "c", "d", "e", "f", "g"]))
    render(figure, "Pilot data")
    assert {"".join(panel.get_title().split()) for panel in axes} == {name.replace(" ", "")}
    parts = [heading, *figure.legends, *axes, *(panel.title for panel in axes)]
    boxes = [part.get_window_extent() for part in parts]
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_the_pdf_has_text_in_a_truetype_font_and_is_the_same_each_time():
    first, second = (render(example())["pdf"] for _ in range(2))
    assert first == second
    assert b"/FontFile2" in first and b"/ToUnicode" in first and b"/Type3" not in first


def marks_in(pdf):
    """Where the page's markers stand, by following its translations."""
    streams = re.findall(rb"stream\n(.*?)\nendstream", pdf, re.DOTALL)
    words, places, found = zlib.decompress(streams[0]).split(), [np.zeros(2)], []
    for i, word in enumerate(words):
        if word in (b"q", b"Q"):
            places = [*places, places[-1]] if word == b"q" else places[:-1]
        elif word == b"cm":
            places[-1] = places[-1] + [float(number) for number in words[i - 2 : i]]
        elif word == b"Do":
            found.append([int(words[i - 1].removeprefix(b"/M")), *places[-1]])
    return np.array(found)


def test_the_pdf_has_its_markers_where_matplotlib_puts_them():
    @styled
    def dotted():
        figure, (panel,) = panels(1)
        figure.set_layout_engine(None)
        dots = np.random.default_rng(0).normal(size=(2, 200))
        dots[:, 5], dots[0, 9] = np.nan, 1e6
        panel.plot(*dots, "o", *dots[:, :20] / 2, "^")
        panel.set(xlim=(-2, 2), ylim=(-2, 2))
        return figure

    plain = io.BytesIO()
    styled(dotted().savefig)(plain, format="pdf")
    found, expected = marks_in(render(dotted())["pdf"]), marks_in(plain.getvalue())
    assert len(expected) > 200
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_every_systems_mark_shows_without_an_edge():
    every = looks([*style._LOOKS, *"abcdefgh"])
    assert {look.marker for look in every.values()} <= set(MarkerStyle.filled_markers)


def test_the_shared_font_has_the_outlines_of_usual_and_unusual_characters():
    path = findfont("DejaVu Sans")
    wanted = [get_font(path).get_char_index(ord(character)) for character in "a−Ж"]
    with saving._shared_subset(path, wanted) as subset, TTFont(path) as whole:
        for index in wanted:
            found, expected = (
                font["glyf"][font.getGlyphName(i)].getCoordinates(font["glyf"])[0]
                for font, i in ((subset.font, subset.glyph_index_map[index]), (whole, index))
            )
            assert list(found) == list(expected) != []


def finished(own, key):
    own._jobs[key].result(60)
    return own.take(key)


def test_the_helper_is_another_process_that_outlives_a_failed_job_and_ends_with_its_block():
    with Helper("os:getpid") as own:
        for key, job in enumerate([partial(int, "x"), partial(print, "noise"), os.getpid]):
            own.offer(key, job)
        own.offer("cannot be pickled", lambda: 1)
        assert finished(own, 2) not in (None, os.getpid())
        assert own.take(0) is own.take("cannot be pickled") is None
    assert own._process.poll() is not None


def test_jobs_are_shared_out_so_that_each_is_done_once():
    with Helper("os:getpid") as own:
        own.offer("done", os.getpid)
        own._jobs["done"].result(60)
        own.offer("busy", partial(time.sleep, 60))
        own.offer("waiting", os.getpid)
        while not own._jobs["busy"].running():
            time.sleep(0.01)
        order = list(own.shared_out(["busy", "waiting", "done", "never offered"]))
        assert order == ["never offered", "waiting", "done", "busy"]
        assert own.take("waiting") is None and own.take("done") not in (None, os.getpid())


def test_a_helper_that_dies_leaves_its_jobs_to_the_caller():
    with Helper("os:getpid") as own:
        own.offer(0, partial(os._exit, 1))
        own.offer(1, os.getpid)
        assert finished(own, 1) is None


def test_a_figure_is_the_same_whichever_process_draws_it(tmp_path):
    with drawing_ahead("Pilot data"):
        ahead = Plot("ahead", "", partial(plots.shares, SHARES))
        artist = sys.modules[Plot.__module__]._artist.get()
        assert artist.helper._jobs[ahead].result(60)
        blocks = [ahead, Plot("here", "", plots.shares(SHARES))]
        blocks.append(Plot("local", "", partial(lambda: plots.shares(SHARES))))
        write_page(tmp_path, "", "", "Pilot data", [Section("", blocks)])
    for suffix in ("png", "pdf"):
        files = [path.read_bytes() for path in tmp_path.glob(f"figures/*.{suffix}")]
        assert len(files) == 3 and len(set(files)) == 1


def test_an_error_in_a_figure_reaches_the_caller(tmp_path):
    broken = Plot("broken", "", partial(plots.shares, SHARES.drop(columns="model")))
    with pytest.raises(KeyError, match="model"):
        write_page(tmp_path, "", "", "", [Section("", [broken])])


def test_a_script_needs_no_main_guard(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import os\nfrom amodal.analysis.report import helper\nprint('ran')\n"
        "helper.cpu_count = lambda: 2\nwith helper.Helper('os:getpid') as own:\n"
        "    own.offer(0, os.getpid)\n    print(own._jobs[0].result(60) > 0)\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["ran", "True"], "")
