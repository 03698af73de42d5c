"""Why a split won, and how to overrule it."""
