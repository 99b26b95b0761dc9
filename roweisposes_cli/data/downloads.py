"""All that is ever downloaded: the authors' files behind Table I, and BlazePose's networks."""

import hashlib
import os
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from roweisposes_cli.core import artifacts
from roweisposes_cli.core.errors import UserError, log

MIRROR = "https://raw.githubusercontent.com/bghojogh"
_COORDINATES = "Fisherposes/78a2dad0e0fe2e24a6fe4044b8c8d2b4791749d9"
_LABELS = "Roweisposes/8970a1f22543b12069d575a631d8766b0bbb07d9"

BLAZEPOSE_MIRROR = "https://storage.googleapis.com/mediapipe-assets"
BLAZEPOSE_SHA256 = {
    "pose_detection.tflite": "9ba9dd3d42efaaba86b4ff0122b06f29c4122e756b329d89dca1e297fd8f866c",
    "pose_landmark_full.tflite": "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
}


class File(NamedTuple):
    path: Path
    remote: str  # below a mirror
    checksum: str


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


def cache_folder() -> Path:
    if folder := os.environ.get("ROWEISPOSES_CACHE"):
        return Path(folder).expanduser()
    import pooch

    return Path(pooch.os_cache("roweisposes"))


def data_folder() -> Path:
    folder = os.environ.get("ROWEISPOSES_DATA")
    return Path(folder).expanduser() if folder else cache_folder()


def blob_id(path: Path) -> str:
    """The name that Git gives a file's content."""
    content = path.read_bytes()
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fetch(dataset: Authors, mirror: str | None = None) -> None:
    """Check one data set's files, and download those that are not there yet."""
    for file in dataset.files:
        _fetch(file, blob_id, mirror or MIRROR, dataset.name)


def fetch_blazepose(mirror: str | None = None) -> list[Path]:
    """The checked files of the detector and the landmark network, downloaded if need be."""
    folder = data_folder() / "blazepose"
    files = [File(folder / name, name, checksum) for name, checksum in BLAZEPOSE_SHA256.items()]
    if not all(file.path.exists() for file in files):
        log.info(f"Videos need Google's BlazePose networks (9 MB). They are kept in {folder}.")
    for file in files:
        _fetch(file, sha256, mirror or BLAZEPOSE_MIRROR, "blazepose")
    return [file.path for file in files]


def _fetch(file: File, checksum: Callable[[Path], str], mirror: str, name: str) -> None:
    """A download moves into place only once it is checked. `name` is what `fetch` calls it."""
    if file.path.exists():
        if checksum(file.path) != file.checksum:
            raise UserError(
                f"{file.path} is not the authors' file. Move it away to download theirs."
            )
        return
    import pooch

    url = f"{mirror.rstrip('/')}/{file.remote}"
    advice = f"Try again, or name another server: roweisposes fetch {name} --mirror URL"
    log.info(f"Downloading {url}")
    # Streaming would leave the connection open after an HTTP error.
    download: Any = pooch.HTTPDownloader(timeout=60, stream=False)
    with artifacts.replacing(file.path) as scratch:
        try:
            download(url, str(scratch), None)
        except OSError as error:  # which includes every error of the requests library
            raise UserError(f"{url} could not be downloaded: {error}. {advice}") from error
        if (found := checksum(scratch)) != file.checksum:
            raise UserError(
                f"{url} has the checksum {found}, not the authors' {file.checksum}, so it was "
                f"not kept. {advice}"
            )
