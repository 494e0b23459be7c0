"""What to ask: the worker model, questions, their accuracy, pay rules and wording."""
