import json

import pytest

from gatewright.domain.errors import UsageError
from gatewright.domain.settings.parsing import parse_settings
from gatewright.languages.projects import apps
from gatewright.repo.git import Repo
from support.repos import gatewright, make_repo, write


def package(framework, **scripts):
    return json.dumps({"scripts": scripts, "devDependencies": {framework: "*"}})


MANAGE = "from django.core.management import execute_from_command_line\n"
SQLITE = "DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3',\n 'NAME': BASE_DIR / 'db.sqlite3'}}\n"
API = {"requirements.txt": "fastapi[standard]\n", "shop/main.py": "from fastapi import FastAPI\napi = FastAPI()\n"}
VITE = "--host 127.0.0.1 --port {port} --strictPort"
RUNSERVER = "python manage.py runserver --noreload 127.0.0.1:{port}"
CASES = {
    "vite": ({"package.json": package("vite", dev="tsc && vite --open"), "index.html": ""}, f"npm run dev -- {VITE}"),
    "vite beside a server": (
        {"package.json": package("vite", dev="concurrently vite 'node api.js'"), "index.html": ""},
        f"vite {VITE}",
    ),
    "a library built with vite": ({"package.json": package("vite", dev="vite build -w"), "src/index.js": ""}, None),
    "next": (
        {"package.json": package("next", dev="next dev --turbopack", start="next start"), "src/app/page.tsx": ""},
        "npm run dev -- --hostname 127.0.0.1 --port {port}",
    ),
    "django": (
        {"manage.py": MANAGE, "shop/settings.py": SQLITE},
        f"python manage.py migrate --no-input && {RUNSERVER}",
    ),
    "django with the person's database": (
        {"manage.py": MANAGE, "shop/settings.py": SQLITE + "DATABASES = dj_database_url.config()\n"},
        RUNSERVER,
    ),
    "fastapi": (API, "python -m uvicorn shop.main:api --port {port}"),
    "a factory": (
        {"requirements.txt": "uvicorn\n", "src/shop/__init__.py": "def make() -> FastAPI:\n    return FastAPI()\n"},
        "python -m uvicorn shop:make --factory --app-dir src --port {port}",
    ),
    "a library's example": ({"requirements.txt": "uvicorn\n", "examples/main.py": API["shop/main.py"]}, None),
}


@pytest.mark.parametrize(("files", "start"), CASES.values(), ids=CASES)
def test_how_an_application_starts(tmp_path, files, start):
    assert [app.start for app in apps.found(Repo.find(make_repo(tmp_path, files)))] == [start] * bool(start)


def test_init_takes_the_front_end_among_several_projects_and_doctor_checks_it(tmp_path):
    front = {"web/package.json": package("vite", dev="vite"), "web/index.html": "", "web/main.js": ""}
    make_repo(tmp_path, {f"api/{path}": text for path, text in API.items()} | front)

    gatewright(tmp_path, "init")

    text = (tmp_path / "gatewright.toml").read_text()
    assert parse_settings(text.encode(), "").app.root == "web" and '# root = "api"' in text
    write(tmp_path, {"gatewright.toml": text.replace('"web"', '"site"')})
    assert ["problem", "app"] in [line.split()[:2] for line in gatewright(tmp_path, "doctor").stdout.splitlines()]


@pytest.mark.parametrize(
    "line",
    [
        'url = "https://shop.example:{port}"',
        'url = "http://localhost:{port}@shop.example"',
        'url = "http://localhost:5173"',
        'pages = ["cart"]',
        'root = "../other"',
    ],
)
def test_a_mistake_is_refused_at_its_line(line):
    with pytest.raises(UsageError) as raised:
        parse_settings(f'[app]\nstart = "serve {{port}}"\n{line}\n'.encode(), "gatewright.toml")
    assert raised.value.line == 3
