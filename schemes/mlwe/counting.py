"""Residues that count the arithmetic done on them."""

from dataclasses import dataclass


@dataclass
class Tally:
    """A subtraction counts as an addition, and reduction modulo q is free."""

    multiplications: int = 0
    additions: int = 0


class Counted:
    """A residue modulo q. A plain integer may be a factor: it stands for a stored constant."""

    def __init__(self, value: int, q: int, tally: Tally) -> None:
        self.value = value % q
        self.q = q
        self.tally = tally

    def __add__(self, other: "Counted") -> "Counted":
        self.tally.additions += 1
        return Counted(self.value + other.value, self.q, self.tally)

    def __sub__(self, other: "Counted") -> "Counted":
        self.tally.additions += 1
        return Counted(self.value - other.value, self.q, self.tally)

    def __mul__(self, other: "Counted | int") -> "Counted":
        self.tally.multiplications += 1
        return Counted(self.value * int(other), self.q, self.tally)

    def __int__(self) -> int:
        return self.value
