"""What each letter of a derivation may stand for, the likeliest first."""

from typing import NamedTuple

from ...evaluating.scope import ANY_INDEX, Key, Scope, find
from ...judging.declarations import standard
from ...reading.tree import Name, Node, node, number, spell, unwrap
from .survey import Letter, Survey, arguments, has, letters_in, lone

HAT, BAR = (r"\hat",), (r"\bar",)
COEFFICIENTS = ("intercept", "slope", "coefficient", "coefficients")


class Meaning(NamedTuple):
    """A role, and the same thing in the book's TeX, with i and j for the letter's own indices.

    For a coefficient `tex` is its subscript, and for a free letter its size.
    """

    role: str
    tex: str = ""


THE_BOOKS = "as in this book"
SOLVED = Meaning("value solved for")
DEFINED, DECLARED, NUMBER = Meaning("defined here"), Meaning("as given"), Meaning("any number")
_COUNT = Meaning("number of observations", "n")
_RESIDUAL_SS = Meaning("residual sum of squares", r"\mathrm{SSR}")
_EXPLAINED_SS = Meaning("explained sum of squares", r"\mathrm{ESS}")
_SLOPE_WEIGHT = Meaning("slope's weight", "c_i")
_LOSSES = [
    _RESIDUAL_SS,
    Meaning("mean squared residual", r"\mathrm{SSR} / n"),
    Meaning("half the residual sum of squares", r"\mathrm{SSR} / 2"),
    Meaning("half the mean squared residual", r"\mathrm{SSR} / (2n)"),
]
_VARIANCE = Meaning("estimate of σ", r"\hat{\sigma}")
_ONES = Meaning("column of ones", r"\mathbf{1}")
_HAT_MATRIX = Meaning("projection", r"\mathbf{P}")
_CENTRING = Meaning("centring matrix", r"\mathbf{I} - \mathbf{1} \mathbf{1}^\top / n")
_COVARIANCE = [
    Meaning("errors' variance", r"\boldsymbol{\Omega}"),
    Meaning("errors' variance over σ²", r"\boldsymbol{\Omega} / \sigma^2"),
]
# Names that keep their meaning, unless words or new letters show that it is being changed.
_FIRM = {
    "n": [_COUNT],
    "N": [_COUNT],
    "SSR": [_RESIDUAL_SS, _EXPLAINED_SS],
    "RSS": [_RESIDUAL_SS],
    "SSE": [_RESIDUAL_SS, _EXPLAINED_SS],
    "ESS": [_EXPLAINED_SS, _RESIDUAL_SS],
    **{
        name: [Meaning("total sum of squares", "S_{yy}"), Meaning("sum of squares of x", "S_{xx}")]
        for name in ("TSS", "SST", "SSTO")
    },
    "SP": [Meaning("sum of products of deviations", "S_{xy}")],
    **{
        name: [Meaning(f"sum of squares of {v.lower()}", f"S_{{{v.lower() * 2}}}")]
        for v in "xyXY"
        for name in (f"SST_{{{v}}}", f"SS_{{{v}}}", f"SS{v}")
    },
    **{f"SS_{{{name}}}": [_RESIDUAL_SS] for name in ("res", "Res", "E", "err")},
    **{f"SS_{{{name}}}": [_EXPLAINED_SS] for name in ("reg", "Reg", "R")},
    **{f"SS_{{{name}}}": [Meaning("total sum of squares", "S_{yy}")] for name in ("tot", "Tot")},
    **{name: [Meaning("correlation", "r")] for name in ("r", "r_{xy}", "r_{XY}")},
    "R": [Meaning("root of R²", "R")],
}
# Names that a derivation is free to define in its own way.
_SOFT = {
    "MSE": [Meaning("estimate of σ²", r"\hat{\sigma}^2"), _LOSSES[1]],
    r"\hat\sigma": [_VARIANCE],
    "s": [_VARIANCE],
    r"\lambda": [Meaning("penalty", r"\lambda")],
    "k": [Meaning("number of coefficients", "k"), Meaning("number of slopes", "k - 1")],
    **{
        f"{s}_{{{v}}}": [
            Meaning("standard deviation", f"s_{v.lower()}"),
            Meaning("standard deviation over n", rf"\sqrt{{S_{{{v.lower() * 2}}} / n}}"),
        ]
        for s in "sS"
        for v in "xyXY"
    },
}
_SOFT_MATRICES = {
    "H": [_HAT_MATRIX],
    "P": [_HAT_MATRIX],
    "P_{X}": [_HAT_MATRIX],
    "M": [Meaning("residual maker", r"\mathbf{M}"), _CENTRING],
    "M_{X}": [Meaning("residual maker", r"\mathbf{M}")],
    "P_{Z}": [Meaning("projection on the instruments", r"\mathbf{P}_Z")],
    "W": [Meaning("weights", r"\mathbf{W}"), Meaning("any symmetric matrix", r"L \times L")],
    "J": [Meaning("matrix of ones", r"\mathbf{1} \mathbf{1}^\top")],
    r"\iota": [_ONES],
    r"\Omega": _COVARIANCE,
    r"\Sigma": _COVARIANCE,
    "K": _SOFT["k"],
    "p": _SOFT["k"],
}
_DATA = {"x": "regressor", "y": "outcome", "z": "instrument", "u": "error", "e": "residual"}
_ERRORS = {r"\epsilon": "u", r"\varepsilon": "u"}
_NEW_POINT = {"_{h}", "_{p}", "_{f}", "_{new}", "^{*}", "_{*}"}
_NAMES_OF_COEFFICIENTS = {r"\beta", "b", "B", r"\theta", "w", "a", r"\alpha"}
# The intercept and the slope, in the pairs that books use.
_PAIRS = [
    (r"\alpha", r"\beta"),
    ("intercept", "slope"),
    ("c", "m"),
    ("b", "m"),
    ("b", "w"),
    ("a", "b"),
    ("A", "B"),
]


