"""Give a verdict on each step of a display."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from ..errors import StepError
from ..evaluating.data_set import Budget
from ..evaluating.scope import Head, Key, Scope, find, head_of, needs_bold, patterns
from ..reading.displays import Chain, Side, read_display
from ..reading.parser import parse
from ..reading.tokens import LIMITS, join
from ..reading.tree import Name, Node, spell, symbols_in
from .counterexamples import Claim, Search
from .declarations import Marks, assign

Status = Literal["true", "false", "unreadable", "definition", "exempt", "false on purpose"]
_ONLY_SIMPLE = {r"\bar{x}", "S_{xx}", "S_{xy}", "s_{x}", "r", "c_i", r"\mathbf{x}", "z_i", "x"}


@dataclass(frozen=True)
class Step:
    """One relation of a display. `line` counts the display's rows from 1."""

    line: int
    status: Status
    tex: str
    relation: str = ""
    detail: str = ""

    @property
    def failed(self) -> bool:
        return self.status in ("false", "unreadable")


def unreadable(text: str, why: str) -> Step:
    return Step(1, "unreadable", " ".join(text.split()), "", why)


def _symbols_reached(scope: Scope, trees: list[Node]) -> set[Node]:
    """The symbols of some trees, and of the notebook's own definitions that they use."""
    seen: set[Node] = set()
    pending = [s for tree in trees for s in symbols_in(tree)]
    while pending:
        if (current := pending.pop()) not in seen:
            seen.add(current)
            key = Head(current).key
            for arity in range(4):
                found = find(scope, key._replace(arity=arity))
                if found and not found.standard and isinstance(found.body, Node):
                    pending += symbols_in(found.body)
    return seen


def about_simple_regression(scope: Scope, trees: list[Node]) -> bool:
    """Whether they use one of simple regression's own symbols, or else no bold symbol and no k."""
    used = _symbols_reached(scope, trees)
    names = {spell(each) for each in used}
    vector = scope.members(Name("x")).get(Key(Name("x", bold=True)))
    if vector and not vector.standard:
        names.discard(r"\mathbf{x}")
    indices_on_x = {len(each.args) - 1 for each in used if each.args[0] == Name("x")}
    if 1 in indices_on_x or names & _ONLY_SIMPLE:
        return True
    return 2 not in indices_on_x and not any(s.args[0].bold or s.args[0] == Name("k") for s in used)


def _has_meaning(scope: Scope, head: Head) -> bool:
    """Whether a symbol is taken, so that a display cannot define it."""
    name = head.key.name
    if name.letter in ("0", "1") or name == Name("I", bold=True):
        return True
    found = find(scope, head.key)
    # The standard c_i and h_{ij} do not reserve the matrices C and H.
    return found is not None and not (
        found.standard and name == name.capital and found.head.key.name != name
    )


