"""The format of scheme.toml; docs/plugins.md is its manual."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, model_validator

from kembench.catalog.problems import ProblemEntry
from kembench.errors import InputError, suggest
from kembench.host.features import FEATURES
from kembench.host.files import MIB
from kembench.host.paths import shown
from kembench.host.schema import Caseless, TomlTable

FORMAT = 1
MAX_SIZE = 16 * MIB
KEM_BUFFERS = ("pk", "sk", "ct", "ss")
SIZE_MACROS = {
    "pk": "CRYPTO_PUBLICKEYBYTES",
    "sk": "CRYPTO_SECRETKEYBYTES",
    "ct": "CRYPTO_CIPHERTEXTBYTES",
    "ss": "CRYPTO_BYTES",
    "m": "CRYPTO_MESSAGEBYTES",
}


def manifest_error(path: Path, key: str, cause: str) -> InputError:
    return InputError(f"{shown(path)}: {key}: {cause}")


def expanded(name: str) -> Path:
    return Path(os.path.expanduser(name))


def _matching(pattern: str, rule: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"{text!r} {rule}")
        return text

    return AfterValidator(check)


def _feature(name: str) -> str:
    if name not in FEATURES:
        hint = suggest(name, FEATURES) or f" Known are {', '.join(FEATURES)}."
        raise ValueError(f"unknown CPU feature {name!r}.{hint}")
    return name


def _parameter(value: object) -> int | str:
    if isinstance(value, int):
        return value
    if isinstance(value, str) and re.fullmatch(r"\w+", value, re.ASCII):
        return value.lower()
    raise ValueError("should be an integer, true, false, or a word of letters, digits and _")


Name = Annotated[
    Caseless[str],
    _matching(r"[a-z0-9][a-z0-9._+-]{0,63}", "should be up to 64 of a-z, 0-9, '.', '_', '+', '-'"),
]
Subject = Annotated[
    Caseless[str],
    _matching(
        r"(?a)[a-z0-9][\w.+-]*(/[a-z0-9][\w.+-]*)?",
        "should name a scheme, or a plug-in as scheme/implementation",
    ),
]
Identifier = Annotated[str, _matching(r"[A-Za-z_][A-Za-z0-9_]*", "should be a C identifier")]
Line = Annotated[str, _matching(r"[^\x00-\x1f\x7f]{1,4096}", "should be one line of text")]
LibraryName = Annotated[str, _matching(r"\w[\w.+-]*", "should be a name for -l, such as 'crypto'")]
ClassName = Annotated[str, _matching(r"[A-Za-z_][\w.$]*", "should be the name of a Java class")]
FunctionGlob = Annotated[
    str,
    _matching(
        r"[A-Za-z0-9_*?]+|[\w.+*?-]+\+0x[0-9a-f*?]+",
        "should be a C name or a place such as libkem.so+0x1a2b, or a glob of one",
    ),
]
FeatureName = Annotated[Caseless[str], AfterValidator(_feature)]
Parameter = Annotated[int | str, PlainValidator(_parameter)]
Size = Annotated[int, Field(gt=0, le=MAX_SIZE)]
Rejection = Literal["implicit", "explicit", "none", "unknown"]


class Sizes(TomlTable):
    pk: Size
    sk: Size
    ct: Size
    ss: Size | None = None  # of a KEM
    m: Size | None = None  # the longest message of an encryption scheme; ct is for that one


class ByteRange(TomlTable):
    offset: Annotated[int, Field(ge=0)]
    bytes: Size


class PackedRun(TomlTable):
    """Adjacent fields that hold residues."""

    first_bit: Annotated[int, Field(ge=0)] = 0
    count: Annotated[int, Field(gt=0)]
    width: Annotated[int, Field(ge=2, le=56)]
    modulus: Annotated[int, Field(ge=2)]
    order: Caseless[Literal["little", "big"]] = "little"
    signed: bool = False

    @model_validator(mode="after")
    def _modulus_fits(self) -> Self:
        if self.modulus > 2**self.width:
            raise ValueError(f"{self.modulus} values do not fit in {self.width} bits")
        return self


class ClaimsEntry(TomlTable):
    """What a scheme's speed buys. None is "unknown"."""

    level: Annotated[int, Field(ge=0, le=5)] | None = None
    security: Caseless[Literal["cca", "cpa"]] | None = None
    hashes_public_key: bool | None = None
    hashes_ciphertext: bool | None = None
    input_checks: bool | None = None


