"""Gradle, steered by an init script."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from gatewright.languages.java.tool import INSIDE, BuildTool, Request
from gatewright.repo.process import Outcome
from gatewright.workspace.project import Checkout

_ALWAYS = ("--no-daemon", "--console=plain", "--continue", "-Dorg.gradle.configuration-cache=false")
# Such as `test {`, `tasks.named<Test>("test") {` and `tasks.withType(Test).configureEach {`.
_TEST_BLOCK = re.compile(
    rb"^(?:test|tasks\.(?:test|(?:named|withType|getByName)\W+[tT]est\b[^{\n]*))\s*\{", re.MULTILINE
)


class Gradle(BuildTool):
    name, program, wrapper = "Gradle", "gradle", "gradlew"
    unattended, compiles = "--no-daemon", "assemble"
    started = re.compile(r"^BUILD (SUCCESSFUL|FAILED)", re.MULTILINE)
    lacks = re.compile(r"^\W*Could not resolve all |^Plugin \[id: .*\] was not found", re.MULTILINE)
    broke = re.compile(r"^Execution failed for task ", re.MULTILINE)
    complaint = re.compile(r"^\* What went wrong:\n(.*?)\n\* Try:", re.MULTILINE | re.DOTALL)

    def test(self, checkout: Checkout, request: Request, timeout: float) -> Outcome:
        return self._gradle(checkout, [*["--offline"] * request.offline, "test"], request._asdict(), timeout)

    def fetch(self, checkout: Checkout, artifacts: Sequence[str], into: Path, timeout: float) -> Outcome:
        return self._gradle(checkout, ["gatewrightFetch"], {"artifacts": artifacts, "into": str(into)}, timeout)

    def with_settings(self, path: str, content: bytes, settings_from: bytes) -> bytes:
        """The blocks at the top level that configure the test task."""
        ours, theirs = _test_blocks(content), _test_blocks(settings_from)
        if [block.split() for block in ours] == [block.split() for block in theirs]:
            return content
        for block in ours:
            content = content.replace(block, b"", 1)
        return b"\n".join([content, *theirs, b""])

    def _gradle(self, checkout: Checkout, arguments: Sequence[str], asked: object, timeout: float) -> Outcome:
        (file := checkout.scratch / "request.json").write_text(json.dumps(asked))
        script = f"--init-script={INSIDE / 'init.gradle'}"
        return self.run(checkout, [*_ALWAYS, script, *arguments], timeout, {"GATEWRIGHT_REQUEST": str(file)})


def _test_blocks(script: bytes) -> list[bytes]:
    blocks = []
    for found in _TEST_BLOCK.finditer(script):
        depth = 1
        for brace in re.compile(rb"[{}]").finditer(script, found.end()):
            if (depth := depth + (1 if brace[0] == b"{" else -1)) == 0:
                blocks.append(script[found.start() : brace.end()])
                break
    return blocks
