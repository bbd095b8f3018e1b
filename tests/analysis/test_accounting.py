"""All under DATA is counted or listed, and the methods say exactly what was left out."""

import os
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from data_folders import make_config, sit
from hypothesis import given, settings
from hypothesis import strategies as st

from amodal.analysis import commands
from amodal.analysis.cohort import gather
from amodal.analysis.report.sessions import sessions_section
from amodal.analysis.report.sittings import participants
from amodal.common.errors import InputError
from amodal.experiment.status import survey

# Participant, session: kind and trials answered. The first two trials are practice.
STOCK = {
    ("A", 1): ("real", 14),
    ("A", 2): ("real", 14),
    ("B", 1): ("pilot", 14),
    ("B", 2): ("real", 14),
    ("C", 1): ("real", 9),
    ("D", 1): ("real", 1),
}
LINKS = os.name == "posix"  # on Windows, making one takes a privilege
READABLE = ("plain", "copied", "early copy", "conflicted", "backed up") + ("linked",) * LINKS
UNREADABLE = ("zipped", "log only", "placeholder", "hidden") + ("dead link",) * LINKS


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    return make_config(tmp_path_factory.mktemp("config"))


@pytest.fixture(scope="module")
def stock(tmp_path_factory, config):
    folder = tmp_path_factory.mktemp("stock")
    sit(config, folder, "Z")
    for (who, _), (kind, trials) in STOCK.items():
        sit(config, folder, who, kind=kind, stop_after=trials if trials < 14 else None)
    return folder


@pytest.fixture
def data(stock, tmp_path):
    return shutil.copytree(stock, tmp_path / "data")


def cut_log(folder, rows):
    log = folder / "trials.csv"
    log.write_bytes(b"".join(log.read_bytes().splitlines(True)[: rows + 1]))


def lay(source, data, name, how):
    """Put a session under `data`. Returns the paths that stand for it there."""
    folder = shutil.copytree(source, data / name)
    if how in ("linked", "dead link"):
        away = folder.rename(data.parent / name.replace("/", "-"))
        folder.symlink_to(away if how == "linked" else data.parent / "nowhere")
    elif how in ("copied", "early copy"):
        copy = shutil.copytree(folder, data / "backup" / name)
        if how == "early copy":
            info = copy / "session.json"
            info.write_bytes(re.sub(rb'"ended": "[^"]*"', b'"ended": null', info.read_bytes()))
            cut_log(copy, 4)
        return [name, f"backup/{name}"]
    elif how == "conflicted":
        shutil.copyfile(folder / "trials.csv", folder / "trials (conflicted copy).csv")
        cut_log(folder, 3)
    elif how in ("zipped", "backed up"):
        shutil.make_archive(folder, "zip", folder.parent, folder.name)
        if how == "backed up":
            return [name, f"{name}.zip"]
        shutil.rmtree(folder)
        return [f"{name}.zip"]
    elif how == "log only":
        for path in set(folder.iterdir()) - {folder / "trials.csv"}:
            path.unlink()
    elif how == "placeholder":
        for path in list(folder.iterdir()):
            path.rename(path.with_name(f".{path.name}.icloud"))
    elif how == "hidden":
        folder.rename(folder.with_name(f".{folder.name}"))
        return [name.replace("/", "/.")]
    return [name]


def counted(cohort):
    return {(m.participant, m.number): set(m.rows["trial"]) for m in cohort.members}


def methods(cohort):
    return list(participants(cohort))[1:]


@settings(max_examples=12)
@given(st.data())
def test_all_is_counted_or_listed_and_the_methods_are_exact(stock, draws):
    check_a_random_folder(stock, draws)


@pytest.mark.slow
@settings(max_examples=300)
@given(st.data())
def test_the_same_for_many_folders(stock, draws):
    check_a_random_folder(stock, draws)


