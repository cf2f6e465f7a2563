"""How a texture is described to users, with the paths that serve its pictures."""

from pydantic import BaseModel, Field

from texsense.catalog.browse import PredictedLabel, Texture


class TextureItem(BaseModel):
    id: int
    name: str
    collection: str
    label: str | None = Field(description="A person's. Never a predicted one.")
    predicted: PredictedLabel | None = Field(description="A model's, where there is no label.")
    width: int
    height: int
    format: str
    thumbnail_url: str
    image_url: str
    download_url: str


def as_item(texture: Texture) -> TextureItem:
    return TextureItem(
        **vars(texture),
        thumbnail_url=thumbnail_url(texture),
        image_url=image_url(texture),
        download_url=f"/textures/{texture.id}/download",
    )


def picture_version(texture: Texture) -> str:
    """Part of a picture's URL, so that browsers can keep it for good."""
    return texture.digest[:12]


def thumbnail_url(texture: Texture) -> str:
    return f"/textures/{texture.id}/thumbnail?v={picture_version(texture)}"


def image_url(texture: Texture) -> str:
    return f"/textures/{texture.id}/image?v={picture_version(texture)}"
