"""The person's home folder, and what in it a sandbox may read: tools and their settings, but no key."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from gatewright.repo.saved_files import content_of, text_of

# Each variable that moves a part of the home folder, and where that part is otherwise.
XDG_FOLDERS = {
    "XDG_CACHE_HOME": ".cache",
    "XDG_CONFIG_HOME": ".config",
    "XDG_DATA_HOME": ".local/share",
    "XDG_STATE_HOME": ".local/state",
}
_TOOLS = (
    *(".pyenv", ".nvm", ".volta", ".asdf", ".rustup", ".rbenv", ".rvm", ".sdkman", ".goenv", ".nodenv", ".nix-profile"),
    *(".local/lib", ".local/pipx", ".tool-versions", ".python-version", ".config/mise", ".local/state/mise"),
    *(f".local/share/{name}" for name in ("mise", "fnm", "pipx", "uv/python", "uv/tools", "pnpm/global")),
    *(f".cache/{name}" for name in ("ms-playwright", "puppeteer", "Cypress")),
    *(".gitconfig", ".gitignore", ".gitignore_global"),
    *(f".config/git/{name}" for name in ("config", "ignore", "attributes")),
)
# These say where the registries are, and may also hold a login for them.
_REGISTRY_SETTINGS = (
    *(".config/pip/pip.conf", ".pip/pip.conf", ".config/uv/uv.toml", ".config/pypoetry/config.toml", ".condarc"),
    *(".npmrc", ".yarnrc", ".yarnrc.yml", ".config/pnpm/rc", ".config/go/env", ".cargo/config.toml"),
    *(".m2/settings.xml", ".gradle/gradle.properties", ".bundle/config", ".gemrc"),
    *(".m2/toolchains.xml", ".gradle/init.gradle"),
)
_REGISTRY_LOGINS = (".netrc", ".config/pypoetry/auth.toml", ".m2/settings-security.xml", ".ssh/known_hosts")
NAMES = (*_TOOLS, *_REGISTRY_SETTINGS, *_REGISTRY_LOGINS)
_LOGIN = re.compile(r"auth|token|passw|secret|key|://[^\s/]*@|^BUNDLE_\w+__\w+: \S+:", re.IGNORECASE | re.MULTILINE)
_GIT_LOGIN = re.compile(
    rb"^[ \t]*\[.*https?://[^\s/]*@.*\n(?:(?![ \t]*\[).*\n?)*"  # a whole section
    rb"|^[ \t]*[\w-]*(?:token|pass(?:word)?|secret|extraheader)[ \t]*=.*|^.*(?:https?://[^\s/]*@|password=).*",
    re.IGNORECASE | re.MULTILINE,
)
_NAMED_FILE = re.compile(r"(?<![\w:/.<])(?:file://)?(/[^\s\"',;<]+)")


def home() -> str:
    return os.path.normpath(os.path.expanduser("~"))  # noqa: PTH111 (asked fifty times for each command)


def at_home(name: str) -> str:
    """Where a path that is usually at `~/name` is for this person."""
    for variable, usual in XDG_FOLDERS.items():
        if name.startswith(f"{usual}/") and (moved := os.environ.get(variable, "")).startswith(os.sep):
            return os.path.normpath(moved + name.removeprefix(usual))
    return f"{home()}/{name}"


def name_of(path: str) -> str | None:
    """The reverse of `at_home`."""
    places = {os.environ.get(variable, ""): f"{usual}/" for variable, usual in XDG_FOLDERS.items()} | {home(): ""}
    inside = (
        usual + path[len(place) + 1 :] for place, usual in places.items() if place and path.startswith(f"{place}/")
    )
    return next(inside, None)


def tools() -> list[str]:
    return [at_home(name) for name in _TOOLS]


def git_settings_with_logins() -> Iterator[tuple[str, bytes]]:
    """Each file of git's settings that holds a token, and its text without that."""
    for file in (at_home(".gitconfig"), at_home(".config/git/config"), os.environ.get("GIT_CONFIG_GLOBAL", "")):
        if (without := _GIT_LOGIN.sub(b"", text := content_of(Path(file)))) != text:
            yield file, without


def registry_settings(*, with_logins: bool) -> Iterator[str]:
    """With the certificates and folders of packages that they name."""
    for file in map(at_home, _REGISTRY_SETTINGS):
        if (text := text_of(Path(file))) and (with_logins or not _LOGIN.search(text)):
            yield file
            yield from paths_in(text)
    yield from map(at_home, _REGISTRY_LOGINS if with_logins else ())


def paths_in(text: str) -> list[str]:
    """The absolute paths that a variable's value or a settings file may be naming."""
    whole = text.split(os.pathsep) if text.startswith(os.sep) and "\n" not in text else []
    return [os.path.normpath(path) for path in (*whole, *_NAMED_FILE.findall(text)) if path.startswith(os.sep)]
