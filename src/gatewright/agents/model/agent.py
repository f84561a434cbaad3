"""A model as an agent."""

from gatewright.agents.call import AgentError, Answer, Call
from gatewright.agents.model.api import ToolsRefused
from gatewright.agents.model.chat import Chat
from gatewright.agents.model.text_loop import work_in_text
from gatewright.agents.model.tool_loop import work_with_tools
from gatewright.agents.model.workspace import Workspace
from gatewright.agents.spend import priced
from gatewright.domain.settings.agents import AgentSettings
from gatewright.domain.sprint.roles import EXPERT
from gatewright.domain.text import one_line


def ask(settings: AgentSettings, call: Call) -> Answer:
    chat = Chat(settings, call)
    try:
        reply = _work(settings, chat, call)
    except AgentError as error:
        error.usage = priced(chat.usage, settings)
        error.met_images = bool(call.images) and not error.usage.tokens
        raise
    return Answer(reply, priced(chat.usage, settings), chat.model)


def _work(settings: AgentSettings, chat: Chat, call: Call) -> str:
    if call.role == EXPERT:
        return chat.say(call.prompt)
    workspace = Workspace(call, chat.deadline, chat.secrets)
    if settings.tools:
        try:
            return work_with_tools(chat, call, workspace)
        except ToolsRefused as refusal:
            call.on_remark(f"works without tools, and so runs no command: it {one_line(str(refusal), 300)}")
            chat.messages.clear()
    return work_in_text(chat, call, workspace)