def _spelling(letter: Letter) -> str:
    return "".join(letter.name.accents) + letter.name.letter + letter.name.label


def _is_declared(letter: Letter, given: Scope) -> bool:
    found = find(given, Key(letter.name, letter.tree.args[1:]))
    members = given.members(letter.name).values()
    alike = (each for each in members if len(each.head.key.indices) == len(letter.indices))
    functions = (each for each in alike if each.head.key.name == letter.name)
    return any(not each.standard for each in ([found] if found else functions))


def _second_moment(letter: Letter, survey: Survey) -> list[Meaning]:
    pair = "".join(sorted(letter.name.label[2:-1].lower()))
    squares = {e.name.letter for e in survey.letters if e.name.label.lower() == "_{xx}"}
    named = letter.name.letter in {"S", "s", "SS", "c", *filter(str.isalpha, squares)}
    if not named or len(pair) != 2 or set(pair) - {*"xyz"}:
        return []
    a, b = pair[0], pair[1]
    total = f"S_{{{pair}}}" if "z" not in pair else rf"\sum ({a}_i - \bar {a}) ({b}_i - \bar {b})"
    sums = [Meaning("sum of products of deviations", total)]
    means = [
        Meaning("sample covariance", "s_{xy}" if pair == "xy" else f"({total}) / (n - 1)"),
        Meaning("sample covariance over n", f"({total}) / n"),
    ]
    return means + sums if letter.name.letter in "sc" else sums + means


def _new_point(base: str, letter: Letter, survey: Survey) -> list[Meaning]:
    point = r"\mathbf{x}_{\text{new}}" if survey.matrices else r"x_{\text{new}}"
    line = point + r"^\top {0}" if survey.matrices else r"{0}_0 + {0}_1 " + point
    beta = r"\boldsymbol{\beta}" if survey.matrices else r"\beta"
    meaning = {
        ("x", ()): Meaning("new point", point),
        ("y", ()): Meaning("new outcome", line.replace("{0}", beta) + " + u"),
        ("y", HAT): Meaning("prediction", line.replace("{0}", rf"\hat{{{beta}}}")),
        ("u", ()): Meaning("new error", "u"),
    }.get((base, letter.name.accents))
    return [meaning] if meaning else []


