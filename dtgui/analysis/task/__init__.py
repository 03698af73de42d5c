"""What is predicted. Each kind of target is one `Task`, and nothing else asks which kind it has.

Read `base` first, then `classification` and `regression`. `class_scores` judges a classification,
`measures` names and formats the scores, and `registry` finds a task by its name.
"""
