import json
from functools import partial

import pytest

from gatewright.agents.call import AgentFailed, Call
from gatewright.agents.model import tool_loop
from gatewright.agents.model.file_blocks import split_reply
from gatewright.agents.registry import ask_agent
from gatewright.domain.settings.agents import AgentSettings
from support.model_server import Failure, ModelServer, Reply
from support.repos import commit, git, write

DONE = "## Verdict\nDONE"


def work(project, *replies, settings=None, **call):
    """Returns the answer and the model's requests. The last reply is given again as often as needed."""
    call = {"prompt": "Change calc.py.", "role": "coder", "may_change": lambda path: path != "README.md", **call}
    with ModelServer(lambda request: replies[min(len(server.requests), len(replies)) - 1]) as server:
        agent = partial(ask_agent, "mine", AgentSettings(model="m", base_url=server.url, **(settings or {})))
        return agent(Call(folder=project, **call)), server.requests


def results_of(project, *calls, **options):
    return work(project, Reply(calls=list(calls)), DONE, **options)[1][-1].results


def work_in_text(project, *replies, **call):
    return work(project, *replies, settings={"tools": False}, **call)


def test_the_coder_uses_every_tool(project):
    calls = [
        ("write_file", {"path": "lib/new.py", "content": "ONE = 1\nTWO = 2\nTHREE = 3\n"}),
        ("list_files", {"path": "lib"}),
        ("read_file", {"path": "lib/new.py", "first_line": "2", "line_count": 1}),
        ("search", {"pattern": "TWO|def add"}),
        ("edit_file", {"path": str(project / "calc.py"), "old_text": "a + b", "new_text": "a * b"}),
        ("run_command", {"command": "python -B -c 'import calc; print(calc.add(3, 4))'; exit 3"}),
        ("delete_file", {"path": "lib/new.py"}),
    ]
    answer, requests = work(project, Reply("Let me see.", calls), DONE)

    _, listed, read, found, _, ran, _ = requests[1].results
    assert listed == "lib/new.py"
    assert read == "TWO = 2\n[The file has 3 lines. Go on with first_line=3.]"
    assert found == "calc.py:1:def add(a, b):\nlib/new.py:2:TWO = 2\n"
    assert ran == "12\n\nExit status 3."
    assert git(project, "status", "--short") == " M calc.py"
    assert (answer.reply, answer.usage.tokens) == (DONE, 240)


def test_the_tools_stay_inside_the_folder_and_the_role(project, tmp_path):
    write(tmp_path, {"outside/private.txt": "private"})
    (project / "out").symlink_to(tmp_path / "outside")
    (project / "alias.py").symlink_to("README.md")
    commit(project, {".env": "WORD=private"})
    unreadable = ["../outside/private.txt", str(tmp_path / "outside/private.txt"), "out/private.txt", ".git/config"]
    unwritable = [*unreadable, "README.md", "alias.py", "lib/../README.md", "lib/.GIT/config", "a\0b"]
    calls = [(tool, {"path": path, "pattern": "."}) for tool in ("read_file", "search") for path in unreadable]
    calls += [(tool, {"path": path, "content": "x"}) for tool in ("write_file", "delete_file") for path in unwritable]

    results = results_of(project, *calls, ("read_file", {"path": ".env"}))

    assert [result[:6] for result in results] == ["Error:"] * (len(calls) + 1)
    assert git(project, "status", "--short") == ""
    assert (tmp_path / "outside/private.txt").read_text() == "private"


def test_a_role_that_may_change_nothing_can_only_read(project):
    _, requests = work(project, Reply(calls=[("run_command", {"command": "touch x"})]), DONE, may_change=None)
    assert list(requests[0].tools) == ["list_files", "read_file", "search"]
    assert "no such tool" in requests[1].results[0]


def test_keys_reach_neither_a_command_nor_the_model(project, monkeypatch):
    monkeypatch.setenv("MINE", "key-of-this-agent")
    monkeypatch.setenv("OTHER_TOKEN", "key-of-another")
    write(project, {"notes.txt": "key-of-this-agent"})
    calls = [("run_command", {"command": "echo [$MINE$OTHER_TOKEN] $TOOL"}), ("read_file", {"path": "notes.txt"})]
    results = results_of(project, *calls, settings={"api_key_env": "MINE"}, env={"TOOL": "given"})
    assert results == ["[] given\n\nExit status 0.", "[redacted]"]


def test_a_wrong_call_is_explained_to_the_model(project):
    write(project, {"logo.png": b"\xff\xfe\x00"})
    wrong = {
        "not a JSON object": ("write_file", '{"path": "a.py", "cont'),
        "content must be given": ("write_file", {"path": "a.py"}),
        "Expected `str`": ("read_file", {"path": ["a.py"]}),
        "no file": ("read_file", {"path": "a.py"}),
        "not UTF-8": ("read_file", {"path": "logo.png"}),
        "occurs 2 times": ("edit_file", {"path": "calc.py", "old_text": "b", "new_text": "c"}),
    }
    _, (_, request) = work(project, Reply(calls=list(wrong.values())), DONE)
    assert all(said in result for said, result in zip(wrong, request.results, strict=True)), request.results
    assert json.loads(request.messages[2]["tool_calls"][0]["function"]["arguments"]) == {}


def test_an_edit_keeps_the_byte_order_mark_and_line_ends(project):
    write(project, {"old.py": b"\xef\xbb\xbfa = 1\r\nb = 2\r\n"})
    results_of(project, ("edit_file", {"path": "old.py", "old_text": "1\nb", "new_text": "3\nc"}))
    assert (project / "old.py").read_bytes() == b"\xef\xbb\xbfa = 3\r\nc = 2\r\n"


