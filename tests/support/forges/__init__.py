"""Stand-ins for the APIs of GitHub and GitLab, on loopback, for the real `gh` and `glab`."""

from .github import GitHub
from .gitlab import GitLab

FORGES = {"gh": GitHub, "glab": GitLab}
