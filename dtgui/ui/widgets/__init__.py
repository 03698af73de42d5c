"""Parts that several panes share.

Read `layouts`, `controls`, `dialogs` and `panel`, then `cells` and the `listing` that shows
them, then `charts`.
"""
