# The real gh and glab, which the tests run against stand-in APIs on loopback. Under these names, nothing else finds them.
tools="$PWD/.tools/forges"
wanted="gh=2.102.0 glab=1.91.0"

if [[ $(cat "$tools/installed" 2>/dev/null) != "$wanted" ]]; then
    rm -rf "$tools"
    # shellcheck disable=SC2086
    micromamba create --yes --quiet --prefix "$tools/env" --channel conda-forge $wanted
    mkdir "$tools/bin"
    ln -s "$tools/env/bin/gh" "$tools/bin/real-gh"
    ln -s "$tools/env/bin/glab" "$tools/bin/real-glab"
    echo "$wanted" >"$tools/installed"
fi