class Judge:
    """Goes through one display. Afterwards `definitions` holds the symbols that it defined."""

    def __init__(self, search: Search, scope: Scope, marks: Marks) -> None:
        self.search, self.scope, self.marks = search, scope, marks
        self.definitions: list[tuple[Head, Node]] = []
        self.as_declarations: list[str] = []

    def display(self, tex: str) -> list[Step]:
        """The steps of a display as the book writes it, with its `skip` and `false` marks."""
        if "display" in self.marks.exempt:
            return [Step(1, "exempt", " ".join(tex.split()), "", self.marks.exempt["display"])]
        try:
            steps = self._steps(read_display(tex))
        except (StepError, RecursionError) as error:
            return [unreadable(tex, explain(error))]
        reasons = {step.detail for step in steps if step.status == "exempt"}
        for which, reason in self.marks.exempt.items():
            if reason not in reasons:
                steps.append(unreadable("", f"`skip` ({which}) exempts nothing"))
        return steps

    def _steps(self, chains: list[Chain]) -> list[Step]:
        # A symbol may be used before the `where ...` that defines it, so definitions go first.
        defining, trees = set(), []
        for chain in chains:
            for at, side in enumerate(chain.sides):
                with suppress(StepError, RecursionError):  # reported with its step
                    trees.append(parse(side.tokens))
                    if at and self._define(chain.sides[at - 1], side, first=at == 1):
                        defining.add(side)
        simple = about_simple_regression(self.scope, trees)
        self.scope = replace(self.scope, simple_regression=simple)

        steps, still_to_fail = [], set(self.marks.false_lines)
        for chain in chains:
            first = chain.sides[0]
            for before, side in list(pairwise(chain.sides)) or [(first, first)]:
                try:
                    status, detail = self._verdict(chain, before, side, side in defining)
                except (StepError, RecursionError) as error:
                    status, detail = "unreadable", explain(error)
                lines = {*side.lines, *(first.lines if before is first else [])}
                if status == "false" and lines & self.marks.false_lines:
                    status = "false on purpose"
                    still_to_fail -= lines
                if status:
                    shown = [*before.tokens, side.relation, *side.tokens]
                    tex = join(side.tokens if before is side else shown)
                    steps.append(Step(side.lines[0], status, tex, side.relation, detail))
        detail = "it is declared false, and was not found so"
        return steps + [Step(line, "false", "", "", detail) for line in sorted(still_to_fail)]

    def _define(self, before: Side, side: Side, first: bool) -> bool:
        if side.relation not in ("=", ":=", "=:") or self.marks.false_lines & set(side.lines):
            return False
        left, right = parse(before.tokens), parse(side.tokens)
        for name, body, natural in ((left, right, first), (right, left, side.relation == "=:")):
            head = head_of(name)
            if head is None or _has_meaning(self.scope, head):
                continue
            asked = set(patterns(head.key)) & set(self.scope.forgotten)
            circular = head.symbol in _symbols_reached(self.scope, [body])
            if (asked or (natural and not needs_bold(head.key))) and not circular:
                self.scope = assign(self.scope, head, body)
                self.definitions.append((head, body))
                written = (before, side) if name is left else (side, before)
                self.as_declarations.append(" := ".join(join(each.tokens) for each in written))
                return True
        return False

    def _verdict(
        self, chain: Chain, before: Side, side: Side, defines: bool
    ) -> tuple[Status | None, str]:
        """The status, which a lone expression lacks, and the reason for it."""
        exempt = self.marks.exempt
        if reason := next((exempt[line] for line in side.lines if line in exempt), None):
            return "exempt", reason
        loose = side.relation == r"\approx" and "." not in (*before.tokens, *side.tokens)
        if side.relation in LIMITS or loose:
            if "limits" in exempt:
                return "exempt", exempt["limits"]
            raise StepError(f"{side.relation} cannot be tested here: exempt it with `skip limits:`")
        left, right = parse(before.tokens), parse(side.tokens)
        if before is side:
            return None, ""
        restrictions = (*chain.restrictions, *self.scope.restrictions)
        relation = "=" if side.relation in (":=", "=:") else side.relation
        claims = [Claim(left, relation, right, restrictions)]
        for part in (*left.walk(), *right.walk()):
            if part.kind == "labelled" and len(part.args) == 2:
                claims.append(Claim(part.args[0], "=", part.args[1], restrictions))
        for claim in claims:
            if failure := self.search.counterexample(claim, self.scope, Budget()):
                return "false", failure
        if defines or (relation == "=" and self._repeats(left, right)):
            return "definition", ""
        return "true", ""

    def _repeats(self, left: Node, right: Node) -> bool:
        """Whether the step says only what the notebook has declared."""
        for name, body in ((left, right), (right, left)):
            head = head_of(name)
            found = head and find(self.scope, head.key)
            if (name, body) in self.scope.assumed:
                return True
            if found and not found.standard and found.body is body:
                return True
        return False


def explain(error: BaseException) -> str:
    return "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
