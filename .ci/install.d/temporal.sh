# The real Temporal server, which the tests start on loopback with `temporal server start-dev`.
# That command has no TLS and checks no key, so nginx does both in front of it.
tools="$PWD/.tools/temporal"
wanted="temporalio-cli=1.7.0 nginx=1.31.1"

if [[ $(cat "$tools/installed" 2>/dev/null) != "$wanted" ]]; then
    rm -rf "$tools"
    # shellcheck disable=SC2086
    micromamba create --yes --quiet --prefix "$tools/env" --channel conda-forge $wanted
    mkdir "$tools/bin"
    ln -s "$tools"/env/{bin/temporal,sbin/nginx} "$tools/bin/"
    echo "$wanted" >"$tools/installed"
fi
