"""`gatewright status`."""

import click

from gatewright.cli import options
from gatewright.cli.status_json import status_of
from gatewright.cli.terminal import say, say_json, width
from gatewright.domain.rules.answers import Answer, needs_the_person, open_answers
from gatewright.domain.sprint.phases import Phase
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.text import one_line
from gatewright.engine.sprint.history import others_with_pull_requests, places_of, read_sprint
from gatewright.engine.views import hints
from gatewright.engine.views import status as view
from gatewright.repo.git import Repo
from gatewright.store.log import Log

_NO_SPRINT = "There is no sprint here yet. Start one with `gatewright run`."


@click.command()
@click.argument("sprint_id", metavar="[SPRINT]", required=False)
@click.option("--all", "every", is_flag=True, help="List every sprint of this repository.")
@options.as_json
def status(sprint_id: str | None, every: bool, as_json: bool) -> None:
    """Show where the latest sprint stands, or the one named."""
    repo = options.here()
    if every:
        _history(repo, as_json)
    elif as_json:
        say_json(status_of(repo, sprint_id))
    elif sprint := read_sprint(repo, sprint_id):
        _show(repo, sprint)
    else:
        say(_NO_SPRINT)


def _show(repo: Repo, sprint: Sprint) -> None:
    places = places_of(repo, sprint)
    if sprint.phase is Phase.UAT and Answer.ACCEPT in open_answers(sprint):
        from gatewright.engine.views.account import terminal as account

        say([*account.lines(places, sprint, width()), "\nTask Board", *view.board(sprint), ""])
        say([view.heading(sprint), "", *hints.lines(sprint)])
    else:
        say(view.lines(places, sprint))
    for other in others_with_pull_requests(repo, sprint):
        needs = ", and needs you" if needs_the_person(other) else ""
        say(f"\nSprint {other.id} has a pull request{needs}: see `gatewright status {other.id}`.")


def _history(repo: Repo, as_json: bool) -> None:
    sprints = [sprint for name in Log(repo.state_dir).sprints() if (sprint := read_sprint(repo, name))]
    if as_json:
        say_json([view.as_dict(places_of(repo, sprint), sprint) for sprint in sprints])
        return
    for sprint in sprints:
        about = sprint.start.request or next((task.requirement.title for task in sprint.tasks.values()), "")
        done = f"{len(sprint.completed())}/{len(sprint.tasks)} tasks"
        say(f"{sprint.id}  {sprint.standing:11}  {done}  {view.spent(sprint)}  {one_line(about, 60)}")
    if not sprints:
        say(_NO_SPRINT)
