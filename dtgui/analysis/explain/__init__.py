"""Questions about a finished tree: why a split won, what changed, and how to overrule it."""
