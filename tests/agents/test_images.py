import json
import sys
from pathlib import Path

import pytest

from gatewright.agents import images
from gatewright.agents.call import Call, NeedsPerson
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


@pytest.mark.parametrize("takes_them", [True, False])
def test_an_acp_agent_gets_the_images_if_it_says_that_it_takes_them(project, takes_them):
    script = project.parent / "script.json"
    greeting = {"agentCapabilities": {"promptCapabilities": {"image": takes_them}}}
    script.write_text(json.dumps({"initialize": [[["result", greeting]]]}))

    review(project, [], acp=(sys.executable, "-I", str(Path(__file__).with_name("scripted_acp_agent.py")), str(script)))

    heard = map(json.loads, script.with_suffix(".heard").read_text().splitlines())
    [prompt] = [each["params"]["prompt"] for each in heard if each["method"] == "session/prompt"]
    assert [part["data"] for part in prompt if part["type"] == "image"] == [IMAGE.base64] * takes_them
