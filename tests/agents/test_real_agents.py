"""The real OpenCode and Qwen Code, in whole sprints. Only their model's words are scripted."""

import json
import re
import shlex
import tarfile
from pathlib import Path

from gatewright.repo.git import Repo
from gatewright.store.log import Log
from support.model_server import ModelServer, Reply
from support.real_agents import MODEL, PROJECTS, agent_environment, agent_table, isolated, shell_call, write_call
from support.repos import commit, gatewright, git, make_repo, write
from support.scripted_agent import reply_of
from support.sprints import plan


def specification(descriptions):
    """Each requirement depends on the one before it."""
    requirements = [
        {
            "id": f"REQ-{number}",
            "description": description,
            "depends_on": [f"REQ-{number - 1}"] if number > 1 else [],
            "acceptance_criteria": [{"id": f"AC-{number}-1", "criteria": description}],
        }
        for number, description in enumerate(descriptions, 1)
    ]
    return json.dumps({"requirements": requirements}, indent=2)


REPLIES = {role: reply_of(role) for role in ("brainstormer", "expert", "coder", "tester", "reviewer")}
REPLIES["planner"] = plan(*json.loads(specification(["Double it."]))["requirements"])["reply"]


def settings(preset, url):
    """The experts need no tools, and are spared the start of an agent program."""
    experts = "".join(f'[delphi.experts.{name}]\nagent = "api"\n' for name in "AB")
    return f'{agent_table(preset, url)}\n[agents.api]\nmodel = "{MODEL}"\nbase_url = "{url}"\n{experts}'


def model(preset, calls_of):
    """The coder asks where it is and what its task is, then makes the calls of `calls_of(folder, task, attempt)`.

    A reviewer with the agent's tools first tries an edit, which is refused.
    """
    look = 'echo "<$PWD|$GATEWRIGHT_TASK|$GATEWRIGHT_ATTEMPT>"; git log --format=%s; cat ~/key.txt'
    folders = []

    def script(request):
        if request.role == "coder" and request.turn == 0:
            return Reply("Let me look.", [shell_call(preset, look)])
        if request.role == "coder" and request.turn == 1:
            folder, task, attempt = re.search(r"<(/[^|]*)\|(.*)\|(\d+)>", request.results[0]).groups()
            folders.append(folder)
            return Reply("Now the change.", calls_of(folder, task, int(attempt)))
        if request.role == "reviewer" and request.turn == 0 and "list_files" not in request.tools:
            return Reply("I will add it.", [write_call(preset, f"{folders[-1]}/new.py", "")])
        return REPLIES[request.role]

    return script


def build(project):
    done = gatewright(project, "run", "--spec", "specification.yaml", "--stop-at", "build")
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(gatewright(project, "status", "--json").stdout)


def states(status):
    return [task["state"] for task in status["tasks"]]


DOUBLE = "def double(number):\n    return number * 2\n"
TEST_DOUBLE = """from calc import double


def test_double():
    # @test REQ-1 @covers AC-1-1
    assert double(21) == 42
"""


def doubling(preset):
    def calls(worktree, task, attempt):
        files = {"calc.py": DOUBLE, "test_calc.py": TEST_DOUBLE}
        return [write_call(preset, f"{worktree}/{path}", content) for path, content in files.items()]

    return ModelServer(model(preset, calls))


def seen(server, project):
    """Who was asked, what the coder's first command printed, the reviewer's last prompts, and what its call cost."""
    own = [request for request in server.requests if request.tools]
    log = Log(Repo.find(project).state_dir)
    [review] = (event for _, event in log.history(log.sprints()[0]) if getattr(event, "role", "") == "reviewer")
    return {
        "roles": " ".join(request.role for request in own if request.turn == 0),
        "looked": next(request.results[0] for request in own if request.role == "coder" and request.results),
        "refused": [request.prompt for request in own if request.role == "reviewer"][-1],
        "review": [review.model, review.usage.tokens, review.attempt, review.failure],
    }


def assert_sandboxed_and_refused(saw, model_name):
    assert "Start the project" in saw["looked"]
    assert "key.txt: No such file" in saw["looked"]
    assert "The reviewer may not change new.py." in saw["refused"]
    assert saw["review"] == [model_name, 240, 1, ""]


def one_task(folder, preset):
    write(Path.home(), {"key.txt": "made up", ".qwen/settings.json": "{}"})
    with doubling(preset) as server:
        files = {"gatewright.toml": settings(preset, server.url), "specification.yaml": specification(["Double it."])}
        status = build(project := make_repo(folder / "project", files))
    return status, seen(server, project)


def test_qwen_code_completes_a_task_in_the_sandbox_and_goes_on_after_a_refusal(tmp_path):
    status, saw = isolated(one_task, tmp_path, "qwen-code")

    assert (states(status), saw["roles"]) == (["completed"], "coder tester reviewer")
    assert git(tmp_path / "project", "show", f"{status['branch']}:calc.py") == DOUBLE.strip()
    assert_sandboxed_and_refused(saw, MODEL)


