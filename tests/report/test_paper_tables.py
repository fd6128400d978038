"""The shipped tables and claims: they name things that exist, and their figures add up."""

import re
import subprocess

import pytest
from conftest import ROOT
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from kembench.analyze import family_figure
from kembench.build.recipes import definitions
from kembench.catalog import Catalog
from kembench.errors import KembenchError
from kembench.papers.definition import SIZED, Conditions
from kembench.papers.library import load_definitions, shipped
from kembench.papers.racing import case_timers, races, table_timers
from kembench.papers.subjects import Subjects, scheme_of
from kembench.report.archive import Archive
from kembench.report.figures import Figures
from schemes.mlwe.ntt_study import proposition_1, proposition_2

PAPERS = {
    "nev": range(1, 7),
    "ctru": [*range(1, 7), "variants"],
    "oskr": range(1, 11),
    "hrss": [1, 2, "kernels"],
    "ntrusves": [1, "1-jvm", 2, 3],
}

# Listed in full, so that a misspelt scheme of ours cannot pass for one that is only quoted.
WITHOUT_CODE = {
    *(f"ntrua{n}" for n in (576, 648, 768, 864, 972, 1152, 1296)),
    *("ntruc768", "bat512", "bat1024", "sntrup761"),
    *("lightsaber", "saber", "firesaber", "saber-prefix"),
    *("bikel3", "mceliece460896", "hqc-192", "sikep610"),
    *("bcns", "newhope", "frodo", "ntruprime", "splwe", "ntruees743ep1", "lizard"),
}

# (table, scheme, part): (printed, ours)
SIZE_ERRATA = {
    ("oskr-3", "oskr1024", "sk"): (3168, 3264),
    ("oskr-4", "okai512", "sk"): (1568, 1504),
    ("oskr-4", "okai1024", "sk"): (3392, 3136),
}


@pytest.fixture(scope="module")
def subjects():
    return Subjects(Catalog.load())


@pytest.fixture(scope="module")
def files(subjects):
    return {file.name: file.definition for file in load_definitions(list(PAPERS), subjects)}


def cells(files):
    for name, table in files.items():
        for row in table.rows:
            published = row.published or [""] * len(table.columns)
            for column, printed in zip(table.columns, published, strict=True):
                yield name, row, column, printed


def cases(files):
    return [case for file in files.values() for claim in file.claims for case in claim.all_cases]


def kernel_names(plugin):
    """Macros spell most of the names, so they are read from the preprocessed table."""
    includes = [f"-I{ROOT / 'schemes'}", f"-I{plugin.manifest.parent}"]
    command = ["cc", "-E", "-P", *includes, *definitions(plugin), plugin.kernels]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return set(re.findall(r'{\s*"(\w+)"', text.partition("KERNELS[]")[2]))


def test_every_table_of_every_paper_loads(files):
    assert set(files) == {f"{p}-{n}" for p, tables in PAPERS.items() for n in (*tables, "claims")}
    for name, file in files.items():
        assert name == "ctru-variants" or file.paper.machine, name  # that one quotes nothing
        assert file.claims if name.endswith("-claims") else file.rows, name


def test_subjects_exist(files, subjects):
    named = {row.subject for _, row, _, _ in cells(files)}
    named |= {name for case in cases(files) for name in (case.subject, case.baseline)}
    for name, row, column, _ in cells(files):
        if row.subject and column.timed:
            for implementation in (files[name].implementation_in(row, column), column.over):
                named.add(implementation and f"{scheme_of(row.subject)}/{implementation}")
    named.discard(None)
    assert set(map(scheme_of, named)) - set(subjects.schemes) == WITHOUT_CODE
    plugins = {name for name in named if "/" in name and scheme_of(name) not in WITHOUT_CODE}
    missing = plugins - {*subjects.catalog.plugins, *subjects.catalog.elsewhere}
    # The variants of CTRU that have no NTT have only portable C.
    assert all(
        subjects.catalog.schemes[scheme_of(p)].parameters.get("ntt") == "none" for p in missing
    )


