"""Which functions make up a KEM, how they are called, and what its sizes are."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from kembench.catalog.manifest import KEM_BUFFERS
from kembench.workflows.wrap.declarations import Function, Parameter

USUAL_ARGUMENTS = {"keypair": ["pk", "sk"], "enc": ["ct", "ss", "pk"], "dec": ["ss", "ct", "sk"]}

_OPERATIONS = {
    "keypair": r"(gen(erate)?_)?key_?pair|key_?gen(erate|eration)?|gen(erate)?_?keys?",
    "enc": r"enc(aps?|apsulate|apsulation)?",
    "dec": r"dec(aps?|apsulate|apsulation)?",
}
_SEEDED = re.compile(r"_(derand\w*|internal|det|deterministic|seeded|(from|with)_(seed|coins))")
_NO_KEM = re.compile(r"cpa|pke|(^|_)(sign|aes)")
_PUBLIC, _SECRET = r"pk|ek|pub(lic)?_?key", r"sk|dk|(sec(ret)?|priv(ate)?)_?key"
_CIPHERTEXT, _SHARED = r"ct|ctxt|cipher_?text", r"ss|shared_?(secrete?|key)"
_ROLES = {
    "pk": rf"{_PUBLIC}|pub|public|encaps\w*_key",
    "sk": rf"{_SECRET}|priv|private|decaps\w*_key",
    "ct": rf"{_CIPHERTEXT}|c|cipher",
    "ss": rf"{_SHARED}|k|key|secret|shared",
    "coins": r"coins?|\w*seed|rand\w*|rnd|entropy|m|mu|d|z",
}
_MACROS = {"pk": _PUBLIC, "sk": _SECRET, "ct": _CIPHERTEXT, "ss": _SHARED}
_BYTES = re.compile(r"char|int8|void|u8|byte|^$", re.IGNORECASE)
_UNIT = r"(bytes|size|len|length|sz)"
_USUAL_COINS = {"keypair": 64, "enc": 32, "dec": 32}


@dataclass
class Interface:
    """One parameter set. `guesses` holds, by the manifest's key, what a person should check."""

    functions: dict[str, Function]
    seeded: dict[str, Function] = field(default_factory=dict)  # those that take their coins
    sizes: dict[str, int] = field(default_factory=dict)
    guesses: dict[str, list[str]] = field(default_factory=dict)

    @property
    def stem(self) -> str:
        """What its functions' names say, apart from the operation."""
        words = re.sub(_OPERATIONS["keypair"], "", _snake(self.functions["keypair"].name))
        return re.sub(r"crypto_|(?<![a-z])kem_", "", _SEEDED.sub("", words)).strip("_")

    @property
    def takes_coins(self) -> bool:
        return "coins" in _roles("keypair", self.functions["keypair"])

    def guess(self, key: str, text: str) -> None:
        self.guesses.setdefault(key, []).append(text)

    def use_seeded(self) -> bool:
        """Turns to the functions that take their coins, if there are both."""
        if len(self.seeded) == 2:
            self.functions |= self.seeded
        return len(self.seeded) == 2

    def take_sizes(self, macros: Mapping[str, int]) -> None:
        """From the bounds of the parameters, or else from macros. Known ones stay."""
        for operation, function in self.functions.items():
            roles = _roles(operation, function)
            for role, parameter in zip(roles, function.parameters or (), strict=False):
                if role in KEM_BUFFERS and parameter.bound:
                    self.sizes.setdefault(role, parameter.bound)
        taken: dict[str, str] = {}
        for part in KEM_BUFFERS:
            if part not in self.sizes and (name := self._macro_for(part, macros, taken.get("pk"))):
                self.sizes[part], taken[part] = macros[name], name
        if taken:
            self.guess("sizes", f"they are {', '.join(taken.values())}")

    def _macro_for(self, part: str, macros: Iterable[str], of_pk: str | None) -> str | None:
        pattern = rf"(^|_)(({_MACROS[part]})_?{_UNIT}|{_UNIT}_({_MACROS[part]}))(_|$)"
        names = [name for name in macros if re.search(pattern, name.lower())]
        if part == "ss":  # as CRYPTO_BYTES beside CRYPTO_PUBLICKEYBYTES
            beside = re.sub(rf"(?i)({_PUBLIC})_?(?={_UNIT})", "", of_pk or "CRYPTO_BYTES")
            names = [*(name for name in macros if name == beside), *names]
        numbers = set(re.findall(r"\d+", self.stem))

        def distance(name: str) -> tuple[bool, ...]:
            its = set(re.findall(r"\d+", name))
            of_another_set = bool(its and numbers and not its & numbers)
            is_inner = _NO_KEM.search(name.lower()) is not None
            return (
                of_another_set,
                is_inner,
                not its & numbers,
                "KEM" not in name,
                "CRYPTO_" not in name,
            )

        return min(names, key=distance, default=None)

    def calls(self) -> dict[str, str]:
        """As the manifest's table `calls` has them."""
        return {op: self._call(op, function) for op, function in self.functions.items()}

    def _call(self, operation: str, function: Function) -> str:
        parameters, arguments = function.parameters, _roles(operation, function)
        for place, role in enumerate(arguments):
            parameter = parameters[place] if parameters else Parameter("", "", is_pointer=True)
            what = f"{parameter.name or f'argument {place + 1}'} of {function.name}"
            if role == "coins":
                size = parameter.bound or _USUAL_COINS[operation] // arguments.count("coins") or 32
                arguments[place] = f"coins[{size}]"
                if not parameter.bound:
                    self.guess("calls", f"{what} takes {size} random bytes")
            elif not role:
                arguments[place] = "NULL" if parameter.is_pointer else "0"
                self.guess("calls", f"{what} may be {arguments[place]}")
            elif role in KEM_BUFFERS and not _BYTES.search(parameter.type):
                self.guess("calls", f"{what}, a {parameter.type}, is the encoded {role}")
        result = {"void": "void ", "bool": "bool ", "_Bool": "bool "}.get(function.result, "")
        return f"{result}{function.name}({', '.join(arguments)})"


