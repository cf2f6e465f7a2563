"""What the statistics return. Apart from the code, so that routes need not import SciPy."""

from pydantic import BaseModel, Field

Interval = tuple[float, float]

MEASURES = {
    "kendall_w": "Kendall's W",
    "generalized_w": "Generalized W",
    "icc": "ICC(2,1)",
    "icc_mean": "ICC(2,k)",
    "krippendorff_alpha": "Ordinal alpha",
    "split_half": "Split-half",
    "repeat_r": "Repeat r",
}


class SetConcordance(BaseModel):
    set: int
    raters: int
    textures: int
    # None where no rater told the set's images apart.
    w: float | None
    chi2: float | None
    p: float | None


class AttributeAgreement(BaseModel):
    raters: int = 0
    textures: int = 0
    votes: int = 0
    kendall_w: float | None = Field(None, description="With ties corrected; the mean over sets.")
    kendall_chi2: float | None = None
    kendall_df: int | None = None
    kendall_p: float | None = None
    kendall_votes: int = Field(0, description="The votes that lie in finished sets.")
    sets: list[SetConcordance] = []
    generalized_w: float | None = Field(None, description="For any gaps. Equals W with none.")
    generalized_p: float | None = None
    icc: float | None = Field(None, description="ICC(2,1): the reliability of one rater.")
    icc_interval: Interval | None = None
    icc_mean: float | None = Field(None, description="ICC(2,k): that of an image's mean.")
    icc_mean_interval: Interval | None = None
    krippendorff_alpha: float | None = Field(None, description="With the ordinal distance.")
    split_half: float | None = None
    repeat_r: float | None = None
    repeat_pairs: int = 0
    repeat_difference: float | None = Field(None, description="Mean absolute, in points of 1-9.")
    undefined: dict[str, str] = Field({}, description="Why a measure is null, by its name.")


class RaterCheck(BaseModel):
    study: str = Field(examples=["pilot"])
    group: str = Field(examples=["art-simulated"])
    rater: str = Field(examples=["sim-erqn4zce"])
    answers: int = Field(examples=[36])
    excluded: bool = Field(examples=[False])
    reason: str = ""
    with_others: float | None = Field(
        description="Correlation with the other raters' means.", examples=[0.644]
    )
    repeat_r: float | None = Field(examples=[0.872])
    repeat_pairs: int = Field(examples=[4])
    repeat_difference: float | None = Field(examples=[1.25])
    commonest_share: float = Field(
        description="The share of the rater's most used answer.", examples=[0.222]
    )


class Difference(BaseModel):
    attribute: str
    first: str
    second: str
    textures: int = Field(description="Those that both groups rated. No others enter.")
    first_raters: int = 0
    second_raters: int = 0
    first_mean: float | None = None
    second_mean: float | None = None
    difference: float | None = Field(None, description="First less second, in points of 1-9.")
    standard_error: float | None = None
    interval: Interval | None = Field(None, description="95%, for this difference alone.")
    t: float | None = None
    df: float | None = None
    p: float | None = None
    p_holm: float | None = Field(None, description="Corrected for all the tests in the answer.")
    correlation: float | None = Field(None, description="Of the two groups' image means.")
    undefined: str | None = None


class Correlation(BaseModel):
    first: str
    second: str
    textures: int
    r: float | None = Field(None, description="Pearson's, over the images' means.")
    interval: Interval | None = None
    spearman: float | None = None
    p: float | None = None
    p_holm: float | None = None
    undefined: str | None = None
