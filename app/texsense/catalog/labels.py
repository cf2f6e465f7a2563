import unicodedata


def label_for(path: str, depth: int) -> str | None:
    """The name of the subfolder at `depth`, or of the deepest that the file is in."""
    subfolders = path.split("/")[:-1][:depth]
    return unicodedata.normalize("NFC", subfolders[-1]) if subfolders else None
