"""One session with an agent, from its greeting to its reply."""

import re

from acp import PROTOCOL_VERSION, RequestError
from acp.connection import Connection

from gatewright.agents.acp.permissions import Json
from gatewright.agents.acp.transcript import Transcript, model_option
from gatewright.agents.call import AgentFailed, Call, NeedsPerson
from gatewright.domain.text import suggestion

_NO_CAPABILITIES = {"fs": {"readTextFile": False, "writeTextFile": False}, "terminal": False}
_AFTER_REFUSAL = (
    "{reasons}\nThat is a rule of your role, and asking again will not change it. "
    "Finish what you can without it, then reply in the form that the task asks for."
)
_MOST_TURNS = 3


async def converse(agent: Connection, transcript: Transcript, call: Call, model: str | None) -> None:
    greeting = {"protocolVersion": PROTOCOL_VERSION, "clientCapabilities": _NO_CAPABILITIES}
    greeted = await agent.send_request("initialize", greeting)
    if (version := greeted.get("protocolVersion")) != PROTOCOL_VERSION:  # the protocol asks a client to hang up then
        raise NeedsPerson(f"speaks version {version} of the Agent Client Protocol, and Gatewright {PROTOCOL_VERSION}.")
    transcript.program = (greeted.get("agentInfo") or {}).get("name") or ""
    session = await agent.send_request("session/new", {"cwd": str(call.folder.resolve()), "mcpServers": []})
    transcript.model = await _choose_model(agent, session, model) if model else _current_model(session)
    if transcript.program == "qwen-code":  # it retries a rate limit without end, and without a word
        transcript.retrying = "Its model never answered."
    takes_images = ((greeted.get("agentCapabilities") or {}).get("promptCapabilities") or {}).get("image")
    prompt = [_text(call.prompt)]
    for caption, image in call.images if takes_images else ():
        prompt += [_text(caption), {"type": "image", "mimeType": image.media_type, "data": image.base64}]
    transcript.got_images = len(prompt) > 1
    for _ in range(_MOST_TURNS):
        transcript.refusals.clear()
        request = {"sessionId": session["sessionId"], "prompt": prompt}
        response = await agent.send_request("session/prompt", request)
        transcript.end_turn(response)
        if not transcript.refusals or transcript.has_verdict:
            break
        prompt = [_text(_AFTER_REFUSAL.format(reasons="\n".join(dict.fromkeys(transcript.refusals))))]
    if response["stopReason"] != "end_turn" and not transcript.has_verdict:
        raise AgentFailed(f"stopped before it had finished ({response['stopReason']}).")


def _text(text: str) -> Json:
    return {"type": "text", "text": text.encode(errors="replace").decode()}


def _current_model(session: Json) -> str | None:
    option = model_option(session)
    return option["currentValue"] if option else (session.get("models") or {}).get("currentModelId")


async def _choose_model(agent: Connection, session: Json, wanted: str) -> str:
    """Newer agents offer the model as a configuration option, and older ones have a method for it."""
    if option := model_option(session):
        offered = [one["value"] for group in option["options"] for one in group.get("options", [group])]
        method, params, field = "session/set_config_option", {"configId": option["id"]}, "value"
    else:
        offered = [one["modelId"] for one in (session.get("models") or {}).get("availableModels", [])]
        method, params, field = "session/set_model", {}, "modelId"
    # An agent may put its own name for the provider around the model's: `deepseek/MODEL`, `MODEL(openai)`.
    alike = [name for name in offered if re.search(rf"(^|[/|]){re.escape(wanted)}(\(.*\))?$", name)]
    chosen = alike[0] if len(alike) == 1 and wanted not in offered else wanted
    if chosen == _current_model(session):
        return chosen
    try:
        await agent.send_request(method, {"sessionId": session["sessionId"], **params, field: chosen})
    except RequestError as error:
        fix = suggestion(wanted, offered) if offered else "choose the model in the agent's own settings."
        raise NeedsPerson(f"does not take the model `{wanted}` ({error}).\n  Fix: {fix}") from None
    return chosen
