"""The table `calls`: how a library's own functions make up keypair, enc and dec."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from kembench.catalog.manifest import Calls
from kembench.errors import suggest

# What an adapter exports in place of SUPERCOP's three functions.
ADAPTER_SYMBOLS = ("kembench_keypair", "kembench_enc", "kembench_dec")
MOST_COINS = 1 << 16

# For each step: the data that its calls may name, and the data that they must.
_STEPS = {
    "init": ("", ""),
    "keypair": ("pk sk pk_object sk_object coins", "pk sk"),
    "parse_pk": ("pk pk_object", "pk pk_object"),
    "enc": ("ct ss pk pk_object coins", "ct ss"),
    "free_pk": ("pk_object", "pk_object"),
    "parse_sk": ("sk sk_object", "sk sk_object"),
    "dec": ("ss ct sk sk_object coins", "ss ct"),
    "free_sk": ("sk_object", "sk_object"),
}
_DATA = ("pk", "sk", "ct", "ss", "pk_object", "sk_object", "coins")
_POINTERS = ("context", "pk_object", "sk_object")
_LENGTHS = ("pk_len", "sk_len", "ct_len", "ss_len", "coins_len")
_WORDS = (*_DATA[:-1], *_LENGTHS, "context", "NULL", "randombytes")
_ADDRESSES = tuple(f"&{name}" for name in (*_POINTERS, *_LENGTHS))

_INTEGER = r"-?(?:0x[0-9a-fA-F]{1,15}|0|[1-9][0-9]{0,17})"
_CALL = re.compile(
    r"(?:(?P<type>void|bool|int)\s+|(?P<target>\w+)\s*=\s*)?"
    r"(?P<function>[A-Za-z_]\w*)\s*\((?P<arguments>.*)\)"
    r"(?:\s*==\s*(?P<success>-?(?:0|[1-9][0-9]{0,8})))?\s*;?",
    re.ASCII,
)
_ARGUMENT = re.compile(r'\s*("[^"\\]*"|[^,"]*?)\s*,')
_COINS = re.compile(r"coins\[([1-9][0-9]{0,8})\]")


@dataclass(frozen=True)
class Call:
    function: str
    arguments: tuple[str, ...] = ()  # as written, but for white space
    returns: Literal["int", "void", "bool", "pointer"] = "int"
    success: int = 0  # of an int
    target: str | None = None  # takes the pointer

    @property
    def names(self) -> set[str]:
        """Of the data that it reads or writes."""
        words = (*self.arguments, self.target or "")
        return {"coins" if coins_in(word) else word.removeprefix("&") for word in words}

    @property
    def stores(self) -> set[str]:
        """The pointers that it sets."""
        return {name for name in _POINTERS if name == self.target or f"&{name}" in self.arguments}


@dataclass(frozen=True)
class Adapter:
    steps: Mapping[str, Sequence[Call]]  # only those that have calls
    object_bytes: Mapping[str, int] = field(default_factory=dict)  # "pk", "sk": if not a pointer
    helper: Path | None = None  # a C file of ours that has the functions, and calls the library
    shares_library: bool = False  # with other algorithms, so the file's size says nothing

    def names_in(self, step: str) -> set[str]:
        return {name for call in self.steps.get(step, ()) for name in call.names}

    @property
    def main_functions(self) -> tuple[str, ...]:
        """Those that write pk in keypair, and ss in enc and dec."""
        outputs = {"keypair": "pk", "enc": "ss", "dec": "ss"}
        return tuple(
            next(call.function for call in self.steps[step] if output in call.names)
            for step, output in outputs.items()
        )


class CallsError(ValueError):
    def __init__(self, key: str, cause: str) -> None:
        super().__init__(cause)
        self.key = key


def coins_in(argument: str) -> int:
    match = _COINS.fullmatch(argument)
    return int(match[1]) if match else 0


def is_integer(argument: str) -> bool:
    return re.fullmatch(_INTEGER, argument) is not None


def parse_call(text: str) -> Call:
    match = _CALL.fullmatch(text.strip())
    if match is None:
        examples = "'f(pk, sk)', 'f(pk, sk) == 1', 'void f(pk, sk)' or 'pk_object = f(pk)'"
        raise ValueError(f"{text!r} should be a call, such as {examples}")
    if match["target"] and match["target"] not in _POINTERS:
        raise ValueError(f"only {', '.join(_POINTERS)} can take a result, not '{match['target']}'")
    arguments = _split(match["arguments"])
    if match["success"] and (match["target"] or match["type"] in ("void", "bool")):
        raise ValueError("'==' is for a function that returns an int")
    if match["target"]:
        return Call(match["function"], arguments, "pointer", target=match["target"])
    if match["type"] == "void":
        return Call(match["function"], arguments, "void")
    if match["type"] == "bool":
        return Call(match["function"], arguments, "bool")
    return Call(match["function"], arguments, success=int(match["success"] or 0))


def _split(text: str) -> tuple[str, ...]:
    if text.strip() in ("", "void"):
        return ()
    arguments, rest = [], text + ","
    while rest:
        if (match := _ARGUMENT.match(rest)) is None:
            raise ValueError("a text has a double quote at each end, and no backslash")
        arguments.append(_argument(match[1]))
        rest = rest[match.end() :]
    return tuple(arguments)


def _argument(text: str) -> str:
    if text.startswith('"'):
        return text
    word = re.sub(r"\s*([\[\]&])\s*", r"\1", text)
    if word in _WORDS or word in _ADDRESSES or coins_in(word) or is_integer(word):
        return word
    if word.startswith("coins") and word not in _LENGTHS:
        raise ValueError(f"{text!r} should say how many bytes, as in coins[32]")
    known = (*_WORDS, "coins[N]")
    hint = suggest(word, (*known, *_ADDRESSES)) or f" Known are {', '.join(known)}."
    raise ValueError(f"unknown argument {text!r}.{hint}")


def adapter_for(calls: Calls, fill: Callable[[str, str], str]) -> Adapter:
    """`fill` puts a scheme's values into the text of a key. Raises CallsError."""
    steps = {}
    for step in _STEPS:
        try:
            if texts := getattr(calls, step):
                steps[step] = [parse_call(fill(text, f"calls.{step}")) for text in texts]
        except ValueError as error:
            raise CallsError(step, str(error)) from None
    sizes = {"pk": calls.pk_object_bytes, "sk": calls.sk_object_bytes}
    adapter = Adapter(steps, {key: size for key, size in sizes.items() if size})
    for step in steps:
        _check_data(adapter, step)
        _check_order(adapter, step)
    _check_key(adapter, "pk", "enc")
    _check_key(adapter, "sk", "dec")
    return adapter