def check_a_random_folder(stock, draws):
    draw = draws.draw
    with TemporaryDirectory() as root:
        data, paths, exclude = Path(root) / "data", ["sub-Z/ses-1"], []
        shutil.copytree(stock / "sub-Z", data / "sub-Z")
        rename = ["sub-A=New"] * draw(st.booleans())
        expected, out = {("Z", 1): set(range(1, 15))}, {}
        unread, empty, pilots = set(), set(), 0
        for (who, number), (kind, count) in STOCK.items():
            name, how = f"sub-{who}/ses-{number}", draw(st.sampled_from(READABLE * 2 + UNREADABLE))
            paths += (own := lay(stock / name, data, name, how))
            key, trials = ("New" if rename and who == "A" else who, number), {*range(1, count + 1)}
            if how in UNREADABLE:
                unread |= set(own)
                continue
            ways = ["none", "folder"]
            ways += ["session"] * (kind == "real") + ["trials"] * 2 * (kind == "real" and count > 2)
            way, gone = draw(st.sampled_from(ways)), set()
            if way == "trials":
                for first in draw(st.lists(st.integers(4, count), min_size=1, max_size=2)):
                    last = draw(st.integers(first, 20))
                    exclude.append(f"{key[0]}/{number}/{first}-{last}: why")
                    gone |= trials & set(range(first, last + 1))
            elif way != "none":
                folders = st.sampled_from([path for path in own if not path.endswith(".zip")])
                exclude.append(f"{draw(folders) if way == 'folder' else f'{key[0]}/{number}'}: why")
                gone = trials
            if kind == "pilot":
                pilots += 1
            elif gone:
                out[key] = sorted(gone)
            elif count <= 2:
                empty.add(key)
            if kind == "real" and max(trials - gone, default=0) > 2:
                expected[key] = trials - gone
        cohort = gather(data, exclude=exclude, rename=rename)
        table, problems = survey(data)

    assert counted(cohort) == expected
    whole = cohort.left_out.query("trials == 'all'")
    assert sorted([*cohort.table()["folder"], *whole["folder"]]) == sorted(paths)
    assert all(cohort.left_out["reason"])
    assert (sorted(table["folder"]), problems) == (sorted(paths), [])

    told, others = {}, set()
    pattern = r"Excluded: (?:trials (\d+)-(\d+) of )?session (\d) of (\w+) \(why\)\."
    for sentence in methods(cohort):
        if found := re.fullmatch(pattern, sentence):
            first, last, number, who = found.groups()
            count = STOCK["A" if who == "New" else who, int(number)][1]
            run = range(int(first or 1), int(last or count) + 1)
            told[who, int(number)] = sorted([*told.get((who, int(number)), []), *run])
        else:
            others.add(re.fullmatch(r"Not analysed: (.*?) \(.+\)\.", sentence)[1])
    assert told == out
    unanswered = {f"session {number} of {who}" for who, number in empty}
    assert others == unread | unanswered | ({"1 session"} if pilots else set())


@pytest.mark.parametrize("target", ["B/1/2-8", "B/1"])
def test_an_exclusion_that_hits_a_pilot_names_the_sessions_that_count(data, target):
    with pytest.raises(InputError, match=r"would change nothing.*pilot data.*count: B/2"):
        gather(data, exclude=f"{target}: phone")
    assert counted(gather(data, exclude="B/1/2-8", kinds="pilot")) == {("B", 1): {1, *range(9, 15)}}


def test_excluding_a_pilots_folder_is_said_to_change_nothing(data):
    cohort = gather(data, exclude="sub-B/ses-1")
    assert "changes nothing" in "".join(sessions_section(cohort).cautions)
    assert not [sentence for sentence in methods(cohort) if "Excluded" in sentence]


