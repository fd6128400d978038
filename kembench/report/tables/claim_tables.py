"""Judged claims as tables."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from kembench.papers.definition import Case
from kembench.report import fairness
from kembench.report.claims.judgement import ClaimVerdict, Evidence, JudgedClaim, over_machines
from kembench.report.claims.speed_claims import TUNED_ALIKE
from kembench.report.figures import number_text
from kembench.report.tables.table import Cell, Table

_COLUMNS = ("figure", "claimed (quoted)", "found", "found with", "beside it", "verdict")
_FIGURE_NAMES = {"ct": "ciphertext", "failure": "log2 failure"}
_TELLING_FLAGS = ("-O", "-march", "-fomit-frame-pointer")
_TUNED_ALIKE_NOTE = (
    f'A ratio with "{TUNED_ALIKE}" is of kembench\'s code for both schemes, on the same symmetric '
    "code. It compares the designs, and says nothing against a figure measured on other code."
)


def subject_text(case: Case) -> str:
    figure = case.name or _FIGURE_NAMES.get(str(case.figure), str(case.figure).replace("_", " "))
    details = (case.problem and case.problem.upper(), case.attack, case.case)
    text = f"{case.subject}: {' '.join(filter(None, (figure, *details)))}"
    if case.baseline is None:
        return text
    two_kernels = case.baseline_name and case.baseline == case.subject
    baseline = (None if two_kernels else case.baseline, case.baseline_name)
    return f"{text}, {case.compare} against {' '.join(filter(None, baseline))}"


def claimed_text(case: Case) -> str:
    if case.figure == "constant_time":
        return "no leak"
    if case.claimed == -math.inf:
        return "never"
    least, most = case.accepted
    relation = "at least " if most == math.inf else "at most " if least == -math.inf else ""
    percent = "%" if case.compare in ("saving", "excess") else ""
    slack = max(abs(end - case.claimed) for end in (least, most) if math.isfinite(end))
    tolerance = f" (within {slack:.3g})" if slack else ""
    return f"{relation}{case.claimed:,.10g}{percent}{tolerance}"


def _found_text(evidence: Evidence | None, case: Case) -> str:
    if evidence is None or (found := evidence.found) is None:
        return ""
    value, low, high = (number_text(end, case) for end in (found.value, found.low, found.high))
    if found.low == found.high:
        return value
    if found.low == -math.inf:
        return f"at most {value}"
    return f"{value} ({low} to {high})"


def _basis_beside(other: Evidence, decisive: Evidence | None) -> str:
    """Another build of the same two codes need not name them again."""
    codes, _, build = other.basis.partition(", ")
    if build and decisive and decisive.basis.partition(", ")[0] == codes:
        return f"the same {build}"
    return other.basis


def _runs_note(evidence: Evidence | None) -> str | None:
    if evidence is None or not evidence.runs:
        return None
    ids = [run.id for run in reversed(evidence.runs)]
    runs = f"run {ids[0]}" if len(ids) == 1 else f"runs {', '.join(ids[:-1])} and {ids[-1]}"
    return f"From the {runs}, on {evidence.runs[0].machine.processor}."


def _measured_on(judged: JudgedClaim) -> str | None:
    code, baseline = judged.conditions.code, judged.conditions.baseline
    if any(case.case.timed for case in judged.cases) and (code or baseline):
        if code == baseline:
            return f"In the paper, both sides are {code}."
        sides = (code or "the plug-in named", baseline or "the baseline named")
        return f"The claim compares {sides[0]} with {sides[1]}."
    if code and any(case.case.figure == "constant_time" for case in judged.cases):
        return f"The claim is about {code}."
    return None


def summary(claims: Sequence[JudgedClaim]) -> Table:
    order = [ClaimVerdict.HOLDS, *reversed(list(ClaimVerdict)[1:])]
    table = Table("Claims, by verdict", ["paper", *order], range(1, 6), name="claims")
    verdicts: dict[str, dict[int, list[ClaimVerdict]]] = defaultdict(lambda: defaultdict(list))
    for judged in claims:
        verdicts[judged.file][judged.number].append(judged.verdict)
    papers = {judged.file: judged.paper.name for judged in claims}
    for file, by_claim in verdicts.items():
        counts = Counter(map(over_machines, by_claim.values()))
        table.add([papers[file], *(Cell(str(counts[each]), counts[each]) for each in order)])
    table.notes.append(
        '"Under other conditions" and "inconclusive" say nothing against a paper. Each paper\'s '
        "table of claims gives the figures and the reasons."
    )
    machines = list(dict.fromkeys(judged.machine for judged in claims if judged.machine))
    if len(machines) > 1:
        table.notes.append(
            "Each claim is counted once, by the machine whose test came nearest to deciding it."
        )
    table.caption = [f"Machine: {machine}" for machine in machines]
    return table


def _by_file_and_machine(
    claims: Sequence[JudgedClaim],
) -> dict[tuple[str, str | None], list[JudgedClaim]]:
    """Claims that need no machine go with the file's first."""
    groups: dict[tuple[str, str | None], list[JudgedClaim]] = {}
    for judged in claims:
        machines = (other.machine for other in claims if other.file == judged.file)
        machine = judged.machine or next(filter(None, machines), None)
        groups.setdefault((judged.file, machine), []).append(judged)
    return groups


