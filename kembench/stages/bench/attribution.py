"""Where an operation's samples fell: in which functions, and in which kind of work."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from kembench.host.children import Children
from kembench.host.paths import as_text
from kembench.records.measurements import OPERATIONS
from kembench.records.profile import (
    HASHING,
    REST,
    UNNAMED,
    FunctionSamples,
    OperationProfile,
    TimeProfile,
)
from kembench.stages.bench import symbols
from kembench.stages.bench.symbols import Frame

HASH_SYMBOLS = (
    *("*keccak*", "*fips202*", "*shake*", "*sha1*", "*sha2*", "*sha3*", "*sha512*"),
    *("*blake*", "*aes*"),
)
# The first that matches a name decides, so that sample_ntt is sampling.
_WORDS = {
    "sampling": r"sampl|cbd|rej_|uniform|noise|binomial|sort|minmax|gen_?matrix|gen_a\b|bpgm"
    r"|short_random|small_random|(expand|populate)_matrix|matrix_expand",
    "packing": r"pack|compress|(en|de)code|codec|(to|from)_?(bytes|msg|message)|seriali[sz]",
    "transforms": r"ntt(?!ru)|fft|butterfl|(\b|_|base|poly|vec)mul|mult|product|toom|karatsuba"
    r"|hankel|inver[ts]|inv(\b|_)|recip|montgomery|barrett|reduce|tomont|fqmul",
}
_C_LIBRARY = re.compile(r"libc[.-]|ld-|linux-vdso")
_UNKNOWN_CODE = "code in no library"


@dataclass(frozen=True)
class SampledLibrary:
    path: Path  # without a name for the harness itself
    offsets: Mapping[str, Sequence[int]]  # by operation


@dataclass(frozen=True)
class _Stack:
    group: str
    callers: tuple[str, ...]  # that the group's outermost function was inlined into
    functions: tuple[str, ...]  # from that one inwards


def _kind_of_work(name: str) -> str | None:
    return next((kind for kind, words in _WORDS.items() if re.search(words, name.lower())), None)


@functools.cache
def _grouped(frames: tuple[Frame, ...], hash_symbols: tuple[str, ...] | None) -> _Stack:
    """Hashing comes first. Then the outermost telling name decides: a function's, or a file's."""
    names = tuple(frame.function for frame in frames)
    patterns = [pattern.lower() for pattern in hash_symbols or HASH_SYMBOLS]
    for depth, frame in enumerate(frames):
        # A manifest's own list names functions alone.
        words = [frame.function] if hash_symbols else [frame.function, frame.file]
        if any(fnmatchcase(word.lower(), pattern) for word in words for pattern in patterns):
            return _Stack(HASHING, names[:depth], names[depth:])
    for words in (list(names), [frame.file for frame in frames]):
        for depth, word in enumerate(words):
            if kind := _kind_of_work(word):
                return _Stack(kind, names[:depth], names[depth:])
    return _Stack(REST, (), names)


def _summed(stacks: Counter[_Stack], calls: int) -> OperationProfile:
    groups, within, itself = Counter[str](), Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    hosts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for stack, count in stacks.items():
        groups[stack.group] += count
        itself[stack.group, stack.functions[-1]] += count
        chain = (*stack.callers, *stack.functions)
        for name in dict.fromkeys(stack.functions):
            within[stack.group, name] += count
            if depth := chain.index(name):
                hosts[stack.group, name][chain[depth - 1]] += count
    functions = [
        FunctionSamples(
            name=name,
            group=group,
            samples=count,
            self_samples=itself[group, name],
            inlined_into=[host for host, _ in hosts[group, name].most_common()],
        )
        for (group, name), count in within.most_common()
    ]
    return OperationProfile(calls=calls, groups=dict(groups), functions=functions)


def attribute(
    children: Children,
    libraries: Sequence[SampledLibrary],
    totals: Mapping[str, Mapping[str, int]],
    hash_symbols: Sequence[str] | None,
) -> TimeProfile:
    """`totals` has the `calls` and `samples` of each operation."""
    patterns = tuple(hash_symbols) if hash_symbols else None
    stacks = {operation: Counter[_Stack]() for operation in OPERATIONS}
    stripped, without_lines = [], []
    for library in libraries:
        sampled = {offset for offsets in library.offsets.values() for offset in offsets}
        if not sampled:
            continue
        name, known = as_text(library.path.name), {}
        if not name:
            elsewhere = _Stack(REST, (), ("randombytes, in the harness",))
        elif _C_LIBRARY.match(name):
            elsewhere = _Stack(REST, (), ("the C library",))
        else:
            found = symbols.read(children, library.path, sampled)
            known = found.stacks
            elsewhere = _Stack(REST, (), ("linker stubs and unnamed code",))
            if found.stripped:
                stripped.append(name)
                elsewhere = _Stack(UNNAMED, (), (name,))
            elif not found.has_lines:
                without_lines.append(name)
        for operation, offsets in library.offsets.items():
            for offset, count in Counter(offsets).items():
                frames = known.get(offset)
                stacks[operation][_grouped(tuple(frames), patterns) if frames else elsewhere] += (
                    count
                )
    for operation, counts in stacks.items():
        if missing := totals[operation]["samples"] - counts.total():
            counts[_Stack(UNNAMED, (), (_UNKNOWN_CODE,))] = missing
    operations = {op: _summed(stacks[op], totals[op]["calls"]) for op in OPERATIONS}
    return TimeProfile(operations=operations, stripped=stripped, without_lines=without_lines)
