"""The [[problems.SCHEME]] tables of a manifest; docs/security.md is their manual."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from kembench.host.schema import Caseless, TomlTable

_WIDEST = 2**128
Bound = Annotated[int, Field(ge=-_WIDEST, le=_WIDEST)]
Count = Annotated[int, Field(ge=1)]


class NoiseEntry(TomlTable):
    """The law of one coefficient, by exactly one of these keys."""

    binomial: Annotated[int, Field(ge=1, le=256)] | None = None  # centred, from -eta to eta
    uniform: Annotated[list[Bound], Field(min_length=2, max_length=2)] | None = None
    gaussian: Annotated[float, Field(ge=0.01, le=_WIDEST)] | None = None  # standard deviation
    weight: Count | None = None  # so many coefficients are 1 or -1, and the others 0
    ones: Count | None = None  # so many are 1, and the others 0
    rounding: Annotated[int, Field(ge=2)] | None = None  # from the modulus q to this one

    @model_validator(mode="after")
    def _one_law(self) -> Self:
        if len(self.model_dump(exclude_none=True)) != 1:
            raise ValueError(f"needs exactly one of {', '.join(type(self).model_fields)}")
        if self.uniform and self.uniform[0] >= self.uniform[1]:
            raise ValueError("'uniform' needs the least value, and then a greater one")
        return self


class ProblemEntry(TomlTable):
    problem: Caseless[Literal["ntru", "lwe", "lwr"]]
    target: Caseless[Literal["key", "ciphertext"]] = "key"
    n: Annotated[int, Field(ge=32, le=2**17)]
    samples: Annotated[int, Field(ge=32, le=2**20)] | None = None
    q: Annotated[int, Field(ge=3, le=2**1000)]
    secret: NoiseEntry
    error: NoiseEntry

    @property
    def equations(self) -> int:
        return self.samples or self.n

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.problem == "ntru" and self.equations > self.n:
            raise ValueError("an NTRU key has no more samples than n")
        laws = ("secret", self.secret, self.n), ("error", self.error, self.equations)
        for key, noise, length in laws:
            if (noise.weight or 0) > length or (noise.ones or 0) >= length:
                raise ValueError(f"{key}: that is too many for its {length} coefficients")
            if noise.rounding and not self.q > noise.rounding > self.q // _WIDEST:
                raise ValueError(f"{key}: 'rounding' needs a modulus below q, and above q / 2^128")
            if noise.uniform and noise.uniform[1] - noise.uniform[0] >= self.q:
                raise ValueError(f"{key}: 'uniform' has more values than there are modulo q")
            if max(noise.gaussian or 0, noise.binomial or 0) >= self.q:
                raise ValueError(f"{key}: it is wider than q")
        return self