def _check_data(adapter: Adapter, step: str) -> None:
    allowed, needed = (names.split() for names in _STEPS[step])
    names = adapter.names_in(step)
    for name in _DATA:
        if name in names and name not in allowed:
            raise CallsError(step, f"{step} has no {name}")
        if name in needed and name not in names:
            raise CallsError(step, f"no call is given {name}")
    if sum(coins_in(word) for call in adapter.steps[step] for word in call.arguments) > MOST_COINS:
        raise CallsError(step, f"it may draw {MOST_COINS} bytes of coins at most")


def _check_order(adapter: Adapter, step: str) -> None:
    """A pointer must be set before it is passed on, and by the step that answers for it."""
    settable = {"init": {"context"}, "keypair": {"pk_object", "sk_object"}}
    settable |= {"parse_pk": {"pk_object"}, "parse_sk": {"sk_object"}}
    memory = {f"{key}_object" for key in adapter.object_bytes}
    to_set = settable.get(step, set()) - memory
    unset = set(to_set)
    if not any("context" in call.stores for call in adapter.steps.get("init", ())):
        unset.add("context")
    for call in adapter.steps[step]:
        for name in sorted(unset.intersection(call.arguments)):
            remedy = f"'{name} = f(...)' or 'f(&{name})' must come first"
            remedy += ", in init" if name == "context" else f", or else give {name}_bytes"
            raise CallsError(step, f"{name} is not set: {remedy}")
        for name in sorted(call.stores - to_set):
            cause = f"{name}_bytes makes {name} memory" if name in memory else f"this is {step}"
            raise CallsError(step, f"{name} cannot be set, since {cause}")
        unset -= call.stores
        has_coins = False
        for word in call.arguments:
            has_coins = has_coins or coins_in(word) > 0
            if word.removeprefix("&") == "coins_len" and not has_coins:
                raise CallsError(step, "coins_len must follow the coins[N] that it measures")


def _check_key(adapter: Adapter, key: str, operation: str) -> None:
    parse, free, made = f"parse_{key}", f"free_{key}", f"{key}_object"
    names = adapter.names_in(operation)
    if parse in adapter.steps and (key in names or made not in names):
        raise CallsError(operation, f"with {parse}, it takes {made} in place of {key}")
    if parse not in adapter.steps and made in names:
        raise CallsError(operation, f"{made} needs {parse}, which makes it")
    if parse not in adapter.steps and key not in names:
        raise CallsError(operation, f"no call is given {key}")
    used = made in names or made in adapter.names_in("keypair")
    if not used and (free in adapter.steps or key in adapter.object_bytes):
        raise CallsError(
            free if free in adapter.steps else f"{made}_bytes", f"no call makes {made}"
        )
    if used and key not in adapter.object_bytes and free not in adapter.steps:
        raise CallsError(free, f"this key is required, since the library allocates {made}")
