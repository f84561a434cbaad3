name: Gatewright
description: Runs Gatewright's gates on a pull request or a push, and writes the report into the job's summary.
branding: {icon: shield, color: green}

inputs:
  base:
    description: What to compare with. By default the pull request's base, or the commit before the push.
    default: ""
  spec:
    description: A spec whose criteria need tagged tests, relative to the working directory.
    default: ""
  quick:
    description: Run only the cheap gates and the affected tests.
    default: "false"
  sarif-file:
    description: Where to write a SARIF report, relative to the working directory.
    default: ""
  working-directory:
    description: The project's folder.
    default: "."
  python-version:
    description: The Python that runs Gatewright. The project's own is left as it is.
    default: "3.13"

outputs:
  verdict:
    description: PASS, FAIL or ERROR.
    value: ${{ steps.check.outputs.verdict }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - name: Install Gatewright
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/gatewright"
        "$RUNNER_TEMP/gatewright/bin/pip" install --quiet --disable-pip-version-check \
          --constraint "$GITHUB_ACTION_PATH/requirements.lock" "$GITHUB_ACTION_PATH"

    - id: check
      name: Run the gates
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ inputs.base }}
        BEFORE: ${{ github.event.merge_group.base_sha || github.event.before }}
        MAIN: ${{ github.event.repository.default_branch }}
        SPEC: ${{ inputs.spec }}
        QUICK: ${{ inputs.quick }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        if [[ $(git rev-parse --is-shallow-repository) == true ]]; then
          echo "::error::Gatewright needs the history to find the base. Give actions/checkout 'fetch-depth: 0'."
          exit 2
        fi
        if [[ -z $BASE && -n ${GITHUB_BASE_REF:-} ]]; then
          BASE=origin/$GITHUB_BASE_REF
        elif [[ -z $BASE ]] && git merge-base --is-ancestor "$BEFORE" HEAD 2>/dev/null; then
          BASE=$BEFORE
          # A branch that had nothing of its own may have caught up with the default one since.
          if [[ -n ${MAIN:-} ]] && git merge-base --is-ancestor "$BEFORE" "origin/$MAIN" &&
            ! git merge-base --is-ancestor HEAD "origin/$MAIN"; then
            BASE=origin/$MAIN
          fi
        fi

        # The commit is judged, not what earlier steps left in the folder.
        check=("$RUNNER_TEMP/gatewright/bin/gatewright" check --commit HEAD)
        [[ -z $BASE ]] || check+=("--base=$BASE")
        [[ -z $SPEC ]] || check+=("--spec=$SPEC")
        [[ $QUICK != true ]] || check+=(--quick)

        # Nothing that a test prints may pass for a workflow command.
        resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$resume"
        status=0
        "${check[@]}" || status=$?
        # The other formats come from the cache.
        "${check[@]}" --format markdown >>"$GITHUB_STEP_SUMMARY" || true
        [[ -z $SARIF_FILE ]] || "${check[@]}" --format sarif >"$SARIF_FILE" || true
        echo "::$resume::"

        verdicts=(PASS FAIL)
        echo "verdict=${verdicts[status]:-ERROR}" >>"$GITHUB_OUTPUT"
        exit "$status"