class SchemeEntry(ClaimsEntry):
    """A scheme, after everything it takes from `like` has been filled in."""

    like: Name | None = None
    kind: Caseless[Literal["kem", "encrypt"]] = "kem"
    title: Line | None = None
    model: Line | None = None
    rejection: Caseless[Rejection] = "unknown"
    symmetric: Line | None = None
    sizes: Sizes
    public_in_sk: list[ByteRange] = Field(default_factory=list)
    seed_bytes: Size | None = None  # keypair draws just these, so they can serve as sk
    packed_in_ct: list[PackedRun] = Field(default_factory=list)
    strength: Annotated[int, Field(ge=1, le=1024)] | None = None  # in bits, if not the level's
    parameters: dict[Identifier, Parameter] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _sizes_fit(self) -> Self:
        needed, other = ("ss", "m") if self.kind == "kem" else ("m", "ss")
        if getattr(self.sizes, needed) is None or getattr(self.sizes, other) is not None:
            raise ValueError(
                f"a scheme of kind '{self.kind}' needs sizes.{needed}, not sizes.{other}"
            )
        if any(part.offset + part.bytes > self.sizes.sk for part in self.public_in_sk):
            raise ValueError(f"public_in_sk reaches past the {self.sizes.sk} bytes of sizes.sk")
        ends = [run.first_bit + run.count * run.width for run in self.packed_in_ct]
        if any(end > 8 * self.sizes.ct for end in ends):
            raise ValueError(f"packed_in_ct reaches past the {self.sizes.ct} bytes of sizes.ct")
        return self


class Symbols(TomlTable):
    keypair: Line | None = None
    enc: Line | None = None
    dec: Line | None = None


CallList = Annotated[
    list[Line],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    Field(min_length=1),
]
ObjectSize = Annotated[int, Field(gt=0, le=MIB)]


class Calls(TomlTable):
    """In place of `symbols`; calls.py reads the texts."""

    init: CallList | None = None
    keypair: CallList
    parse_pk: CallList | None = None
    enc: CallList
    free_pk: CallList | None = None
    parse_sk: CallList | None = None
    dec: CallList
    free_sk: CallList | None = None
    pk_object_bytes: ObjectSize | None = None
    sk_object_bytes: ObjectSize | None = None


STANDARD_SYMBOLS = {
    "kem": ("crypto_kem_keypair", "crypto_kem_enc", "crypto_kem_dec"),
    "encrypt": ("crypto_encrypt_keypair", "crypto_encrypt", "crypto_encrypt_open"),
}


class FamilyEntry(TomlTable):
    """What the implementations that name a back end have in common."""

    sources: list[Line] = Field(default_factory=list)
    include: list[Line] = Field(default_factory=list)
    common: list[Line] = Field(default_factory=list)
    cflags: list[Line] = Field(default_factory=list)
    kernels: Line | None = None
    constant_time: bool | None = None
    wipes_secrets: bool | None = None
    symmetric: Line | None = None


class CodeLabel(TomlTable):
    """Which code a plug-in is, for the claims that name the code that they were measured on."""

    code: Line | None = None  # a name; after a comma, the version and any changes
    stands_for: Subject | None = None  # what the claims call it, if that is not its own name


