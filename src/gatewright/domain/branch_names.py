"""Names that git's side shares with the sprint's. They stand apart, so that `check` need not import a sprint."""

BRANCH_PREFIX = "gatewright/"
DETACHED = "HEAD"  # the target of a sprint that started from a checkout on no branch