def test_kernels_exist(files, subjects):
    native = (file for file in files.values() if file.target == "native")
    timers = [timer for file in native for timer in table_timers(file, subjects)]
    for case in (case for case in cases(files) if case.timed):
        timers += case_timers(case, Conditions(), subjects)
    wanted = {(timer.plugin, timer.what) for timer in timers if timer and timer.kernel}
    assert len(wanted) > 100
    for id in {id for id, _ in wanted}:
        if (plugin := subjects.catalog.plugins[id]).available:
            assert {kernel for owner, kernel in wanted if owner == id} <= kernel_names(plugin), id


def test_sizes_are_the_published_ones_but_for_the_errata(files, subjects):
    differing = {}
    for name, row, column, printed in cells(files):
        if column.figure in SIZED and printed and not column.compare:
            scheme = scheme_of(row.subject)
            sizes = row.sizes if scheme in WITHOUT_CODE else subjects.schemes[scheme].sizes
            parts = ("pk", "ct") if column.figure == "bandwidth" else (column.figure,)
            if scheme in WITHOUT_CODE and not set(parts) <= set(sizes):
                continue
            if (ours := sum(sizes[part] for part in parts)) != printed:
                differing[name, scheme, column.figure] = (printed, ours)
                assert str(ours) in (row.note or ""), (name, row.label)
    assert differing == SIZE_ERRATA


def test_parameters_are_the_published_ones(files, subjects):
    figures = Figures(Archive([]), subjects)
    for name, row, column, printed in cells(files):
        if column.figure == "parameter" and row.subject not in WITHOUT_CODE:
            assert figures.parameter(row.subject, column.name) == printed, (name, row)


def test_conditions_name_the_hashes_and_transforms_of_our_schemes(files, subjects):
    """A slip here would turn a verdict into "under other conditions" for no reason."""
    for file in files.values():
        for claim in file.claims:
            c = file.conditions_of(claim)
            for case in (case for case in claim.all_cases if case.timed):
                for subject, hashes, transform in (
                    (case.subject, c.hashes, c.transform),
                    (
                        case.baseline,
                        c.baseline_hashes or c.hashes,
                        c.baseline_transform or c.transform,
                    ),
                ):
                    if scheme := subjects.catalog.schemes.get(scheme_of(subject)):
                        stated = transform.model_dump(exclude_none=True) if transform else {}
                        stated |= {"symmetric": hashes} if hashes else {}
                        assert {key: getattr(scheme.entry, key) for key in stated} == stated


def test_printed_totals_and_comparisons_follow_from_printed_times(files):
    """Catches a mistyped digit in any table that prints both."""
    formulas = {
        "ratio": lambda row, base: row / base,
        "saving": lambda row, base: 100 * (1 - row / base),
        "excess": lambda row, base: 100 * (row / base - 1),
    }

    def time(table, row, figure, name, implementation):
        for column, printed in zip(table.columns, row.published, strict=True):
            key = (column.figure, column.name, column.implementation, column.compare)
            if key == (figure, name, implementation, None):
                return printed
        parts = ("pk", "ct") if figure == "bandwidth" else ("keypair", "enc", "dec")
        return sum(time(table, row, part, name, implementation) for part in parts)

    differing, checked = set(), 0
    for name, row, column, printed in cells(files):
        table, what = files[name], (column.figure, column.name)
        if column.compare and printed:
            base = row if column.over else table.baseline_of(row)
            pair = [
                time(table, row, *what, column.implementation),
                time(table, base, *what, column.over or column.implementation),
            ]
            derived = formulas[column.compare](*(pair[::-1] if column.reverse else pair))
            checked += 1
            if abs(derived - printed) > 10 ** -len(str(printed).partition(".")[2]):
                differing.add((name, printed, round(derived, 2)))
        elif column.figure == "round_trip" and name in ("oskr-8", "oskr-9", "oskr-10") and printed:
            assert sum(row.published[:3]) == printed, row.label
    assert checked > 70
    assert differing == {("oskr-6", 26.36, 26.06)}