class ImplementationEntry(CodeLabel):
    name: Name | None = None  # so that several tables can declare implementations of one name
    schemes: list[Caseless[Line]] | None = None
    requires: dict[Identifier, list[Parameter]] = Field(default_factory=dict)  # of the scheme
    backend: Name | None = None
    choose: dict[Identifier, Parameter] = Field(default_factory=dict)  # for {names} in paths
    target: Caseless[Literal["cortex-m4", "aarch64", "jvm"]] | None = None  # the only one
    main_class: ClassName | None = None
    library: Line | None = None
    build: Line | None = None  # a shell command that makes the library
    sources: list[Line] = Field(default_factory=list)
    exclude: list[Line] = Field(default_factory=list)
    include: list[Line] = Field(default_factory=list)
    randombytes: Identifier | None = None  # the code's own generator, which the loader's replaces
    like: Caseless[Line] | None = None
    replace: dict[Line, Line] = Field(default_factory=dict)
    common: list[Line] = Field(default_factory=list)
    kernels: Line | None = None
    cflags: list[Line] = Field(default_factory=list)
    libraries: list[LibraryName] = Field(default_factory=list)
    headers: list[Line] = Field(default_factory=list)
    symbols: Symbols = Symbols()
    calls: Calls | None = None
    features: list[FeatureName] = Field(default_factory=list)
    constant_time: bool | None = None
    input_checks: bool | None = None
    wipes_secrets: bool | None = None
    symmetric: Line | None = None
    hash_symbols: list[Line] | None = None
    built_with: Line | None = None
    left_out_of: list[Caseless[Literal["kat", "check", "ct"]]] = Field(default_factory=list)

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if self.replace and not self.like:
            raise ValueError("'replace' needs 'like', the plug-in whose files it replaces")
        if not (self.library or self.sources or self.like or self.backend):
            raise ValueError("needs 'library' (a prebuilt shared library) or 'sources'")
        if self.backend and self.like:
            raise ValueError("'backend' cannot go with 'like', which supplies it")
        if self.calls and self.symbols != Symbols():
            raise ValueError("'calls' cannot go with 'symbols'")
        if self.calls and self.target in ("cortex-m4", "jvm"):
            raise ValueError(f"'calls' cannot go with target = '{self.target}'")
        if self.choose and not self.backend:
            raise ValueError("'choose' needs 'backend'")
        if self.build and not self.library:
            raise ValueError("'build' needs 'library', the file that the command makes")
        if (self.target == "jvm") != bool(self.main_class):
            raise ValueError("'main_class' and target = 'jvm' go together")
        if self.target and (self.libraries or self.headers):
            raise ValueError("'target' cannot go with 'libraries' or 'headers'")
        compiling = ("sources", "exclude", "include", "randombytes", "like", "common", "kernels")
        for key in (*compiling, "cflags", "libraries", "target", "backend"):
            if self.library and getattr(self, key):
                raise ValueError(f"'library' cannot go with '{key}'")
        return self


class HybridEntry(TomlTable):
    combiner: Caseless[Literal["concatenate", "sha3", "xwing"]] | None = None
    title: Line | None = None
    security: Caseless[Literal["cca", "cpa"]] | None = None
    implementations: Annotated[
        dict[Name, Annotated[list[Caseless[Line]], Field(min_length=2, max_length=2)]],
        Field(min_length=1),
    ]


class Waiver(TomlTable):
    """It accepts the findings of `ct` in a function, or those of one test of `check`."""

    plugins: Caseless[Line] = "*"
    function: FunctionGlob = ""
    test: Caseless[Line] = Field(default="", exclude=True)  # a dump is the basis of `ct`
    operations: list[Caseless[Literal["keypair", "enc", "dec"]]] = Field(default_factory=list)
    reason: Annotated[Line, _matching(r".*\w.*", "should say why the finding is harmless")]

    @model_validator(mode="after")
    def _one_subject(self) -> Self:
        if bool(self.function) == bool(self.test):
            raise ValueError("needs either 'function' (for `ct`) or 'test' (for `check`)")
        if self.test and self.operations:
            raise ValueError("'operations' cannot go with 'test'")
        return self


class Manifest(TomlTable):
    format: Literal[1] = 1
    paths: list[Line] = Field(default_factory=list, alias="from")
    waivers: list[Waiver] = Field(default_factory=list)
    imported: dict[Subject, CodeLabel] = Field(default_factory=dict)
    problems: dict[Name, list[ProblemEntry]] = Field(default_factory=dict)
    not_constant_time: list[Caseless[Line]] = Field(default_factory=list)
    rejects_otherwise: list[Caseless[Line]] = Field(default_factory=list)
    model: Line | None = None
    baseline: Caseless[Line] | None = None
    headline: list[Caseless[Line]] = Field(default_factory=list)
    covering: list[Caseless[Line]] = Field(default_factory=list)
    schemes: dict[Name, dict[str, object]] = Field(default_factory=dict)
    hybrids: dict[Name, HybridEntry] = Field(default_factory=dict)
    family: FamilyEntry = Field(default_factory=FamilyEntry)
    implementations: dict[Name, ImplementationEntry] = Field(default_factory=dict)
