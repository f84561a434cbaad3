from gatewright.engine.sprint.places import Places
from gatewright.repo.git import Repo
from support.apps import serve
from support.repos import write
from support.sprints import Project


def test_a_command_runs_on_the_result_with_services_and_edits_and_leaves_nothing_to_ship(tmp_path):
    services = f'[environment]\nup = "touch {tmp_path}/up"\ndown = "rm {tmp_path}/up"\nreadable = ["{tmp_path}/up"]\n'
    project = Project(tmp_path, settings=services)
    project("try", "true", expect=2)
    project.to_uat()
    worktree = Places(Repo.find(project.top), project.status()["id"]).worktree

    done = project("try", f"test -e {tmp_path}/up && cat REQ-1.txt && touch made.txt && exit 7", expect=7)

    assert done.stdout == "REQ-1\n" and not (tmp_path / "up").exists()
    assert not list(worktree.glob("made.txt"))
    write(worktree, {"REQ-1.txt": "by hand\n"})
    assert project("try", "cat", "-n", "REQ-1.txt").stdout.split() == ["1", "by", "hand"]
    assert "[app]" in project("try", expect=2).stderr
    for port in serve(lambda *_: b""):
        app = f'[app]\nstart = "true"\nurl = "http://localhost:{port}"\n'
        write(project.top, {"gatewright.toml": project.settings(app)})
        assert str(port) in project("try", expect=2).stderr
