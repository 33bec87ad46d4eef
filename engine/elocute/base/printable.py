"""Users' text on a terminal."""


def printable(text: str) -> str:
    """Without the control characters through which a prompt could command the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
