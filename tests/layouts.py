"""SUPERCOP, PQClean and NIST folders, made of tests/foreign. Expected answers are the model's.

Tests name this module in `pytest_plugins` for its fixtures. PYTEST_DONT_REWRITE
"""

import pytest
from conftest import ROOT, rsp_text

from kembench.catalog import Catalog
from kembench.runner import Model
from kembench.runner.session import Session
from kembench.stages.kat.checksums import Supercop
from kembench.stages.kat.generators import nist_seeds
from kembench.stages.kat.methods import nist_digests, nist_records

FOREIGN = ROOT / "tests" / "foreign"
KEM, FIPS202, FIPS202_H = ((FOREIGN / n).read_text() for n in ("kem.c", "fips202.c", "fips202.h"))
SIZES = {"PUBLICKEYBYTES": 32, "SECRETKEYBYTES": 64, "CIPHERTEXTBYTES": 64, "BYTES": 32}
MODEL = (
    (ROOT / "tests" / "toy" / "model.py").read_text()
    + """

class Model(Model):
    def keypair(self, randombytes):
        pk, sk = super().keypair(randombytes)
        return pk, sk + pk

    def dec(self, sk, ct):
        return super().dec(sk[:32], ct)
"""
)
META = """\
name: Toy-1
type: kem
claimed-nist-level: 1
claimed-security: IND-CCA2
length-public-key: 32
length-secret-key: 64
length-ciphertext: 64
length-shared-secret: 32
nistkat-sha256: DIGEST
implementations:
  - name: clean
  - name: aarch64
    supported_platforms:
      - architecture: no_such_cpu
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def api(prefix=""):
    return "".join(f"#define {prefix}CRYPTO_{name} {size}\n" for name, size in SIZES.items())


def glue(*headers, prefix="", xof="shake256"):
    names = {"KEYPAIR": "keypair", "ENC": "enc", "DEC": "dec"}
    lines = [f'#include "{header}"' for header in headers]
    lines += [f"#define {macro} {prefix}crypto_kem_{name}" for macro, name in names.items()]
    return "\n".join([*lines, f"#define XOF {xof}", "#define RANDOM randombytes\n"])


def state(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


@pytest.fixture
def place(tmp_path):
    return tmp_path / 'it\'s a "tree" $1'


@pytest.fixture
def model(tmp_path):
    manifest = 'model = "model.py"\n[schemes.m]\nsizes = { pk = 32, sk = 64, ct = 64, ss = 32 }\n'
    folder = write(tmp_path / "model", {"scheme.toml": manifest, "model.py": MODEL})
    return Model(Catalog([folder / "scheme.toml"]).schemes["m"])


@pytest.fixture
def supercop(place, model, workspace, build):
    sums = Supercop(workspace.children, build([], "checksum")[1]["checksum"]).digests(
        Session(model)
    )
    headers = "crypto_kem.h", "randombytes.h", "crypto_xof_shake256.h", "crypto_int16.h"
    xof = """
        #include "crypto_xof.h"
        #include "fips202.h"
        int crypto_xof(unsigned char *out, long long n, const unsigned char *in, long long length) {
            delete new int;
            shake256(out, n, in, length);
            return 0;
        }
    """
    files = {
        "crypto_kem/toy/checksumsmall": sums["small"] + "\n",
        "crypto_kem/toy/checksumbig": sums["big"] + "\n",
        "crypto_kem/toy/goal-indcca2": "",
        "crypto_kem/toy/ref/api.h": '#include "params.h"\n' + api().replace("64", "(2 * SEED)"),
        "crypto_kem/toy/ref/params.h": "#define SEED 32\n",
        "crypto_kem/toy/ref/kem.c": KEM,
        "crypto_kem/toy/ref/glue.h": glue(*headers, xof="crypto_xof_shake256"),
        "crypto_kem/toy/ref/goal-constbranch": "",
        "crypto_kem/toy/ref/goal-constindex": "",
        "crypto_kem/toy/deep/linked/api.h": api(),
        "crypto_kem/toy/deep/linked/glue.h": glue(*headers[:2], "fips202.h") + "#undef ENC\n"
        "#define ENC CRYPTO_NAMESPACE(enc)\n",
        "crypto_kem/toy/deep/linked/fips202.h": FIPS202_H,
        "crypto_kem/toy/deep/linked/fips202.c": FIPS202,
        "crypto_kem/toy/deep/linked/data.S": '.data\nCRYPTO_NAMESPACE(x):\n.include "x.inc"\n',
        "crypto_kem/toy/deep/linked/x.inc": ".byte 1\n",
        "crypto_kem/toy/other/api.h": api(),
        "crypto_kem/toy/other/architectures": "no_such_cpu\n",
        "crypto_xof/shake256/ref/api.h": "",
        "crypto_xof/shake256/ref/xof.cpp": xof,
        "crypto_xof/shake256/ref/fips202.h": FIPS202_H,
        "crypto_xof/shake256/ref/fips202.c": FIPS202,
        "crypto_xof/shake256/avx2/api.h": "",
        "crypto_xof/shake256/avx2/xof.c": "#error portable code must not get this\n",
        "crypto_hash/unused/ref/api.h": "",
        "crypto_hash/unused/ref/hash.c": "#error nothing needs this\n",
    }
    write(place, files)
    (place / "crypto_kem/toy/deep/linked/kem.c").symlink_to("../../ref/kem.c")
    (place / "crypto_kem/toy/deep/circle").symlink_to("..")
    return place


@pytest.fixture
def pqclean(place, model):
    digest = nist_digests(Session(model), model.scheme, nist_seeds(1), ())["first_record"]
    prefix = "PQCLEAN_TOY1_CLEAN_"
    files = {
        "common/fips202.c": FIPS202,
        "common/fips202.h": FIPS202_H,
        "common/randombytes.h": "#define randombytes PQCLEAN_randombytes\n",
        "common/randombytes.c": "#error the loader's is used\n",
        "crypto_kem/toy-1/META.yml": META.replace("DIGEST", digest),
        "crypto_kem/toy-1/clean/api.h": api(prefix),
        "crypto_kem/toy-1/clean/kem.c": KEM,
        "crypto_kem/toy-1/clean/glue.h": glue("fips202.h", "randombytes.h", prefix=prefix),
        "crypto_kem/toy-1/aarch64/api.h": api("PQCLEAN_TOY1_AARCH64_"),
    }
    return write(place, files)


@pytest.fixture
def nist(place, model):
    answers = rsp_text("Toy+", nist_records(Session(model), nist_seeds(3)))
    names = "".join(f"#define crypto_kem_{op} toy_{op}\n" for op in ("keypair", "enc", "dec"))
    files = {
        "api.h": api() + names + '#define CRYPTO_ALGNAME "Toy+"\n',
        "kem.c": KEM,
        "glue.h": glue("api.h", "rng.h", "fips202.h"),
        "sym/fips202.c": FIPS202,
        "sym/fips202.h": FIPS202_H,
        "rng.h": "int randombytes(unsigned char *, unsigned long long);\n",
        "rng.c": "#error the loader's is used\n",
        "PQCgenKAT_kem.c": "#error left out\nint\nmain()\n{\n}\n",
    }
    for part in "Reference_Implementation/crypto_kem", "Optimized_Implementation":
        write(place / part / "Toy+", files)
    other = answers.replace("Toy+", "Toy-90s").replace("ss = ", "ss = 00")
    name = "PQCkemKAT_64.rsp"
    return write(place, {f"KAT/Toy+/{name}": answers, f"KAT/Toy-90s/{name}": other})


def statuses(result, plugin):
    return {name: verdict["status"] for name, verdict in result.verdicts(plugin).items()}
