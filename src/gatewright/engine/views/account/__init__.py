"""The one account of a sprint, from which a person decides. The terminal, the page and the reports only show it."""
