"""The format of table and claim files; docs/reports.md is its manual."""

import math
import re
import shlex
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field, PlainValidator, model_validator

from kembench.analyze.figures import EstimateName
from kembench.catalog.manifest import Line, Name, Rejection, Size, Subject
from kembench.host.schema import Caseless, TomlTable

FORMAT = 1

Timed = Literal["keypair", "enc", "dec", "round_trip", "kernel"]
Sized = Literal["pk", "sk", "ct", "ss", "bandwidth"]
Cost = Literal["classical", "quantum", "block_size"]
Estimated = Literal["bits", "memory", "dimension", "sieve_dimension", "svp_calls", "guessed"]
Counted = Literal["stack", "code", "instructions", "hashing", "cost"]  # in a race, but no time
Figure = Literal[
    Timed, Counted, Sized, Cost, Estimated, "failure", "parameter", "family", "constant_time"
]
Compare = Literal["ratio", "speedup", "saving", "excess"]
Omission = Literal["statuses", "notes"]
Statistic = Literal["median", "mean"]
Unit = Literal["cycles", "kilocycles", "s", "ms", "us"]

TIMED, SIZED, COSTS = get_args(Timed), get_args(Sized), get_args(Cost)
COUNTED, ESTIMATED, OMISSIONS = get_args(Counted), get_args(Estimated), get_args(Omission)
_NAMED = ("kernel", "parameter", "family")
_LARGEST = 1e30


def _flags(text: str) -> str:
    shlex.split(text)
    return text


def _latex(text: str) -> str:
    """These two slips would break the table far from their cause."""
    unescaped = re.sub(r"\\.", "", text)
    depth = 0
    for character in unescaped:
        depth += {"{": 1, "}": -1}.get(character, 0)
        if depth < 0:
            break
    if depth != 0 or unescaped.count("$") % 2:
        raise ValueError("its braces or dollar signs do not pair up")
    if "%" in unescaped:
        raise ValueError(r"a % would hide the rest of the row; write \%")
    return text


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < _LARGEST


def _published(value: object) -> object:
    if _is_number(value) or (isinstance(value, str) and value.isprintable()):
        return value
    raise ValueError('should be a finite number, a line of text, or "" for no figure')


def _tolerance(value: object) -> object:
    percentage = isinstance(value, str) and re.fullmatch(r"\s*\d{1,3}(\.\d+)?\s*%\s*", value)
    if percentage or (isinstance(value, int | float) and _is_number(value) and value >= 0):
        return value
    raise ValueError('should be a number from 0 up, or a share of the claim such as "10%"')


Flags = Annotated[str, AfterValidator(_flags)]
Latex = Annotated[Line, AfterValidator(_latex)]
Number = Annotated[float, Field(gt=-_LARGEST, lt=_LARGEST)]
Published = Annotated[int | float | str, PlainValidator(_published)]
Tolerance = Annotated[float | str, PlainValidator(_tolerance)]


class Paper(TomlTable):
    format: Literal[1] = 1
    name: Line
    title: Line | None = None
    authors: Line | None = None
    machine: Line | None = None
    compiler: Line | None = None
    statistic: Caseless[Statistic] = "median"

    @property
    def citation(self) -> str:
        title = f'"{self.title}"' if self.title else self.name
        source = ", ".join(filter(None, (self.authors, title)))
        setting = "; ".join(filter(None, (self.machine, self.compiler)))
        return f"{source} ({setting})" if setting else source


