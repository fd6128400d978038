"""What decides the outcome of a check, besides the plug-in. A result is kept under all of it."""

from pathlib import Path

from kembench.host import machine, system
from kembench.host.files import file_sha256, folder_digest

_RUNTIME = (
    *("libc.so.6", "libm.so.6", "libZydis.so"),
    *("ld-linux-x86-64.so.2", "ld-linux-aarch64.so.1"),
)


def conditions(*programs: Path) -> list[str]:
    """The checker's programs with their libraries, the driver's code, and the CPU."""
    package = Path(__file__).parents[2]
    runtime = filter(None, (system.library_of("gcc", name) for name in _RUNTIME))
    return [
        *map(file_sha256, (*programs, *runtime)),
        *(folder_digest(package / part) for part in ("stages", "runner", "host", "records")),
        machine.cpu(),
        machine.all_features(),
    ]
