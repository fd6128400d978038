"""What besides the binary decides a stage's verdict: stored answers, the model, declarations.

A verdict holds only while its basis stays the same, so each run stores a digest of it.
"""

import functools
import re
from pathlib import Path

from kembench.build import adapters
from kembench.catalog import Plugin
from kembench.errors import InputError
from kembench.host.files import file_sha256
from kembench.host.paths import short_digest
from kembench.stages.check.declared import declarations
from kembench.stages.kat.answers import answers_for

_RELATIVE_IMPORT = re.compile(rb"^\s*from \.([\w.]*) import (\([^)]*|.*)", re.MULTILINE)
_FILE_NAME = re.compile(rb"""["']([\w./-]{1,200}\.\w+)["']""")


def of_plugin(plugin: Plugin) -> dict[str, str]:
    scheme = plugin.scheme
    interface = repr(
        (scheme.entry.kind, scheme.declared_lengths, plugin.symbols, *adapters.identity(plugin))
    )
    model = model_digest(scheme.model) if scheme.model else ""
    model += repr(sorted(scheme.parameters.items())) if scheme.model else ""
    for part in scheme.parts:  # a hybrid's model is made of theirs
        model += repr((part.model and model_digest(part.model), sorted(part.parameters.items())))
    for tested in map(of_plugin, plugin.parts):  # some tests run on the parts alone
        model += tested["kat"] + tested["check"]
    waivers = [waiver.model_dump_json(exclude={"reason"}) for waiver in plugin.waivers]
    public = [part.model_dump_json() for part in scheme.entry.public_in_sk]
    rejection = [scheme.entry.rejection, str(scheme.entry.security)]
    if plugin.other_rejection_declared_in:
        rejection.append("otherwise")
    # These decide whether outside code may differ from the built-in scheme that it computes.
    excuses = [] if scheme.built_in else rejection
    properties = repr((plugin.claims.input_checks, plugin.entry.wipes_secrets))
    waived_tests = sorted(waiver.test for waiver in plugin.check_waivers)
    return {
        "kat": short_digest(interface, model, *expected_answers(plugin), *excuses),
        "check": short_digest(
            interface, model, *rejection, properties, declarations(plugin), *waived_tests
        ),
        "ct": short_digest(interface, str(plugin.constant_time is False), *public, *waivers),
    }


def expected_answers(plugin: Plugin) -> list[str]:
    """Equal for two plug-ins if they must give the same stored answers."""
    scheme = plugin.scheme.expanded or plugin.scheme
    try:
        stored = [answers for answers in answers_for(scheme) if not answers.explains]
    except InputError as error:  # `kat` reports it; the other stages do not need the file
        return [str(error)]
    expected = [
        repr((each.method, each.origin, each.generator, each.records, each.seeds, *digest))
        for each in stored
        for digest in each.digests[scheme.name].items()
    ]
    files = (*plugin.vector_files, *plugin.other_vector_files)
    return sorted([*expected, *map(file_sha256, files)])


@functools.cache
def model_digest(model: Path) -> str:
    """With the modules that it imports and the files that it names. Once, as is the import."""
    files = [model]
    for file in files:  # the list grows
        for module, names in _RELATIVE_IMPORT.findall(file.read_bytes()):
            package = file.parent.joinpath(*module.decode().split("."))
            for stem in (
                package,
                *(package / name.decode() for name in re.findall(rb"\w+", names)),
            ):
                places = (Path(f"{stem}.py"), stem / "__init__.py")
                files += [place for place in places if place.is_file() and place not in files]
    data = (f.parent / name.decode() for f in files for name in _FILE_NAME.findall(f.read_bytes()))
    return short_digest(*map(file_sha256, [*files, *filter(Path.is_file, data)]))