def interfaces_among(functions: Mapping[str, Function]) -> list[Interface]:
    """Where some have their bodies here, the others are of parameter sets that are not built."""
    families: dict[tuple[str, str], tuple[dict[str, Function], dict[str, Function]]] = {}
    for function in functions.values():
        name = _snake(function.name)
        for operation, words in _OPERATIONS.items():
            match = re.fullmatch(rf"(?P<before>|.*?_)(?:{words})(?P<after>|_.*)", name)
            if match and not _NO_KEM.search(name):
                after = _SEEDED.sub("", match["after"])
                plain, seeded = families.setdefault((match["before"], after), ({}, {}))
                (plain if after == match["after"] else seeded)[operation] = function
    found = []
    for plain, seeded in families.values():
        if len(whole := seeded | plain) == len(USUAL_ARGUMENTS):
            seeded.pop("dec", None)
            found.append(Interface({op: whole[op] for op in USUAL_ARGUMENTS}, seeded))
    found = found or _by_parameters(functions.values())
    return [each for each in found if each.functions["dec"].has_body] or found


def _by_parameters(functions: Iterable[Function]) -> list[Interface]:
    """For names that say nothing, as gen, wrap and unwrap."""
    chosen = {}
    for function in functions:
        roles = {_role(parameter) for parameter in function.parameters or ()}
        for operation, usual in USUAL_ARGUMENTS.items():
            if roles & set(KEM_BUFFERS) == set(usual):
                chosen[operation] = function
    if len(chosen) < len(USUAL_ARGUMENTS):
        return []
    interface = Interface({operation: chosen[operation] for operation in USUAL_ARGUMENTS})
    interface.guess("calls", "the functions are known by the names of their parameters alone")
    return [interface]


def _snake(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z][a-z])", "_", name).lower()


def _role(parameter: Parameter) -> str:
    """Its word in `calls`; empty if its name does not tell."""
    name = re.sub(r"^(out|in|p)_|_(out|in|buf|ptr)$", "", _snake(parameter.name))
    measured = re.sub(rf"_?{_UNIT}$", "", name)
    is_length = measured != name and not re.search("char|int8", parameter.type)
    for role, pattern in _ROLES.items():
        if is_length and re.fullmatch(pattern, measured):
            return f"&{role}_len" if parameter.is_pointer else f"{role}_len"
        if parameter.is_pointer and re.fullmatch(pattern, measured):
            return role
    return ""


def _roles(operation: str, function: Function) -> list[str]:
    """Where the names do not tell, the order is taken to be SUPERCOP's, with any coins last."""
    usual = USUAL_ARGUMENTS[operation]
    if function.parameters is None:
        return [*usual, "coins"] if _SEEDED.search(_snake(function.name)) else [*usual]
    roles = [_role(parameter) for parameter in function.parameters]
    missing = [role for role in usual if role not in roles]
    if _SEEDED.search(_snake(function.name)) and "coins" not in roles and operation != "dec":
        missing.append("coins")
    for place, parameter in enumerate(function.parameters):
        if not roles[place] and parameter.is_pointer and missing:
            roles[place] = missing.pop(0)
    return roles
