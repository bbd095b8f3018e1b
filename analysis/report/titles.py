"""Breaking titles that are too wide into lines. Matplotlib's layout heeds only their height."""

import textwrap
from collections import defaultdict

from matplotlib.figure import Figure
from matplotlib.text import Text


def wrap_titles(figure: Figure) -> bool:
    """Fit each title to its panel or figure, which grows to make room. True if any changed."""
    rows: dict[int, float] = defaultdict(float)
    for panel in figure.axes:
        row = round(panel.bbox.y1)
        rows[row] = max(rows[row], _wrap(panel.title, panel.bbox.width))
    own = (text for text in figure.texts if text.get_text() == figure.get_suptitle())
    added = sum(rows.values()) + sum(_wrap(text, 0.98 * figure.bbox.width) for text in own)
    if added:
        figure.set_figheight(figure.get_figheight() + added / figure.dpi)
    return bool(added)


def _wrap(text: Text, width: float) -> float:
    """Returns the height that this adds. Both are in pixels."""
    lines, before = text.get_text().split("\n"), text.get_window_extent().height
    characters = max(map(len, lines))
    while (taken := text.get_window_extent().width) > width and characters > 1:
        characters = max(min(int(characters * width / taken), characters - 1), 1)
        text.set_text("\n".join(textwrap.fill(line, characters) for line in lines))
    return text.get_window_extent().height - before
