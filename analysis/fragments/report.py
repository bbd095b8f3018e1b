"""The sections of the reports on measured fragments and on their model."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from amodal.analysis.fragments import figures
from amodal.analysis.fragments.api import fit
from amodal.analysis.fragments.comparison import compare, summaries
from amodal.analysis.report.page import Block, Plot, Section, Table
from amodal.analysis.report.words import counted, interval, listed
from amodal.stimuli.fragments import detection
from amodal.stimuli.fragments.model import Model
from amodal.stimuli.fragments.statistics import RELATIONS, Statistics, mean_and_interval, of_noise

ALPHA = 0.05
TOP = 100  # configurations that count as the likely ones
_MET = 1e-6


def _each(sources: Sequence[Statistics]) -> Iterator[tuple[Statistics, str]]:
    """With the ending of its files' names."""
    return zip(sources, ("", "-2"), strict=False)


def measured(sources: Sequence[Statistics]) -> list[Section]:
    found = [_frequencies(sources), _pairs(sources), _methods(sources)]
    return [_comparison(*sources), *found] if len(sources) == 2 else found


def _frequencies(sources: Sequence[Statistics]) -> Section:
    blocks: list[Block] = []
    lines: list[str] = []
    for own, end in _each(sources):
        caption = f"The fragments found in one image of {own.name}, coloured by their opening."
        blocks.append(Plot(f"detections{end}", caption, partial(figures.detections, own)))
        shares = own.frequencies.groupby("opening_deg")["share"].sum()
        each = listed(f"{share:.0%} at {opening:g}°" for opening, share in shares.items())
        rate = 1000 * own.frequencies["frequency"].sum()
        lines.append(
            f"In {own.name} there are {rate:.2g} fragments per 1,000 pixels. Their openings are "
            f"{each}."
            if rate
            else f"No fragment was found in {own.name}."
        )
    caption = "How often each fragment was found, with 95% intervals over images."
    blocks.append(Plot("frequencies", caption, partial(figures.frequencies, sources)))
    for own, end in _each(sources):
        table = own.frequencies
        shown = table.assign(**{key: 1000 * table[key] for key in ("frequency", "low", "high")})
        caption = f"{own.name}: here per 1,000 pixels, and in the file per pixel."
        blocks.append(Table(f"frequencies{end}", caption, table, shown, folded=True, folder=""))
    refused = [f"Left out: {text}." for own in sources for text in own.refused]
    return Section("Fragments and their frequencies", blocks, lines, refused[:20])


def _pairs(sources: Sequence[Statistics]) -> Section:
    blocks: list[Block] = [
        "Two fragments face each other if each has an edge that points at the other. One follows "
        "the other if both have an edge that points the same way along the line between them. Both "
        "kinds are collinear. Filters that overlap correlate even in noise, most at the dotted "
        "line."
    ]
    caption = "Correlation against distance along a line, with 95% intervals over images."
    blocks.append(Plot("collinear", caption, partial(figures.collinear, sources)))
    lines: list[str] = []
    for own, end in _each(sources):
        caption = (
            f"{own.name}: the covariance of the black fragment with the green one at each "
            "displacement, averaged over 3 × 3 pixels. The green one stands at the peak. "
            f"statistics{end}.npz has every pair."
        )
        blocks.append(Plot(f"covariances{end}", caption, partial(figures.covariances, own)))
        shown = own.collinear.assign(
            **{k: 1000 * own.collinear[k] for k in ("correlation", "low", "high")}
        )
        caption = f"{own.name}: the correlations, here times 1,000."
        blocks.append(Table(f"collinear{end}", caption, own.collinear, shown, folded=True))
        lines += _collinearity(own)
    return Section("Pairs of fragments", blocks, lines)


def _collinearity(own: Statistics) -> Iterator[str]:
    table = 1000 * summaries(own)[[f"correlation, {name}" for name in RELATIONS]].dropna()
    if len(table) > 1:
        values = table.to_numpy()
        leads = mean_and_interval(values[:, :2, None] - values[:, None, 2:])
        means = pd.DataFrame(mean_and_interval(values)).to_numpy()
        each = listed(
            f"{interval(row[0], row[1], row[2], 2)} {name}"
            for name, row in zip(RELATIONS, means, strict=True)
        )
        noise = summaries(of_noise(own.basis))["correlation, facing"].mean()
        verdict = "do" if (leads["low"] > 0).all() else "were not shown to"
        yield (
            f"In {own.name}, collinear fragments {verdict} correlate most. From half an edge "
            f"apart, the correlation in thousandths is {each}. White noise gives "
            f"{1000 * noise:.1f} facing."
        )


def _comparison(first: Statistics, second: Statistics) -> Section:
    table = compare(first, second)
    differing = [
        f"{row.measure} ({row.first:.3g} against {row.second:.3g})"
        for row in table[table["p_adjusted"] < ALPHA].itertuples()
    ]
    names = f"{first.name} and {second.name}"
    line = f"{names} differ reliably in: {'; '.join(differing)}."
    if not differing:
        line = f"No reliable difference between {names} was found."
    small = table["measure"].str.startswith("correlation")
    shown = table.copy()
    shown.loc[small, "first":"high"] *= 1000
    caption = (
        f"Means over images: first {first.name}, second {second.name}. Correlations are shown "
        "times 1,000. p is by permutation, adjusted over all rows. Shares depend on how the images "
        "are turned."
    )
    return Section("The two sources", [Table("comparison", caption, table, shown)], [line])