def test_exclusions_go_by_the_new_names_and_numbers(config, data):
    sit(config, data / "laptop", "C")
    every = {*range(1, 15)}

    def of(**choice):
        return {key: own for key, own in counted(gather(data, **choice)).items() if key[0] in "CE"}

    assert of(rename="laptop=E", exclude="C") == {("E", 1): every}
    assert of(rename="laptop=E", exclude="E") == {("C", 1): {*range(1, 10)}}
    assert of(rename="sub-C=E", exclude="sub-C") == {("C", 1): every}
    assert of(rename="laptop=C", exclude="C/1") == {("C", 2): every}
    assert of(rename="laptop=C", exclude=["C/1", "C/2/4-14"]) == {("C", 2): {1, 2, 3}}
    assert of(rename="laptop=E", exclude=["C", "laptop/sub-C/ses-1/4-14"]) == {("E", 1): {1, 2, 3}}
    assert "may be of two people" in gather(data, exclude="C").notes[0]
    with pytest.raises(InputError, match="not clear whether of one person"):
        gather(data, exclude="C/1")


def test_a_name_that_rename_has_freed_still_excludes(data):
    cohort = gather(data, rename="sub-C=E", exclude="C: ill")
    assert "Excluded: session 1 of E (ill)." in methods(cohort)


def test_setting_a_differing_copy_aside_does_not_exclude_the_session(config, data):
    shutil.copytree(data / "sub-C", data / "laptop" / "sub-C")
    sit(config, data, "C")
    sit(config, data / "laptop", "C", error=1)
    cohort = gather(data, exclude="laptop: a test")
    assert cohort.trials["error"].abs().max() < 1e-4
    other = gather(data, exclude="sub-C/ses-1").trials
    assert other["error"].max() == pytest.approx(1, abs=1e-4)
    assert (
        "Set aside: laptop/sub-C/ses-1 (a test; its copy sub-C/ses-1 differs and stays)."
        in methods(cohort)
    )


def test_a_damaged_session_stops_the_analysis_until_it_is_excluded(data):
    (data / "sub-C" / "ses-1" / "session.json").write_text("{")
    with pytest.raises(InputError, match=r"damaged.*--exclude"):
        gather(data)
    assert "Set aside: sub-C/ses-1 (disk)." in methods(gather(data, exclude="C: disk"))


def test_a_log_that_is_still_in_the_cloud_is_named(data):
    log = data / "sub-C" / "ses-1" / "trials.csv"
    log.rename(log.with_name(".trials.csv.icloud"))
    with pytest.raises(InputError, match="cloud placeholder; download"):
        gather(data)
    assert "cloud placeholder" in survey(data)[1][0]


@pytest.mark.skipif(not LINKS, reason="cannot make links")
def test_links_are_followed_but_not_in_circles_or_upward(data, config, tmp_path):
    before = counted(gather(data))
    (data / "sub-E").symlink_to(sit(config, tmp_path / "elsewhere", "E").parent)
    (data / "sub-A" / "loop").symlink_to(data)
    (data / "up").symlink_to(tmp_path)
    cohort = gather(data)
    assert counted(cohort) == before | {("E", 1): {*range(1, 15)}}
    assert len(cohort.left_out) == 2
    assert counted(gather(data, exclude=str(data / "sub-E"))) == before


def test_an_export_tells_of_the_unread_and_is_not_mistaken_for_data(data, capsys):
    (data / "laptop.7z").touch()
    (data / "sub-F.lnk").touch()
    (data / "sub-G" / "ses-1").mkdir(parents=True)
    (notes := data / "notes").mkdir()
    (notes / "consent.txt").touch()
    shutil.make_archive(notes, "zip", notes)
    commands.export(data, data / "bids")
    told = (data / "bids" / "README").read_text("utf-8"), capsys.readouterr().out
    unread = ["laptop.7z", "sub-F.lnk", "sub-G/ses-1"]
    assert all(name in text for name in unread for text in told)
    cohort = gather(data)
    assert sorted(out.folder for out in cohort.omissions if out.cause == "unread") == unread
    assert any(c.startswith("Not read") and "7z" in c for c in sessions_section(cohort).cautions)