def test_family_figures_resolve_and_meet_the_published_counts(files, subjects):
    def figure(subject, name):
        return family_figure(subjects.catalog.schemes[scheme_of(subject)], name)

    for name, row, column, printed in cells(files):
        if column.figure == "family":
            ours = figure(row.subject, column.name.replace("{}", row.kernel or ""))
            assert ours is not None, (name, row.label, column.name)
            # The first counts tables that are expanded for AVX2; RSA has a test of its own.
            if printed and name not in ("oskr-5", "ntrusves-3"):
                assert ours == printed, (name, row.label, column.name)
    for case in cases(files):
        if case.figure == "family":
            assert all(figure(s, case.name) for s in (case.subject, case.baseline) if s)
    # 256 and 512 roots for Aigis, 128 for OKAI, and as many inverses, of two bytes each.
    schemes = ("aigis512", "aigis1024", "okai512", "okai1024", "kyber768")
    totals = [figure(scheme, "root_bytes_of_all_levels") for scheme in schemes]
    assert totals == [3072, 3072, 512, 512, None]
    assert figure("ees251ep6", "additions_bailey") == 48  # d


def test_quoted_counts_are_the_propositions(files):
    for row in files["oskr-6"].rows:
        alpha, beta = map(int, re.findall(r"\d", row.kernel))
        cost = proposition_2(256, alpha, beta) if alpha * beta else proposition_1(256, alpha + beta)
        assert row.published[7:9] == [cost.multiplications, cost.additions]


@pytest.mark.parametrize(
    ("scheme", "name"),
    [
        ("aigis768", "no_such_count"),
        ("kyber768", "additions_a0_b0"),  # 3329 has no root of order 512
        ("ees251ep6", "additions_schoolbook"),
        ("nev512", "additions_a1_b1"),  # its analysis has no figure()
        ("x25519", "der_public_key"),
    ],
)
def test_a_figure_that_the_family_lacks_is_none(subjects, scheme, name):
    assert family_figure(subjects.catalog.schemes[scheme], name) is None


@pytest.mark.parametrize("result", ["float('nan')", "'12'", "1 // 0"])
def test_a_bad_figure_is_an_error_that_names_the_file(toy, result):
    folder = toy("none", model=False)
    (folder / "analysis.py").write_text(f"def figure(parameters, name):\n    return {result}\n")
    with pytest.raises(KembenchError, match=r"analysis\.py"):
        family_figure(Catalog.load([folder]).schemes["toy"], "count")


def test_races_fit_their_budget(subjects):
    assert 100 < sum(len(race.plugins) for race in races(subjects.catalog, list(PAPERS))) <= 220


def test_tables_come_in_the_order_of_their_numbers():
    numbered = [name for name in shipped() if re.fullmatch(r"oskr-\d+", name)]
    assert numbered == [f"oskr-{number}" for number in range(1, 11)]


def test_no_column_of_sizes_has_the_name_of_the_constant_time_stage(files):
    assert all("ct" not in column.title.split() for _, _, column, _ in cells(files))


def test_every_claim_about_code_names_that_code(files):
    for file in files.values():
        for claim in file.claims:
            conditions = file.conditions_of(claim)
            for case in claim.all_cases:
                if case.timed:
                    assert all((conditions.code, conditions.baseline, conditions.cpu)), claim.text
                if case.figure == "constant_time":
                    assert conditions.code, claim.text


@pytest.mark.parametrize("bits", [1024, 2048])
def test_rsa_keys_have_the_sizes_that_a_library_encodes(subjects, bits):
    scheme, der = subjects.catalog.schemes[f"rsa{bits}"], serialization.Encoding.DER
    key = rsa.generate_private_key(65537, bits)
    public = key.public_key().public_bytes(der, serialization.PublicFormat.SubjectPublicKeyInfo)
    private = key.private_bytes(
        der, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    assert len(public) == family_figure(scheme, "der_public_key")
    # Rarely, a random value begins with a zero byte.
    assert -2 <= len(private) - family_figure(scheme, "der_private_key") <= 4
