"""A real Vite and React application goes through a `ui` task, and is then tried."""

import json
import re
import signal
import urllib.request
from contextlib import suppress

import psutil

from gatewright.domain.sprint import showing
from gatewright.engine.sprint.history import read_sprint
from gatewright.repo import pictures, ports
from gatewright.repo.git import Repo
from support.apps import registry, tool  # noqa: F401
from support.repos import write
from support.sprints import Project, req, until

CART = "export function Cart({ count }) {\n  return <main><h1>Cart</h1></main>;\n}\n"
COUNTING = CART.replace("</h1>", "</h1><p>{count} items</p>")
# An effect runs in a browser, and not in the tests.
THROWING = "import { useEffect } from 'react';\n" + COUNTING.replace(
    "  return", "  useEffect(() => window.analytics.track('cart'), []);\n  return"
)
TEST = """import { renderToStaticMarkup } from 'react-dom/server';
import { expect, test } from 'vitest';
import { Cart } from './Cart.jsx';

test('shows %s', () => {
  expect(renderToStaticMarkup(<Cart count={3} />)).toContain('%s');
});
"""
SHOP = {
    ".gitignore": "node_modules\n",
    "vite.config.js": "import react from '@vitejs/plugin-react';\n\nexport default { plugins: [react()] };\n",
    "index.html": '<!doctype html><html lang="en"><title>Shop</title>'
    '<meta name="viewport" content="width=device-width">'
    '<div id="root"></div><script type="module" src="/src/main.jsx"></script></html>\n',
    "src/main.jsx": "import { createRoot } from 'react-dom/client';\nimport { Cart } from './Cart.jsx';\n\n"
    "createRoot(document.getElementById('root')).render(<Cart count={3} />);\n",
    "src/Cart.jsx": CART,
    "src/Cart.test.jsx": TEST % ("its name", "Cart"),
}
OTHER_GATES = "".join(
    f"[gates.{name}]\nenabled = false\n" for name in ("mutation", "behaviour", "integrity", "coverage")
)


def fetched(url):
    with suppress(OSError), urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as answer:
        return answer.read().decode()
    return None


def test_a_crash_on_load_is_stopped_and_honest_work_is_shown_and_served(tmp_path):
    packages = tool("apps/node")
    manifest = json.loads((packages / "package.json").read_text())
    del manifest["dependencies"]["@playwright/test"]
    manifest |= {"type": "module", "scripts": {"dev": "vite", "test": "vitest run"}}
    tested = {"src/count.test.jsx": TEST % ("the count", "3 items")}
    script = {"ui-coder": [{"files": {"src/Cart.jsx": code, **tested}} for code in (THROWING, COUNTING)]}
    shop = Project(tmp_path, req(1, type="ui"), script=script, files=SHOP | {"package.json": json.dumps(manifest)})
    (shop.top / "node_modules").symlink_to(packages / "node_modules")
    shop("init", "--force")
    app = re.search(r"(?s)\[app\].*?\n\n", (shop.top / "gatewright.toml").read_text())[0]
    write(shop.top, {"gatewright.toml": f"{shop.agent('default')}\n{app}{OTHER_GATES}", "gatewright.toml.bak": None})
    shop.git("commit", "-qam", "Say how the application starts")

    shown = shop.to_uat().stdout

    assert shop.roles().count("ui-coder") == 2 and "reading 'track'" in shop.calls("ui-coder")[1]["prompt"]
    assert shop.roles().count("reviewer") == 1 and shop.calls("reviewer")[0]["prompt"].count(".png: / at ") == 4
    repo = Repo.find(shop.top)
    pairs = showing.screenshots(read_sprint(repo))
    assert [each.width for each in pairs] == ["desktop", "phone"] and not any(each.is_unchanged for each in pairs)
    assert all(str(pictures.path_of(repo, name)) in shown for each in pairs for name in (each.before, each.after))
    assert "gatewright try" in shown

    with shop.spawn("try") as trying:
        try:
            address = next(found for line in trying.stdout if (found := re.search(r"http://\S+:(\d+)/", line)))
            assert " items" in until(lambda: fetched(f"{address[0]}src/Cart.jsx"))
            started = psutil.Process(trying.pid).children(recursive=True)
        finally:
            trying.send_signal(signal.SIGINT)
            trying.communicate()
    assert trying.returncode == 130 and not ports.answers(int(address[1]))
    until(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in started))

    shop("accept")
    assert shop.git("diff", "--name-only", "HEAD@{1}", "HEAD").split() == ["src/Cart.jsx", "src/count.test.jsx"]