def test_reasoning_and_signatures_go_back_to_the_provider(project):
    signature = {"extra_content": {"google": {"thought_signature": "signed"}}}
    first = Reply("<think>Hm.</think>", [("list_files", {}, signature)], fields={"reasoning_content": "Look first."})
    sent = work(project, first, DONE)[1][1].messages[2]
    assert (sent["content"], sent["reasoning_content"]) == ("<think>Hm.</think>", "Look first.")
    assert sent["tool_calls"][0]["extra_content"] == signature["extra_content"]


def test_a_long_conversation_keeps_to_the_context_window(project):
    noisy = [Reply(calls=[("run_command", {"command": "seq 100000"})])] * 10
    _, requests = work(project, *noisy, DONE, settings={"context_tokens": 4000})
    assert max(len(json.dumps(request.messages)) for request in requests) <= 12_000
    assert "100000" in requests[-1].results[-1]


def test_a_model_that_never_finishes_is_stopped(project, monkeypatch):
    monkeypatch.setattr(tool_loop, "MAX_TURNS", 3)
    with pytest.raises(AgentFailed, match="after 3 turns") as raised:
        work(project, Reply(calls=[("list_files", {})]))
    assert raised.value.usage.tokens == 360


def test_a_server_that_refuses_tools_gets_whole_files(project):
    refusal = Failure(400, "smollm2 does not support tools")
    files = "FILE: calc.py\n```python\nZERO = 0\n```\nDELETE: .gitignore"
    answer, requests = work(project, refusal, files, DONE)
    assert not requests[1].tools
    assert "FILE: calc.py\n```py\ndef add" in requests[1].prompt
    assert (project / "calc.py").read_text() == "ZERO = 0\n"
    assert git(project, "status", "--short") == " D .gitignore\n M calc.py"
    assert answer.reply == DONE


def test_the_form_of_the_report_is_held_back_until_the_files_are_written(project):
    prompt = "Change calc.py.\n\n## Your reply\nUse these sections."
    answer, (first, second) = work_in_text(project, "calc.py\n```\nx = 1\n```", DONE, prompt=prompt)
    assert "Use these sections." not in first.prompt
    assert second.said_by("user")[-1].startswith("Changed: calc.py.\n\n## Your reply")
    assert answer.reply == DONE


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ("FILE: README.md\n```\nNew\n```", "may not change README.md"),
        ("FILE: ../escape.py\n```\nx = 1\n```", "outside the project"),
        ("FILE: calc.py\n```python\n# ... rest of the code ...\nx = 1\n```", "not whole"),
        ("FILE: calc.py\n```python\ndef add(a,", "not whole"),
        ("```python\nx = 1\n```", "No file has changed"),
        (DONE, "No file has changed"),
    ],
)
def test_what_cannot_be_saved_is_asked_for_again(project, reply, said):
    answer, requests = work_in_text(project, reply, "## Verdict\nBLOCKED")
    assert said in requests[1].said_by("user")[-1]
    assert git(project, "status", "--short") == ""
    assert answer.reply == "## Verdict\nBLOCKED"


def test_in_a_large_project_other_files_are_shown_on_request_and_never_replaced_unseen(project):
    commit(project, {f"lib/part{number}.py": f"NUMBER = {number}\n" for number in range(20)})
    _, requests = work_in_text(project, "READ: lib/part3.py", "FILE: lib/part4.py\n```\nx = 1\n```", "Verdict: BLOCKED")
    first, second, third = requests[2].said_by("user")[-3:]
    assert "def add" in first and "NUMBER" not in first
    assert "NUMBER = 3" in second and "NUMBER = 4" in third
    assert git(project, "status", "--short") == ""


def test_the_fences_of_a_role_that_may_change_nothing_are_its_reply(project):
    plan = "FILE: specification.yaml\n```yaml\nrequirements: []\n```"
    assert work_in_text(project, plan, role="planner", may_change=None)[0].reply == plan


@pytest.mark.parametrize(
    "reply",
    [
        "FILE: src/a.py\n```python\nx = 1\n```",
        "**File:** `src/a.py`\r\n\r\n```\r\nx = 1\r\n```",
        "### src/a.py\n~~~python\nx = 1\n~~~",
        "1. **./src/a.py** (updated):\n   ```python\n   x = 1\n   ```",
        "Here is the new `src/a.py`, as asked:\n```python\nx = 1\n```",
        "```python:src/a.py\nx = 1\n```",
        '```python title="src/a.py"\nx = 1\n```',
        "This is what b.py imports:\n```python\n# src/a.py\nx = 1\n```",
        "```\nFILE: src/a.py\nx = 1\n```",
        "```markdown\nFILE: src/a.py\n```python\nx = 1\n```\n```",
    ],
)
def test_a_file_is_found_however_it_is_labelled(reply):
    prose, (block,) = split_reply(f"{reply}\n{DONE}")
    assert (block.path, block.content, block.closed) == ("src/a.py", "x = 1\n", True)
    assert prose.endswith(DONE) and "x = 1" not in prose


@pytest.mark.parametrize(
    "reply",
    [
        "I ran `tests/test_a.py`:\n```\n3 passed\n```",
        "- tests/test_a.py\n```bash\npytest\n```",
        "- a.py\n## Verification\n```python\nassert True\n```",
        "src/a.py\n```diff\n-x = 1\n+x = 2\n```",
    ],
)
def test_output_under_a_files_name_is_not_that_file(reply):
    prose, (block,) = split_reply(reply)
    assert (prose, block.path) == (reply, None)


def test_a_file_may_hold_fences_of_its_own():
    content = "# Use\n```sh\nmake\n```\nDone.\n"
    assert split_reply(f"FILE: docs/my notes.md\n```markdown\n{content}```")[1][0].content == content
