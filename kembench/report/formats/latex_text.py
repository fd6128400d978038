"""Plain text as pdflatex sets it without any package."""

import itertools
import re
import unicodedata

_SPECIAL = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    # After a row's end, these would be read as its options.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}
_SMALL_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa mu nu xi pi rho sigma tau upsilon "
    "phi chi psi omega"
)
_CAPITAL_GREEK = "Gamma Delta Theta Xi Pi Sigma Upsilon Phi Psi Omega"
# By Unicode's names.
_SYMBOLS = {
    "PRIME": "'",
    "DOUBLE PRIME": "''",
    "MULTIPLICATION SIGN": r"\times",
    "DIVISION SIGN": r"\div",
    "MINUS SIGN": "-",
    "MIDDLE DOT": r"\cdot",
    "DOT OPERATOR": r"\cdot",
    "RING OPERATOR": r"\circ",
    "DEGREE SIGN": r"^\circ",
    "MICRO SIGN": r"\mu",
    "PLUS-MINUS SIGN": r"\pm",
    "ALMOST EQUAL TO": r"\approx",
    "TILDE OPERATOR": r"\sim",
    "NOT EQUAL TO": r"\ne",
    "IDENTICAL TO": r"\equiv",
    "LESS-THAN OR EQUAL TO": r"\le",
    "GREATER-THAN OR EQUAL TO": r"\ge",
    "MUCH LESS-THAN": r"\ll",
    "MUCH GREATER-THAN": r"\gg",
    "RIGHTWARDS ARROW": r"\to",
    "LEFTWARDS ARROW": r"\gets",
    "UPWARDS ARROW": r"\uparrow",
    "DOWNWARDS ARROW": r"\downarrow",
    "INFINITY": r"\infty",
    "SQUARE ROOT": r"\surd",
    "CHECK MARK": r"\surd",
    "ELEMENT OF": r"\in",
    "N-ARY SUMMATION": r"\Sigma",
    "CIRCLED PLUS": r"\oplus",
    "CIRCLED TIMES": r"\otimes",
    "UP TACK": r"\bot",
    "DOUBLE VERTICAL LINE": r"\Vert",
    "LEFT FLOOR": r"\lfloor",
    "RIGHT FLOOR": r"\rfloor",
    "LEFT CEILING": r"\lceil",
    "RIGHT CEILING": r"\rceil",
    "DAGGER": r"\dagger",
    "DOUBLE DAGGER": r"\ddagger",
    "SCRIPT SMALL L": r"\ell",
    "GREEK SMALL LETTER LAMDA": r"\lambda",
    "GREEK CAPITAL LETTER LAMDA": r"\Lambda",
    "GREEK PHI SYMBOL": r"\phi",
    "GREEK LUNATE EPSILON SYMBOL": r"\epsilon",
    **{f"GREEK SMALL LETTER {name.upper()}": f"\\{name}" for name in _SMALL_GREEK.split()},
    **{f"GREEK CAPITAL LETTER {name.upper()}": f"\\{name}" for name in _CAPITAL_GREEK.split()},
    **{f"DOUBLE-STRUCK CAPITAL {letter}": rf"\mathbf {letter}" for letter in "CNQRZ"},
    "MATHEMATICAL DOUBLE-STRUCK CAPITAL F": r"\mathbf F",
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0308\u0327\u030c\u030b\u0306", "`'^~\"cvHu", strict=True)
)
# Letters and punctuation that pdflatex sets from UTF-8.
_NATIVE = "\u00df\u00e6\u00f8\u00e5\u0142\u2013\u2014\u2018\u2019\u201c\u201d\u2026\u00a7"
_SCRIPTS = {"<sub>": "textsubscript", "<super>": "textsuperscript"}


def _character(character: str) -> str:
    if character.isascii() and character.isprintable():
        return _SPECIAL.get(character, character)
    if symbol := _SYMBOLS.get(unicodedata.name(character, "")):
        return f"${symbol}$"
    if character in _NATIVE:
        return character
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{letter}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"


def _script(character: str) -> str | None:
    return _SCRIPTS.get(unicodedata.decomposition(character).partition(" ")[0])


def escape(text: str) -> str:
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    text = re.sub(r'(?<![^\s(])"', "\u201c", text).replace('"', "\u201d")
    parts = []
    for script, run in itertools.groupby(text, _script):
        characters = "".join(run)
        if script:
            plain = unicodedata.normalize("NFKC", characters)
            parts.append(f"\\{script}{{{''.join(map(_character, plain))}}}")
        else:
            parts += map(_character, characters)
    return re.sub(r"-(?=-)", "-{}", "".join(parts))
