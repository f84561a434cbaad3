"""Maven projects that build from Debian's packages, and a home folder that has those."""

import os
import subprocess
from pathlib import Path

import pytest

from support.repos import need, write

DEBIAN = Path("/usr/share/maven-repo")
JUNIT_5, JUNIT_4 = "org.junit.jupiter:junit-jupiter:debian:test", "junit:junit:4.x:test"
# For Maven's own JVM, which lives for seconds. The tests' JVM is left as it is.
_QUICK = "-XX:+UseSerialGC -XX:CompileThresholdScaling=5 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"


def use_java(monkeypatch, settings="<offline>true</offline>"):
    """The person has downloaded all of Debian's repository. Returns their home."""
    maven = need("mvn")
    need("bwrap")  # outside the sandbox, Java would use the real home
    if not (DEBIAN / "org/jacoco").is_dir():
        pytest.skip("Debian's JUnit, Surefire and JaCoCo are not installed; .ci/run installs them")
    home = Path(os.environ["XDG_CACHE_HOME"]).with_name("home")
    if not home.exists():
        write(home, {".m2/settings.xml": f"<settings>{settings}</settings>"})
        subprocess.run(["cp", "-Rs", DEBIAN, home / ".m2/repository"], check=True)
        write(home.with_name("quick"), {"mvn": f'#!/bin/sh\nMAVEN_OPTS="{_QUICK} $MAVEN_OPTS" exec "{maven}" "$@"\n'})
        (home.with_name("quick") / "mvn").chmod(0o755)
    monkeypatch.setenv("PATH", str(home.with_name("quick")), prepend=os.pathsep)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.delenv("GRADLE_USER_HOME", raising=False)
    return home


def pom(name="shop", uses=(JUNIT_5,), surefire="", more=""):
    def plugin(short):
        newest = max((DEBIAN / f"org/apache/maven/plugins/maven-{short}-plugin").glob("*"), key=_number, default=DEBIAN)
        settings = f"<configuration>{surefire}</configuration>" if short == "surefire" else ""
        return (
            f"<plugin><artifactId>maven-{short}-plugin</artifactId><version>{newest.name}</version>{settings}</plugin>"
        )

    def dependency(coordinates):
        parts = zip(("groupId", "artifactId", "version", "scope"), coordinates.split(":"), strict=False)
        return f"<dependency>{''.join(f'<{tag}>{text}</{tag}>' for tag, text in parts)}</dependency>"

    return f"""\
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>{name}</artifactId><version>1</version>{more}
  <properties><maven.compiler.release>17</maven.compiler.release></properties>
  <dependencies>{"".join(map(dependency, uses))}</dependencies>
  <build><plugins>{"".join(map(plugin, ("resources", "compiler", "surefire")))}</plugins></build>
</project>
"""


def _number(folder):
    return [int(part) for part in folder.name.split(".") if part.isdecimal()]
