"""Rewrite the many ways of typing one thing as the usual way, and drop what is only for show."""

import re
from functools import lru_cache

from ...reading.tokens import BRACED

# The Greek letters that may be typed with no backslash.
NAMED = "alpha|beta|gamma|delta|epsilon|theta|eta|kappa|lambda|mu|rho|sigma|tau|phi|chi|psi|omega"
NAMED += "|pi|iota|eps|Gamma|Delta|Theta|Lambda|Pi|Sigma|Phi|Psi|Omega"
_ARG = r"\\?arg(?:\\[,;: ]|[ ~}]|\\text\{)*\\?(min|max)"
_DOTS = r"(?:\\[clv]?dots|\.\.\.|…)"
# An array whose first cell is an equation. Its groups are the rows, and the space around them.
SYSTEM = re.compile(
    r"(?:\\left\s*\\\{(\s*))?\\begin\{(?:d?cases|array|matrix|aligned)\}(?:\{[lcr| ]*\})?"
    rf"(?=\s*+&?(?:[^&,={{}}]|{BRACED})*+&?\s*=)((?:(?!\\begin)[\s\S])*?)"
    r"\\end\{\w+\}(?:(\s*)\\right\s*\.)?"
)
_VECTOR = r"(?:\\(?:mathbf|boldsymbol|vec) ?(?:\{\\?\w+\}|\w)|\\hat ?(?:\{[uy]\}|[uy])|[euvwxyz])"
_VECTORS = rf"(?:{_VECTOR}|\((?:{_VECTOR} ?[-+] ?)?(?:{_VECTOR}|X ?(?:b|[\\hat{{]*beta}}?))\))"
# A dot between two of these, at the start of a term, and the signs that they are not numbers.
_DOT = rf"((?:^|[-+=&$\d{{]|(?<![a-z])\() *{_VECTORS}) *(?:\\cdot|[·⋅]) *({_VECTORS})(?![\w^'])"
_OF_VECTORS = re.compile(
    r"(?<![a-z]{2})'|\^\{?(?:T|\\top)|[|\\]\||[‖ᵀ]|\\(?:mathbf|boldsymbol|vec|l?Vert)"
    rf"|(?m:{_DOT}) *= *(?:0|\\?sum|[Σ∑]|[a-z]_?1)|\be *(?:\\cdot|[·⋅]) *e\b(?![_^])"
)
_R_SQUARED = (
    r"(?<![A-Za-z\\])([Rr])(?:2|[-_]?[Ss]q(?:uared?)?)(_?(?:hat|bar|tilde))?(?![A-Za-z\d^])"
)
_LAST_ROW = r"(?<![A-Za-z\\_])(?:[cdehmuvwxyzXY]n)+(?![A-Za-z])"
_NAMES = {"[Vv]ar": "variance", "[Cc]ov": "covariance", "det": "determinant"}
# Each pattern and what replaces it, in the order in which they are applied.
_REWRITINGS = {
    # Markdown, comments, rules, and the numbers of lines and equations.
    r"(?<![^\Wᵀ])(?<![)\]}])\*\*(?![\s\d(-])([^*]+)\*\*": r"\1",
    r"^\s*(?:\(?\d\d?[.)]|\([a-z]\)(?= +[A-Za-z]{3})|\([iv]+\)|[*•>%]|#+|//)\s+(?![-+*/^] )"
    r"|^\s*- (?=[A-Z][a-z]{3}|[a-z]+:)|\s(?:#|%|//|<-(?= [a-z]+ [a-z]{2}))\s.*"
    r"|\(\\#eq:[\w-]+\)|(?<=&)amp;|\\(?=_)"
    rf"|^[\s&]*(?:---+|===+|{_DOTS})[\s&\\]*$|(?<=\\\\)\[[-.\w]+\]|(?<=\.\.\.)\.+": "",
    rf"(?:\s\s|\\q?quad|\\eqno|(?:\\[,;: ]|~){{2,9}}|(?:\.\.|-{{2,20}}|{_DOTS} ?){{1,3}}"
    r"|(?<=[a-z}])(?<![a-z]{2}) ) ?[(\[](?:\d[\d.]*[a-z]?|\*+|[iv]+)[])](?=[\s$\\]*(?:$|end))": "",
    # Layout, size, colour and space.
    r"\\(?:begin|end)\{(?:(?:fl)?align|gather|split|equation|eqnarray|multline|display)\w*\*?\}"
    r"(?:\{\d\})?|(?<!\\)\\[][]|\$\$|</?br ?/?>|(?<==)\s+=(?![=>])|\\text\{ *\}"
    rf"|\\(?:tag\*?|label|[hv]?phantom|[hv]space\*?|(?:text)?color(?:box)?|cancelto)\s*{BRACED}"
    r"|\\(?:[lL]arge|LARGE|[hH]uge|small|tiny|(?:normal|footnote|script)size|scriptstyle|it|cal"
    r"|(?:en|thin|med|thick)?space|(?:math)?strut|[bx]cancel|red|blue|fbox)\b|\\bbox\[[^][]*\]"
    r"|[_^]\{\s*\}|(?<!frac)(?<![}\\])\{\s*\}|\\tag *\d+|[\u200b-\u200f\u20d7\ufe0f]": " ",
    r"(?<=[)A-Z])`|\^(?:\{\s*['′]\s*\}|['′]|\\mathbf\{T\}|\{\\mathbf\{T\}\})": "'",
    # Fonts, and the macros that writers define for bold letters and for functions.
    r"\\(?:math(?:it|sf|tt|scr|frak)|sf)\b": r"\\mathrm",
    r"\{\s*\\(?:math)?(bf|rm)\b *([^{}]+)\}": r"\\math\1{\2}",
    r"\\(?:math)?rm +([A-Za-z])\b": r"\\mathrm{\1}",
    r"\\math(?:bf|bb|cal) *\{(E|V|Var|Cov)\}(?=(?:ar)?\s*(?:[(\[]|\\left))": r" \1",
    rf"\\(?:bf?|v|m(?=[A-Z]))(?!eta)({NAMED}|[A-Zbuwxy])(?![A-Za-z{{])": r"\\mathbf{ \1}",
    r"\\(?:bf|rm)\b|`|(?<!\\)\\(?=(?:[Vv]ar|[Cc]ov|[Cc]orr|[Tt]r|trace|rank|diag|plim|norm|abs|eps"
    rf"|[RT]SS|SS[ERT]|[A-DF-SU-Zxy]|(?:[a-zA-Z]|{NAMED})(?:hat|bar|tilde))(?![A-Za-z]))": " ",
    # Accents, and a letter o typed for a zero.
    r"(?<=[αβθ])\^(?=[01](?![\d.])|[])′'=+−,]| [^\d{(]|$)|(?<=[^\W\d])ˆ": "\u0302",
    r"(?<=[^\W\d])¯": "\u0304",
    r"(?<=[αβσ])(\d?)hat": "\u0302\\1",
    rf"(?<![A-Za-z\\])((?:{NAMED}|[a-zRXαβ])\d?)~(?![A-Za-hj-z\d\\=~]| [N\\]| ?i\.?i)": r"\1tilde",
    rf"(?<![A-Za-z\\])((?:{NAMED}|[b-z])\d?)[ ^](hat|bar|tilde)\b(?![({{])": r"\1\2",
    rf"(?<![\w\\])(hat|bar|tilde)(?=\{{| (?:{NAMED})\b)": r"\\\1",
    r"(?<=[abβθ}])_(?:o\b|\{o\})": "_0",
    # Least values, and labels above or below anything else.
    rf"\\(?:mathop|operatorname\*?|text|mathrm)\s*\{{\s*{_ARG}\}}"
    rf"|(?:\\text\{{|(?<![a-z{{\\])){_ARG}": r"\\arg\\\1\2",
    rf"\\mathop\b|\\(?:overset|underset|stackrel)(?!\{{(?:[-_^]|\\wedge)\}})\s*{BRACED}"
    r"(?!\s*\{[^}]*(?:min|max|sum|Sigma))(?:\s*\{\s*(\\[A-Za-z]+|[^\w{}]+)\s*\})?": r" \1 ",
    rf"\\x(longequal|[rR]ightarrow)(?:\[[^][]*\])?{BRACED}": r"\\\1 ",
    # A decimal comma, where it is unlikely to be a list such as 0,1 or 0,2,4 or (0,2).
    r"(?<![\w.,\[{])(?<![A-Za-z]\()(?!0,\d+ ?,|(?<=\()0,\d+[])])"
    r"0(?:,(?=[2-9]|\d\d)|\{,\})": "0.",
    # Fractions, norms, means and variances.
    rf"\{{((?:[^{{}}]|{BRACED})*?)\\over\b((?:[^{{}}]|{BRACED})*)\}}": r"\\frac{\1}{\2}",
    r"\\[dt]?frac +(\w) *(\w)": r"\\frac{\1}{\2}",
    r"(\\left\||\\right\||\\vert|\\mid) ?\1(?![a-z])": "‖",
    r"(?:\\left *)?<([xyXY][xyXY^2² ]{0,4})(?:\\right *)?>": r"\\bar{\1}",
    r"(?:\\sigma|σ)(?:\^2|²) *(?=\\\{)": r"\\text{Var}",
    # Code, and text whose scripts were lost in pasting.
    r"(?<![\^{])\*\* *": "^",
    r"\bnp\.(?:linalg\.)?|\.dot(?=\()|\.(?=[*/^])|%(?=\*%)|(?<=%\*)%|(?<=\^\{)i ?=": "",
    r"(?<![\w\\])t\(([XYye])\)|(?<![a-z\\])([XA])[Tt](?=[XAYyb](?![a-z]))": r"\1\2'",
    r"\^?\\inv\b(?!\{)|(?<=\))[−-]1(?=X)": "^{-1}",
    rf"(?<![\w\\])dot(?=\({_VECTORS}, ?{_VECTORS}\))\(([^,]+),": r"(\1'",
    r"(?<![\w\\'.])([a-z]) ?@ ?\1(?![\w.])|(?<![\w\\'.])([eyz])\.\2(?![\w.])": r"\1\2'\1\2",
    r"(?<![\w)}] )(?<![\w)}])<([a-z]), ?([a-z])>": r"\1'\2",
    # An operator with nothing to act on is a name, and lam is Python's lambda.
    **{rf"(?<![\w\\{{]){short}(?= ?(?:[=)/*+]|$))": name for short, name in _NAMES.items()},
    r"(?<![\w\\{])sum(?= =)": "total",
    r"(?<![\w\\])lam\b": "λ",
    r"\b(?:math\.)?pow(?:er)?\(": "pow(",
    # x_1i has two subscripts, but a coefficient has one, and may multiply i.
    r"(?:(?<![abβ])(?<!a\})_|(?<=[xyzXYZeruvw]))(\d)_?([ij])(?![fns]\b)": r"_{\1\2} ",
    # A limit in words.
    r"(?:(?<=[>→])|(?<=\bto)|(?<=approaches)) ?inf(?:inity)?\b": " ∞",
    r"\b([Aa]s \\?\w+) ?(?:->|→|(?:goes|tends) to|approaches)(?= ?(?:\d|∞|\\infty))": r"\1 \\to ",
    # "iff" brings in a special case, as in "iff m = 0", or else the next step.
    r"\b(?<!\\)(?:iff|if and only if)(?= \w ?= ?\d+ *(?:$|[.,;]|or|and))": "if",
    r"\b(?<!\\)(?:iff|if and only if)\b": r"\\iff ",
    # A plus that adds nothing is a superscript, as in b+ = b - g.
    r"(?<=[A-Za-zβθ])(?:\+(?= ?[=)]| [-−+] )|⁺)": "^+",
    # Subscripts with no underscore, as in xi1, dmax, σx and Pz.
    r"(?:(?<=[xzX])[ij]\d(?![\d.])|(?<![A-Za-z\\].)(?<=[a-z])(?:min|max|obs)"
    r"|(?<=[σμ])(?:xy|[xyu])|(?<=SST)[xyXY])(?![A-Za-z_ᵢ])": r"_{\g<0>}",
    r"(?<=P)_?z\b": "_Z",
    r"(?<=Σ)[ij](?= ?[Σ(])": r"_\g<0> ",
    r"(?<=h_)(?:ii\b|\{ii\})": "i ",
    # Moments with no brackets, as in Ex and Var b.
    r"(?<=\bE)[xyu]\b|(?<=\bVar )[^\s(\[{\\]{1,8}(?= =)": r"[\g<0>]",
    r"\b[Ss]ummation(?=\()": "sum",
    r"(?<=√)S_?[xy]{2}\b": r"(\g<0>)",
    r"(?<=\b[a-z])\[([ij])\]": r"_\1 ",
    r"\b([xyXY])(?:_?(?:mean|avg)\b|\.mean\(\))|\b(?:mean|avg)_?([xyXY])\b": r"\1\2bar",
    # Sums over all the data, and derivatives.
    r"(sum|Sigma|[Σ∑])(?:\\limits)? ?(?:_\{(?:\\forall i|i ?= ?1|i ?\\in ?\[n\])\}(?!\s*\^)|ni=1"
    rf"|i=1n|_?[{{(\[]i ?= ?1 ?(?:to|\.\.|:|,? ?{_DOTS} ?,?) ?n[}})\]])": r"\1_{i} ",
    r"(?<=[mΣ∑]_)[({]([ij]) in (\w)[)}]": r"{\1 \\in \2}",
    r"(?<=\^)[a-z]\d(?![\w.])": r"(\g<0>)",
    r"(?<=sum)(?:_\{(?:1|i ?- ?1)\}|\[i\])": "_1 ",
    r"(?<=sum\()i ?= ?1 ?\.{2,3} ?n,|[,:] ?[ij] ?= ?1 ?\.{2,3} ?n(?=[)}])": "",
    # One product needs no brackets of its own, so those of sum(x)^2 are the call's.
    r"(?<!\\)(?i:sum)\((?:[^-−–+/()]|\([^()]*\))+\)(?= ?(?:\^(?!\{?(?:T|\\top))|²))": r"(\g<0>)",
    r"(=1\}\^\{?n\}?)(?= - [^()+=]{0,30}\\sum)": r"\1 1",  # a sum of nothing is a count
    rf"\\(?:p?dv|pd|p?deriv)\s*({BRACED})?\s*({BRACED})": r"\\frac{∂\1}{∂\2}",
    r"∇(?=[βθbw])|(?:\\partial|∂)_": "∇_",
    r"(?<![A-Za-z\\])d((?:\([^=/]{1,60}\)|[^\s/=+-]{0,24})\s*/\s*)d(?=[\w\\{( ])": r"∂\1∂",
    r"(\\delta|δ)(?![_a-z])([^=/]{0,80}?(?:/|\}\s*\{)\s*)\1(?=\s*[^\W_]|\s*[\\({])": r"∂\2∂",
}


def in_context(text: str, start: str) -> str:
    """Rewrite what the rest of the text or its start decides: u · v as u'v, R2 as R², xn as x_n."""
    whole = f"{start}\n{text}"
    if _OF_VECTORS.search(whole):
        text = re.sub(_DOT, r"\1' \2", text, flags=re.M)
    if not re.search(r"(?<![A-Za-z])[Rr]_?\{?1", whole):
        text = re.sub(_R_SQUARED, r"\1\2^2", text)
    if re.search(rf"[-+] *{_DOTS}", text):
        text = re.sub(_LAST_ROW, lambda run: run[0].replace("n", "_n "), text)
    return text


@lru_cache(1024)
def rewritten(line: str) -> str:
    for typed, usual in _REWRITINGS.items():
        line = re.sub(typed, usual, line)
    return line
