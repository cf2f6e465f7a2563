"""The ways in which a job's function stops early."""

import logging

from texsense.errors import TexsenseError
from texsense.runtime.failures import StoreFailure, explain_failure, is_outage

logger = logging.getLogger(__name__)


class JobCancelled(Exception):
    pass


class Interrupted(BaseException):
    """The job will go on later or elsewhere. DBOS would record an Exception as its outcome."""


def interruption(error: BaseException) -> Interrupted:
    if isinstance(error, StoreFailure):  # a database's outage is logged by the heartbeat
        logger.warning("A job waits for the file store. %s", error)
    return Interrupted()


def will_resume(error: BaseException) -> bool:
    return isinstance(error, Interrupted) or is_outage(error)


def explained(error: Exception) -> TexsenseError:
    if known := explain_failure(error):
        return known
    if isinstance(error, TexsenseError):
        return error
    if isinstance(error, OSError):
        return TexsenseError(f"{error}.", mend="Mend that, then start the job again.")
    logger.error("A job failed", exc_info=error)
    return TexsenseError(f"The job hit a fault in Texsense: {error!r}.", mend="The log has more.")