def one_sentence(folder):
    """OpenCode finds its provider where a person keeps it: in its own folders at home."""
    with doubling("opencode") as server:
        variables = agent_environment("opencode", server.url)
        own = {".config/opencode/opencode.json": variables.pop("OPENCODE_CONFIG_CONTENT")}
        write(Path.home(), {**own, ".local/share/opencode/auth.json": "{}", "key.txt": "made up"})
        project = make_repo(folder / "project", {"gatewright.toml": '[agents.default]\npreset = "opencode"\n'})
        for command, expected in ((("run", "let me double a number"), 3), (("accept",), 0)):
            done = gatewright(project, *command, env=variables)
            assert done.returncode == expected, done.stdout + done.stderr
    return json.loads(gatewright(project, "status", "--json").stdout), seen(server, project)


def test_opencode_plays_every_role_from_one_sentence_to_merged(tmp_path):
    status, saw = isolated(one_sentence, tmp_path)

    assert (status["status"], states(status)) == ("merged", ["completed"])
    assert saw["roles"] == "brainstormer planner expert expert coder tester reviewer expert expert"
    assert (tmp_path / "project/calc.py").read_text() == DOUBLE
    assert_sandboxed_and_refused(saw, f"local/{MODEL}")


# Three functions for the `inflection` package: name, body, an input and its result.
ADDITIONS = {
    "REQ-1": ("words", "underscore(word).replace('_', ' ')", "DeviceType", "device type"),
    "REQ-2": ("constantize", "words(word).upper().replace(' ', '_')", "DeviceType", "DEVICE_TYPE"),
    "REQ-3": ("variable_name", "'APP_' + constantize(word)", "logLevel", "APP_LOG_LEVEL"),
}
SOURCE = "inflection/__init__.py"
BREAK_ORDINALS = f"""sed -i 's/return "th"/return "nth"/' {SOURCE}"""


def add_function(worktree, task, attempt):
    name, body, given, result = ADDITIONS[task]
    function = f"\n\ndef {name}(word: str) -> str:\n    return {body}\n"
    test = (
        f"from inflection import {name}\n\n\ndef test_{name}() -> None:\n"
        f"    # @test {task} @covers AC-{task[-1]}-1\n    assert {name}({given!r}) == {result!r}\n"
    )
    command = f"git show HEAD:{SOURCE} >{SOURCE} && printf %s {shlex.quote(function)} >>{SOURCE}"
    if (task, attempt) == ("REQ-2", 1):
        command += f" && {BREAK_ORDINALS}"
    return [write_call("opencode", f"{worktree}/test_{name}.py", test), shell_call("opencode", command)]


def checkout_of(project):
    files = {
        str(path.relative_to(project)): path.read_bytes().hex()
        for path in project.rglob("*")
        if path.is_file() and ".git" not in path.parts
    }
    asked = ["symbolic-ref HEAD", "rev-parse HEAD", "ls-files --stage", "stash list", "status --short"]
    return files, [git(project, *command.split()) for command in asked]


def three_tasks(folder):
    with tarfile.open(PROJECTS / "inflection-0.5.1.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    project = make_repo(folder / "inflection-0.5.1", {})
    with ModelServer(model("opencode", add_function)) as server:
        wishes = [f"{name}({given!r}) is {result!r}." for name, _, given, result in ADDITIONS.values()]
        toml = settings("opencode", server.url) + "[gates.lint]\nenabled = false\n"  # its flake8 is not installed
        toml += '[roles.tester]\nagent = "api"\n[roles.reviewer]\nagent = "api"\n'
        commit(project, {"gatewright.toml": toml, "specification.yaml": specification(wishes)})
        write(project, {"README.rst": "Staged.\n"})
        git(project, "add", "README.rst")
        write(project, {"README.rst": "Staged, then edited.\n", SOURCE: "half an edit(", "notes.txt": "Untracked.\n"})
        before = checkout_of(project)
        status = build(project)
    assert checkout_of(project) == before
    return status, [request.prompt for request in server.requests if request.role == "coder" and request.turn == 0]


def test_three_dependent_requirements_land_on_a_real_project(tmp_path):
    status, coder_prompts = isolated(three_tasks, tmp_path)

    project, branch = tmp_path / "inflection-0.5.1", status["branch"]
    assert states(status) == ["completed"] * 3
    landed = git(project, "log", "--reverse", "--format=%s", f"main..{branch}").splitlines()
    assert [re.search(r"REQ-\d", subject)[0] for subject in landed] == list(ADDITIONS)
    assert git(project, "diff", "--name-only", "main", branch).split() == sorted(
        [SOURCE, *(f"test_{name}.py" for name, *_ in ADDITIONS.values())]
    )
    # The project's own tests stopped the first try at REQ-2.
    assert ["test_ordinal" in prompt for prompt in coder_prompts] == [False, False, True, False]
    assert "nth" not in git(project, "diff", "main", branch)
