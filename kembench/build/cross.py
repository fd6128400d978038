"""How C plug-ins are built for the emulated targets, and the commands that start their runners."""

from pathlib import Path

from kembench.build import recipes
from kembench.build.graph import Graph
from kembench.build.recipes import Libraries
from kembench.build.toolchain import Toolchain
from kembench.catalog import Plugin
from kembench.host import system
from kembench.host.children import Command
from kembench.host.paths import data_root

QEMU_BOARD = (
    *("qemu-system-arm", "-M", "mps2-an386", "-nodefaults", "-display", "none"),
    *("-semihosting-config", "enable=on,target=native"),
)

_BOARD = data_root() / "harness" / "cortex-m4"
_FIRMWARE = ("harness/cortex-m4/board.c", "harness/support.c", "harness/plugin.c")
_RUNNER = ("harness/runner.c",)
_COUNTER = ("harness/cortex-m4/count.c", "harness/coins.c")


def qemu_aarch64() -> Command:
    return ["qemu-aarch64", "-L", system.aarch64_sysroot()]


def aarch64_programs(toolchain: Toolchain) -> str:
    """Their folder, within the build's."""
    return f"bin/{toolchain.key}"


def add_for_aarch64(graph: Graph, plugin: Plugin, toolchain: Toolchain) -> Libraries:
    """The very library and runner that an Arm host builds for itself."""
    libraries = recipes.add_plugin(graph, plugin, toolchain)
    runner, *for_bench = (
        recipes.add_program(graph, name, toolchain, toolchain, aarch64_programs(toolchain))
        for name in ("runner", "profile", "emulated-count")
    )

    def launch(library: Path) -> Command:
        return [*qemu_aarch64(), graph.root / runner, *recipes.arguments(plugin, library)]

    return Libraries(libraries.face, libraries.with_kernels, (runner, *for_bench), launch)


def add_for_cortex_m4(graph: Graph, plugin: Plugin, toolchain: Toolchain) -> Libraries:
    """The plug-in is one relocatable object, which goes unchanged into each firmware image."""
    stem = recipes.folder_of(plugin, toolchain)
    cpu = [*toolchain.base_flags, *toolchain.extra_flags]
    objects, table = recipes.add_objects(graph, plugin, toolchain)
    keep = ["-r", "-nostdlib", "-Wl,--gc-sections", *(f"-Wl,-u,{s}" for s in plugin.symbols)]
    face = graph.link(toolchain, f"{stem}/plugin.o", objects, [*cpu, *keep])

    flags = [*cpu, "-std=c11", *recipes.harness_flags(graph)]
    common = [graph.compile(toolchain, flags, data_root() / source) for source in _FIRMWARE]
    names = zip(("KEYPAIR", "ENC", "DEC"), plugin.symbols, strict=True)
    macros = [*recipes.size_definitions(plugin), *(f"-DSYMBOL_{op}={name}" for op, name in names)]
    common.append(graph.compile(toolchain, [*flags, *macros], _BOARD / "linked_plugin.c"))

    def image(output: str, program: tuple[str, ...], library: str) -> str:
        main = [graph.compile(toolchain, flags, data_root() / source) for source in program]
        script = str(_BOARD / "board.ld")
        layout = [*cpu, "-nostartfiles", "-T", script, "-Wl,--gc-sections"]
        return graph.link(
            toolchain, f"{stem}/{output}", [*main, *common, library], layout, [script]
        )

    images = [image("plugin.elf", _RUNNER, face), image("count.elf", _COUNTER, face)]
    kernels = None
    if table:
        keep.append("-Wl,-u,kembench_kernels")
        kernels = graph.link(toolchain, f"{stem}/kernels.o", [*objects, table], [*cpu, *keep])
        images.append(image("kernels.elf", _RUNNER, kernels))
    return Libraries(face, kernels, tuple(images), _launch_board)


def _launch_board(library: Path) -> Command:
    return [*QEMU_BOARD, "-kernel", library.with_suffix(".elf")]


def counting_command(library: Path, arguments: Command) -> Command:
    """With this `-icount`, every instruction takes one nanosecond of the board's time."""
    image, words = library.with_name("count.elf"), " ".join(map(str, arguments))
    return [*QEMU_BOARD, "-icount", "shift=0", "-kernel", image, "-append", words]