def _data(letter: Letter, survey: Survey) -> list[Meaning]:
    """x, y, z, errors and residuals in either case, with their hats and bars."""
    name = letter.name
    base = _ERRORS.get(name.letter, name.letter.lower())
    if base not in _DATA or name.letter == "E":
        return []
    if (name.label in _NEW_POINT or letter.numbers == [0]) and not letter.running:
        return _new_point(base, letter, survey)
    accents = name.accents
    if base in "ue" and accents[-1:] == HAT:
        base, accents = "e", accents[:-1]
    fitted = base == "y" and accents[-1:] == HAT
    if (
        (accents[:1] == BAR and letter.running)
        or name.label
        or accents[: len(accents) - fitted] not in ((), BAR)
    ):
        return []
    role = "fitted value" if fitted else _DATA[base]
    found = _data_forms(letter, survey, base, role, accents)
    if name.letter == "e" and name.accents in ((), BAR) and not survey.uses("u", *_ERRORS):
        # Beside the true coefficients, e is the error.
        beside = (
            link.letters
            for link in survey.links
            if any(e.name == name._replace(accents=()) for e in link.letters)
        )
        estimated = any(
            each.name.accents == HAT and each.name.letter == "e" for each in survey.letters
        )
        greek = (e.name for each in beside for e in each if e.name.letter in (r"\beta", r"\alpha"))
        if estimated or any(not each.accents for each in greek):
            found += _data_forms(letter, survey, "u", "error", accents)
    return found


def _data_forms(
    letter: Letter, survey: Survey, base: str, role: str, accents: tuple[str, ...]
) -> list[Meaning]:
    def spelt(bold: bool = False, capital: bool = False) -> str:
        return str(Name(base.upper() if capital else base, bold, accents))

    name, column = letter.name, "".join(map(str, letter.numbers))
    vector = name.bold or letter in survey.transposed
    if accents[:1] == BAR:
        return [
            Meaning(f"mean {role}", spelt(vector and base == "x") + f"_{{{column}}}" * bool(column))
        ]
    if base == "x" and column and (letter.running or not survey.matrices):
        one_of_several = Meaning(role, f"x_{{i{column}}}")
        if letter.running or Letter(name, (ANY_INDEX,)) not in survey.letters:
            return [one_of_several] + [Meaning(role, f"x_{{{column}}}")] * (not letter.running)
    if survey.matrices and name.letter == "X" and column in ("1", "2"):
        return [Meaning("block of regressors", rf"\mathbf{{X}}_{column}")]
    if base == "x" and vector and len(letter.indices) == len(letter.numbers) == 1:
        return [
            Meaning("row of regressors", rf"\mathbf{{x}}_{column}"),
            Meaning(role, rf"\operatorname{{col}}(\mathbf{{X}}, {column})"),
        ]
    if column or letter.running > 1:
        return [Meaning(role, spelt() + (f"_{{{column}}}" if column else "_{ij}"))]
    row = Meaning(f"row of {role}s", spelt(bold=True) + "_i")
    entry = Meaning(role, spelt() + "_i")
    if not survey.matrices or letter.running:
        if survey.matrices and base in "xz":
            rows = [row, Meaning(f"{row.role}, lying flat", row.tex + r"^\top")]
            return rows if vector else [entry, *rows]
        both_cases = letter._replace(name=name._replace(letter=base.upper())) in survey.letters
        deviation = Meaning(f"{role} less its mean", rf"{spelt()}_i - \bar{{{base}}}")
        return [entry] + [deviation] * (both_cases and name.letter in "xy")
    whole, vectors = Meaning(f"matrix of {role}s", spelt(True, True)), Meaning(role, spelt(True))
    if base not in "xz":
        return [vectors] + [entry] * (not vector)
    if name.letter.isupper():
        return [whole] + [row] * bool(survey.moments)
    return [vectors, row, whole, entry] if survey.uses("y", "Y") else [vectors, entry]