class Quantity(TomlTable):
    """What a column shows, or a claim is about."""

    figure: Caseless[Figure] | None = None
    name: Line | None = None  # of the kernel, parameter or family's figure
    compare: Caseless[Compare] | None = None
    unit: Caseless[Unit] = "cycles"
    method: Caseless[Literal["paper", "careful"]] = "careful"
    case: Line | None = None
    problem: Caseless[Literal["ntru", "lwe", "lwr"]] | None = None
    attack: Caseless[Literal["primal", "dual"]] | None = None

    @property
    def timed(self) -> bool:
        return self.figure in TIMED

    def check(self) -> None:
        if (self.figure in _NAMED) != (self.name is not None):
            raise ValueError(f"'name' goes with the figures {', '.join(_NAMED)}, which need it")
        if self.compare and self.figure not in (*TIMED, *COUNTED, *SIZED, "family"):
            raise ValueError("'compare' needs a time, a size, a count or a family's figure")
        of_core_svp = self.attack or (self.problem and self.figure not in ESTIMATED)
        if of_core_svp and self.figure not in COSTS:
            raise ValueError(f"'problem' and 'attack' go with the figures {', '.join(COSTS)}")


class Column(Quantity):
    title: Line
    latex: Latex | None = None  # takes the title's place in LaTeX
    group: Line | None = None
    operation: Caseless[Literal["keypair", "enc", "dec"]] | None = None
    cycles_per_byte: Annotated[float, Field(ge=0, lt=_LARGEST)] | None = None
    best: Caseless[Literal["lowest", "highest"]] | None = None
    implementation: Caseless[Line] | None = None
    over: Caseless[Line] | None = None  # the baseline is this implementation, in the same row
    reverse: bool = False  # compare the baseline with the row, not the row with the baseline
    estimate: Caseless[EstimateName] | None = None  # one of ours, in place of core-SVP
    estimator: Line | None = None  # of a quoted security column
    note: Line | None = None

    @property
    def raced(self) -> bool:
        """Whether its figures belong to a build of a plug-in, and so come from a race."""
        return self.timed or self.figure in COUNTED

    @property
    def in_percent(self) -> bool:
        if self.compare:
            return self.compare in ("saving", "excess")
        return self.figure == "hashing"

    def name_in(self, row: "Row") -> str | None:
        if self.name and "{}" in self.name:
            return row.kernel and self.name.replace("{}", row.kernel)
        return self.name

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self.check()
        if self.figure == "constant_time":
            raise ValueError("constant_time is for claims; every timed row shows its ct status")
        if self.estimator and self.figure:
            raise ValueError("a column never mixes estimators: quote theirs in a column of its own")
        if self.estimate and (self.attack or self.figure not in (*ESTIMATED, "block_size")):
            figures = ", ".join((*ESTIMATED, "block_size"))
            raise ValueError(f"'estimate' goes with the figures {figures}, and not with 'attack'")
        if self.reverse and not self.compare:
            raise ValueError("'reverse' needs 'compare'")
        if self.over and not (self.compare and self.raced):
            raise ValueError("'over' needs 'compare', and a figure that a race measures")
        if self.operation and self.figure not in ("stack", "instructions"):
            raise ValueError("'operation' goes with the figures stack and instructions")
        if (self.figure == "cost") != (self.cycles_per_byte is not None):
            raise ValueError("'cycles_per_byte' goes with the figure cost, which needs it")
        return self


class Row(TomlTable):
    label: Line
    latex: Latex | None = None  # takes the label's place in LaTeX
    subject: Subject | None = None
    also_named: list[Name] = Field(default_factory=list)  # the subject's scheme, in others' trees
    # If given, the only implementations that are timed, each with this scheme's name for it
    implementations: dict[Name, Name] | None = None
    group: Line | None = None
    baseline: Line | None = None  # another row's label
    kernel: Line | None = None  # stands for {} in a column's name
    estimate: Caseless[EstimateName] | None = None  # for the columns that name none
    sizes: dict[Literal["pk", "sk", "ct", "ss"], Size] = Field(default_factory=dict)
    published: list[Published] = Field(default_factory=list)
    source: Line | None = None  # of the published figures, where it is not the table's paper
    machine: Line | None = None  # that they were measured on
    note: Line | None = None


class Transform(TomlTable):
    rejection: Caseless[Rejection] | None = None
    hashes_public_key: bool | None = None
    hashes_ciphertext: bool | None = None


