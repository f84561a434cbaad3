from gatewright.repo.leftovers import is_scratch
from support.repos import make_repo, write


def test_a_throwaway_stays_behind_unless_another_file_names_it(tmp_path):
    throwaways = ["debug_cart.py", "repro.js", "fix.patch", "tmp/out.txt"]
    work = ["debug_panel.py", "debug.py", "shop/debug_cart.py", "patches/left-pad.patch", "tmp/.gitkeep"]
    write(
        make_repo(tmp_path, {"app.py": ""}), dict.fromkeys(throwaways + work, "") | {"app.py": "import debug_panel\n"}
    )
    assert [path for path in throwaways + work if is_scratch(tmp_path, path, {"app.py"})] == throwaways
