"""The one exception that users are meant to read."""


class InputError(Exception):
    """Something the user can put right. The message is one sentence with the cause and the remedy."""