def _add_claim(table: Table, judged: JudgedClaim) -> None:
    claim = judged.claim
    marks = table.marks(_measured_on(judged), claim.note)
    heading = [claim.text, claim.where and f"({claim.where})"]
    text = f"{judged.verdict.capitalize()}: {' '.join(filter(None, heading))}"
    group = table.name_group(Cell(text, marks=marks))
    for result in judged.cases:
        case, evidence = result.case, result.evidence
        basis = Cell(evidence.basis if evidence else "", marks=table.marks(_runs_note(evidence)))
        beside = Cell(
            "; ".join(
                f"{_basis_beside(each, evidence)}: {_found_text(each, case)}"
                for each in result.beside
            ),
            marks=table.marks(*map(_runs_note, result.beside)),
        )
        verdict = Cell(result.verdict.value, marks=table.marks(*result.remarks))
        figures = (claimed_text(case), _found_text(evidence, case))
        table.add([subject_text(case), *figures, basis, beside, verdict], group)


def _caption(races: Sequence[Evidence]) -> Iterator[str]:
    for evidence in races:
        for entry in evidence.entries:
            yield from fairness.conditions(evidence.runs[0], [entry])
    for entry in (entry for evidence in races for entry in evidence.entries if entry.code):
        if entry.compiler:
            flags = (flag for flag in entry.compiler.flags if flag.startswith(_TELLING_FLAGS))
            last_of_each_kind = {flag[:2]: flag for flag in flags}
            build = " ".join([entry.compiler.label.split()[0], *last_of_each_kind.values()])
        else:
            build = entry.built_with or "an unknown compiler"
        yield f"Code: {entry.code}; built with {build}"


def details(claims: Sequence[JudgedClaim], notes: dict[str, list[str]]) -> list[Table]:
    """`notes` are those of each file."""
    tables = []
    numbers: Counter[str] = Counter()
    several_machines = len({judged.machine for judged in claims} - {None}) > 1
    for (file, machine), group in _by_file_and_machine(claims).items():
        numbers[file] += 1
        name = file if file.endswith("claims") else f"{file}.claims"
        if numbers[file] > 1:
            name += f".{numbers[file]}"
        paper = group[0].paper
        title = f"Claims of {paper.name}"
        if machine and several_machines:
            title += f"; speed on {machine}"
        table = Table(title, list(_COLUMNS), range(1, 3), name=name)
        for judged in group:
            _add_claim(table, judged)
        table.notes += notes[file]

        timed = (case for judged in group for case in judged.cases if case.case.timed)
        if races := [evidence for case in timed for evidence in case.all_evidence]:
            table.notes.append("The range of a speed holds the 95 % interval of each of its races.")
            if any(evidence.basis.startswith(TUNED_ALIKE) for evidence in races):
                table.notes.append(_TUNED_ALIKE_NOTE)
            # In the order Machine, Build, Method, Code, as other tables have them.
            lines = list(dict.fromkeys(_caption(races)))
            kinds = list(dict.fromkeys(line.partition(":")[0] for line in lines))
            table.caption = sorted(lines, key=lambda line: kinds.index(line.partition(":")[0]))
        if paper.title or paper.machine:
            table.caption.append(f"Quoted: {paper.citation}")
        tables.append(table)
    return tables
