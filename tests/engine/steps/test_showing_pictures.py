import base64

from gatewright.domain.pictures import one_by_one
from gatewright.engine.sprint.history import places_of, read_sprint
from gatewright.engine.views.account.drawing_up import account_of
from gatewright.repo import pictures
from gatewright.repo.git import Repo
from support.images import png
from support.repos import need, write
from support.sprints import Project, req


def saving(*paths):
    """A command that writes another image to each."""
    encoded = ((path, base64.b64encode(png(shade)).decode()) for shade, path in enumerate(paths, 1))
    return "; ".join(
        f"""mkdir -p "$(dirname '{path}')"; echo {data} | base64 -d > '{path}'""" for path, data in encoded
    )


def shown(project):
    repo = Repo.find(project.top)
    sprint = read_sprint(repo)
    account = account_of(places_of(repo, sprint), sprint)
    every = (*one_by_one(account.screenshots), *account.pictures)
    return {each.caption.split(",")[0]: pictures.read(repo, each.hash) for each in every}


def test_named_images_reach_the_reviewer_and_the_person_and_land_only_as_work(tmp_path):
    write(tmp_path, {"private.png": png(99)})
    made = saving("dark mode.png", "shots/phone.png", "art/logo.png", "public/icon.png", "ignored/a.png")
    coder = {
        "files": {"page.txt": "See art/logo.png\n"},
        "sh": f"{made}; ln -s {tmp_path}/private.png ignored/link.png",
        "says": "See `dark mode.png`, ![phone](shots/phone.png), art/logo.png, public/icon.png and ignored/a.png. "
        f"Also ignored/link.png, {tmp_path}/private.png and missing.png.",
    }
    reviewer = {"sh": f"cp -r .sprint-state/pictures {tmp_path}/seen", "says": ".sprint-state/pictures/given-1.png"}
    tester = {"sh": "test ! -e .sprint-state/pictures/given-1.png"}
    script = {"ui-coder": [coder], "tester": [tester], "reviewer": [reviewer]}
    project = Project(tmp_path, req(1, type="ui"), script=script, files={".gitignore": "ignored/\n"})

    project.build()

    names = ("dark mode.png", "phone.png", "logo.png", "icon.png", "a.png")
    assert {name: image.data for name, image in shown(project).items()} == {
        name: png(shade) for shade, name in enumerate(names, 1)
    }
    assert {file.read_bytes() for file in (tmp_path / "seen").iterdir()} == {png(shade) for shade in range(1, 6)}
    assert [path for path in project.files() if path.endswith(".png")] == ["art/logo.png", "public/icon.png"]
    assert project.roles() == ["ui-coder", "tester", "reviewer"]


class Sandboxed(Project):
    @property
    def reach(self):
        return f'sandbox = "required"\nwritable = ["{self.home}/calls.jsonl"]\n'


def test_an_image_in_the_sandboxs_own_tmp_is_taken(tmp_path):
    need("bwrap")
    write(tmp_path, {"calls.jsonl": ""})
    script = {"reviewer": [{"sh": saving("/tmp/seen.png"), "says": "As in file:///tmp/seen.png"}]}
    project = Sandboxed(tmp_path, script=script)

    project.build()

    assert shown(project)["seen.png"].data == png(1)
