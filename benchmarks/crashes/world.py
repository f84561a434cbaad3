"""A small repository with a person's unfinished work in it, a forge, a service, and witnesses of its own."""

import json
import os
import shutil
import socketserver
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

from tests.support.forges import GitHub
from tests.support.forges.service import Thread

REPLIES = {
    "brainstormer": "## Verdict\nBRIEF\n## Brief\nTwo parts.\n",
    "brainstormer-0": "## Verdict\nQUESTIONS\n## Brief\nHow many parts?\n",
    "expert": '{"verdict": "APPROVED", "issues": []}\n',
    "coder": "## Verdict\nDONE\n## Files\n.\n## Verification\n.\n## Review\n.\n## Learnings\n- [convention] Tidy.\n",
    "tester": "## Verdict\nPASS\n## Test Files\n.\n## Coverage\n.\n## Findings\n.\n",
    "reviewer": "## Verdict\nOKAY\n## Findings\n.\n## Verification\n.\n",
}
PLAN = "## Triage\nTIER 1\n## Plan\n```yaml\n{}\n```\n## Route\nIn order.\n## Verification Gates\nThe gate.\n"
# The gate shows what it judges to a witness over loopback, as a sandbox lets it write no file outside.
GATE = """exec 3<>/dev/tcp/127.0.0.1/{port}; (grep -H '' *.txt *.md; echo .) >&3; read -r _ <&3; ! grep BROKEN *.txt"""
DEPLOY = """echo "started $GATEWRIGHT_COMMIT $PPID" >>{home}/deploys; echo *.txt >{home}/live"""
COMMITTED = {"README.md": "Read me.\n", "old.txt": "old\n", "gone.txt": "gone\n", ".gitignore": "ignored\n"}
UNCOMMITTED = {"edited": "my edit\n", "staged": "staged, then edited\n", "untracked": "mine\n", "ignored": "mine too\n"}


class World:
    def __init__(self, home, story, port, forge, programs):
        self.home, self.top, self.story, self.forge = home, home / "disk/repo", story, forge
        self.remote = forge.folder()
        self.judged = set()  # what the gate has been shown
        self.cache = home / "disk/cache"
        own = {name: str(home / name) for name in ("tmp", "gitconfig")}
        self.env = {
            **{name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "GATEWRIGHT_"))},
            "XDG_CACHE_HOME": str(self.cache),
            "XDG_STATE_HOME": str(self.home / "state"),
            "TMPDIR": own["tmp"],
            "PATH": f"{programs}:{os.environ['PATH']}",
            "GIT_CONFIG_GLOBAL": own["gitconfig"],
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_OPTIONAL_LOCKS": "0",
        }
        self._furnish(port)
        self._make_repository(port)

    def _furnish(self, port):
        replies = {**REPLIES, "planner": PLAN.format(self.story.spec())}
        write(self.home, {f"replies/{role}": text for role, text in replies.items()})
        write(self.home, {f"fails-{name}": "" for name in self.story.failing})
        write(self.home, {"turn": "0\n", "calls": "", "deploys": "", "pushes": "", "live": "", "tmp/.keep": ""})
        write(self.home, {"gitconfig": "[user]\nname = Test\nemail = test@example.com\n"})
        self.forge.issues[1] = Thread("Do two parts", "Both are missing.")
        self.forge.ci = lambda commit: self.story.ci(self.forge, commit)
        shutil.copy(Path(__file__).with_name("agent.sh"), self.home)

    def _make_repository(self, port):
        settings = f"""
            [agents.default]
            command = ["sh", "{self.home}/agent.sh", "{self.home}"]
            sandbox = "off"
            [roles.coder]
            attempts = {self.story.attempts}
            [gates.custom.witnessed]
            command = {json.dumps(["bash", "-c", GATE.format(port=port)])}
            [land]
            push = true
            deploy = {json.dumps(DEPLOY.format(home=self.home))}
            canary = "http://127.0.0.1:{port}/"
            canary_requests = 2
            canary_seconds = 0
        """
        files = {"gatewright.toml": settings, "spec.yaml": self.story.spec(), "edited": "", "staged": ""}
        write(self.top, COMMITTED | files)
        self.git("init", "-q", "-b", "main", "--template=")
        self.git("add", "-A")
        self.git("commit", "-qm", "Start")
        self.forge.connect(self.git)
        write(self.remote, {"hooks/post-receive": f"#!/bin/sh\ncat >>{self.home}/pushes\n"})
        (self.remote / "hooks/post-receive").chmod(0o755)
        write(self.top, {"edited": "stashed\n"})
        self.git("stash", "-q")
        write(self.top, {"staged": "staged\n"})
        self.git("add", "staged")
        write(self.top, UNCOMMITTED)
        self.start = self.git("rev-parse", "HEAD")

    def git(self, *args):
        done = subprocess.run(["git", *args], cwd=self.top, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, f"`git {' '.join(map(str, args))}` fails: {done.stderr}{done.stdout}"
        return done.stdout.rstrip("\n")

    def push_as_colleague(self, branch, file, subject):
        self.git("clone", "-q", "--branch", branch, self.remote, clone := self.home / f"clone-{subject}")
        write(clone, {file: "theirs\n"})
        self.git("-C", clone, "add", file)
        self.git("-C", clone, "commit", "-qm", subject)
        self.forge.git("fetch", "-q", clone, f"{branch}:{branch}")

    def lines(self, name):
        return [line.split() for line in (self.home / name).read_text().splitlines()]


def write(folder, files):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)


@contextmanager
def opened(home, story):
    class Witness(socketserver.StreamRequestHandler):
        """Hears the gate, and is the deployed service too."""

        def handle(self):
            lines = []
            while (line := self.rfile.readline().decode().strip()) not in ("", "."):
                lines.append(line)
            if line == ".":
                world.judged.add(frozenset(lines))
            is_sick = story.breaks_the_service and "REQ-1.txt" in (home / "live").read_text()
            self.wfile.write(b"HTTP/1.0 %d -\r\n\r\n" % (500 if is_sick else 200))

    forge = GitHub(home / "forge")
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Witness) as server, forge.serving() as programs:
        server.handle_error = lambda *_: None  # whoever asked has been killed
        world = World(home, story, server.server_address[1], forge, programs)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield world
        finally:
            server.shutdown()
