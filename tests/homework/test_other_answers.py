"""The sets in homework/ tell right answers from wrong ones, whichever sample a student has."""

import statistics

import pandas as pd
import pytest
from other_answers import wrong_1_to_4, wrong_5_to_8, wrong_9
from other_answers.right import RIGHT
from support import ROOT

from olscourse.homework.marking.master import load_master
from olscourse.homework.selfchecks.answers import collect
from olscourse.homework.selfchecks.numbers import agree, flatten
from olscourse.homework.selfchecks.samples import SAMPLE_COUNT
from olscourse.homework.selfchecks.verdicts import judge

WRONG = wrong_1_to_4.WRONG | wrong_5_to_8.WRONG | wrong_9.WRONG


@pytest.fixture(scope="module")
def questions():
    masters = map(load_master, sorted((ROOT / "homework").glob("*.ipynb")))
    return {name: question for master in masters for name, question in master.questions.items()}


def passing_samples(question, ideas):
    """Each idea that earns a value's marks, and the samples on which it does."""
    passing = {}
    for sample in range(SAMPLE_COUNT if question.inputs else 1):
        data = question.data(sample)
        right = [flatten(question.answer(*data))]
        for idea, attempt in ideas.items():
            if agree([flatten(attempt(*data))], right, question.tolerance):
                passing.setdefault(idea, []).append(sample)
    return passing


def test_every_part_has_wrong_ideas_to_try(questions):
    assert set(WRONG) == set(questions)


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_idea_earns_nothing(questions, name):
    question = questions[name]
    if question.kind == "value":
        assert passing_samples(question, WRONG[name]) == {}
        return
    # Marking uses the self-check's inputs and more, so what fails here fails there.
    key = question.practice_key()
    for idea, attempt in WRONG[name].items():
        verdict = judge(key, collect(attempt, key.kind, key.calls), 0)
        assert verdict.outcome in ("wrong", "mistake"), (idea, verdict)


@pytest.mark.parametrize("name", RIGHT)
def test_another_right_route_earns_the_marks(questions, name):
    question = questions[name]
    for sample in range(0, SAMPLE_COUNT, 200) if question.kind == "value" else [0]:
        key = question.key(sample)
        answer = RIGHT[name](*question.data(sample)) if key.kind == "value" else RIGHT[name]
        verdict = judge(key, collect(answer, key.kind, key.calls), sample)
        assert verdict.right, verdict


@pytest.mark.parametrize(
    ("name", "attempt"),
    [
        ("correlation", lambda x, y: statistics.correlation(x, y)),
        (
            "demean",
            lambda v, group: v - (d := pd.get_dummies(group).to_numpy(float)) @ (v @ d / d.sum(0)),
        ),
    ],
)
def test_what_a_question_rules_out_earns_nothing(questions, name, attempt):
    key = questions[name].key(0)
    assert judge(key, collect(attempt, key.kind, key.calls), 0).right
    assert (
        judge(key, collect(attempt, key.kind, key.calls, key.forbid), 0).outcome == "used library"
    )


@pytest.mark.parametrize(
    ("attempt", "hinted"), [(lambda x, y: x * y, True), (lambda x, y: (1, 2), False)]
)
def test_a_missing_sum_is_suggested_for_an_array_but_not_for_a_pair(questions, attempt, hinted):
    key = questions["correlation"].key(0)
    message = judge(key, collect(attempt, key.kind, key.calls), 0).message
    assert message.startswith("The result should be one number")
    assert ("sum missing" in message) == hinted


def test_a_row_of_numbers_may_come_in_pieces(questions):
    question = questions["fit_columns"]

    def intercept_and_slopes(*data):
        b = question.answer(*data)
        return b[0], b[1:]

    def slopes_and_intercept(*data):
        return intercept_and_slopes(*data)[::-1]

    for key in (question.key(0), question.practice_key()):
        assert judge(key, collect(intercept_and_slopes, key.kind, key.calls), 0).right
        assert not judge(key, collect(slopes_and_intercept, key.kind, key.calls), 0).right
