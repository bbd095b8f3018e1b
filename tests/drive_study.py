"""Answer a whole completion study with real keys, and compare screenshots with its files.

    python tests/drive_study.py CONFIG DATA

It needs a 2560×1440 config with the default colours. Nothing here uses amodal's own geometry.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from xdriver import virtual_screen

ARROWS = ("Up", "Down", "Left", "Right")
HALF_PX = 440  # of the square that is measured, around the screen's centre


def inks(desktop):
    """Each pixel's share of black and of red ink in linear light, as [x, y] with y up."""
    shot = desktop.screenshot()
    y, x = shot.shape[0] // 2, shot.shape[1] // 2
    middle = shot[y - HALF_PX : y + HALF_PX, x - HALF_PX : x + HALF_PX, :2]
    red, green = ((np.arange(256) / 220) ** 2.2)[middle[::-1].T]
    return 1 - red, red - green


def centre_px(ink, corner=(0, 0)):
    """The ink's centre of mass, from the centre of the screen."""
    means = [np.average(np.arange(len(sums)), weights=sums) for sums in (ink.sum(1), ink.sum(0))]
    return np.add(means, corner) + 0.5 - HALF_PX


def resting(desktop):
    """The inks, once the probe has stood still for a moment."""
    before = inks(desktop)
    while True:
        time.sleep(0.2)
        now = inks(desktop)
        if np.array_equal(now[1], before[1]):
            return now
        before = now


def measure_dots(black, visible_px, probe_px, centroid_px):
    """Each dot's ink and centre, and whether it is far enough from all else to be told apart."""
    apart_px = KDTree(visible_px).query(visible_px, k=2, p=np.inf)[0][:, 1]
    from_probe_px = np.linalg.norm(visible_px - probe_px, axis=1)
    for dot_px, apart, from_probe in zip(visible_px, apart_px, from_probe_px, strict=True):
        if from_probe < 8:
            continue
        x, y = np.rint(dot_px).astype(int) + HALF_PX - 2
        patch = black[x : x + 4, y : y + 4]
        found_px = centre_px(patch, (x, y)) if patch.sum() > 0 else (np.nan, np.nan)
        yield {
            "ink": patch.sum(),
            "alone": apart > 4,
            "off_px": np.linalg.norm(found_px - dot_px),
            "out_px": np.linalg.norm(found_px - centroid_px),
            "planned_px": np.linalg.norm(dot_px - centroid_px),
        }


def probe_line(dots):
    """The midpoint and outward normal, from a stimulus's rows in stimuli.csv."""
    xy, visible = dots[["x_deg", "y_deg"]].to_numpy(), dots.visible.to_numpy() == 1
    (a,), (b,) = xy[visible & ~np.roll(visible, -1)], xy[visible & ~np.roll(visible, 1)]
    dx, dy = (b - a) / np.linalg.norm(b - a)
    return (a + b) / 2, np.array([dy, -dx])


def drive(desktop, folder, width_cm):
    """From the first page to the last. Gives a table of probes and one of dots."""
    rng = np.random.default_rng(0)
    desktop.wait("page")
    info = json.loads((folder / "session.json").read_bytes())
    distance_px = info["config"]["display"]["distance_cm"] * 2560 / width_cm
    px_per_deg = distance_px * np.tan(np.radians(4)) / 4
    stimuli = dict(list(pd.read_csv(folder / "stimuli.csv").groupby("stimulus")))
    seen_px, dots, page = [], [], 1
    for number, planned in enumerate(info["plan"]["trials"], start=1):
        while desktop.wait(f"trial {number}", f"page {page}").startswith("page"):
            desktop.confirm("page")
            page += 1
        start_px = centre_px(inks(desktop)[1])
        if number % 4 == 0:
            key = rng.choice(ARROWS)
            desktop.xdotool("keydown", key, "sleep", rng.uniform(0.4, 1), "keyup", key)
        desktop.press(*rng.choice(ARROWS, rng.integers(1, 6)))
        black, red = resting(desktop)
        desktop.press("Return" if number % 2 else "space")
        seen_px.append((start_px, centre_px(red)))
        own = stimuli[planned["stimulus"]]
        all_px = own[["x_deg", "y_deg"]].to_numpy() * px_per_deg
        dots += measure_dots(
            black, all_px[own["visible"] == 1], seen_px[-1][1], all_px.mean(axis=0)
        )
    desktop.confirm(f"page {page}")
    desktop.finish()

    probes = pd.read_csv(folder / "trials.csv")
    for row, (start_px, end_px) in zip(probes.itertuples(), seen_px, strict=True):
        midpoint, normal = probe_line(stimuli[row.stimulus])
        for name, offset, px in (
            ("start", row.start_deg, start_px),
            ("end", row.response_deg, end_px),
        ):
            off_px = np.linalg.norm((midpoint + offset * normal) * px_per_deg - px)
            probes.loc[row.Index, f"{name}_off_px"] = off_px
    dots = pd.DataFrame(dots)
    dots["ink"] /= np.pi * (0.6 / 60 * px_per_deg) ** 2
    dots["out_deg"] = np.degrees(np.arctan(dots.out_px / distance_px))
    dots["farthest"] = dots.planned_px > 3.99999 * px_per_deg
    return probes, dots


def main(config, data):
    with virtual_screen((2560, 1440)) as desktop:
        desktop.start("run", "--participant", "xdotool", "--config", config, "--data", data)
        desktop.confirm("ruler check")
        probes, dots = drive(desktop, Path(data, "sub-xdotool", "ses-1"), width_cm=59.7)
    alone = dots[dots.alone]
    farthest = alone.out_deg[alone.farthest]
    print(f"{len(probes)} trials; probe at most {probes.start_off_px.max():.4f} px from its logged")
    print(f"start and {probes.end_off_px.max():.4f} px from its logged response")
    print(f"{len(dots)} dots, {(dots.ink < 0.5).sum()} vanished; {len(alone)} stand alone:")
    print(
        f"ink / disc area {alone.ink.min():.4f} to {alone.ink.max():.4f}, SD {alone.ink.std():.4f}"
    )
    print(f"at most {alone.off_px.max():.4f} px from their places")
    print(
        f"the farthest, in {len(farthest)} trials: {farthest.min():.4f}° to {farthest.max():.4f}°"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
