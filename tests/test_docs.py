"""The docs are true: their examples run, and their references name every key."""

import ast
import inspect
import re
import runpy
import shlex
import sys
from functools import partial
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from outcomes import skip_reports
from sklearn.datasets import load_digits

from miln.agents import Retina
from miln.analysis.probes import PROBES
from miln.cortex import Columns, Layer, Pool, Projection, Rule
from miln.cortex.rules.library import BUILT_IN
from miln.cortex.spiking.brian import brian2
from miln.envs import RESTRICTIONS
from miln.lab import cli
from miln.scenarios import study
from miln.scenarios.description import reading, schema
from miln.scenarios.fitting import trial
from miln.scenarios.library import SCENARIOS
from miln.scenarios.report import figures
from miln.scenarios.scoring import battery, scorer
from miln.scenarios.workers import local

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^(?:<!-- (.*) -->\n)?```(\w+)\n((?s:.*?))^```$|`(miln run [a-z][^`]+)`", re.M)
LINK = re.compile(r"\]\((?!http)([^)#]*)#?([^)]*)\)")


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


GALLERY = re.findall(r"`(miln run [^`]+)`", page("gallery.md"))


@pytest.mark.parametrize(
    ("heading", "keys"),
    [
        ("Top level", schema.ScenarioHeader.model_fields | schema.Plan.model_fields),
        ("Phases", schema.Phase.model_fields),
        ("Evidence", schema.Evidence.model_fields),
    ],
)
def test_the_reference_lists_exactly_the_keys_of_the_schema(heading, keys):
    section = page("reference/scenario-files.md").split(f"\n## {heading}\n")[1].split("\n## ")[0]
    names = "".join(re.findall(r"^\| (`.*?) \|", section, re.M))
    assert set(re.findall(r"`(\w+)`", names)) == set(keys)


def test_the_tables_of_settings_are_those_that_the_code_declares():
    tables = runpy.run_path(ROOT / "docs" / "tables.py")
    stale = [path.name for path in PAGES if tables["refreshed"](page(path)) != page(path)]
    assert stale == [], "run python docs/tables.py"
    for owner in (Retina, Layer, Projection, Columns, Pool, Rule):
        keys = [key for key, _ in tables["declared"](owner).values()]
        assert [key for key in keys if f"`{key}`" not in tables["table"](owner, [])] == []


def test_the_code_that_the_model_page_quotes_is_that_of_the_source():
    blocks = [
        each for each in BLOCK.findall(page("model/paper.md")) if each[0].startswith("from: ")
    ]
    assert blocks
    for note, _, code, _ in blocks:
        source = (ROOT / note.removeprefix("from: ")).read_text(encoding="utf-8")
        assert "".join(code.split()) in "".join(source.split())


def test_every_rule_and_every_key_of_a_rule_is_documented():
    rows = re.findall(r'^\| `"?(\w+)', page("reference/rules.md"), re.M)
    assert {*BUILT_IN, *Rule.model_fields} <= set(rows)


def test_every_probe_restriction_and_scenario_is_documented():
    text = "".join(map(page, ROOT.glob("docs/reference/probes/*.md")))
    for kind, probe in PROBES.items():
        assert [key for key in [kind, *probe.model_fields] if f"`{key}`" not in text] == []
    for kind, restriction in RESTRICTIONS.items():
        (row,) = re.findall(
            rf"^\| `{kind}` \| `{restriction.__name__}` .*", page("reference/restrictions.md"), re.M
        )
        own = inspect.signature(restriction).parameters.keys() - {"env", "eye"}
        assert all(f"`{name}`" in row for name in own)
    assert set(re.findall(r"^### (\S+)$", page("gallery.md"), re.M)) == set(SCENARIOS)


@pytest.mark.parametrize("name", ["README.md", "CHANGELOG.md"])
def test_the_links_that_mkdocs_does_not_check_lead_somewhere(name):
    for file, anchor in LINK.findall((ROOT / name).read_text(encoding="utf-8")):
        text = (ROOT / (file or name)).read_text(encoding="utf-8")
        headings = re.findall(r"^#+ (.*)", text, re.M)
        assert not anchor or anchor in [each.lower().replace(" ", "-") for each in headings], (
            file,
            anchor,
        )


def test_the_files_of_the_repository_that_the_docs_name_exist():
    folders = "agents|analysis|basics|benchmarks|cortex|docs|envs|examples|lab|scenarios|tests"
    text = "".join(path.read_text(encoding="utf-8") for path in PAGES)
    named = re.findall(rf"`(?:python |pytest )?((?:{folders})/[\w./-]*)", text)
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_what_the_benchmarks_and_picture_scripts_import_from_miln_exists():
    imports = [
        node
        for script in [*ROOT.glob("benchmarks/*.py"), *ROOT.glob("docs/**/*.py")]
        for node in ast.walk(ast.parse(script.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "miln"
    ]
    assert imports
    for node in imports:
        exec(ast.unparse(node), {})


def test_the_readme_marks_each_check_as_the_score_page_does():
    rows = re.findall(r"^\| (\d+) \|.*?\|.*?\|(.*)\|$", page("results/score.md"), re.M)
    stated = {int(n): ["○" if "✗" in cell else "●" for cell in row.split("|")] for n, row in rows}
    marked = {}
    for checks, row in re.findall(r"\(([\d, –]+)\) \|(.*)\|", page("../README.md")):
        spans = [[int(n) for n in span.split("–")] for span in checks.split(",")]
        numbers = [n for span in spans for n in range(span[0], span[-1] + 1)]
        for place, number in enumerate(numbers):
            marked[number] = [cell.strip()[place] for cell in row.split("|")]
    assert len(marked) == 22
    assert marked == stated


def shrunk(file, settings, pass_length, most_seeds=2):
    """The scenario with few animals, short lives, small sheets and brief probes."""
    scenario = reading.read(file, settings, pass_length)
    conditions = {}
    for name, condition in scenario.conditions.items():
        plan = condition.plan.model_dump()
        spiking = "spiking" in str(plan)
        for phase in plan["phases"]:
            phase["frames"] = min(phase["frames"], 40 if spiking else 300)
        for layer in plan["layers"]:
            layer["shape"] = tuple(min(side, 4 if spiking else 8) for side in layer["shape"])
        for probe in plan["probes"]:
            fields = PROBES[probe["kind"]].model_fields if probe["kind"] in PROBES else {}
            probe |= {key: 20 for key in ("items", "trials", "episodes") if key in fields}
        conditions[name] = condition.model_copy(update={"plan": schema.Plan(**plan)})
    seeds = min(scenario.seeds, most_seeds)
    return scenario.model_copy(update={"conditions": conditions, "seeds": seeds})


@pytest.fixture
def small(tmp_path, monkeypatch):
    """An empty folder in which studies are small, nothing compiles, and digits stand for MNIST."""
    digits, folder = load_digits(), tmp_path / "data" / "mnist"
    images = np.pad(digits.images.repeat(3, 1).repeat(3, 2), ((0, 0), (2, 2), (2, 2))) * 15
    folder.mkdir(parents=True)
    for split, part in {"train": slice(300), "t10k": slice(300, 400)}.items():
        for name, array in {
            "images-idx3": images[part],
            "labels-idx1": digits.target[part],
        }.items():
            header = np.array([0x800 + array.ndim, *array.shape], ">u4").tobytes()
            (folder / f"{split}-{name}-ubyte").write_bytes(header + array.astype("u1").tobytes())
    monkeypatch.setenv("MILN_DATA", str(folder.parent))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(study, "read", shrunk)
    monkeypatch.setattr(local, "Processes", lambda count: local.ThisProcess())
    few = [each for each in battery.library_checks() if each.name in ("1", "7", "10", "12", "21")]
    monkeypatch.setattr(battery, "library_checks", lambda: list(few))
    monkeypatch.setattr(trial, "read", shrunk)
    monkeypatch.setattr(scorer, "write_report", lambda results, **_: None)
    monkeypatch.setitem(brian2.prefs, "codegen.target", "numpy")


@pytest.fixture(scope="module")
def drawn():
    """The files of figures by their names, since rendering them is most of a small run."""
    return {}


def command(line, capsys):
    line, _, file = line.partition(" > ")
    program, *arguments = shlex.split(line, comments=True)
    assert program == "miln"
    capsys.readouterr()
    assert not cli.app(arguments, standalone_mode=False), line
    if file:
        Path(file).write_text(capsys.readouterr().out, encoding="utf-8")


@pytest.mark.slow
@pytest.mark.usefixtures("small")
@pytest.mark.parametrize("line", GALLERY)
def test_a_scenario_of_the_gallery_runs_through_to_its_report(line, capsys, monkeypatch, drawn):
    def render_each_kind_once(chart, render=figures._rendered):
        if chart.name not in drawn:
            drawn[chart.name] = render(chart)
        return drawn[chart.name]

    monkeypatch.setattr(figures, "_rendered", render_each_kind_once)
    command(line.replace("\n", " "), capsys)
    assert list(Path("runs").glob("*/report.html"))


def examples(path):
    """Return a page's blocks and inline commands, less the commands that the gallery has too."""
    found = dict.fromkeys(BLOCK.findall(path.read_text(encoding="utf-8")))
    return [
        (note, language, code, inline)
        for note, language, code, inline in found
        if language in ("python", "sh") or note.startswith("file: ") or inline not in ["", *GALLERY]
    ]


@pytest.mark.slow
@pytest.mark.usefixtures("small")
@pytest.mark.filterwarnings(  # Brian2 and Neo call their own dependencies in outdated ways.
    "ignore:'.*' (argument is )?deprecated.* use '", "ignore:validate. Using positional"
)
@pytest.mark.parametrize(
    "path",
    [path for path in PAGES if examples(path)],
    ids=lambda path: path.relative_to(ROOT).as_posix(),
)
def test_the_examples_and_commands_of_a_page_run(path, capsys, monkeypatch):
    # The gallery's runs cover reports and statistics; only the tutorial's examples need two seeds.
    skip_reports(monkeypatch)
    if path.name != "tutorial.md":
        monkeypatch.setattr(study, "read", partial(shrunk, most_seeds=1))
    names = {}
    for note, language, code, inline in examples(path):
        if note.startswith("file: "):
            Path(note.removeprefix("file: ")).write_text(code, encoding="utf-8")
        elif language == "python" and not note:
            exec(code, names)
        elif language == "sh":
            for line in code.replace("\\\n", "").splitlines():
                command(line, capsys)
        elif inline:
            command(inline.replace("\n", " "), capsys)


@pytest.mark.slow
def test_the_lab_class_runs_without_a_compiler(tmp_path, monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    monkeypatch.setenv("CXX", "no-such-compiler")
    notebook = nbformat.read(ROOT / "examples" / "class.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": str(tmp_path)}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 5
