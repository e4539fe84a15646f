"""What must hold for every master in homework/."""

import ast
import contextlib
import io
import json
import re
from types import SimpleNamespace

import matplotlib.pyplot
import nbformat
import pytest
from support import ROOT

from olscourse.homework.marking import hidden_regions, submission
from olscourse.homework.marking.additions import beside_questions
from olscourse.homework.marking.master import load_master, role
from olscourse.homework.marking.sent_files import SentFile
from olscourse.homework.release.handout import handout
from olscourse.homework.selfchecks.answers import collect
from olscourse.homework.selfchecks.keys import unpack
from olscourse.homework.selfchecks.verdicts import judge

MASTERS = sorted((ROOT / "homework").glob("*.ipynb"))
matplotlib.use("agg")
pytestmark = pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")


@pytest.fixture(scope="module", params=MASTERS, ids=lambda path: path.stem)
def problem_set(request):
    master = load_master(request.param)
    return SimpleNamespace(master=master, handout=handout(master, None, None))


def run(cells, student, figures=False):
    namespace = {"__name__": "__main__"}
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        for cell in cells:
            if cell.cell_type == "code" and (figures or not cell.metadata.get("tags")):
                exec(cell.source.replace('ID = "..."', f"ID = {student!r}"), namespace)
    return namespace, printed.getvalue()


def keys_of(notebook):
    return unpack(re.search('key="(.*?)"', "".join(cell.source for cell in notebook.cells))[1])


def with_solutions(problem_set):
    pairs = zip(problem_set.master.notebook.cells, problem_set.handout.cells, strict=True)
    return [original if role(original) == "answer" else copy for original, copy in pairs]


@pytest.mark.parametrize("student", ["20271234", "ab123", "Zoë Ng"])
def test_the_solutions_pass_the_hidden_tests_and_the_self_checks(problem_set, student):
    for cells in (problem_set.master.notebook.cells, with_solutions(problem_set)):
        printed = run(cells, student)[1]
        # A false line in a model derivation would add an indented remark.
        right = re.findall(r"✓ (\w+): right\.\n(?!  \S)", printed)
        assert right == list(problem_set.master.questions), printed


def test_the_untouched_handout_runs_and_earns_nothing(problem_set):
    printed = run(problem_set.handout.cells, "...", figures=True)[1]
    matplotlib.pyplot.close("all")
    assert re.findall(r"(\w+): not answered yet", printed) == list(problem_set.master.questions)


def test_other_students_numbers_fail(problem_set):
    """An answer that hardly varies between samples could be copied."""
    keys = keys_of(problem_set.handout)
    for name, question in problem_set.master.questions.items():
        if question.kind == "value" and question.inputs:
            theirs = [collect(question.answer(*question.data(v)), "value") for v in range(100)]
            passed = [judge(keys[name], copied, v + 1).right for v, copied in enumerate(theirs)]
            assert sum(passed) <= 3, name


def test_each_declared_mistake_is_named(problem_set):
    namespace = run(problem_set.handout.cells, "ab123")[0]
    for name, question in problem_set.master.questions.items():
        assert question.mistakes, f"{name} names no mistake"
        for message, attempt in question.mistakes.items():
            if question.kind == "value":
                data = namespace["hw"].sample(question.inputs) if question.inputs else ()
                attempt = attempt(*data) if isinstance(data, tuple) else attempt(data)
            # A mistake may be written with a library, though a student's answer may not.
            namespace["hw"]._keys[name].forbid.clear()
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                exec(f"hw.check({name!r})", namespace | {name: attempt})
            assert message in printed.getvalue()


def test_no_declared_mistake_earns_the_marks_on_any_sample(problem_set):
    for name, question in problem_set.master.questions.items():
        assert question.passing_mistakes() == {}, name


