import json
import sys
from pathlib import Path

import pytest

from gatewright.agents import images
from gatewright.agents.call import AgentFailed, Call, NeedsPerson
from gatewright.domain.settings.agents import AgentSettings
from gatewright.repo.pictures import image_of
from support.images import png
from support.model_server import Failure, ModelServer

IMAGE = image_of(png())


def review(project, remarks, **settings):
    call = Call(
        prompt="Look.", folder=project, role="reviewer", images=(("/, after", IMAGE),), on_remark=remarks.append
    )
    return images.ask("mine", AgentSettings(**settings), call)


def has_image(request):
    return IMAGE.data_url in json.dumps(request.body)


@pytest.mark.parametrize(
    "refusal",
    [None, Failure(400, "content must be a string"), Failure(404, "No endpoints found that support image input")],
)
def test_a_model_gets_the_images_unless_it_refuses_them(project, refusal):
    remarks = []
    with ModelServer(lambda request: (has_image(request) and refusal) or "Seen.") as server:
        assert review(project, remarks, model="any", base_url=server.url).reply == "Seen."
    assert [has_image(each) for each in server.requests] == ([True, False] if refusal else [True])
    assert bool(remarks) == bool(refusal)


def test_a_refused_key_is_not_blamed_on_the_images(project):
    with ModelServer(lambda request: Failure(401)) as server, pytest.raises(NeedsPerson):
        review(project, [], model="any", base_url=server.url)
    assert len(server.requests) == 1


def test_a_command_that_fails_is_not_run_again(project):
    with pytest.raises(AgentFailed):
        review(project, [], command=("sh", "-c", "echo ran >>runs; echo no such image; exit 1"))
    assert (project / "runs").read_text() == "ran\n"


WORK = ["update", {"sessionUpdate": "tool_call", "toolCallId": "1"}]


@pytest.mark.parametrize(("takes_them", "work", "sent"), [(True, [], [1, 0]), (True, [WORK], [1]), (False, [], [0])])
def test_an_acp_agent_is_asked_again_only_if_it_got_images_and_did_no_work(project, takes_them, work, sent):
    script = project.parent / "script.json"
    greeting = {"agentCapabilities": {"promptCapabilities": {"image": takes_them}}}
    turn = [*work, ["error", {"code": -32603, "message": "Bad request"}]]
    script.write_text(json.dumps({"initialize": [[["result", greeting]]], "session/prompt": [turn]}))

    agent = (sys.executable, "-I", str(Path(__file__).with_name("scripted_acp_agent.py")), str(script))
    with pytest.raises(AgentFailed):
        review(project, [], acp=agent)

    heard = map(json.loads, script.with_suffix(".heard").read_text().splitlines())
    prompts = [each["params"]["prompt"] for each in heard if each["method"] == "session/prompt"]
    assert [sum(part.get("data") == IMAGE.base64 for part in prompt) for prompt in prompts] == sent