def _methods(sources: Sequence[Statistics]) -> Section:
    basis = sources[0].basis
    counts = (f"{counted(len(own.images), 'image')} of {own.name}" for own in sources)
    gabor = detection.filters(basis)[0]
    text = (
        f"We measured {listed(counts)}. A fragment was two edges of {basis.scale_px} pixels from "
        f"one vertex, in directions {basis.step_deg:g}° apart, which gave {len(basis)} kinds "
        "(after Merel, Tkačik, Gifford, Prentice and Balasubramanian). After the local mean was "
        "subtracted, an edge was the energy of a Gabor pair (wavelength "
        f"{1 / gabor['frequency']:.1f} px, SD {gabor['sigma_x']:.1f} by {gabor['sigma_y']:.1f} px) "
        f"at its middle. Both edges had to exceed {detection.THRESHOLD:.0%} of the image's "
        "strongest, at a local peak of their product. Cross-covariances were computed in the "
        "Fourier domain with zero padding, and averaged over images."
    )
    return Section("Methods", [text])


def measures(model: Model) -> pd.DataFrame:
    """Each measure's mean in the model, under independence and for noise."""
    rows = []
    noise = fit(of_noise(model.basis), model.spacing_px).probabilities
    for name, p in {
        "fitted": model.probabilities,
        "independent": model.independent,
        "white noise": noise,
    }.items():
        order, flat = (
            np.argsort(-p.ravel(), kind="stable"),
            {k: v.ravel() for k, v in model.measures.items()},
        )
        rows.append(
            {"model": name, "configurations": "all, by probability"}
            | {k: v @ p.ravel() for k, v in flat.items()}
        )
        for label, at in (("most", order[:TOP]), ("least", order[-TOP:])):
            rows.append(
                {"model": name, "configurations": f"the {TOP} {label} probable"}
                | {k: v[at].mean() for k, v in flat.items()}
            )
    return pd.DataFrame(rows)


def modelled(model: Model) -> list[Section]:
    table, near = measures(model), model.nearness.set_index("model")
    whole, top, _, free, free_top, _, _, noise_top, _ = table.itertuples()
    blocks: list[Block] = []
    for likely, word in ((True, "most"), (False, "least")):
        own = model.configurations(TOP, likely)
        caption = f"The {word} probable of the {model.probabilities.size:,} configurations."
        figure = partial(figures.configurations, model, own[: 24 if likely else 8])
        shown = own.drop(columns="independent").assign(
            probability=own["probability"].map("{:.2g}".format)
        )
        blocks += [
            Plot(f"{word}-probable", caption, figure),
            Table(f"{word}-probable", caption, own, shown),
        ]
    caption = (
        "Collinearity is the share of the six pairs of places at which both fragments have an edge "
        "on the line between them. Closedness is the share of edges that meet one pointing back, "
        "and loop whether such edges close a figure. The independent model has only the "
        "frequencies."
    )
    blocks.append(Table("measures", caption, table))
    chance = model.measures["right_angles"].mean()
    lines = [
        f"Right angles are {top.right_angles:.0%} of the fragments in the {TOP} most probable "
        f"configurations, and {chance:.0%} of the kinds.",
        f"Those configurations have a collinearity of {top.collinearity:.2f} and a closedness of "
        f"{top.closedness:.2f}, and {top.loop:.0%} close a loop. The independent model's have "
        f"{free_top.collinearity:.2f}, {free_top.closedness:.2f} and {free_top.loop:.0%}.",
        f"Over all configurations, collinearity is {whole.collinearity:.2f} against "
        f"{free.collinearity:.2f} under independence, and closedness {whole.closedness:.2f} "
        f"against {free.closedness:.2f}.",
    ]
    fitted, plain = near.loc["fitted"], near.loc["independent"]
    line = "The model has the measured statistics."
    if fitted["largest_miss"] > _MET:
        line = (
            "No distribution has all the measured statistics. The nearest misplaces "
            f"{fitted['misplaced']:.1%} of a table's shares on average. It lies "
            f"{fitted['divergence']:.3f} bits from them, and the independent model "
            f"{plain['divergence']:.3f}."
        )
    caution = (
        "Fragments that face each other share a filter, so some of this arises without any "
        f"contour. The {TOP} most probable configurations of white noise have "
        f"{noise_top.right_angles:.0%} right angles, a collinearity of "
        f"{noise_top.collinearity:.2f} and a closedness of {noise_top.closedness:.2f}."
    )
    how: list[Block] = [
        f"Each corner of a square of {model.spacing_px} pixels holds one fragment. The targets are "
        "each fragment's share of all that were found, and each pair's share of the pairs found at "
        "the displacement of two corners. These seldom agree, since a fragment with a neighbour on "
        "one side is no typical fragment. The model has the most entropy for its own shares, and "
        "those have the least mean Kullback–Leibler divergence from the ten tables of targets.",
        Plot(
            "moments",
            "The model's shares against the measured ones.",
            partial(figures.moments, model),
        ),
        Table("nearness", "The divergence is in bits.", model.nearness),
    ]
    return [
        Section("Configurations", blocks, lines, [caution]),
        Section("How near the fit is", how, [line]),
    ]
