"""What hides a gap. Each is built from the visible dots alone, so its outline tells nothing more.

Whether one suits a gap does depend on the hidden part: gaps that it would not hide are passed over.
"""

import numpy as np
import shapely

from amodal.stimuli.gaps import Stimulus
from amodal.stimuli.geometry import Points, ProbeLine, as_complex, spacing

# The disc's centres that are tried, in half lengths of the hidden part, outward from the chord.
_CENTRES = np.linspace(-0.5, 1.5, 81)
_FARTHEST = 1.3  # that the disc may reach, over the reach of the hidden part if it were taut
_LEAVING = 0.25  # the sine of the flattest angle at which the contour may meet the disc
_DEPTH = 0.1  # in spacings: how far inside the disc every hidden dot lies
_PATCH_STEP = 1.3  # in radii, between the centres of neighbouring patches


def disc_offset(stimulus: Stimulus) -> float | None:
    """Place a disc whose rim passes through both ends of the gap: the offset of its centre.

    It reaches as far out as the hidden part could if it were pulled taut, or as near to that as it
    can while it keeps clear of the visible dots. None if no such disc hides the whole gap.
    """
    visible, line = stimulus.visible, ProbeLine.of(stimulus.visible)
    step, half = spacing(stimulus.runs[0]), line.chord / 2
    length = max((stimulus.n_hidden + 1) * step / 2, half)
    offsets = _CENTRES * length
    centres, radii = line.at(offsets), np.hypot(half, offsets)
    from_end = np.minimum(np.arange(len(visible)), np.arange(len(visible))[::-1])
    margin = np.minimum(from_end * _LEAVING, 1) * step
    clear = (_apart(centres, visible) - radii[:, None] >= margin - 1e-9).all(axis=1)
    taut = max(np.sqrt(length**2 - half**2), half)
    clear &= offsets + radii <= _FARTHEST * taut
    if not clear.any():
        return None
    best = np.where(clear, abs(offsets - (taut**2 - half**2) / (2 * taut)), np.inf).argmin()
    hides = _apart(centres[[best]], stimulus.hidden).max() < radii[best] - _DEPTH * step
    return float(offsets[best]) if hides else None


def _apart(these: Points, those: Points) -> np.ndarray:
    return np.abs(as_complex(these)[:, None] - as_complex(those))


def disc(visible: Points, offset: float) -> tuple[Points, float]:
    """The centre, as one row, and the radius."""
    line = ProbeLine.of(visible)
    return line.at([offset]), float(np.hypot(line.chord / 2, offset))


def patches(visible: Points, radius: float) -> Points:
    """The centres of overlapping discs along the visible contour. The outer two end at the gap."""
    z = as_complex(visible)
    free = np.flatnonzero((abs(z[:, None] - z[[0, -1]]) >= radius).all(axis=1))
    if not len(free):
        return visible[:0]
    ends = z[[0, -1]] + radius * np.exp(1j * np.angle(z[free[[0, -1]]] - z[[0, -1]]))
    path = np.r_[0, np.abs(np.diff(z[free])).cumsum()]
    places = np.linspace(0, path[-1], int(np.ceil(path[-1] / (_PATCH_STEP * radius))) + 1)[1:-1]
    between = z[free[abs(path[:, None] - places).argmin(axis=0)]]
    centres = np.r_[ends[0], between, ends[1]]
    return np.column_stack([centres.real, centres.imag])


def around_figure(stimulus: Stimulus, radius: float) -> tuple[Points, ...]:
    """The outlines of what the figure leaves of the patches. Its hidden edge touches none."""
    discs = shapely.buffer(shapely.points(patches(stimulus.visible, radius)), radius, quad_segs=16)
    left = shapely.union_all(discs) - shapely.make_valid(shapely.Polygon(stimulus.points))
    return tuple(map(shapely.get_coordinates, shapely.get_rings(shapely.get_parts(left))))


def patches_suit(stimulus: Stimulus, radius: float) -> bool:
    """Whether all of the visible contour lies on the patches, and none of the hidden part."""
    visible = stimulus.visible
    if not len(centres := patches(visible, radius)):
        return False
    shown = np.concatenate([visible[1:-1], (visible[1:] + visible[:-1]) / 2])
    apart = shapely.distance(shapely.multipoints(centres), shapely.linestrings(stimulus.missing))
    return bool(_apart(shown, centres).min(axis=1).max() < radius and apart > radius - 1e-4)
