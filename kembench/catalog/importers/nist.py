"""NIST's layout: a folder with api.h for each parameter set, and .rsp files somewhere nearby."""

import functools
import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kembench.catalog.build_plan import BuildPlan, SourceGroup
from kembench.catalog.found import FolderContents
from kembench.catalog.importers import answer_files, makefiles, programs, supercop_headers
from kembench.catalog.importers.api import Api, ask_package, ask_source
from kembench.catalog.importers.commands import Options, Program
from kembench.catalog.importers.names import architectures_in
from kembench.catalog.importers.nist_names import Names
from kembench.catalog.importers.sources import OUR_HEADERS, Survey, common_for, target_for
from kembench.errors import InputError
from kembench.host import system
from kembench.host.paths import shown
from kembench.host.progress import say
from kembench.host.targets import Target

_HEADER_FOLDERS = ("include", "includes", "inc", "headers")
_SOURCE_FOLDERS = ("src", "source", "sources")
_CROSS_COMPILERS = {"aarch64": "aarch64", "arm": "arm"}


@dataclass(frozen=True)
class _Build:
    """One parameter set of a folder."""

    program: Program
    survey: Survey  # with the sources outside the folder
    root: Path
    search: tuple[Path, ...]  # for headers, after the Makefile's folders

    @property
    def options(self) -> Options:
        return next(iter(self.program.sources.values()), Options())

    def units(self, kept: Mapping[Path, Path]) -> tuple[SourceGroup, ...]:
        """`kept` says where the files are that make has generated."""
        groups: dict[tuple[tuple[str, ...], tuple[Path, ...]], list[Path]] = {}
        generated = sorted({file.parent for file in kept.values()})
        for source, options in self.program.sources.items():
            beside = [source.parent] if source in kept else []
            include = tuple(dict.fromkeys([*beside, *options.include, *self.search, *generated]))
            # Before gcc 10 that was the default, and a header could define a variable.
            flags = ("-fcommon", *options.flags_for(source))
            group = groups.setdefault((flags, include), [])
            group.append(kept.get(source, source))
        headers = _lent_headers(self.survey)
        for copy, header in self.options.copied:
            headers[copy.name] = f'#include "{os.path.relpath(header, self.root)}"\n'
        units = [SourceGroup(tuple(files), *key, headers) for key, files in groups.items()]
        return tuple(units) or (SourceGroup((), (), self.search, headers),)


def root_of(folder: Path) -> Path:
    """The implementation's folder, for the one that holds its api.h."""
    name = folder.name.lower()
    if makefiles.makefile_in(folder):
        return folder
    if name in _HEADER_FOLDERS or (
        name in _SOURCE_FOLDERS and makefiles.makefile_in(folder.parent)
    ):
        return folder.parent
    return folder


def _lent_headers(survey: Survey) -> dict[str, str]:
    ours = supercop_headers.integer_headers() | {"crypto_kem.h": '#include "api.h"\n'}
    foreign = survey.foreign
    return {name: text for name, text in ours.items() if name in foreign}


def _builds(folder: Path, root: Path, dry_run: makefiles.DryRun) -> list[_Build]:
    """One for each set of macros and paths. The first is the one to trust most."""
    survey, texts = Survey.of(root), programs.SourceTexts()
    if not (holding := programs.holding_a_kem(dry_run.programs, texts)):
        if dry_run.error:
            say(f"{shown(root)}: taking every source, since make says: {dry_run.error}")
        stated = (options for each in dry_run.programs for options in each.sources.values())
        whole = programs.of_whole_folder(survey, next(stated, Options()), texts)
        below = sorted({file.parent for file in survey.files if file.suffix == ".h"})
        return [_Build(whole, survey, root, (folder, root, *below, OUR_HEADERS))]

    builds: dict[tuple[object, ...], _Build] = {}
    for program in holding:
        first, options = next(iter(program.sources.items()))
        if (
            key := (first, options.macros, options.include, options.forced, options.copied)
        ) not in builds:
            outside = [file for file in program.sources if not file.is_relative_to(root)]
            outside += [file.with_suffix(".h") for file in outside]
            wider = survey.with_files(file for file in outside if file.is_file())
            builds[key] = _Build(program, wider, root, (folder, root, OUR_HEADERS))
    return list(builds.values())


def _api(folder: Path, build: _Build, target: Target) -> Api:
    unit = build.units({})[0]
    if (folder / "api.h").exists():
        return ask_package(folder, unit, target)
    if not unit.sources:
        raise InputError(f"{shown(folder)}: it has no api.h, and no source file")
    # The KEM's own file sees the sizes and the names, whatever their header is called.
    return ask_source(unit.sources[0], unit, target)


