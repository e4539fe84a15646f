"""All that a reading may choose: the meaning of each letter, and what is assumed throughout."""

from collections.abc import Mapping

from ...errors import StepError
from ...evaluating.scope import Scope
from ...judging.declarations import standard
from ...reading.parser import parse
from ...reading.tree import Node, node, symbol
from .meanings import BAR, COEFFICIENTS, Meaning, is_estimate, meanings
from .survey import Letter, Survey, arguments, free_indices, has, letters_in, lone

# What a derivation as a whole may assume. Each is chosen as the meaning of a letter is.
FIXED, RANDOM = Meaning("the regressors are fixed"), Meaning("the regressors are random")
SAMPLE = [
    Meaning("Var and Cov are the sample's", "n - 1"),
    Meaning("Var and Cov are the sample's, over n", "n"),
]
LINE, ORIGIN = Meaning(""), Meaning("the line goes through the origin")
LEVEL = Meaning("the fit is a constant")
PARAMETERS, UNKNOWNS = Meaning("", "parameters"), Meaning("", "unknowns")
_COLUMNS, ROWS = Meaning(""), Meaning("a gradient is a row")
_TERM, REACHING = Meaning(""), Meaning("a sum takes in all the terms that have its index")
_ERRORS = {
    "classical": "",
    "correlated": "the errors are correlated",
    "heteroskedastic": "the errors' variances differ",
    "endogenous": "x is correlated with the error, and z is not",
}
Choice = Letter | str
Options = Mapping[Choice, list[Meaning]]


def _about_moments(survey: Survey, given: Scope) -> list[Meaning]:
    """Estimates are studied with the regressors fixed, unless a moment of x itself is taken."""
    if not survey.moments:
        return [FIXED]
    taken = [(moment.args[0], each) for moment in survey.moments for each in arguments(moment)]
    of_x = {
        name
        for name, each in taken
        if (used := letters_in(each)) and all(u.name.letter in "xXzZ" for u in used)
    }
    design = any(each.name.letter == "X" and not each.indices for each in survey.letters)
    sums = (survey.matrices and design) or has("series", *survey.trees)
    estimates = sums or any(e.name.accents or is_estimate(e, survey) for e in survey.letters)
    if given.errors in ("moments", "endogenous") or (given is not standard() and not estimates):
        return [RANDOM, *SAMPLE] if survey.uses("r") else [RANDOM]
    of_data = [each for name, each in taken if name != "E" and (lone(each) or of_x)]
    sample = SAMPLE if any(each.name.letter in "xyXY" for each in letters_in(*of_data)) else []
    if of_x - {"E"} or (of_x and not sums):
        return [RANDOM, *sample]
    if not estimates:
        return [RANDOM, FIXED, *sample]
    spreads = any(each.name.letter == r"\sigma" and each.name.label for each in survey.letters)
    return [FIXED, RANDOM, *sample] if of_x or spreads or survey.uses(r"\mu") else [FIXED, *sample]


def _about_plain_letters(survey: Survey, roles: set[str], moments: list[Meaning]) -> list[Meaning]:
    """Whether β and a are the true coefficients, or are solved for, with ε as the residual."""
    erring = bool(roles & {"error", "mean error", "new error"})
    if not (erring or survey.moments):
        return [UNKNOWNS]
    greek = survey.uses(r"\beta", r"\alpha", r"\theta")
    of_sample = SAMPLE[0] in moments and not erring and not survey.uses(r"\sigma")
    unobserved = survey.uses("u") or (erring and "residual" in roles)
    if (greek and survey.moments and not of_sample) or (
        unobserved and (greek or roles.isdisjoint(COEFFICIENTS)) and not survey.varied
    ):
        return [PARAMETERS]
    return [PARAMETERS, UNKNOWNS] if greek or erring else [UNKNOWNS, PARAMETERS]


def _opens_with_the_mean_outcome(survey: Survey) -> bool:
    """Then it is about the usual line, unless it has named another model."""
    opening = survey.links[:1]
    means = [each for link in opening for each in link.letters if each.name.accents == BAR]
    parts = (p for link in opening if lone(link.left) for p in link.right.walk())
    expected = (lone(p.args[1]) for p in parts if p.args[:1] == ("E",) and not survey.words)
    return any(each and each.name.letter in "yY" for each in (*means, *expected))


