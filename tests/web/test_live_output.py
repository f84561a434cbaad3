import time

import pytest

from gatewright.domain.delphi.review import Seat, Topic
from gatewright.domain.settings.schema import Settings
from gatewright.domain.sprint.briefing import Briefing
from gatewright.domain.sprint.events import Work
from gatewright.domain.sprint.steps import Ask
from gatewright.engine.sprint import live_output
from gatewright.engine.sprint.places import Places
from gatewright.engine.steps.context import StepContext
from gatewright.repo.git import Repo
from gatewright.store.blobs import Blobs
from support.repos import make_repo

KEY = "-".join(["sk", "live", "4f9a1c7e2b8d", "0365"])


@pytest.fixture
def context(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", KEY)
    repo = Repo.find(make_repo(tmp_path, {"README.md": "# A project\n"}))
    repo.state_dir.mkdir(exist_ok=True)
    return StepContext(Places(repo, "s"), Settings(), Blobs(repo.state_dir))


def ask(**fields):
    return Ask(role="coder", agent="a", attempt=1, timeout=1, work=Work("", "", ""), briefing=Briefing(), **fields)


def heard(context, since=0):
    return {speaker.role: said for speaker, said in live_output.speaking(context.repo.state_dir, since)}


def test_only_the_end_is_kept_and_only_while_the_agent_speaks(context):
    with live_output.published(context, ask(task="REQ-1")) as (say, _):
        for number in range(20_000):
            say(f"line {number}\n")
        assert heard(context)["coder"].endswith("line 19998\nline 19999\n")
        assert sum(path.stat().st_size for path in context.repo.state_dir.rglob("*")) < 3 * live_output.KEPT_BYTES
        assert heard(context, since=time.time() + 1) == {}
    assert heard(context) == {}


def test_neither_a_secret_in_pieces_nor_the_words_of_an_expert_reach_a_file(context):
    seat = Seat(Topic("design", "x"), 0, 1, "A")
    with (
        live_output.published(context, ask(task="REQ-1")) as (coder, errors),
        live_output.published(context, ask(seat=seat)) as (expert, _),
    ):
        for character in f"The key is {KEY} here.\n":
            coder(character)
            errors("\n")
        expert("I would reject it.\n")
        said = {role: text.replace("\n", "") for role, text in heard(context).items()}
        assert said == {"coder": "The key is [redacted] here.", "expert A, round 1": ""}


def test_a_secret_of_several_words_is_not_shown_word_by_word(context, monkeypatch):
    monkeypatch.setenv("VAULT_PASSPHRASE", "amber otter lamp nine")
    with live_output.published(context, ask(task="REQ-1")) as (say, _):
        for piece in ("It is amber ", "otter ", "lamp ", "nine, not amber ", "fox.\n"):
            say(piece)
        assert heard(context)["coder"] == "It is [redacted], not amber fox.\n"
