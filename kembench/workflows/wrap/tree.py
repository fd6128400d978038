"""Wrapping a folder of sources."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from kembench.catalog.importers import makefiles, programs
from kembench.catalog.importers.commands import Options, Program
from kembench.catalog.importers.programs import SourceTexts
from kembench.catalog.importers.sources import BESIDE_THE_CODE, Survey
from kembench.catalog.manifest import KEM_BUFFERS
from kembench.errors import InputError
from kembench.host.children import Children
from kembench.host.paths import shown
from kembench.host.targets import NATIVE
from kembench.workflows.wrap import declarations
from kembench.workflows.wrap.draft import Wrapped, path_from
from kembench.workflows.wrap.interface import Interface, interfaces_among

# A function of a buffer and a length.
_GENERATOR = re.compile(
    r"(?im)^(?!static\b)\w[\w \t*]*[ \t*](\w*(?:rand|entropy|rng)\w*)"
    r"\s*\([^,()]*[*\]][^,()]*,[^,*()]*\)"
)
_SWITCH = re.compile(r"\w*(USE|ENABLE|WITH|HAVE)_\w*(NATIVE|AVX|ASM|SIMD|NEON|AESNI)\w*")
_FILES_TRIED = 20


def wrap(top: Path, folder: Path, children: Children) -> list[Wrapped]:
    """`folder` is where the manifest will be."""
    texts, dry_run = SourceTexts(), makefiles.dry_run(top, "kat|^lib|shared|static")
    survey = Survey.of(top)
    built = programs.holding_a_kem(dry_run.programs, texts) or dry_run.programs
    errors: list[InputError] = []
    parts = _wrap_each(built, survey, folder, children, texts, errors)
    if not parts:
        whole = _whole_folder(top, survey, texts)
        parts = _wrap_each([whole], survey, folder, children, texts, errors)
        why = f"make says: {dry_run.error}" if dry_run.error else "no Makefile lists them"
        for part in parts:
            part.interface.guess("sources", f"all but tests and included files, since {why}")
            if switches := _switches(survey, texts):
                flags = ", ".join(f'"-D{name}"' for name in switches)
                part.interface.guess("cflags", f"faster code may need features and {flags}")
    if not parts:
        cause = f"\n{errors[0]}" if errors else ""
        raise InputError(
            f"{shown(top)}: no C source there has a KEM's keypair, enc and dec.{cause}\n"
            "Give --wrap the folder of one implementation, or a shared library built from it."
        )
    return parts


def _wrap_each(
    built: Iterable[Program],
    survey: Survey,
    folder: Path,
    children: Children,
    texts: SourceTexts,
    errors: list[InputError],
) -> list[Wrapped]:
    parts: dict[object, Wrapped] = {}
    seen = set()
    for program in built:
        files = [file for file in program.sources if not texts.has_main(file)]
        options = program.sources[files[0]] if files else Options()
        if not files or (key := (files[0], options.macros)) in seen:
            continue
        seen.add(key)
        include = dict.fromkeys(at for each in program.sources.values() for at in each.include)
        options = replace(options, include=tuple(at for at in include if at.is_dir()))
        for interface in _interfaces(files, options, survey, children, texts, errors):
            identity = interface.functions["dec"].name, *sorted(interface.sizes.items())
            if identity not in parts:
                parts[identity] = _wrapped(interface, files, options, folder, texts)
    return list(parts.values())


def _whole_folder(top: Path, survey: Survey, texts: SourceTexts) -> Program:
    def is_code(file: Path) -> bool:
        return not any(map(BESIDE_THE_CODE.fullmatch, file.parent.relative_to(top).parts))

    code = Survey.of_files(filter(is_code, survey.files))
    files = list(programs.of_whole_folder(code, Options(), texts).sources)
    files.sort(key=lambda file: (not texts.decapsulates(file), len(file.parts)))
    # Further implementations, such as avx2/ beside ref/, would define the same names.
    others = [
        next(up for up in reversed(file.parents) if not files[0].is_relative_to(up))
        for file in files[1:]
        if texts.decapsulates(file) and not files[0].is_relative_to(file.parent)
    ]

    def is_kept(file: Path) -> bool:
        return not any(map(file.is_relative_to, others))

    files = list(filter(is_kept, files))
    wanted = {name for name in code.included if not name.startswith("..")}
    include = {
        Path(str(header).removesuffix(name))
        for header in filter(is_kept, code.files)
        for name in wanted
        if str(header).endswith(f"/{name}") and _is_needed_from_afar(name, code, texts)
    }
    return Program("", dict.fromkeys(files, Options(include=tuple(sorted(include)))))


def _is_needed_from_afar(header: str, survey: Survey, texts: SourceTexts) -> bool:
    """The compiler looks beside the including file by itself."""
    users = (f for f in survey.files if f'"{header}"' in texts[f] or f"<{header}>" in texts[f])
    return any(f"<{header}>" in texts[f] or not (f.parent / header).exists() for f in users)


def _interfaces(
    files: Sequence[Path],
    options: Options,
    survey: Survey,
    children: Children,
    texts: SourceTexts,
    errors: list[InputError],
) -> list[Interface]:
    flags = [*options.flags_for(files[0]), *(f"-I{at}" for at in options.include)]

    def declared(candidates: Iterable[Path]) -> Iterator[declarations.Declarations]:
        for file in list(candidates)[:_FILES_TRIED]:
            try:
                yield declarations.read(children, file, flags)
            except InputError as error:
                errors.append(error)

    for each in declared(file for file in files if file.suffix not in (".s", ".S")):
        if found := interfaces_among(each.functions):
            break
    else:
        return []
    near = {*options.include, *(file.parent for file in files)}
    headers = (f for f in survey.files if f.suffix == ".h" and f.parent in near)
    headers = (f for f in headers if re.search(r"(?i)cipher_?text|_ct_?(bytes|size|len)", texts[f]))
    further = declared(sorted(headers, key=lambda file: file.name != "api.h"))
    macros: dict[str, int] | None = dict(each.sizes)
    while macros is not None:
        for interface in found:
            interface.take_sizes(macros)
        if all(len(interface.sizes) == len(KEM_BUFFERS) for interface in found):
            break
        macros = next((dict(more.sizes) for more in further), None)
    return found


def _wrapped(
    interface: Interface, files: Sequence[Path], options: Options, folder: Path, texts: SourceTexts
) -> Wrapped:
    for file in (file for file in files if not file.exists()):
        interface.guess("sources", f"{file.name} does not exist yet; run make there to generate it")
    folders = {*options.include, *(file.parent for file in files)}
    headers = sorted(header for at in folders for header in at.glob("*.h"))
    files, generator = _generator(interface, files, headers, texts)
    survey = Survey.of_files([*files, *headers])
    stated = programs.stated_features(options.machine, NATIVE.architecture)
    if features := survey.features("", NATIVE, stated):
        interface.guess("features", "from the Makefile's flags and the vector code, for this CPU")
    once = replace(options, macros=tuple(dict.fromkeys(options.macros)))
    flags = [flag for flag in once.flags_for(files[0]) if not flag.startswith("-std=")]
    keys = {
        "sources": [path_from(folder, file) for file in _with_globs(files)],
        "include": [path_from(folder, at) for at in options.include],
        "cflags": flags,
        "features": features,
        "libraries": survey.libraries,
        "randombytes": generator,
        "symmetric": "its own code",
    }
    return Wrapped(interface, keys)


def _generator(
    interface: Interface, files: Sequence[Path], headers: Sequence[Path], texts: SourceTexts
) -> tuple[list[Path], str]:
    """The files to keep, and the function that the loader's generator is to replace, if any."""

    def only_draws(file: Path) -> bool:
        functions = programs.defined_in(texts[file])
        return bool(functions) and all("randombytes" in name for name in functions)

    kept = [file for file in files if not only_draws(file)]
    included = (each for file in kept for each in texts.included_sources(file))
    code = "\n".join(texts[file] for file in (*kept, *included, *headers))
    if interface.takes_coins:
        return kept, ""
    if renamed := re.search(r"#\s*define\s+randombytes\s+(\w+)\s", code):
        return kept, renamed[1]
    if re.search(r"\brandombytes\s*\(", code):
        return kept, "randombytes" if programs.has_body("randombytes", code) else ""
    if interface.use_seeded():
        return list(files), ""
    names = dict.fromkeys(_GENERATOR.findall(code))
    if name := max(names, key=lambda each: len(re.findall(rf"\b{each}\b", code)), default=""):
        interface.guess("randombytes", f"{name} is where the code gets its random bytes")
    else:
        cause = 'no generator was found; `kat` needs one, named as in: randombytes = "get_entropy"'
        interface.guess("randombytes", cause)
    return list(files), name


def _with_globs(files: Sequence[Path]) -> list[Path]:
    """A glob stands for the files of one kind in a folder, if all of several are meant."""
    shortened = []
    for file in files:
        alike: set[Path] = set()
        with contextlib.suppress(OSError):
            alike = set(file.parent.glob(f"*{file.suffix}"))
        whole = len(alike) > 2 and alike.issubset(files) and file in alike
        shortened.append(file.with_name(f"*{file.suffix}") if whole else file)
    return list(dict.fromkeys(shortened))


def _switches(survey: Survey, texts: SourceTexts) -> list[str]:
    """Macros that seem to turn on faster code, and that nothing defines."""
    code = "\n".join(texts[file] for file in survey.files)
    tested = set(re.findall(r"(?:ifdef\s+|defined\s*\(?\s*)(\w+)", code))
    defined = set(re.findall(r"#\s*define\s+(\w+)", code))
    return sorted(name for name in tested - defined if _SWITCH.fullmatch(name))[:6]