def _about_the_line(survey: Survey, roles: set[str]) -> list[Meaning]:
    """A text with only one coefficient may be fitting a smaller model."""
    present = roles & {"slope", "intercept"}
    if present == {"intercept"} and not (survey.uses("x", "X", "S", "SS") or survey.of_x):
        # One formula for a moment of b_0, with no word of another model, is about the line's.
        bare = survey.moments and len(survey.links) == 1 and not survey.words
        return [LINE] if bare and any(e.numbers == [0] for e in survey.letters) else [LEVEL, LINE]
    if present != {"slope"} or _opens_with_the_mean_outcome(survey):
        return [LINE]
    sums = (each for each in survey.letters if each.name.letter in ("S", "SS") and each.name.label)
    centred = not all(map(survey.definition, sums))
    # One formula for the book's own slope is a claim about that slope.
    reserved = survey.letters[0].tree is parse(r"\hat\beta_1") and len(survey.links) == 1
    return [LINE] if centred or reserved else [LINE, ORIGIN]


def _about_errors(survey: Survey) -> list[str]:
    if survey.uses(r"\Omega", r"\Sigma"):
        return ["correlated"]
    if any(each.name.letter == r"\sigma" and each.running for each in survey.letters):
        return ["heteroskedastic"]
    instrumented = survey.moments and survey.uses("z", "Z")
    return ["endogenous", "classical"] if instrumented else ["classical"]


def options(survey: Survey, given: Scope, corrections: Mapping[Letter, str]) -> Options:
    """All that could be chosen. A student's corrections each name a letter's role."""
    found: dict[Choice, list[Meaning]] = {
        each: meanings(each, survey, given) for each in survey.letters
    }
    for each, role in corrections.items():
        if each in found:
            found[each] = [m for m in found[each] if m.role == role] or [_named(role, survey)]
    roles = {listed[0].role for listed in found.values()}
    errors = _about_errors(survey) if given.errors == "classical" else ["classical"]
    plain = given is standard() and not survey.matrices
    reaches = any(tree.rewrite(reaching) is not tree for tree in survey.trees)
    found["moments"] = _about_moments(survey, given)
    found["plain"] = _about_plain_letters(survey, roles, found["moments"])
    found["line"] = _about_the_line(survey, roles) if plain else [LINE]
    found["errors"] = [Meaning(_ERRORS[each], each) for each in errors]
    found["gradients"] = [_COLUMNS, ROWS] if survey.varied and survey.matrices else [_COLUMNS]
    found["sums"] = [_TERM, REACHING] if reaches else [_TERM]
    return found


def roles_on_offer(survey: Survey) -> dict[str, Meaning]:
    """What a student may say that any letter is."""
    whole = survey.matrices
    offered = [
        *([Meaning("coefficients")] if whole else []),
        Meaning("intercept", "0"),
        Meaning("slope", "1"),
        Meaning("number of observations", "n"),
        Meaning("matrix of regressors", r"\mathbf{X}") if whole else Meaning("regressor", "x_i"),
        Meaning("outcome", r"\mathbf{y}" if whole else "y_i"),
        Meaning("error", r"\mathbf{u}" if whole else "u_i"),
        Meaning("residual", r"\mathbf{e}" if whole else "e_i"),
        Meaning("any number"),
        *([Meaning("any vector", "k"), Meaning("any matrix", r"k \times k")] if whole else []),
        *([Meaning("any symmetric matrix", r"k \times k")] if whole else []),
    ]
    return {meaning.role: meaning for meaning in offered}


def _named(role: str, survey: Survey) -> Meaning:
    offered = roles_on_offer(survey)
    if role not in offered:
        raise StepError(f'"{role}" is not a role: choose from {", ".join(offered)}')
    return offered[role]


def reaching(tree: Node) -> Node:
    """Take into a sum the terms after it that still have its index."""
    if tree.kind != "add":
        return tree
    for at, term in enumerate(tree.args):
        inner = term
        while inner.kind in ("negative", "product"):
            inner = inner.args[-1]
        if inner.kind == "series":
            rest = tree.args[at + 1 :]
            loose = [
                p for p, t in enumerate(rest, 1) if symbol(inner.args[2][0]) in free_indices(t)
            ]
            if loose:
                wider = node(
                    "series", node("add", inner.args[0], *rest[: loose[-1]]), *inner.args[1:]
                )
                term = term.rewrite(lambda part: wider if part is inner else part)  # noqa: B023
                return node("add", *tree.args[:at], term, *rest[loose[-1] :])
    return tree
