from texsense.errors import TooLarge

MEGABYTE = 1024 * 1024
MAX_FILE_MB = 256
MAX_UNPACKED_MB = 1024
MAX_ROWS = 2_000_000
MAX_COLUMNS = 50_000
MAX_CELLS = 40_000_000
MAX_ANSWERS = 2_000_000


def check_limit(amount: float, limit: int, unit: str) -> None:
    if amount > limit:
        raise TooLarge(
            f"The file is over the limit of {limit:,} {unit}.",
            field="file",
            mend="Split it, and import the parts with the same --study.",
        )