def _coefficient(letter: Letter, survey: Survey) -> list[Meaning]:
    name = letter.name
    if name.accents[:1] == BAR or letter.running > 1 or len(letter.indices) > 1:
        return []
    regression = survey.uses(*"xyXYSe", "SS", "SP", r"\beta") or name.accents == HAT
    of_fit = survey.matrices and survey.uses(*"XyYe", r"\beta")
    if letter.indices:
        kin = [each for each in survey.letters if each.name.letter == name.letter]
        numbers = {at for each in kin for at in each.numbers}
        if name.letter not in _NAMES_OF_COEFFICIENTS or not (regression or name.letter == "b"):
            return []
        if letter.running:
            named = name.letter in (r"\beta", r"\theta") or (name.letter == "b" and of_fit)
            return [Meaning("coefficient", "i")] * named
        (at,) = letter.numbers
        several = any(each.name.letter in "xX" and each.numbers for each in survey.letters)
        # Beside the vector θ, θ_0 is one of its entries or a vector of its own.
        other = [Meaning("any vector", "k")] * (survey.matrices and Letter(name) in survey.letters)
        if survey.matrices and (name.bold or Letter(Name("X"), letter.indices) in survey.letters):
            return [Meaning("coefficients", str(at))] * (at > 0) + other
        asked = {at for each in survey.of_goal for at in each.numbers}
        at -= 0 not in numbers and 2 in numbers and not several and 2 not in asked
        return [Meaning(COEFFICIENTS[min(at, 2)], str(at)), *other] if at < 4 else []
    if survey.matrices and (name.bold or letter not in survey.cells):
        named = name.letter in (r"\beta", r"\theta", "b", "w", "B") and of_fit
        if not (named or name.letter == r"\beta"):
            return []
        one = [Meaning("slope", "1")] * (not name.bold and letter not in survey.transposed)
        return [Meaning("coefficients"), *one] if survey.uses("x") else [Meaning("coefficients")]
    intercept, slope = Meaning("intercept", "0"), Meaning("slope", "1")
    present = {each.name.letter for each in survey.letters if not each.indices} - {
        each.name.letter for each in survey.limits if each
    }
    if not regression or (
        name.letter.isascii()
        and name.letter[0] != "\\"
        and not name.accents
        and not survey.uses(*"yYSe", "SS", r"\sigma", r"\beta")
    ):
        return []
    for pair in _PAIRS:
        if name.letter in pair and set(pair) <= present:
            return [intercept, slope] if name.letter == pair[0] else [slope, intercept]
    sloping = survey.uses("x", "X", "S", "SS", "SP")
    if name.letter in (r"\beta", r"\theta", "b", "m", "w", "slope"):
        return [slope, intercept] if sloping or name.letter == r"\beta" else [intercept, NUMBER]
    if name.letter in (r"\alpha", "a", "intercept"):
        return [intercept, slope] + [NUMBER] * (name.letter == "a")
    return []


