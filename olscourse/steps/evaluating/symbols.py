"""The value of a symbol: its definition, an entry of its vector, or an arbitrary number."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from ..errors import Degenerate, Mismatch, StepError
from ..reading.tree import COLUMN, ROW, Name, Node, is_index, letter_of, node, number, spell, symbol
from . import algebra
from .algebra import Identity, Value
from .data_set import DataSet, Unbound
from .scope import Definition, Key, needs_bold, parts, patterns, unbarred, wholes

ARBITRARY = [value for value in range(-7, 10) if abs(value) > 1]
# A whole number, or the letter of an index that has no value yet.
Position = int | str


def position(data: DataSet, index: Node) -> Position:
    """The value of a subscript, or its letter if it has none yet."""
    if letter := letter_of(index):
        if (bound := data.index(letter)) is not None:
            return bound
        if is_index(index) and Key(Name(letter)) not in data.members(Name(letter)):
            return letter
    elif index.kind != "number":
        for part in filter(is_index, index.walk()):
            fix(position(data, part), data.observations())
    return data.integer(index)


def fix(at: Position, choices: Sequence[int]) -> int:
    """The position as a number. For a letter, ask its owner to try each of `choices`."""
    if isinstance(at, str):
        raise Unbound(at, choices)
    return at


def offset(data: DataSet, at: Position, length: int) -> int:
    """Where a position is along an axis of this length, counting from 0."""
    axis = data.axis(length)
    if (chosen := fix(at, axis)) not in axis:
        raise Mismatch(f"index {chosen} is outside {axis[0]} to {axis[-1]}")
    return chosen - axis[0]


def pick(data: DataSet, value: Value, positions: Sequence[Position]) -> Value:
    """An entry, or a matrix's row stood up as a column."""
    table = data.matrix(value)
    if len(positions) == 1 and len(table) == 1:
        table = table.T
    if len(positions) not in (1, 2):
        raise StepError("an entry has one or two indices")
    where = [offset(data, at, length) for at, length in zip(positions, table.shape, strict=False)]
    return table[where[0], where[1]] if where[1:] else algebra.as_value(table[where[0], :, None])


def entry(data: DataSet, whole: Node, *indices: Node) -> Value:
    return pick(data, data.value(whole), [position(data, index) for index in indices])


class _Square(NamedTuple):
    """What a definition of sigma^2 gives for sigma. The square is exact where the root is not."""

    value: Value


def value_of(data: DataSet, definition: Definition, positions: Sequence[Position] = ()) -> Any:
    """The body of a definition, with its index letters at these positions."""
    if not isinstance(definition.body, Node):
        value = definition.body(data, *positions)
    else:
        pairs = zip(definition.head.key.indices, positions, strict=False)
        bound: dict[Any, Position] = {letter_of(i): at for i, at in pairs if is_index(i)}
        try:
            with data.with_values(
                {i: at if isinstance(at, int) else None for i, at in bound.items()}
            ):
                value = data.value(definition.body)
        except Unbound as needed:
            if isinstance(caller := bound.get(needed.variable), str):
                raise Unbound(caller, needed.choices, needed.guessed) from None
            raise
    return _Square(value) if definition.head.squared else value


def _rooted(data: DataSet, value: Value | _Square) -> Value:
    return data.root(algebra.scalar(value.value)) if isinstance(value, _Square) else value


def _with_own_entries(data: DataSet, name: Name, vector: Value) -> Value:
    """A vector, with any entries that were given values of their own."""
    for key, definition in data.members(name).items():
        single = len(key.indices) == 1 and key.indices[0].kind == "number" and not key.arity
        if single and key.name == name._replace(bold=False):
            vector = algebra.as_matrix(vector).copy()
            # A new point x_0 is no entry of x.
            if (at := data.integer(key.indices[0])) in (axis := data.axis(len(vector))):
                vector[axis.index(at), 0] = algebra.scalar(
                    _rooted(data, value_of(data, definition))
                )
    return algebra.as_value(vector)


def along(data: DataSet, tree: Node, letter: str) -> list[Any]:
    """The values as one index runs over its range, which is 1 to n if nothing says otherwise."""
    with data.with_values({letter: None}):
        found = data.cases(lambda: data.value(tree), lambda other: other == letter)
    values = [value for _, value in found]
    return values if found[0][0] else values * data.size("n")


def natural_range(data: DataSet, tree: Node, letter: str) -> Sequence[int]:
    """The range of the first axis that an index runs along, or else 1 to n."""

    def probe(part: Node) -> Sequence[int] | None:
        try:
            data.value(part)
        except Unbound as needed:
            if needed.variable == letter:
                return None if needed.guessed else needed.choices
            with data.with_values({needed.variable: needed.choices[0]}):
                return probe(part)
        except StepError:
            pass  # met again, and reported, when the tree is evaluated
        return None

    index = symbol(letter)
    indexed = [p for p in tree.walk() if p.kind in ("symbol", "entry") and index in p.args[1:]]
    for part in (*indexed, tree):
        if choices := probe(part):
            return choices
    return data.observations()


