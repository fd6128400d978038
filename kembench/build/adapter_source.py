"""The C file that puts the plug-in interface on a library's own functions."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from kembench.catalog.calls import Adapter, Call, coins_in, is_integer
from kembench.catalog.manifest import KEM_BUFFERS

_TYPES = {"int": "int", "void": "void", "bool": "_Bool", "pointer": "word"}
_SECRET_SUCCESS = "!failed(&status)"  # for a status that may come from secrets


def adapter_source(adapter: Adapter, lengths: Mapping[str, int], *, linked: bool) -> str:
    """`linked`: the functions are linked with this file. Otherwise it looks them up at load."""
    return _Writer(adapter, lengths, linked).text()


def c_string(text: str | Path) -> str:
    escaped = (chr(b) if bytes([b]).isalnum() else f"\\{b:03o}" for b in os.fsencode(text))
    return f'"{"".join(escaped)}"'


def _function(head: str, body: Sequence[str]) -> str:
    return "\n".join([f"{head} {{", *(f"    {line}" for line in body), "}\n"])


class _Writer:
    def __init__(self, adapter: Adapter, lengths: Mapping[str, int], linked: bool) -> None:
        self._adapter, self._lengths, self._linked = adapter, lengths, linked
        calls = dict.fromkeys(call for step in adapter.steps.values() for call in step)
        self._names = {call: f"call_{number}" for number, call in enumerate(calls)}

    def text(self) -> str:
        parts = ['#include "adapter.h"\n', *map(self._declaration, self._names), ""]
        if "context" in self._adapter.names_in("init"):
            parts.append("static word context;\n")
        parts += [self._start(), self._free("pk"), self._free("sk"), self._keypair()]
        parts += self._operation("enc", "pk", "byte *ct, byte *ss", "ct, ss")
        parts += self._operation("dec", "sk", "byte *ss, const byte *ct", "ss, ct")
        return "\n".join([*parts, self._table()])

    def _declaration(self, call: Call) -> str:
        parameters = ", ".join("word" for _ in call.arguments) or "void"
        name, result = self._names[call], _TYPES[call.returns]
        if self._linked:
            return f'{result} {name}({parameters}) __asm__("{call.function}");'
        return f"static {result} (*{name})({parameters}); /* {call.function} */"

    def _start(self) -> str:
        init = _function("static int init(void *library)", ["(void)library;", *self._body("init")])
        lookups = [f'LOOK_UP({name}, "{call.function}");' for call, name in self._names.items()]
        body = [] if self._linked else lookups
        body.append('return init(library) == 0 ? NULL : "a call of init returned an error";')
        return init + "\n" + _function("const char *kembench_start(void *library)", body)

    def _free(self, key: str) -> str:
        if f"{key}_object" not in self._adapter.names_in("keypair") and not self._prepares(key):
            return ""
        calls = self._adapter.steps.get(f"free_{key}", ())
        body = [f"(void){key}_room;"]
        for call in calls:
            lengths, expression, _ = self._call(call, 0)
            body.append(" ".join(["{", *lengths, f"(void){expression};", "}"]))
        return _function(f"static void free_{key}(void *{key}_room)", body)

    def _keypair(self) -> str:
        keys = [key for key in ("pk", "sk") if f"{key}_object" in self._adapter.names_in("keypair")]
        parameters = "".join(f", void *{key}_room" for key in keys)
        inner = _function(
            f"INLINE int keypair(byte *pk, byte *sk{parameters})", self._body("keypair")
        )
        body = [self._room(key) for key in keys]
        body.append(
            f"int status = keypair({', '.join(['pk', 'sk', *(f'{k}_room' for k in keys)])});"
        )
        for key in keys:
            made = _SECRET_SUCCESS if key in self._adapter.object_bytes else f"{key}_room[0] != 0"
            body += [f"if ({made}) free_{key}({key}_room);", *self._wipe(key)]
        head = "int kembench_keypair(byte *pk, byte *sk)"
        return inner + "\n" + _function(head, [*body, "return status;"])

    def _operation(self, step: str, key: str, parameters: str, buffers: str) -> list[str]:
        head, room = f"int kembench_{step}({parameters}, const byte *{key})", f"{key}_room"
        if not self._prepares(key):
            return [_function(head, self._body(step))]
        parse = self._body(f"parse_{key}", branches=True)
        if key not in self._adapter.object_bytes:  # an earlier call may have allocated it
            parse[:0] = [f"*(word *){room} = 0;"]
            parse[-1:-1] = [f"if (status != 0 && *(word *){room} != 0) free_{key}({room});"]
        whole = [
            self._room(key),
            f"int status = parse_{key}({room}, {key});",
            "if (status == 0) {",
            f"    status = {step}({buffers}, {room});",
            f"    free_{key}({room});",
            "}",
            *self._wipe(key),
            "return status;",
        ]
        return [
            _function(f"INLINE int parse_{key}(void *{room}, const byte *{key})", parse),
            _function(f"INLINE int {step}({parameters}, void *{room})", self._body(step)),
            _function(head, whole),
        ]

    def _table(self) -> str:
        members = []
        for key, operation in (("pk", "enc"), ("sk", "dec")):
            if self._prepares(key):
                size = self._adapter.object_bytes.get(key, "sizeof(word)")
                members.append(
                    f".{key} = {{{size}, parse_{key}, free_{key}}}, .{operation} = {operation}"
                )
        if not members:
            return ""
        return f"const kembench_prepared_keys kembench_prepared = {{{', '.join(members)}}};\n"

    def _prepares(self, key: str) -> bool:
        return f"parse_{key}" in self._adapter.steps

    def _room(self, key: str) -> str:
        if size := self._adapter.object_bytes.get(key):
            return f"_Alignas(64) byte {key}_room[{size}];"
        return f"word {key}_room[1] = {{0}};"

    def _wipe(self, key: str) -> list[str]:
        """What the adapter holds must not count against the library's wiping."""
        is_secret = key == "sk" and key in self._adapter.object_bytes
        return ["ct_wipe(sk_room, sizeof sk_room);"] if is_secret else []

    def _body(self, step: str, *, branches: bool = False) -> list[str]:
        """The last status may be secret, so nothing tests it unless the caller `branches` on it."""
        calls = self._adapter.steps.get(step, ())
        total = sum(coins_in(word) for call in calls for word in call.arguments)
        lines, drawn = ["int status = 0;"], 0
        succeeded = ""  # the condition under which the next call is made
        if total:
            lines += [f"_Alignas(32) byte coins[{total}];", "randombytes(coins, sizeof coins);"]
        for call in calls:
            lengths, expression, checks = self._call(call, drawn)
            drawn += sum(map(coins_in, call.arguments))
            lines.append(f"if ({succeeded}) {{" if succeeded else "{")
            lines += [
                f"    {line}" for line in (*lengths, *self._outcome(call, expression), *checks)
            ]
            lines.append("}")
            if step not in ("init", "parse_pk") and (call.returns in ("int", "bool") or checks):
                succeeded = _SECRET_SUCCESS
            elif call.returns != "void" or checks:
                succeeded = succeeded or "status == 0"
        if total:
            lines.append("ct_wipe(coins, sizeof coins);")
        if branches and succeeded == _SECRET_SUCCESS:
            lines.append("(void)failed(&status);")
        return [*lines, "return status;"]

    def _outcome(self, call: Call, expression: str) -> list[str]:
        if call.target:
            place = self._value(call.target)
            return [f"{place} = {expression};", f"status = -({place} == 0);"]
        if call.returns == "void":
            return [f"{expression};"]
        if call.returns == "bool":
            return [f"status = {expression} - 1;"]
        if call.success:
            return [f"status = -({expression} != {call.success});"]
        return [f"status = {expression};"]

    def _call(self, call: Call, drawn: int) -> tuple[list[str], str, list[str]]:
        """The lengths that it takes by address, the call, and the checks of those lengths."""
        lengths, values, checks, coins = [], [], [], 0
        for position, word in enumerate(call.arguments):
            name = word.removeprefix("&")
            if coins_in(word):
                coins = coins_in(word)
                values.append(f"(word)(coins + {drawn})")
                drawn += coins
            elif name.endswith("_len"):
                size = coins if name == "coins_len" else self._lengths[name.removesuffix("_len")]
                if word == name:
                    values.append(str(size))
                else:
                    lengths.append(f"size_t length_{position} = {size};")
                    values.append(f"(word)&length_{position}")
                    checks.append(f"status |= -(length_{position} != {size});")
            elif word.startswith("&"):
                values.append(f"(word)&{self._value(name)}")
            else:
                values.append(self._value(word))
        return lengths, f"{self._names[call]}({', '.join(values)})", checks

    def _value(self, word: str) -> str:
        if word.startswith('"'):
            return f"(word){c_string(word[1:-1])}"
        if word in ("pk_object", "sk_object"):
            key = word.removesuffix("_object")
            in_place = key in self._adapter.object_bytes
            return f"(word){key}_room" if in_place else f"*(word *){key}_room"
        if word == "context":
            return word
        assert word in (*KEM_BUFFERS, "NULL", "randombytes", "library") or is_integer(word)
        return f"(word){word}"
