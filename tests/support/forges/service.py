"""What both forges are: bare repositories, people, issues, pull requests and CI, behind a server."""

import json
import re
import shlex
import subprocess
import threading
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

PROGRAMS = Path(__file__).parents[3] / ".tools/forges/bin"
HOME, FORK = "acme/shop", "me/shop"
TOKEN = "stand-in"
# `me` is logged in. The reader is a member who may not push, and the bot may.
PEOPLE = ("me", "writer", "reader", "stranger", "bot")
_PROTECTING = """#!/bin/sh
! grep -q ' refs/heads/main$' || { echo 'main is a protected branch' >&2; exit 1; }
"""


class Refusal(Exception):
    """With a status and a message."""


@dataclass
class Comment:
    id: int
    author: str
    text: str
    path: str = ""
    resolved: bool = False
    is_draft: bool = False


@dataclass
class Thread:
    """An issue, or a pull request."""

    title: str
    body: str
    state: str = "open"
    comments: list = field(default_factory=list)
    project: str = ""  # that has its branch
    branch: str = ""
    base: str = ""
    ended_at: str = ""
    merged_as: str | None = None


class Service:
    host = program = ""
    routes = ()  # a method, a pattern for the path, the parameters that are documented, and the name of a handler

    def __init__(self, home, *, fork=False):
        self.home, self.source, self.ids = home, FORK if fork else HOME, count(100)
        self.issues, self.requests, self.writes, self.strays = {}, {}, [], []
        self.ci = lambda commit: None  # "running", "passed", "failed", "cancelled" or "skipped"
        self.reports = lambda commit: {}  # of other services: the same states, by name
        self.has_run_ci = True  # on earlier commits
        self.log, self.runs, self.guard = "", {}, threading.RLock()

    def folder(self, project=HOME):
        return self.home / f"{project}.git"

    def url(self, project=HOME):
        return f"https://{self.host}/{project}.git"

    def git(self, *args, project=HOME, check=True):
        who = ("-c", "user.name=Forge", "-c", "user.email=forge@example.com")
        command = ["git", "--git-dir", self.folder(project), *who, *args]
        return subprocess.run(command, capture_output=True, text=True, check=check).stdout.strip()

    def connect(self, git):
        """`git` runs in a repository, whose main this forge takes."""
        git("config", f"url.{self.home}/.insteadOf", f"https://{self.host}/")
        for name, project in {"origin": self.source, **({"upstream": HOME} if self.source == FORK else {})}.items():
            git("init", "-q", "--bare", "-b", "main", "--template=", str(self.folder(project)))
            for key in ("core.logAllRefUpdates", "receive.denyNonFastForwards"):
                self.git("config", key, "true", project=project)
            git("remote", "add", name, self.url(project))
            git("push", "-q", name, "main")

    def protect(self):
        (hook := self.folder() / "hooks/pre-receive").parent.mkdir(exist_ok=True)
        hook.write_text(_PROTECTING)
        hook.chmod(0o755)

    def tip(self, branch, project=HOME):
        return self.git("rev-parse", "-q", "--verify", f"refs/heads/{branch}", project=project, check=False)

    def head(self, request):
        return request.ended_at or self.tip(request.branch, request.project)

    def holds(self, commit, path):
        return bool(self.git("ls-tree", commit, path, project=self.source))

    @property
    def request(self):
        (only,) = self.requests.values()
        return only

    def comment(self, thread, author, text, **more):
        thread.comments.append(Comment(next(self.ids), author, text, **more))

    def trial_merge(self, request):
        """The tree of it with its base, or None if they conflict."""
        if request.project != HOME:
            self.git("fetch", "-q", self.folder(request.project), self.head(request))
        tree, *conflicts = self.git("merge-tree", "--write-tree", request.base, self.head(request), check=False).split(
            "\n"
        )
        return None if conflicts else tree

    def merge(self, *, squash=False):
        """Deletes the branch, and closes the issues that the description says to close."""
        with self.guard:
            request, head = self.request, self.head(self.request)
            parents = ["-p", request.base, *([] if squash else ["-p", head])]
            request.merged_as = self.git("commit-tree", *parents, "-m", request.title, self.trial_merge(request))
            self.git("update-ref", f"refs/heads/{request.base}", request.merged_as)
            self.git("update-ref", "-d", f"refs/heads/{request.branch}", project=request.project)
            request.state, request.ended_at = "merged", head
            for number in re.findall(r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?) #(\d+)", request.body):
                self.issues[int(number)].state = "closed"

    def open_request(self, request):
        """Its number, or None if its branch has an open one."""
        place = request.project, request.branch, request.base, "open"
        if any((each.project, each.branch, each.base, each.state) == place for each in self.requests.values()):
            return None
        self.requests[number := next(self.ids)] = request
        return number

    def run_of(self, commit):
        """A number for CI's run on it."""
        return self.runs.setdefault(commit, next(self.ids))

    def found(self, threads, number):
        if int(number) not in threads:
            raise Refusal(404, "Not Found")
        return threads[int(number)]

    @staticmethod
    def page(rows, query):
        size = min(100, int(query.get("per_page", 20)))
        return rows[size * (int(query.get("page", 1)) - 1) :][:size]

    def answer(self, method, target, headers, data):
        """A status, and JSON or a log. Whatever is not documented is refused, and kept in `strays`."""
        parts = urlsplit(target)
        given = dict(parse_qsl(parts.query))
        if data:
            if "application/json" not in headers.get("Content-Type", ""):
                raise Refusal(415, "The provided content-type is not supported.")
            given |= json.loads(data)
        for verb, pattern, known, name in self.routes:
            if verb == method and (match := re.fullmatch(pattern, parts.path)) and given.keys() <= set(known.split()):
                if TOKEN not in f"{headers.get('Authorization')} {headers.get('Private-Token')}":
                    raise Refusal(401, "Bad credentials")
                with self.guard:
                    result = getattr(self, name)(given, *map(unquote, match.groups()))
                    self.writes += [name] if method != "GET" and name != "graphql" else []
                return result
        self.strays.append(f"{method} {target}")
        raise Refusal(404, "Not Found")

    @contextmanager
    def serving(self):
        """Yields a folder for PATH. The program there is the real one, and whatever it sends arrives here."""
        with ExitStack() as stack:
            port = serve(stack, ThreadingHTTPServer(("127.0.0.1", 0), Handler), self).server_port
            (settings := self.home / "settings").mkdir(parents=True)
            env = {
                "HOME": settings,
                **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), f"http://127.0.0.1:{port}"),
                **self.set_up(stack, settings, port),
            }
            # Only what would change its output is passed on, and no token of the person who runs the tests.
            passed = "${NO_PROMPT+NO_PROMPT=1} ${GH_FORCE_TTY+GH_FORCE_TTY=1} PATH=/usr/bin:/bin"
            words = shlex.join([*(f"{name}={value}" for name, value in env.items()), f"{PROGRAMS}/real-{self.program}"])
            (program := self.home / "bin" / self.program).parent.mkdir()
            program.write_text(f'#!/bin/sh\nexec env -i {passed} {words} "$@"\n')
            program.chmod(0o755)
            yield program.parent
        assert not self.strays, self.strays


def serve(stack, server, service):
    server.service = service
    stack.enter_context(server)
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    stack.callback(server.shutdown)
    return server


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        try:
            status, result = 200, self.server.service.answer(self.command, self.path, self.headers, self.body())
        except Refusal as refusal:
            status, result = refusal.args[0], {"message": refusal.args[1]}
        is_log = isinstance(result, str)
        data = (result if is_log else json.dumps(result)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/plain" if is_log else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        data = b""
        while size := int(self.rfile.readline(), 16):
            data += self.rfile.read(size + 2)[:size]
        self.rfile.readline()
        return data

    do_GET = do_POST = do_PUT = do_PATCH = do_CONNECT = respond

    def handle(self):
        try:
            super().handle()
        except (ConnectionError, ValueError):  # whoever asked has been killed midway
            return

    def log_message(self, *_):
        pass
