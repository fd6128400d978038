"""The functions and size macros of a C file, as the preprocessor leaves them."""

import ast
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from kembench.errors import InputError
from kembench.host.children import Children
from kembench.host.paths import shown
from kembench.host.targets import NATIVE

_SECONDS = 60
_ATTRIBUTE = re.compile(r"__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)")
_HEAD = re.compile(r"\s*([\w\s*]+[\s*])(\w+)\s*\((.*)\)\s*", re.DOTALL)
_PARAMETER = re.compile(r"(.*?)(\w*)\s*(?:\[(?:\s*static\b)?(.*)\])?", re.DOTALL)
_TYPE_WORD = re.compile(r"\w+_t|char|int|long|unsigned|void|const")
_SIZE_MACRO = re.compile(r"\w*(BYTES|SIZE|LEN|LENGTH|SZ)\w*", re.IGNORECASE)
_ARITHMETIC: dict[type[ast.AST], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
}


@dataclass(frozen=True)
class Parameter:
    name: str  # empty if the prototype gives none
    type: str
    is_pointer: bool
    bound: int | None = None  # as in pk[1184]


@dataclass(frozen=True)
class Function:
    name: str
    result: str = "int"
    parameters: tuple[Parameter, ...] | None = None  # None if only its name is known
    has_body: bool = False


@dataclass(frozen=True)
class Declarations:
    functions: Mapping[str, Function]
    sizes: Mapping[str, int]


def read(children: Children, file: Path, flags: Sequence[str]) -> Declarations:
    """Those of system headers are left out, and so are static functions."""
    language = "c++" if file.suffix in (".cc", ".cpp", ".hpp") else "c"
    command = [NATIVE.compiler, "-E", "-w", "-x", language, *flags]

    def preprocessed(text: str, *more: str) -> str:
        source, output = children.scratch / "probe.c", children.scratch / "probe.i"
        source.write_text(text, "utf-8")
        finished = children.run([*command, *more, source, "-o", output], _SECONDS)
        if finished.status != 0:
            said = re.search(r".*error: .*", finished.output)
            cause = said[0] if said else finished.limit or "the compiler failed"
            raise InputError(f"{shown(file)} cannot be preprocessed: {cause}")
        return output.read_text("utf-8", "replace")

    code, macros, in_system_header = [], [], False
    for line in preprocessed("", "-dD", "-include", str(file)).splitlines():
        if marker := re.match(r'# \d+ "(.*)"([ \d]*)$', line):
            in_system_header = "3" in marker[2] or marker[1] == "<built-in>"
        elif defined := re.match(r"#define (\w+) ", line):
            if not in_system_header and _SIZE_MACRO.fullmatch(defined[1]):
                macros.append(defined[1])
        # A system header's macro, such as bool, is marked as that header's text.
        elif re.fullmatch(r"\s*\w+\s*", line) or not (in_system_header or line.startswith("#")):
            code.append(line)
    questions = "".join(f'"kembench {name}" {name}\n' for name in dict.fromkeys(macros))
    answers = preprocessed(questions, "-P", "-imacros", str(file))
    values = {name: integer(text) for name, text in re.findall(r'"kembench (\w+)"(.*)', answers)}
    sizes = {name: value for name, value in values.items() if value}
    return Declarations(functions_in("\n".join(code)), sizes)


def functions_in(code: str) -> dict[str, Function]:
    functions: dict[str, Function] = {}
    code = _ATTRIBUTE.sub(" ", code.replace('extern "C"', ""))
    for statement, end in re.findall(r"([^;{}]*)([;{}]|$)", code):
        if end not in (";", "{") or not (head := _HEAD.fullmatch(statement)):
            continue
        result, name, listed = head.groups()
        words = result.replace("*", " * ").split()
        if not words or {"static", "typedef", "return", "else"} & set(words):
            continue
        texts = [text.strip() for text in listed.split(",") if text.strip() not in ("", "void")]
        if name not in functions or end == "{":
            result = " ".join(word for word in words if word != "extern")
            functions[name] = Function(name, result, tuple(map(_parameter, texts)), end == "{")
    return functions


def _parameter(text: str) -> Parameter:
    match = _PARAMETER.fullmatch(text)
    assert match is not None  # each part is optional
    kind, name, bound = match.groups()
    if _TYPE_WORD.fullmatch(name) or not kind.strip():
        kind, name = kind + name, ""
    return Parameter(name, kind.strip(), "*" in kind or bound is not None, integer(bound or ""))


def integer(expression: str) -> int | None:
    """The value of C's arithmetic on positive literals, or None for anything else."""
    plain = re.sub(r"\(\s*(size_t|u?int\d+_t|unsigned|int)\s*\)", "", expression)
    plain = re.sub(r"\b(\d+|0x[0-9a-fA-F]+)[uUlL]+\b", r"\1", " ".join(plain.split()))

    def value(node: ast.AST) -> int:
        if isinstance(node, ast.Constant) and isinstance(node.value, int):
            return node.value
        if isinstance(node, ast.BinOp) and type(node.op) in _ARITHMETIC:
            left, right = value(node.left), value(node.right)
            if not isinstance(node.op, ast.LShift) or right < 64:
                return _ARITHMETIC[type(node.op)](left, right)
        raise ValueError(expression)

    try:
        return value(ast.parse(plain.strip(), mode="eval").body)
    except (SyntaxError, ValueError, ZeroDivisionError, RecursionError):
        return None
