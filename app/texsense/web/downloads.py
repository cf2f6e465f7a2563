from urllib.parse import quote


def attachment(filename: str) -> dict[str, str]:
    """Headers that save a response under any name, per RFC 6266."""
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(filename, safe='')}"}
