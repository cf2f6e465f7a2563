from texsense.errors import BadInput

MAX_SIDE = 16384
MAX_PIXELS = MAX_SIDE**2


class UnreadableImage(BadInput):
    pass


def over_the_limit() -> UnreadableImage:
    return UnreadableImage(
        f"The image is over the pixel limit of {MAX_PIXELS:,} ({MAX_SIDE} x {MAX_SIDE}).",
        field="file",
        mend="Scale it down or crop it.",
    )


def damaged(file_format: str) -> UnreadableImage:
    return UnreadableImage(
        f"The {file_format.upper()} file is truncated or damaged.",
        field="file",
        mend="Copy or export it again.",
    )


def unsupported(kind: str, mend: str = "Save it as an RGB PNG or TIFF.") -> UnreadableImage:
    return UnreadableImage(f"{kind} is an unsupported format.", field="file", mend=mend)