class Conditions(TomlTable):
    """Under which the paper measured. The baseline's default to the subject's."""

    statistic: Caseless[Statistic] | None = None
    cflags: Flags = ""
    hashes: Line | None = None
    transform: Transform | None = None
    cpu: Line | None = None  # a part of its name; on another, code that falls short refutes nothing
    compiler: Line | None = None  # the same for a part of what its --version prints
    code: Line | None = None  # the name of the authors' code, as a manifest's `code` begins
    baseline: Line | None = None  # that of the baseline's code
    baseline_hashes: Line | None = None
    baseline_transform: Transform | None = None
    unmet: list[Line] = Field(default_factory=list)  # those that no run of kembench can meet


class Case(Quantity):
    """One figure that a claim asserts."""

    subject: Subject | None = None
    baseline: Subject | None = None
    baseline_name: Line | None = None  # the baseline's kernel, where it is another
    stand_in: Subject | None = None  # raced where the baseline has no code
    at_least: Number | None = None
    at_most: Annotated[float, Field(lt=_LARGEST)] | None = None  # -inf for "never fails"
    equals: Number | None = None
    tolerance: Tolerance | None = None

    @property
    def claimed(self) -> float:
        return next(v for v in (self.at_least, self.at_most, self.equals) if v is not None)

    @property
    def accepted(self) -> tuple[float, float]:
        """The range in which the claim holds."""
        slack = self.tolerance or 0.0
        if isinstance(slack, str):
            slack = abs(self.claimed) * float(slack.strip().removesuffix("%")) / 100
        return (
            -math.inf if self.at_most is not None else self.claimed - slack,
            math.inf if self.at_least is not None else self.claimed + slack,
        )

    def check(self) -> None:
        super().check()
        if self.figure is None or self.subject is None:
            raise ValueError("needs 'figure' and 'subject'")
        if self.figure == "parameter":
            raise ValueError("a parameter is for tables, not for claims")
        if self.figure in (*COUNTED, *ESTIMATED):
            raise ValueError(f"the figure {self.figure} is for tables, not for claims")
        if (self.compare is None) != (self.baseline is None):
            raise ValueError("'compare' and 'baseline' go together")
        if self.timed and self.compare is None:
            raise ValueError("a time holds only on one machine: claim a ratio, with 'compare'")
        if self.baseline_name and self.figure != "kernel":
            raise ValueError("'baseline_name' is for claims about kernels")
        if self.stand_in and not self.timed:
            raise ValueError("'stand_in' is for claims about speed")
        named = (name for name in (self.subject, self.baseline, self.stand_in) if name)
        if (self.timed or self.figure == "constant_time") and not all("/" in n for n in named):
            raise ValueError("needs plug-ins, as scheme/implementation")
        stated = sum(value is not None for value in (self.at_least, self.at_most, self.equals))
        if self.figure == "constant_time":
            if stated:
                raise ValueError("constant_time takes no number")
        elif stated != 1:
            raise ValueError("needs exactly one of 'at_least', 'at_most' and 'equals'")
        elif self.at_most == -math.inf and (self.figure != "failure" or self.tolerance != 0):
            raise ValueError("-inf is for a failure rate, with a tolerance of 0")
        elif self.tolerance is None:
            raise ValueError("needs a 'tolerance', which may be 0")


class Claim(Case):
    text: Line
    where: Line | None = None
    note: Line | None = None
    conditions: Conditions = Conditions()
    cases: list[Case] = Field(default_factory=list)

    @property
    def all_cases(self) -> list[Case]:
        """A case takes from its claim what it does not state."""
        shared = {key: getattr(self, key) for key in Case.model_fields}
        cases = []
        for stated in [case.model_dump(exclude_unset=True) for case in self.cases] or [{}]:
            keys = shared | stated
            # A security level has a meaning only within a model, so the paper's is the default.
            if keys["figure"] in COSTS and "method" not in {*self.model_fields_set, *stated}:
                keys["method"] = "paper"
            cases.append(Case.model_construct(**keys))
        return cases

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for i, case in enumerate(self.all_cases, 1):
            try:
                case.check()
            except ValueError as error:
                raise ValueError(f"cases.{i}: {error}" if self.cases else error) from None
        return self