def test_nothing_leaks(problem_set):
    cells = problem_set.master.notebook.cells
    public = "\n".join(hidden_regions.replace(cell.source, lambda _: "") for cell in cells)
    released = "\n".join(cell.source for cell in problem_set.handout.cells)
    keys = keys_of(problem_set.handout)
    released += "\n".join(str(field) for key in keys.values() for field in vars(key).values())
    secrets = [
        line.strip() for cell in cells for line in hidden_regions.inside(cell.source).splitlines()
    ]
    messages = [message for key in keys.values() for message in key.mistakes]
    secrets += [q.answer for q in problem_set.master.questions.values() if q.kind == "formula"]
    for line in secrets:
        is_stub = line.endswith('= r"""')
        if len(line) > 15 and line not in public and line not in messages and not is_stub:
            assert line not in released
    assert not re.search("BEGIN |END |Rubric|steps:", json.dumps(problem_set.handout))
    assert not any(cell.get("outputs") for cell in problem_set.handout.cells)


def test_links_and_sections_are_in_the_book(problem_set):
    sources = "\n".join(cell.source for cell in problem_set.master.notebook.cells)
    linked = re.findall(r"\(\.\./chapters/([\w-]+)\.ipynb(#[\w-]+)?\)", sources)
    sections = [question.section for question in problem_set.master.questions.values()]
    if problem_set.master.path.name.startswith("00"):  # it comes before any chapter
        sections = list(filter(None, sections))
    for section in [*sections, *map("".join, linked)]:
        page, _, slug = section.partition("#")
        chapter = nbformat.read(ROOT / "chapters" / f"{page}.ipynb", 4)
        prose = "\n".join(cell.source for cell in chapter.cells if cell.cell_type == "markdown")
        headings = re.findall(r"(?m)^#+ (.+)", prose)
        slugs = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
        # Feedback quotes a question's section, so that has the heading as it is printed.
        assert not slug or slug in (headings if section in sections else slugs), section


def test_a_set_has_every_kind_of_part(problem_set):
    master = problem_set.master
    assert len(master.questions) >= (5 if master.path.name.startswith("00") else 8)
    kinds = {question.kind for question in master.questions.values()}
    assert kinds - {"choice"} == {"function", "value", "formula"}
    assert master.written
    for part in master.written.values():
        awarded = re.findall(r"(?m)^- ([\d.]+) points?:", part.model.partition("**Rubric**")[2])
        assert sum(map(float, awarded)) == part.points, part.name


def test_no_solution_rebinds_a_name_that_a_hidden_test_defines(problem_set):
    """nbgrader runs both in one namespace, where a clash would change the test."""

    def names(kind):
        cells = [cell for cell in problem_set.master.notebook.cells if role(cell) == kind]
        body = [statement for cell in cells for statement in ast.parse(cell.source).body]
        stored = [node for s in body if isinstance(s, ast.Assign) for node in s.targets]
        return {s.name for s in body if isinstance(s, ast.FunctionDef)} | {
            node.id for target in stored for node in ast.walk(target) if isinstance(node, ast.Name)
        }

    assert not names("answer") & names("test")


@pytest.mark.parametrize("path", MASTERS[1:], ids=lambda path: path.stem)  # Set 0 teaches them.
def test_a_copy_for_credit_promises_no_check(path):
    cells = handout(load_master(path), None, None, checks=False).cells
    assert not re.search(r"hw\.check|[Tt]he check\b", "\n".join(cell.source for cell in cells))


@pytest.mark.parametrize("checks", [True, False])
def test_only_what_a_student_types_is_found_beside_its_own_part(problem_set, checks):
    master = problem_set.master
    notebook = handout(master, None, "https://example.org/", checks=checks)

    def found():
        cells = submission.read(SentFile("", json.dumps(notebook).encode))
        return [name for name, text in beside_questions(cells, master).items() if text]

    assert found() == []
    for name in master.questions:
        answers = (cell for cell in notebook.cells if role(cell) == "answer")
        cell = next(c for c in answers if re.search(rf"(?m)^(def {name}\(|{name} =)", c.source))
        blank, cell.source = cell.source, "mine = 1"
        assert found() == [name]
        cell.source = blank
