# The test runners, checkers and compilers that the JavaScript and Go toolchains are tested with.
npm_into() {
    local folder=$1
    shift
    if [ "$(cat "$folder/installed" 2>/dev/null)" != "$*" ]; then
        mkdir -p "$folder"
        npm install --prefix "$folder" --save-exact --no-audit --no-fund --loglevel error "$@"
        echo "$*" >"$folder/installed"
    fi
}

npm_into .tools/javascript vitest@4.1.12 jest@30.5.2 typescript@5.9.3 eslint@10.17.0 pnpm@10.34.10 yarn@1.22.22

npm_into .tools/bun bun@1.5.0

if [ ! -x .tools/go/bin/go ]; then
    micromamba create -y -q -p "$PWD/.tools/go" -c conda-forge go-nocgo=1.26.3
fi

# One folder deeper, so that these stay off PATH and the other tests keep the machine's Node.js.
if [ ! -x .tools/node/24/bin/node ]; then
    micromamba create -y -q -p "$PWD/.tools/node/24" -c conda-forge nodejs=24.16.0
fi
PATH="$PWD/.tools/node/24/bin:$PATH" npm_into .tools/node/vitest-5 vitest@5.1.2
