"""Rebuild sample_data/photos/. Needs scikit-image."""

from importlib.metadata import distribution
from pathlib import Path

from PIL import Image

TARGET = Path(__file__).parent.parent / "sample_data" / "photos"
FILES = {"coffee": "coffee.png", "cat": "chelsea.png", "astronaut": "astronaut.png", "rocket": "rocket.jpg"}


def main() -> None:
    TARGET.mkdir(exist_ok=True)
    for name, file in FILES.items():
        source = distribution("scikit-image").locate_file(f"skimage/data/{file}")
        Image.open(str(source)).convert("RGB").save(TARGET / f"{name}.jpg", quality=92, subsampling=0)


if __name__ == "__main__":
    main()
