"""The authors' files behind Table I: where they are kept, and how to get and check them."""

import hashlib
import os
import shlex
from pathlib import Path
from typing import Any, NamedTuple

from roweisposes_cli.core import artifacts
from roweisposes_cli.core.errors import UserError, log

MIRROR = "https://raw.githubusercontent.com/bghojogh"
_COORDINATES = "Fisherposes/78a2dad0e0fe2e24a6fe4044b8c8d2b4791749d9"
_LABELS = "Roweisposes/8970a1f22543b12069d575a631d8766b0bbb07d9"


class File(NamedTuple):
    path: Path
    remote: str  # below a mirror
    blob_id: str


class Authors(NamedTuple):
    title: str
    code_folder: str
    coordinates_id: str  # Git blob ids
    labels_id: str

    @property
    def name(self) -> str:
        """Also the name of its preset."""
        return self.title.lower()

    @property
    def format(self) -> str:
        return f"authors-{self.name}"

    @property
    def coordinates(self) -> Path:
        return data_folder() / "authors" / self.name / f"{self.title}.mat"

    @property
    def labels(self) -> Path:
        return self.coordinates.with_name("state.mat")

    @property
    def files(self) -> tuple[File, File]:
        coordinates = f"{_COORDINATES}/{self.code_folder}/dataset/{self.title}.mat"
        labels = f"{_LABELS}/Code_{self.title}/saved_files/state.mat"
        return (
            File(self.coordinates, coordinates, self.coordinates_id),
            File(self.labels, labels, self.labels_id),
        )

    @property
    def run_command(self) -> str:
        reading = [str(self.coordinates.parent), "--format", self.format]
        rest = ["--pose-labels", str(self.labels), "-c", self.name, "-o", f"out/{self.name}"]
        return shlex.join(["roweisposes", "run", *reading, *rest])


AUTHORS = {
    dataset.name: dataset
    for dataset in (
        Authors(
            "TST",
            "2_Code_TST",
            "732fd0fd45c3165867553bb40ab130d2f7885b7c",
            "f9f9a55b3f0ae926a2f273eedd63e01066d6a08d",
        ),
        Authors(
            "UTKinect",
            "4_Code_UTKinect",
            "8d7771087060e95923fb1ca610cdab51c9eed580",
            "0a6975f52daf59959340f0d80b20b93eac49abac",
        ),
        Authors(
            "UCFKinect",
            "5_UCFKinect",
            "92815b8e150b889f02b9c6976bf26229a016ac00",
            "17c3ff42f827b62cd80b82c91425f2e220549e91",
        ),
    )
}


def data_folder() -> Path:
    if folder := os.environ.get("ROWEISPOSES_DATA"):
        return Path(folder).expanduser()
    import pooch

    return Path(pooch.os_cache("roweisposes"))


def blob_id(path: Path) -> str:
    """The name that Git gives a file's content."""
    content = path.read_bytes()
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def fetch(dataset: Authors, mirror: str = MIRROR) -> None:
    """Download what is not there yet. A file moves into place only once its id is checked."""
    for path, remote, expected in dataset.files:
        if not path.exists():
            _download(f"{mirror.rstrip('/')}/{remote}", path, expected)
        elif blob_id(path) != expected:
            raise UserError(f"{path} is not the authors' file. Move it away to download theirs.")


def _download(url: str, path: Path, expected: str) -> None:
    import pooch

    log.info(f"Downloading {url}")
    # Streaming would leave the connection open after an HTTP error.
    download: Any = pooch.HTTPDownloader(timeout=60, stream=False)
    with artifacts.replacing(path) as scratch:
        try:
            download(url, str(scratch), None)
        except OSError as error:  # which includes every error of the requests library
            raise UserError(
                f"{url} could not be downloaded: {error}. Try again, or name a --mirror."
            ) from error
        if (found := blob_id(scratch)) != expected:
            raise UserError(
                f"{url} has the id {found}, not the authors' {expected}, so it was not kept. "
                "Try again, or name another --mirror."
            )
