"""Reading parameters, which `--set` lets a user choose freely."""

from collections.abc import Collection, Mapping

from kembench.errors import InputError

Parameters = Mapping[str, int | str]


def integer(parameters: Parameters, name: str, least: int, most: int, step: int = 1) -> int:
    value = _stated(parameters, name)
    if isinstance(value, str) or not least <= value <= most or (value - least) % step:
        steps = f" in steps of {step}" if step > 1 else ""
        raise InputError(f"{name} = {value}, but the analysis covers {least} to {most}{steps}")
    return int(value)


def choice(parameters: Parameters, name: str, known: Collection[str]) -> str:
    value = str(_stated(parameters, name))
    if value not in known:
        raise InputError(f"{name} = {value}, but the analysis covers {', '.join(known)}")
    return value


def _stated(parameters: Parameters, name: str) -> int | str:
    if name not in parameters:
        raise InputError(f"the analysis needs the parameter {name}")
    return parameters[name]
