# What the tests' Vite and React app is made of, and Playwright's two test runners. All use Debian's Chromium.
tools="$PWD/.tools/apps"
from_npm=(@playwright/test@1.66.1 @vitejs/plugin-react@6.4.0 react@19.3.1 react-dom@19.3.1 vite@8.4.6 vitest@4.1.12)
from_pypi=(pytest-playwright==0.10.0 pytest-base-url==2.1.0 python-slugify==8.0.4 text-unidecode==1.3)
wanted="${from_npm[*]} ${from_pypi[*]}"

if [[ $(cat "$tools/installed" 2>/dev/null) != "$wanted" ]]; then
    rm -rf "$tools"
    mkdir -p "$tools/node" # one folder deeper, so that they stay off PATH
    npm install --silent --no-audit --no-fund --save-exact --prefix "$tools/node" "${from_npm[@]}"
    # Playwright itself and pytest are in Gatewright's own environment.
    python3 -m pip install --quiet --disable-pip-version-check --no-deps --target "$tools/python" "${from_pypi[@]}"
    echo "$wanted" >"$tools/installed"
fi