def _parameter_sets(
    folder: Path, builds: Sequence[_Build], target: Target
) -> list[tuple[_Build, Api]]:
    """Builds with the same sizes and names differ only in how they are tested."""
    sets: list[tuple[_Build, Api]] = []
    errors = []
    for build in builds:
        try:
            api = _api(folder, build, target)
        except InputError as error:
            errors.append(error)
            continue
        known = (other for _, other in sets)
        if not any(api in (other, replace(other, title=None)) for other in known):
            sets.append((build, api))
    if not sets:
        raise errors[0]
    return sets


def _level(build: _Build, api: Api) -> str:
    """A name for a parameter set without a title: what its functions or its program are called."""
    prefix = re.sub(r"(crypto_)?(kem_)?keypair", "", api.symbols["keypair"])
    return prefix or Path(build.program.name).stem


def _plan(root: Path, build: _Build, written: Sequence[Path], compiler: str, _: str) -> BuildPlan:
    included = {Path(name).name for name in build.survey.included}
    wanted = [*build.program.sources, *(file for file in written if file.name in included)]
    missing = [file for file in dict.fromkeys(wanted) if not file.exists()]
    common = common_for(build.survey.foreign)
    words = ", ".join(["its own code", *(f"kembench's {Path(file).stem}" for file in common)])
    try:
        kept = makefiles.generate(root, missing) if missing and makefiles.makefile_in(root) else {}
    except (InputError, OSError) as error:
        # As a compile error, it concerns this plug-in alone.
        stop = {"stop.h": f"#error {json.dumps(str(error))}\n"}
        unit = SourceGroup(
            (OUR_HEADERS.with_name("permutations.c"),), ("-include", "stop.h"), (), stop
        )
        return BuildPlan((unit,), words)
    # The generator and the test programs may need a library that the KEM does not.
    linked = (n for n in build.program.libraries if system.library_of(compiler, f"lib{n}.so"))
    libraries = tuple(dict.fromkeys([*build.survey.libraries, *linked]))
    return BuildPlan(build.units(kept), words, common, libraries)


def _architectures(name: str, options: Options) -> tuple[str, ...]:
    crossing = (to for start, to in _CROSS_COMPILERS.items() if options.cross.startswith(start))
    return architectures_in(name) or tuple(crossing)


def _features(build: _Build, name: str, target: Target) -> list[str]:
    """Flags such as -mavx2 count only for vector code: Makefiles give them to portable code too."""
    flags = [flag for options in build.program.sources.values() for flag in options.machine]
    if not build.survey.signs:
        flags = [flag for flag in flags if flag.startswith("-march=")]
    stated = programs.stated_features(flags, target.architecture)
    return build.survey.features(name, target, stated)


def _interface(api: Api) -> dict[str, object]:
    if not api.void:
        return {"symbols": api.symbols}
    arguments = {"keypair": "pk, sk", "enc": "ct, ss, pk", "dec": "ss, ct, sk"}
    calls = {op: f"{symbol}({arguments[op]})" for op, symbol in api.symbols.items()}
    return {"calls": calls | {operation: f"void {calls[operation]}" for operation in api.void}}


def read(folder: Path, target: Target) -> list[FolderContents]:
    """A Makefile may build several parameter sets from one folder."""
    root = root_of(folder)
    names, dry_run = Names.of(root), makefiles.dry_run(root)
    builds = _builds(folder, root, dry_run)
    if not (folder / "api.h").exists() and names.scheme:
        # Outside NIST's layout, a folder's name is no promise of a scheme or of portable code.
        names = replace(names, implementation="default")
    architectures = _architectures(names.implementation, builds[0].options)
    target = target_for(architectures, target)
    sets, near = _parameter_sets(folder, builds, target), answer_files.files_near(root)
    alone = len(sets) == 1
    found: list[FolderContents] = []
    for build, api in sets:
        scheme = names.scheme_name(api.title, None if alone else _level(build, api))
        answers = answer_files.choose(root, near, names, scheme, api, alone=alone)
        features = _features(build, names.implementation, target)
        contents = FolderContents(
            layout="nist",
            folder=folder,
            home=names.home,
            scheme=scheme,
            implementation=names.implementation,
            scheme_keys={"sizes": api.sizes, "title": api.title},
            implementation_keys={"features": features, **_interface(api)},
            planner=functools.partial(_plan, root, build, dry_run.written, target.compiler),
            architectures=architectures,
            vector_files=answers.files,
            other_vector_files=answers.instead,
            obstacle=None if build.program.sources else "it has no source file",
            parameter_set=len(found),
        )
        found.append(contents)
    return found