def _assemble(data: DataSet, part: Key) -> Value:
    """A vector or matrix, from the definition of its entries or rows."""
    row, column = symbol(ROW), symbol(COLUMN)
    if len(part.indices) == 2:
        entries = node("computed", _row, symbol(part.name, row, column))
        return algebra.blocks([[each] for each in along(data, entries, ROW)])
    rows = along(data, symbol(part.name, row), ROW)
    return algebra.blocks([[algebra.transpose(each)] for each in rows])


def _row(data: DataSet, entry: Node) -> Value:
    return algebra.blocks([along(data, entry, COLUMN)])


def _defined(data: DataSet, key: Key) -> Any:
    """The value from a definition in the symbol's family, or None."""
    if not (family := data.members(key.name)):
        return None
    if key in family and not any(map(is_index, key.indices)):
        value = value_of(data, family[key])
        whole = key.name.bold and not key.indices and not isinstance(value, _Square)
        return _with_own_entries(data, key.name, value) if whole else value
    if not key.indices:
        if part := next((part for part in parts(key.name) if part in family), None):
            return _with_own_entries(data, key.name, _assemble(data, part))
        functions = [each for k, each in family.items() if k.name == key.name and k.arity]
        return value_of(data, functions[-1]) if functions else None
    positions = [position(data, index) for index in key.indices]
    counted = tuple(symbol(at) if isinstance(at, str) else number(at) for at in positions)
    exact = [] if key.name.bold else [key._replace(indices=counted)]
    for candidate in (*exact, *patterns(key), *patterns(key._replace(indices=counted))[1:]):
        if candidate in family:
            return value_of(data, family[candidate], positions)
    for name in wholes(key):
        if Key(name) in family:
            return pick(data, _rooted(data, value_of(data, family[Key(name)])), positions)
    return None


def _meaning(data: DataSet, key: Key) -> Value | _Square:
    letter = letter_of(symbol(key.name, *key.indices))
    if letter and (index := data.index(letter)) is not None:
        return Fraction(index)
    return _undeclared(data, key) if (value := _defined(data, key)) is None else value


def lookup(data: DataSet, name: Name, *indices: Node) -> Value:
    return _rooted(data, _meaning(data, Key(name, indices)))


def square_of(data: DataSet, name: Name, *indices: Node) -> Value:
    value = _meaning(data, Key(name, indices))
    return value.value if isinstance(value, _Square) else algebra.integer_power(value, 2)


def _extent(data: DataSet, tree: Node) -> int:
    if (size := data.integer(tree)) < 1:
        raise Degenerate("a vector or a matrix has no entries")
    return size


def _undeclared(data: DataSet, key: Key) -> Value:
    """0, 1, I, pi, a mean, or else an arbitrary number."""
    name, tree = key.name, symbol(key.name, *key.indices)
    if name.bold and name.letter == "0" and not name.accents:
        return algebra.ZERO
    if name == Name("1", bold=True):
        length = _extent(data, key.indices[0]) if key.indices else data.size("n")
        return algebra.as_value(algebra.column([1] * length))
    if name == Name("I", bold=True):
        if not key.indices:
            return Identity()
        size = _extent(data, key.indices[0])
        data.budget.spend(size * size)
        return algebra.as_value(algebra.as_matrix(Identity(), size))
    if name == Name(r"\pi") and not key.indices:
        return data.real(lambda: +algebra.mp.pi)
    if inner := unbarred(key):
        return _mean(data, inner)
    if letter_of(tree) in ("i", "j"):
        raise Unbound(name.letter, data.observations(), guessed=True)
    if needs_bold(key):
        raise StepError(f"{name} needs an index, or bold type: {name._replace(bold=True)}")
    if name != Name(name.letter) or len(name.letter) > 1 and name.letter[0] != "\\":
        raise StepError(f"{spell(tree)} has no meaning here: define or declare it")
    if data.in_expectation.get():
        raise StepError(f"is {spell(tree)} random? Declare it with `any` or `random`")
    where = [fix(position(data, index), data.observations()) for index in key.indices]
    return Fraction(data.random(name.letter, *where).choice(ARBITRARY))


def _mean(data: DataSet, term: Node) -> Value:
    total = node("series", term, "sum", (ROW,), None, None)
    return data.value(node("fraction", total, symbol("n")))


def overline(data: DataSet, body: Node) -> Value:
    """The mean of an expression, such as xy, over the observations."""

    def indexed(tree: Node) -> Node:
        bare = tree.kind == "symbol" and tree.args[1:] in ((), (symbol("i"),))
        return symbol(tree.args[0], symbol(ROW)) if bare and not is_index(tree) else tree

    return _mean(data, body.rewrite(indexed))
