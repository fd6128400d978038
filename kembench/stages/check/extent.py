"""How far `check` goes."""

from kembench.records.request import Request

DIFFERENTIAL = "differential run"
SANITIZERS = "sanitizers"
MEMCHECK = "memcheck"
FUZZING = "fuzzing"


def includes(request: Request, test: str) -> bool:
    if request.only:
        return test == request.only
    if test in (SANITIZERS, MEMCHECK):
        return request.sanitize
    if test == FUZZING:
        return bool(request.fuzz)
    return True
