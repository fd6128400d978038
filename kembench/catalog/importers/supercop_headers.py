"""The headers and macros that SUPERCOP generates for an implementation."""

import re

_OUT, _IN, _LENGTH = "unsigned char *", "const unsigned char *", "unsigned long long"

# For each operation: the suffix of each function, with its result and then its arguments.
FUNCTIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "aead": {
        "_encrypt": ("int", _OUT, f"{_LENGTH} *", _IN, _LENGTH, _IN, _LENGTH, _IN, _IN, _IN),
        "_decrypt": ("int", _OUT, f"{_LENGTH} *", _OUT, _IN, _LENGTH, _IN, _LENGTH, _IN, _IN),
    },
    "core": {"": ("int", _OUT, _IN, _IN, _IN)},
    "decode": {"": ("void", "void *", _IN)},
    "encode": {"": ("void", _OUT, "const void *")},
    "encrypt": {
        "_keypair": ("int", _OUT, _OUT),
        "": ("int", _OUT, f"{_LENGTH} *", _IN, _LENGTH, _IN),
        "_open": ("int", _OUT, f"{_LENGTH} *", _IN, _LENGTH, _IN),
    },
    "hash": {"": ("int", _OUT, _IN, _LENGTH)},
    "hashblocks": {"": ("int", _OUT, _IN, _LENGTH)},
    "kem": {
        "_keypair": ("int", _OUT, _OUT),
        "_enc": ("int", _OUT, _OUT, _IN),
        "_dec": ("int", _OUT, _IN, _IN),
    },
    "onetimeauth": {
        "": ("int", _OUT, _IN, _LENGTH, _IN),
        "_verify": ("int", _IN, _IN, _LENGTH, _IN),
    },
    "rng": {"": ("int", _OUT, _OUT, _IN)},
    "scalarmult": {"": ("int", _OUT, _IN, _IN), "_base": ("int", _OUT, _IN)},
    "secretbox": {
        "": ("int", _OUT, _IN, _LENGTH, _IN, _IN),
        "_open": ("int", _OUT, _IN, _LENGTH, _IN, _IN),
    },
    "sort": {"": ("void", "void *", "long long")},
    "stream": {
        "": ("int", _OUT, _LENGTH, _IN, _IN),
        "_xor": ("int", _OUT, _IN, _LENGTH, _IN, _IN),
        "_beforenm": ("int", _OUT, _IN),
        "_afternm": ("int", _OUT, _LENGTH, _IN, _IN),
        "_xor_afternm": ("int", _OUT, _IN, _LENGTH, _IN, _IN),
    },
    "verify": {"": ("int", _IN, _IN)},
    "xof": {"": ("int", _OUT, "long long", _IN, "long long")},
}


def namespace_flags(prefix: str) -> list[str]:
    flags = ["-DSUPERCOP", "-DCRYPTO_ALIGN(n)=__attribute__((aligned(n)))"]
    for lead in ("", "_"):  # the second serves assembly labels
        flags += [
            f"-D{lead}CRYPTO_NAMESPACE(name)={lead}{prefix}_##name",
            f"-D{lead}CRYPTO_SHARED_NAMESPACE(name)={lead}{prefix}_##name",
            f"-D{lead}CRYPTO_NAMESPACETOP={lead}{prefix}",
        ]
    return flags


def _guarded(name: str, lines: list[str]) -> str:
    return "\n".join([f"#ifndef {name}_H", f"#define {name}_H", *lines, "#endif\n"])


def _aliases(short: str, long: str, operation: str, api: str) -> list[str]:
    constants = re.findall(r"define\s+CRYPTO(_[A-Z]*BYTES)\b", api)
    suffixes = dict.fromkeys([*FUNCTIONS[operation], *constants, "_VERSION"])
    return [f"#define {short}{suffix} {long}{suffix}" for suffix in suffixes]


def for_callers(operation: str, primitive: str, prefix: str, api: str, path: str) -> dict[str, str]:
    """crypto_OPERATION_PRIMITIVE.h, and its twin for public inputs."""
    declarations = [
        re.sub(r"(?<=[ \t])CRYPTO_", f"{prefix}_", api),
        '#ifdef __cplusplus\nextern "C" {\n#endif',
        *(
            f"extern {result} {prefix}{suffix}({', '.join(arguments)});"
            for suffix, (result, *arguments) in FUNCTIONS[operation].items()
        ),
        "#ifdef __cplusplus\n}\n#endif",
        f'#ifndef {prefix}_VERSION\n#define {prefix}_VERSION "-"\n#endif',
    ]
    return {
        f"{name}.h": _guarded(
            name,
            [
                *declarations,
                *_aliases(name, prefix, operation, api),
                f'#define {name}_IMPLEMENTATION "{path}"',
            ],
        )
        for name in (f"crypto_{operation}_{primitive}{end}" for end in ("", "_publicinputs"))
    }


def for_itself(operation: str, primitive: str, api: str) -> dict[str, str]:
    """crypto_OPERATION.h, which gives the functions their short names."""
    short, long = f"crypto_{operation}", f"crypto_{operation}_{primitive}"
    lines = [
        f'#include "{long}.h"',
        *_aliases(short, long, operation, api),
        f'#define {short}_PRIMITIVE "{primitive}"',
        f"#define {short}_IMPLEMENTATION {long}_IMPLEMENTATION",
    ]
    return {f"{short}.h": _guarded(short, lines)}


def integer_headers() -> dict[str, str]:
    """crypto_int16.h and its siblings, for a folder without a tree."""
    return {
        f"crypto_{name}.h": _guarded(
            f"crypto_{name}",
            [
                '#include "kembench_integers.h"',
                f"KEMBENCH_INTEGER(crypto_{name}, {name}_t, uint{bits}_t, {bits})",
            ],
        )
        for bits in (8, 16, 32, 64)
        for name in (f"int{bits}", f"uint{bits}")
    }
