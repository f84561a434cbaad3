"""A project whose remote is on a stand-in forge."""

from support.forges.service import HOME
from support.repos import commit, git
from support.sprints import Project


class Hosted(Project):
    def open_request(self, expect=0):
        self.to_uat()
        return self("accept", "--ship", "pr", expect=expect)

    def push_as_colleague(self, branch, files, *first, project=HOME):
        """`first` is a git command to run before, which may rewrite the branch."""
        clone = self.home / f"clone-{next(self.forge.ids)}"
        git(self.home, "clone", "-q", "--branch", branch, self.forge.folder(project), clone)
        if first:
            git(clone, *first)
        if files:
            commit(clone, files)
        self.forge.git("fetch", "-q", clone, f"+{branch}:{branch}", project=project)
        return git(clone, "rev-parse", "HEAD")
