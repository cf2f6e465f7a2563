"""What the heading of a column says about it."""

import re
import unicodedata
from enum import Enum


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PEOPLE = (
    "rater participant subject subj sub ppt pp vp observer annotator judge evaluator assessor "
    "panelist respondent worker user"
)
_MARKS = ("", "id", "code", "number", "num", "nr", "no", "name", "initials")


class Role(Enum):
    """Each value lists headings without their punctuation. The earlier wins where two occur."""

    IMAGE = (
        "image imagepath imagefile imagefilename imagename imageurl stimulus stimuluspath "
        "stimulusfile stimulusname stimfile stim stimuli img imgpath imgfile imgname images "
        "texturefile texturename filename filepath file picture photo texture path url imageid "
        "stimulusid textureid item sample material name"
    )
    RATER = " ".join(
        [person + mark for person in _PEOPLE.split() for mark in _MARKS]
        + ["prolificpid prolificid pid participantprivateid responseid runid"]
    )
    GROUP = "group ratergroup observergroup participantgroup subjectgroup"
    ATTRIBUTE = "attribute attributekey dimension property variable feature trait question scale"
    ANSWER = "answer rating response score meanrating mean average value"
    COUNT = "n raters nraters numraters numberofraters ratercount nratings votes count"
    STUDY = "study"
    COLLECTION = "collection"
    EXCLUDED = "excluded"
    REASON = "exclusionreason"
    # The rest come from an export.
    GROUP_NAME = "groupname"
    ATTRIBUTE_NAME = "attributename"
    SCALE_MIN = "scalemin"
    SCALE_MAX = "scalemax"
    REVERSED = "reversed"
    LOW_POLE = "lowpole"
    HIGH_POLE = "highpole"
    DEFINITION = "definition"


_ROLES = {name: (role, rank) for role in Role for rank, name in enumerate(role.value.split())}
_ANSWER_WORDS = _set("response resp rating ratings score answer slider keys key mean avg average")
_BOOKKEEPING_ANYWHERE = _set(
    "rt ms msec trial trials timestamp date datetime duration latency session sd std stdev stddev "
    "sem ci click psychopy mouse browser screen recaptcha attention unnamed"
)
_BOOKKEEPING_LAST = _set(
    "id idx index no nr num number n count time seconds sec s elapsed started stopped start end "
    "age years year gender sex handedness block run round set batch list seed repeat rep position "
    "version progress finished status submit latitude longitude ran corr correct se var variance "
    "min max median condition confidence consent experience expertise label category class"
)
# As a last word, these also name perceived qualities: "line width", "visual order".
_BOOKKEEPING_WHOLE = _set(
    "order presentationorder displayorder width height x y row page day total sum mean average "
    "framerate expname"
)


def words_of(heading: str) -> list[str]:
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", heading))
    return re.findall(r"[^\W_]+", text.casefold())


def squashed(name: str) -> str:
    """The same for "Feature Density", "feature_density" and "FeatureDensity"."""
    return "".join(words_of(name))


def role_of(heading: str) -> tuple[Role, int] | None:
    """The role, and the heading's rank among those for it."""
    if known := _ROLES.get(squashed(heading)):
        return known
    if heading.lower().endswith((".response", ".rating")):  # PsychoPy's components
        return Role.ANSWER, len(_ROLES)
    return None


def attribute_name_in(heading: str) -> str:
    """Drops what surrounds the name in "trials.gloss.response" or "Mean gloss (1-9)"."""
    name = re.sub(r"[(\[][^()\[\]\d]*\d[^()\[\]]*[)\]]$", "", heading).strip()
    if name.endswith((".response", ".rating", ".keys")):
        name = name.split(".")[-2]
    parts = re.split(r"[\s_.]+", name)
    kept = [part for part in parts if squashed(part) not in _ANSWER_WORDS]
    return name if len(kept) in (0, len(parts)) else " ".join(kept)


def is_bookkeeping(heading: str) -> bool:
    words = words_of(attribute_name_in(heading))
    return (
        not words
        or not _BOOKKEEPING_ANYWHERE.isdisjoint(words)
        or words[-1] in _BOOKKEEPING_LAST
        or words[0] in ("n", "se", "num")
        or "".join(words) in _BOOKKEEPING_WHOLE
    )
