"""Makes an ACP agent of a command agent: python acp_wrapper.py COMMAND..."""

import json
import subprocess
import sys

TOKENS, USD = 1500, 0.25  # what each prompt is said to cost


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if request["method"] == "session/prompt":
            prompt = request["params"]["prompt"][0]["text"]
            reply = subprocess.run(sys.argv[1:], input=prompt, stdout=subprocess.PIPE, text=True, check=True).stdout
            update = {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": reply}}
            cost = {"sessionUpdate": "usage_update", "cost": {"amount": USD, "currency": "USD"}}
            for each in (update, cost):
                send(method="session/update", params={"sessionId": "s", "update": each})
        ending = {"stopReason": "end_turn", "usage": {"inputTokens": TOKENS}}
        send(id=request["id"], result={"protocolVersion": 1, "sessionId": "s", **ending})
