"""An ACP agent that follows a script, for what real agents do too seldom to test with them.

python scripted_acp_agent.py SCRIPT.json. What it hears goes to SCRIPT.heard.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

script_file = Path(sys.argv[1])
script = json.loads(script_file.read_text())


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def hear():
    line = sys.stdin.readline() or sys.exit()
    with script_file.with_suffix(".heard").open("a") as heard:
        heard.write(line)
    return json.loads(line)


def leave_a_child():
    child = subprocess.Popen(["sleep", "600"], start_new_session=True)
    script_file.with_suffix(".child").write_text(str(child.pid))


def ask(method, params):
    send(id="asked", method=method, params=params)
    hear()


def flood(stream):
    while True:
        getattr(sys, stream).buffer.write(b"y" * 2**20)


def garbled(text):
    update = {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}}
    line = json.dumps({"jsonrpc": "2.0", "method": "session/update", "params": {"sessionId": "s", "update": update}})
    sys.stdout.buffer.write(b"\xff\xfe\n{\x80\n" + line.encode().replace(b"?", b"\xe9") + b"\n")


STEPS = {
    "flood": flood,
    "garbled": garbled,
    "update": lambda update: send(method="session/update", params={"sessionId": "s", "update": update}),
    "ask": ask,
    "stdout": lambda text: print(text, flush=True),
    "stderr": lambda text: print(text, file=sys.stderr, flush=True),
    "child": leave_a_child,
    "hang": lambda: time.sleep(600),
    "exit": sys.exit,
}

while request := hear():
    reply = {"result": {"protocolVersion": 1, "sessionId": "s", "stopReason": "end_turn"}}
    for name, *arguments in (script.get(request["method"]) or [[]]).pop(0):
        if name in STEPS:
            STEPS[name](*arguments)
        else:
            reply = {name: reply.get(name, {}) | arguments[0]}
    if "id" in request:
        send(id=request["id"], **reply)
