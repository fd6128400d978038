name: kembench regress
description: Fail if a KEM got slower, changed its answers, leaks anew or needs more stack.
inputs:
  from:
    description: The manifest of your code, or its folder.
    default: .
  base:
    description: >-
      The commit to compare with. By default, the one just before the change that started the
      workflow. Check out with fetch-depth 0, so that it is there.
    default: ""
  select:
    description: Selectors, separated by spaces or lines. By default, all of the manifest's plug-ins.
    default: ""
  threshold:
    description: The slowdown that fails, in percent.
    default: "2"
  stack-threshold:
    description: The growth of the stack that fails, in percent.
    default: "5"
  shard:
    description: I/N, to do one share of the plug-ins in each job of a matrix.
    default: 1/1
  out:
    description: The folder for the stored run, summary.md and junit.xml.
    default: ${{ runner.temp }}/kembench
runs:
  using: composite
  steps:
    - shell: bash
      # Inputs pass through the environment, so that none is read as a command.
      env:
        FROM: ${{ inputs.from }}
        BASE: ${{ inputs.base }}
        SELECT: ${{ inputs.select }}
        THRESHOLD: ${{ inputs.threshold }}
        STACK_THRESHOLD: ${{ inputs.stack-threshold }}
        SHARD: ${{ inputs.shard }}
        OUT: ${{ inputs.out }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_BRANCH: ${{ github.event.pull_request.base.ref }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
        BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        [ -n "$BASE" ] || BASE=$(bash "$GITHUB_ACTION_PATH/tools/base-commit" "${FROM:-$GITHUB_ACTION_PATH}")
        read -ra arguments <<<"${SELECT//[$'\r\n']/ }"
        [ -z "$FROM" ] || arguments+=(--from "$FROM")
        status=0
        python3 "$GITHUB_ACTION_PATH/run.py" --yes regress "${arguments[@]}" --base "$BASE" \
          --threshold "$THRESHOLD" --stack-threshold "$STACK_THRESHOLD" --shard "$SHARD" \
          --out "$OUT" --summary "$OUT/summary.md" --junit "$OUT/junit.xml" || status=$?
        [ ! -f "$OUT/summary.md" ] || cat "$OUT/summary.md" >>"$GITHUB_STEP_SUMMARY"
        exit "$status"
