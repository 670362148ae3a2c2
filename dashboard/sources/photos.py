"""A photo as a lesson's data. `run` gets its pixels: rows × columns × (red, green, blue), from 0 to 255."""

from dataclasses import dataclass

from dashboard.charts.pictures import picture_panel
from dashboard.intake.photos import PHOTOS, Photo, bundled_photo, read_photo
from dashboard.lesson.source import UNPACKING, packed
from dashboard.sources.shelf import Shelf
from dashboard.stage import Panel


@dataclass(frozen=True)
class Photos(Shelf):
    takes = "photo"
    label = "Photo"
    prompt = "Your own photo: JPEG, PNG or WebP"
    imports = UNPACKING

    def names(self) -> dict[str, str]:
        return {key: name for key, (name, _) in PHOTOS.items()}

    def bundled(self, key: str) -> Photo:
        return bundled_photo(key)

    def read(self, data: bytes, name: str) -> Photo:
        return read_photo(data, name)

    def bare_panels(self, data: Photo) -> list[Panel]:
        return [picture_panel("The photo", data.table, alt=data.summary)]

    def as_code(self, data: Photo) -> str:
        return packed("the photo", pixels=data.table) + '["pixels"]'
