# kembench with its compilers and libraries. Once built, it needs no network. See docs/docker.md.
ARG BASE=debian:12.11-slim
FROM ${BASE}

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates clang-19 libclang-rt-19-dev cmake git libzydis-dev make \
        python3 python3-venv \
    && rm -rf /var/lib/apt/lists/*

# The launcher installs the rest. It is copied alone, so that this layer outlives other edits.
WORKDIR /opt/kembench
COPY run.py requirements.lock ./
COPY tools/ tools/
COPY kembench/__init__.py kembench/errors.py kembench/
COPY kembench/host/__init__.py kembench/host/paths.py kembench/host/system.py kembench/host/toolchains.py kembench/host/
RUN python3 -c 'from tools.launcher import set_up; set_up("", yes=True)' \
    && rm -rf /var/lib/apt/lists/* /root/.cache

COPY . .
RUN useradd --create-home --uid 1000 kembench \
    && mkdir -p results reports/out \
    && chown kembench results reports/out
USER kembench
# These suit any user that the caller maps in.
ENV KEMBENCH_BUILD=/tmp/kembench MPLCONFIGDIR=/tmp/matplotlib LANG=C.UTF-8
ENTRYPOINT ["/opt/kembench/run.py"]
