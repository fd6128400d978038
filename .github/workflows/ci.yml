name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2 # with which the tests install a current gcc
      - run: .ci/run

  arm: # check, ct and bench on a real core; the job above only emulates one
    runs-on: ubuntu-24.04-arm
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - run: ./run.py --yes kat '*/neon*'
      - run: ./run.py --yes check @covering mlkem768/neon-sha3
      # valgrind cannot run neon-sha3, and neither set has it.
      - run: ./run.py --yes ct --no-dudect @headline @covering
      - run: ./run.py --yes bench @headline mlkem768/neon-sha3
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: arm
          path: reports/out

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - run: docker/smoke-test mlkem768

  regress:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: ./
        with:
          from: ""
          select: "@headline @covering"
          shard: ${{ matrix.shard }}/4
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: regress-${{ matrix.shard }}
          path: ${{ runner.temp }}/kembench
