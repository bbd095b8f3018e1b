"""amodal as users install it, in a study folder full of their own modules."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from xdriver import virtual_screen

pytestmark = pytest.mark.slow

FOLDERS = ("analysis", "conditions", "experiment", "models", "stimuli")
THEIRS = ("analysis.py", "experiment.py", "stimuli.py", "conditions.py", "models/__init__.py")


def run(*command, cwd=None, ok=True):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, encoding="utf-8")
    assert (done.returncode == 0) == ok, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def uv(repo):
    folders = [str(repo / ".uv" / name) for name in ("bin", "Scripts")]
    return shutil.which("uv", path=os.pathsep.join([*folders, os.environ["PATH"]]))


@pytest.fixture
def source(repo, tmp_path):
    """The repository as it stands now, committed anew."""
    names = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=repo)
    for name in names.splitlines():
        if (repo / name).is_file():
            (tmp_path / "source" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(repo / name, tmp_path / "source" / name)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Test"]):
        run("git", *command, cwd=tmp_path / "source")
    return tmp_path / "source"


def test_the_wheel_holds_every_source_file_under_one_name(uv, source):
    run(uv, "build", cwd=source)  # by way of a source archive
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        held = {name for name in wheel.namelist() if ".dist-info/" not in name}
    shipped = ("amodal", *FOLDERS, "studies", "config.yaml", "run_experiment.py")
    names = run("git", "ls-files", *shipped, cwd=source).splitlines()
    assert held == {f"amodal/{name.removeprefix('amodal/')}" for name in names}


def installed(uv, source, way):
    """A new environment's Python. It borrows this one's libraries, but not its amodal."""
    run(uv, "venv", "--python", sys.executable, venv := source.with_name("venv"))
    python = shutil.which("python", path=f"{venv / 'bin'}{os.pathsep}{venv / 'Scripts'}")
    if way == "wheel":
        run(uv, "build", "--wheel", cwd=source)
    what = {
        "wheel": list(source.glob("dist/*.whl")),
        "git": [f"git+{source.as_uri()}"],
        "checkout": ["--editable", source],
    }
    run(uv, "pip", "install", "--python", python, "--no-deps", *what[way])
    (next(venv.rglob("site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    if way != "checkout":
        source.rename(source.with_name("gone"))
    return Path(python)


def blocks(repo, page, language):
    return re.findall(rf"```{language}\n(.*?)```", (repo / page).read_text("utf-8"), re.S)


@pytest.mark.parametrize("way", ["wheel", "git", "checkout"])
def test_every_command_and_example_works_beside_the_users_own_modules(uv, source, repo, way):
    python, lab = installed(uv, source, way), source.with_name("lab")
    run(python.with_name("amodal"), "init", lab)
    (lab / "models").mkdir()
    for name in THEIRS:
        (lab / name).write_text(f"raise SystemExit('the user\\'s {name} ran')")
    (lab / "common.py").write_text("BULGE = 0.25")
    (model,) = (b for b in blocks(repo, "docs/more-models.md", "python") if "def complete" in b)
    (lab / "parabola.py").write_text(f"import common\nassert common.BULGE\n{model}", "utf-8")
    where = run(python, "-c", "from amodal import models; print(models.__file__)", cwd=lab)
    assert Path(where.strip()).is_relative_to(lab.parent)
    for name in ("common", *FOLDERS):
        assert "ModuleNotFoundError" in run(
            python, "-c", f"import {name}", cwd=lab.parent, ok=False
        )

    short = "--config studies/short.yaml"
    for line in (
        f"check {short} --pictures samples",
        f"simulate {short} --data data --participants 2 --observer parabola.py",
        "simulate --config studies/motion-short.yaml --participants 2",
        "status",
        "predict data --out predictions.csv --models linear,parabola.py",
        "analyze data --out results --models linear",
        "export data --out bids",
        "shapes import outlines.csv --out mine.csv --dots 12",
        "shapes synthesize --like mine.csv --out controls.csv --dots 12 --effort 0.1",
        "shapes show mine.csv controls.csv",
    ):
        if "outlines" in line:
            dots = pd.read_csv(lab / "data/sub-sim-parabola-01/ses-1/training.csv")
            dots.head(10 * 120).to_csv(lab / "outlines.csv", index=False)
        run(python, "-m", "amodal", *shlex.split(line), cwd=lab)

    # The analyst's own analysis.py holds every example of the manual.
    pages = [path.relative_to(repo) for path in sorted(repo.glob("docs/*.md"))]
    examples = [b for page in pages if page.stem != "api" for b in blocks(repo, page, "python")]
    assert len(examples) >= 6
    (lab / "analysis.py").write_text("\n".join(examples), "utf-8")
    run(python, "analysis.py", cwd=lab)
    assert (lab / "mae.pdf").exists()

    (lab / "analysis.py").write_text("raise SystemExit('the user\\'s analysis.py ran')")
    with virtual_screen((800, 600)) as desktop:
        desktop.python = python
        for program in (["run_experiment.py"], ["-m", "amodal", "run"]):
            desktop.start(
                *short.split(), "--pilot", "--participant", "me", program=program, cwd=lab
            )
            desktop.confirm("page")
            desktop.wait("trial 1")
        (lab / "small.yaml").write_text(
            "conditions: [{shapes: natural, gap_percent: 10, trials: 1}]\n"
            "display: {resolution_px: [800, 600], width_cm: 30}"
        )
        desktop.start("calibrate", "--config", "small.yaml", cwd=lab)
        desktop.wait("ruler check")
    run(python, "-m", "amodal", "demo", cwd=lab)
    assert (lab / "demo/report.html").exists()


def test_the_tutorial_ends_in_a_report(repo, tmp_path, amodal):
    folder = tmp_path
    for line in "".join(blocks(repo, "docs/tutorial.md", "sh")).splitlines():
        match shlex.split(line, comments=True):
            case ["cd", name]:
                folder /= name
            case ["amodal", command, *words] if command not in ("run", "calibrate"):
                amodal(command, *words, cwd=folder)
    assert list(folder.rglob("report.html"))


@pytest.mark.parametrize(
    ("planted", "findings"),
    [
        (
            {
                f"{folder}/planted.py": "from amodal.stimuli import occlude\n\nocclude(1)\n"
                for folder in ("amodal", *FOLDERS, ".")
            },
            [
                *(f"amodal/{folder}/planted.py:3: error" for folder in FOLDERS),
                *("amodal/planted.py:3: error", "\nplanted.py:3: error"),
            ],
        ),
        (
            {
                "stimuli/up.py": "import amodal.analysis.bids\nimport amodal.stimuli.absent\n",
                "models/local/one.py": "def f() -> None:\n    import amodal.models.local.two\n",
                "models/local/two.py": "import amodal.models.local.one\n",
            },
            ["run one way BROKEN", "in a circle BROKEN", "amodal.models.local", "stimuli.absent"],
        ),
    ],
    ids=["types", "imports"],
)
def test_the_checks_catch_planted_errors(source, repo, planted, findings):
    for name, text in planted.items():
        (source / name).write_text(text)
    if (repo / ".mypy_cache").exists():
        shutil.copytree(repo / ".mypy_cache", source / ".mypy_cache")
    output = run(sys.executable, source / ".ci/lint.py", ok=False)
    assert [finding for finding in findings if finding not in output] == []
