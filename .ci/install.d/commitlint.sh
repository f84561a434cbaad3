# The checker that Gatewright's commit messages are tried against.
tools="$PWD/.tools/commitlint"
wanted=(@commitlint/{cli,config-angular,config-conventional}@20.5.3)

if [[ $(cat "$tools/installed" 2>/dev/null) != "${wanted[*]}" ]]; then
    mkdir -p "$tools"
    npm install --silent --no-audit --no-fund --prefix "$tools" "${wanted[@]}"
    echo "${wanted[*]}" >"$tools/installed"
fi
