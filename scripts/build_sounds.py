"""Rebuild sample_data/sounds/. Needs Debian's pocketsphinx-testdata."""

from pathlib import Path

import numpy as np
import soundfile

TARGET = Path(__file__).parent.parent / "sample_data" / "sounds"
SOURCE = Path("/usr/share/pocketsphinx/test/data")
COPYRIGHT = Path("/usr/share/doc/pocketsphinx-testdata/copyright")
FILES = {
    "novel": ["librivox/sense_and_sensibility_01_austen_64kb-0920.wav"],
    "cards": ["cards/005.wav", "cards/001.wav", "cards/003.wav"],
}
SECONDS, RATE = 6, 16_000


def main() -> None:
    TARGET.mkdir(exist_ok=True)
    for name, files in FILES.items():
        samples = np.concatenate([soundfile.read(SOURCE / file, dtype="int16")[0] for file in files])
        soundfile.write(TARGET / f"{name}.wav", samples[: SECONDS * RATE], RATE, subtype="PCM_16")
    notice = COPYRIGHT.read_text().split("\n\n")[1].removeprefix("Files: *\n")
    (TARGET / "LICENCE.txt").write_text(notice.replace("\n .\n", "\n\n") + "\n")


if __name__ == "__main__":
    main()