def _free(letter: Letter, survey: Survey) -> list[Meaning]:
    """Arbitrary values, in each shape that the letter could have."""
    name = letter.name
    latin = len(name.letter) == 1
    capital = name.letter.lstrip("\\").istitle() and (latin or name.letter[0] == "\\")
    if not letter.indices and not survey.matrices and is_random(letter, survey):
        return [Meaning("any random variable"), Meaning("any independent random variable")]
    if not survey.matrices or (letter.running and not name.bold):
        return [Meaning("any positive number") if letter in survey.positive else NUMBER]
    if capital:
        sizes = [r"k \times k", r"n \times k", r"k \times n", r"n \times n"]
        gram = node("product", node("prime", letter.tree), letter.tree)
        products = (part.rewrite(_primed) for part in survey.parts if part.kind == "product")
        if any(gram.args == p.args[at : at + 2] for p in products for at in range(len(p.args))):
            sizes[:2] = sizes[1::-1]
            if not survey.words & {"square", "invertible", "nonsingular", "orthogonal"}:
                sizes = sizes[:1]  # or else A could be cancelled from A'A
        found = [Meaning("any matrix", size) for size in sizes]
        if len(sizes) == 1 and not survey.uses("X"):
            found.append(Meaning("matrix of regressors", r"\mathbf{X}"))
        if survey.words & {"symmetric", "definite"} or name.letter in ("V", r"\Sigma"):
            return [
                Meaning("any symmetric matrix", size) for size in sizes if size[0] == size[-1]
            ] + found
        return found
    vectors = [Meaning("any vector", "k"), Meaning("any vector", "n")]
    if name.bold or letter in survey.transposed:
        return vectors
    return [*vectors, NUMBER] if latin else [NUMBER, *vectors]


def _weights(letter: Letter, survey: Survey) -> list[Meaning]:
    """A letter that is first met in a formula for β̂ may be what the data are weighted by."""
    first = next((link.left for link in survey.links if letter in link.letters), None)
    if not (first and any(each.name.accents == HAT for each in letters_in(first))):
        return []
    if survey.matrices:
        return [Meaning("(X′X)⁻¹X′", r"(\mathbf{X}' \mathbf{X})^{-1} \mathbf{X}'")]
    return [_SLOPE_WEIGHT, Meaning("regressor less its mean", r"x_i - \bar{x}")] * letter.running


def _primed(tree: Node) -> Node:
    return node("prime", *tree.args) if tree.kind == "transpose" else tree


