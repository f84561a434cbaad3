"""Maven, with Surefire."""

import re
from collections.abc import Sequence
from pathlib import Path

from gatewright.languages.java import pom
from gatewright.languages.java.tool import BuildTool, Request
from gatewright.repo.process import Outcome
from gatewright.workspace.project import Checkout

# A second JaCoCo agent would crash the tests' JVM.
_ALWAYS = ("--fail-at-end", "-Dmaven.test.failure.ignore=true", "-Djacoco.skip=true", "-DtrimStackTrace=false")
_STYLE_CHECKS = ("checkstyle", "pmd", "spotbugs", "spotless.check", "spring-javaformat", "fmt", "formatter", "impsort")
_ADVICE = r"\s|at |-> |\[Help|To see the|Re-run|For more|After correcting|Please refer|Command was|mvn <"
_CRASH = "Crashed tests:|The forked VM terminated"
_EXTENSION = "<extension><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></extension>"


class Maven(BuildTool):
    name, program, wrapper = "Maven", "mvn", "mvnw"
    unattended, compiles = "--batch-mode", "compile"
    started = re.compile(r"^\[(INFO|WARNING|ERROR)\]|^Tests run:", re.MULTILINE)
    lacks = re.compile(
        r"^\[(ERROR|FATAL)\].*(in offline mode|requires online mode|Could not (transfer|find) artifact"
        r"|could not be resolved|No plugin found for prefix|Error resolving version)",
        re.MULTILINE,
    )
    # Told to go on after a failed test, Surefire also reports success after its JVM has died.
    broke = re.compile(
        r"^\[ERROR\] (Failed to execute goal (?!.*test failures)|There was a timeout)"
        r"|^(\[ERROR\] )?org\.apache\.maven\.surefire\.booter\.SurefireBooterForkException",
        re.MULTILINE,
    )
    complaint = re.compile(
        rf"^(?:\[(?:ERROR|FATAL)\] +(?!{_ADVICE})|(?={_CRASH}))((?:Crashed tests:\n)?\S.*)", re.MULTILINE
    )

    def test(self, checkout: Checkout, request: Request, timeout: float) -> Outcome:
        arguments = [*_ALWAYS, *["--offline"] * request.offline]
        if not request.checks_style:
            arguments += [f"-D{plugin}.skip=true" for plugin in _STYLE_CHECKS]
        if request.left_out:
            # Any exclusion ends Surefire's own, of inner classes.
            (listed := checkout.scratch / "left-out").write_text("\n".join([*request.left_out, "**/*$*"]))
            arguments += [f"-Dsurefire.excludesFile={listed}", "-DfailIfNoTests=false"]
        # Surefire adds this to its JVM's options, where a pom's `argLine` would win over ours or lose to it.
        # It fetches its provider only just before it starts that JVM, which `-version` then ends.
        if option := "-version" if request.only_fetches else request.agent:
            arguments.append(f'-Dmaven.surefire.debug="{option}"')
        return self._maven(checkout, [*arguments, *["--fail-never"] * request.only_fetches, "test"], timeout)

    def fetch(self, checkout: Checkout, artifacts: Sequence[str], into: Path, timeout: float) -> Outcome:
        """Maven resolves a build's extensions without any plugin."""
        extensions = "".join(_EXTENSION.format(*artifact.split(":")) for artifact in artifacts)
        (file := checkout.scratch / "pom.xml").write_text(
            "<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>a</artifactId>"
            f"<version>1</version><build><extensions>{extensions}</extensions></build></project>"
        )
        return self._maven(checkout, [f"--file={file}", f"-Dmaven.repo.local={into}", "validate"], timeout)

    def with_settings(self, path: str, content: bytes, settings_from: bytes) -> bytes:
        return pom.with_test_settings(content, settings_from) if path.endswith("pom.xml") else content

    def _maven(self, checkout: Checkout, arguments: Sequence[str], timeout: float) -> Outcome:
        # Maven's own JVM is short-lived, and would spend half its time optimising.
        options = f"-XX:TieredStopAtLevel=1 {checkout.env.get('MAVEN_OPTS', '')}"
        return self.run(checkout, ["--batch-mode", "-Dstyle.color=never", *arguments], timeout, {"MAVEN_OPTS": options})