class Definition(TomlTable):
    """One file: a table, claims, or both."""

    format: Literal[1] = 1
    title: Line | None = None
    paper: Paper | None = None
    paper_file: Line | None = None
    notes: list[Line] = Field(default_factory=list)
    omit: list[Caseless[Omission]] = Field(default_factory=list)
    cflags: list[Flags] = Field(default_factory=lambda: [""], min_length=1)
    target: Caseless[Literal["native", "cortex-m4", "aarch64", "jvm"]] = "native"
    implementation: Caseless[Line] | None = None
    baseline: Line | None = None
    plugins: list[Caseless[Line]] = Field(default_factory=list)
    columns: list[Column] = Field(default_factory=list)
    rows: list[Row] = Field(default_factory=list)
    conditions: Conditions = Conditions()
    claims: list[Claim] = Field(default_factory=list)

    def conditions_of(self, claim: Claim) -> Conditions:
        stated = claim.conditions
        changes = {key: getattr(stated, key) for key in stated.model_fields_set}
        if self.paper and not (stated.statistic or self.conditions.statistic):
            changes["statistic"] = self.paper.statistic
        return self.conditions.model_copy(update=changes)

    def implementation_in(self, row: Row, column: Column) -> str | None:
        in_subject = (row.subject or "").partition("/")[2]
        name = column.implementation or in_subject or self.implementation
        return name if row.implementations is None else row.implementations.get(name or "")

    def baseline_of(self, row: Row) -> Row | None:
        label = row.baseline or self.baseline or ""
        alike = [other for other in self.rows if other.label.casefold() == label.casefold()]
        if len(alike) == 1:
            return alike[0]
        return next((other for other in alike if other.label == label), None)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not (self.rows or self.plugins or self.claims):
            raise ValueError("needs 'plugins', 'rows' or 'claims'")
        if self.rows and self.plugins:
            raise ValueError("'rows' cannot go with 'plugins'")
        if self.claims and self.target != "native":
            raise ValueError("claims are decided on this machine, and cannot go with 'target'")
        if self.paper and self.paper_file:
            raise ValueError("'paper' cannot go with 'paper_file'")
        if self.rows and not self.columns:
            raise ValueError("'rows' need 'columns'")
        heads = [(column.group, column.title) for column in self.columns]
        for i, head in enumerate(heads):
            if head in heads[:i]:
                raise ValueError(f"columns.{i + 1}: another column is called '{head[1]}'")
        for i, row in enumerate(self.rows):
            if problem := self._problem(row, self.rows[:i]):
                raise ValueError(f"rows.{i + 1} ('{row.label}'): {problem}")
        for column in self.columns:
            named = column.estimate or any(row.estimate for row in self.rows)
            if column.figure in ESTIMATED and not named:
                raise ValueError(f"the column '{column.title}' needs an 'estimate', such as 'bdd'")
        compared = any(column.compare and not column.over for column in self.columns)
        if compared and self.rows and not any(map(self.baseline_of, self.rows)):
            raise ValueError("a column with 'compare' needs a 'baseline', or 'over'")
        return self

    def _problem(self, row: Row, earlier: list[Row]) -> str | None:
        if any(other.label == row.label for other in earlier):
            return "another row has this label"
        if row.published and len(row.published) != len(self.columns):
            counts = f"{len(row.published)} published figures for {len(self.columns)} columns"
            return f'{counts}; write "" where there is none, and no commas within a number'
        if row.published and not (self.paper or self.paper_file or row.source):
            return "published figures need a 'source' or a [paper] that says where they are from"
        if (row.source or row.machine) and not row.published:
            return "'source' and 'machine' describe 'published' figures, and it has none"
        if (label := row.baseline or self.baseline) and self.baseline_of(row) is None:
            return f"its baseline '{label}' is the label of no row"
        unnamed = any(c.raced and not self.implementation_in(row, c) for c in self.columns)
        if row.subject and unnamed and row.implementations is None:
            return "a timed row needs an implementation, in its subject, the column or the file"
        return None