def _usual(letter: Letter, survey: Survey) -> tuple[list[Meaning], bool]:
    """The meanings that books give to a letter, and whether they are firm."""
    name, spelling = letter.name, _spelling(letter)
    if placed := survey.renamed.get(letter):
        at = "".join(map(str, placed.numbers))
        return _data(placed, survey)[:1] or [Meaning(COEFFICIENTS[int(at or 3)], at)], True
    if (
        letter in survey.differentiated
        and not (letter in survey.of_x and name.letter == "h")
        and (spelling == "R" or spelling not in (*_FIRM, "y", "x"))
        and not letter.indices
    ):
        # In this book S is the sum of squares, and nothing else.
        losses = _LOSSES[: 1 if spelling == "S" else None]
        if node("power", letter.tree, number(2)) in survey.parts:  # as in ∂χ²/∂m
            losses = [Meaning(f"root of the {m.role}", rf"\sqrt{{{m.tex}}}") for m in losses]
        return losses, False
    if name.letter in ("0", "1", r"\pi") or (name.letter == "I" and not name.accents):
        bold = name._replace(bold=name.letter != r"\pi", label="")
        return [Meaning("constant", str(bold))], True
    if not survey.has_data and (spelling in ("x", "y") or letter in survey.positive):
        return [], False
    if letter in survey.limits and spelling not in ("k", "p", "K", "G"):
        last = [Meaning("last index, counting from 0", "n - 1")] * (letter in survey.from_zero)
        return [_COUNT, *last], True
    if found := _second_moment(letter, survey) or _coefficient(letter, survey):
        return found, True
    if found := _data(letter, survey):
        of_data = survey.uses(*"XyY") or has("series", *survey.trees)
        unknown = name.letter == "x" and survey.matrices and not of_data
        if unknown or (name.letter in "zuUZ" and survey.definition(letter) and not name.accents):
            return [] if unknown and not letter.indices else found, name.letter == "u"
        return found, True
    if not letter.indices:
        if spelling == "S" and survey.uses("b", r"\beta"):
            return [_RESIDUAL_SS], False
        if spelling in _FIRM and not name.bold and not (survey.matrices and spelling in "rR"):
            return _FIRM[spelling], True
        if survey.matrices and spelling in ("Q", "R") and survey.uses("Q") and survey.uses("R"):
            return [Meaning("factor of X", rf"\operatorname{{qr{spelling}}}(\mathbf{{X}})")], False
        if letter in survey.of_x and survey.uses(*_NAMES_OF_COEFFICIENTS):
            return [Meaning("fitted value", r"\hat{y}_i")], False
        if spelling == r"\sigma" and not survey.moments and not survey.uses(r"\Omega"):
            return [Meaning("any positive number")], True
        if survey.matrices and spelling in _SOFT_MATRICES:
            return _SOFT_MATRICES[spelling], False
        if spelling in _SOFT:
            return _SOFT[spelling], False
        if spelling in (r"\sigma", r"\mu") and survey.moments:
            of = "xy" if not survey.uses(*"yYue", r"\beta", *_ERRORS) else "y"
            sigma = [Meaning("errors' standard deviation", r"\sigma")] * (spelling == r"\sigma")
            return sigma + [Meaning(f"that of {v}", f"{spelling}_{v}") for v in of[:1]], False
        if name.letter == r"\sigma" and name.label in (r"_{u}", r"_{e}", r"_{\epsilon}"):
            names = (r"\sigma_u", r"\sigma") if name.label == "_{u}" else (r"\sigma",)
            return [Meaning("errors' standard deviation", each) for each in names], False
    if letter.running == 1 and not letter.numbers and not name.bold:
        weights = Meaning("weight", "w_i")
        by_name = {"w": [weights, _SLOPE_WEIGHT], "k": [_SLOPE_WEIGHT], "c": [_SLOPE_WEIGHT]}
        if not survey.uses("x", "X", r"\beta", r"\sigma", "S"):
            by_name["w"] = [weights]
        by_name["r"] = [Meaning("residual", "e_i")]
        if spelling in by_name:
            return by_name[spelling], False
    if letter.running == 1 and spelling == r"\sigma":
        return [Meaning("error's own standard deviation", r"\sigma_i")], False
    lowered = name._replace(label=name.label.lower())
    for each in (
        name._replace(bold=name.bold or (survey.matrices and name.letter.isupper())),
        name,
        lowered,
    ):
        if find(standard(), Key(each, letter.tree.args[1:])):
            tree = letter._replace(name=each).tree
            indices = "".join(str(i.args[0]) for i in tree.args[1:])
            tex = str(each) + f"_{{{indices}}}" * bool(indices)
            return [Meaning(THE_BOOKS, tex)] * ("#" not in tex), False
    return [], False


def is_guess(letter: Letter, survey: Survey) -> bool:
    """Whether books use the letter for so many things that its name shows little."""
    is_bare = len(_spelling(letter)) == 1 and not letter.numbers
    is_firm = _usual(letter, survey)[1] or letter in survey.differentiated
    return letter.name.letter in "zZ" or (is_bare and not is_firm)


def is_the_books(letter: Letter, given: Scope) -> bool:
    """Whether the book's notation has the symbol, just as it is typed."""
    keys = (Key(letter.name, letter.tree.args[1:], arity) for arity in range(3))
    return any(find(given, key) for key in keys)


def unadorned(letter: Letter) -> Letter:
    return letter._replace(name=Name(letter.name.letter, letter.name.bold))


def _names_the_solution(letter: Letter, survey: Survey) -> bool:
    """Whether it is μ̂ or c*, where the lines above solve for a free μ or c."""
    plain = unadorned(letter)
    if plain == letter or letter.name.accents not in ((), HAT) or plain not in survey.letters:
        return False
    if any({letter, plain} <= set(link.letters) for link in survey.links):
        return False
    usual = _usual(plain, survey)[0]
    free = not survey.definition(plain) and (not usual or usual[0].role.startswith("any "))
    zeros = (link for link in survey.links if number(0) in (link.left, link.right))
    return free and (plain in survey.varied or any(plain in link.letters for link in zeros))


