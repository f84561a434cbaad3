"""A command agent that plays turns from a file. Only a model's words and edits are scripted.

The file maps "role:task", "role:task:agent", "role::agent" or "role" to a list of turns, of which the last repeats.
A turn may hold `files` to write, what to say `first`, `sh` to run, an `exit` code, and a whole `reply` or else the
usual one with another `verdict`, what each section `says`, and `more` text after it.
"""

# It starts thousands of times, and importing `pathlib` and `subprocess` would be half of each.
# ruff: noqa: PTH103, PTH108, PTH109, PTH110, PTH120, PTH123
import json
import os
import sys

REPLIES = {
    "brainstormer": ("BRIEF", "Brief"),
    "architect": ("RECOMMENDED DIRECTION", "Trade-offs", "Implementation Brief", "Risks"),
    "scout": ("", "Files", "Patterns", "Open Questions"),
    "auditor": ("PASS", "Gaps Found", "Missing Gates"),
    "coder": ("DONE", "Files", "Verification", "Review"),
    "ui-coder": ("DONE", "Files", "Visual Behavior", "Review"),
    "sec-coder": ("DONE", "Security Analysis", "Attack Surface", "Review"),
    "ops-coder": ("DONE", "Files", "Validation", "Review"),
    "tester": ("PASS", "Test Files", "Coverage", "Findings"),
    "reviewer": ("OKAY", "Findings", "Verification"),
    "docmaster": ("DONE", "Changed Paths"),
}


def reply_of(role, verdict=None, says="Nothing."):
    if role == "expert":
        return json.dumps({"verdict": verdict or "APPROVED", "issues": []})
    usual, *sections = REPLIES[role]
    head = f"## Verdict\n{verdict or usual}\n" if usual else ""
    return head + "".join(f"## {name}\n{says}\n" for name in sections)


def usual_files(role, task):
    if role == "docmaster":
        return {f"docs/{task}.md": f"About {task}.\n"}
    return {f"{task}.txt": f"{task}\n"} if role.endswith("coder") else {}


def put(name, text):
    os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
    if text is None:
        os.unlink(name)
        return
    with open(name, "w") as file:
        file.write(text)


def main(folder, agent):
    role, task = os.environ["GATEWRIGHT_ROLE"], os.environ.get("GATEWRIGHT_TASK", "")
    with open(f"{folder}/script.json") as file:
        script = json.load(file)
    key = next((k for k in (f"{role}:{task}:{agent}", f"{role}:{task}", f"{role}::{agent}", role) if k in script), None)
    earlier, log = 0, f"{folder}/calls.jsonl"
    if os.path.exists(log):
        with open(log) as file:
            earlier = sum(json.loads(line)["key"] == key for line in file)
    turn = script[key][min(earlier, len(script[key]) - 1)] if key else {}
    call = {"key": key, "role": role, "task": task, "agent": agent, "prompt": sys.stdin.read(), "cwd": os.getcwd()}
    with open(log, "ab", buffering=0) as file:
        file.write(json.dumps({**call, "attempt": int(os.environ["GATEWRIGHT_ATTEMPT"])}).encode() + b"\n")
    for name, text in turn.get("files", usual_files(role, task)).items():
        put(name, text)
    print(turn.get("first", ""), end="", flush=True)
    if "sh" in turn:
        import subprocess

        subprocess.run(turn["sh"], shell=True, check=True, stdout=sys.stderr)
    reply = turn["reply"] if "reply" in turn else reply_of(role, turn.get("verdict"), turn.get("says", "Nothing."))
    print(reply + turn.get("more", ""))
    sys.exit(turn.get("exit", 0))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
