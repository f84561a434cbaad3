# axe-core, which the tests of the dashboard run in Chromium.
tools="$PWD/.tools/browser"
package=axe-core@4.14.1

if [[ $(cat "$tools/installed" 2>/dev/null) != "$package" ]]; then
    mkdir -p "$tools"
    archive=$(npm pack --silent --pack-destination "$tools" "$package")
    tar -xzOf "$tools/$archive" package/axe.min.js >"$tools/axe.js"
    echo "$package" >"$tools/installed"
fi