def _sought(letter: Letter, role: str, survey: Survey, given: Scope) -> list[Meaning]:
    """Where the goal is another estimator, a student's own b or m may be that one."""
    if letter in survey.of_goal or role not in COEFFICIENTS:
        return []
    others = (e for e in survey.of_goal if e.name.accents not in ((), HAT, BAR))
    return [
        Meaning(DECLARED.role, spell(each.tree))
        for each in others
        if _is_declared(each, given) and role in (m.role for m in _coefficient(each, survey))
    ]


def meanings(letter: Letter, survey: Survey, given: Scope) -> list[Meaning]:
    link = survey.definition(letter)
    is_said = link and link.chain.cue == "assumed" and lone(link.left) == letter
    if is_said and survey.goal and letter not in survey.of_question and _is_declared(letter, given):
        return [DEFINED]  # the student need not know what the chapter has used the letter for
    is_fit = letter.name == Name(r"\beta", accents=HAT)
    if letter.tree in survey.known or (_is_declared(letter, given) and not is_fit):
        return [DECLARED]
    bold = letter._replace(name=letter.name._replace(bold=True))
    if survey.matrices and letter.indices in ((), (ANY_INDEX,)) and _is_declared(bold, given):
        return [Meaning(DECLARED.role, str(bold.name) + "_i" * letter.running)]
    if _names_the_solution(letter, survey):
        return [SOLVED]
    usual, firm = _usual(letter, survey)
    general = Letter(letter.name, (ANY_INDEX,))
    if len(letter.numbers) == len(letter.indices) == 1 and general in survey.letters and not firm:
        at = f"_{{{letter.numbers[0]}}}"
        return [m._replace(tex=m.tex.replace("_i", at)) for m in meanings(general, survey, given)]
    if letter in survey.of_question and is_the_books(letter, given):
        link = None if link and link.side.line else link  # it is not the student's to define
        usual = usual or [DECLARED]
    if not usual:
        return [DEFINED] if link else _free(letter, survey) + _weights(letter, survey)
    if sought := _sought(letter, usual[0].role, survey, given):
        return [*sought, *usual]
    coefficient = usual[0].role in COEFFICIENTS
    if link and lone(link.left) == letter and coefficient and usual[-1].role == "any vector":
        return [*usual, DEFINED]
    if link and lone(link.left) == letter and not coefficient and usual[0].role != "constant":
        others = [each for each in link.letters if each != letter]
        novel = any(not _usual(each, survey)[1] and not survey.definition(each) for each in others)
        novel = novel or letter.tree in survey.functions or bool(survey.renamed.keys() & others)
        said = link.chain.cue == "assumed" or link.side.relation != "="
        model = usual[0].role in ("outcome", "matrix of regressors", "number of observations")
        model = model and not any(each.name.letter.lower() == letter.name.letter for each in others)
        if (letter in survey.differentiated and not firm) or (said and others and not model):
            return [DEFINED]
        if letter in survey.differentiated and usual[0] == _RESIDUAL_SS:
            usual = _LOSSES
        if not firm or (novel and not model):
            return [*usual, DEFINED]
    constrained = any(
        letter in each.letters and each.chain.cue == "assumed" for each in survey.links
    )
    if not firm and (constrained or _spelling(letter) in tuple("wkpKJWQR")) and not link:
        return usual + _free(letter, survey) * (constrained or not survey.uses(*"XxyYe"))
    return usual


def is_estimate(letter: Letter, survey: Survey) -> bool:
    """Whether it is a b_0 or b_1 whose moment is taken, which the book's fixed b could not be."""
    return letter.name == Name("b") and bool(letter.numbers) and is_random(letter, survey)


def is_random(letter: Letter, survey: Survey) -> bool:
    """Whether its variance or its expectation is taken, as that of a constant never is."""
    return any(lone(unwrap(each)) == letter for m in survey.moments for each in arguments(m))
