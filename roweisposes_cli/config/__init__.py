"""Build a `Config` from presets, TOML files and `KEY=VALUE` settings."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.errors import UserError, log, suggestion

# The wheel carries configs/ inside the package; a clone has it beside the package.
_PACKAGE = Path(__file__).parents[1]
PRESETS = _PACKAGE / "presets" if (_PACKAGE / "presets").is_dir() else _PACKAGE.parent / "configs"

# The command that uses up a section, if it is not `train`. Later stages cannot change it.
_STAGE_OF = {"preprocess": "preprocess", "poses": "label-poses"}

# Keys that take several forms, which pydantic would list in its own terms.
_FORMS = {
    "evaluate.split": "auto, loso, 2 or more folds, a label's name, or subjects as in [anna,ben]",
    "sequence.states": "a number from 1 to 1000, or a table of such numbers by action",
}

# The keys that format version 1 lacked, with the values that leave its configs' meaning as it was.
_SINCE_VERSION_1 = {"preprocess.plausible": False, "features.examples": 0, "sequence.summary": 0}

Flat = dict[str, Any]


@dataclass(frozen=True)
class Choice:
    """What the user asked for with `-c` and `--set`."""

    source: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)

    def resolve(self, stored: Config | None = None, *, used: tuple[str, ...] = ()) -> Config:
        """The config to run with. The sections in `used` must stay as `stored` has them."""
        base = stored if stored and not self.source else load_config(self.source or "default")
        config = with_settings(base, self.settings)
        for key in self.settings:
            if reason := config.why_ignored(key):
                log.warning(f"{key} has no effect here, because {reason}.")
        if stored:
            _refuse_changes(stored, config, used)
        return config


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


def load_config(source: str | Path = "default") -> Config:
    """A preset by its name, or a TOML file."""
    return _validated(_read(source, Path(), ()), f"{source}: ")


def stored_config(header: Mapping[str, Any]) -> Config:
    """The config in an artifact's header."""
    return _validated(_SINCE_VERSION_1 | flatten(header["config"]), "The stored config: ")


def with_settings(config: Config, settings: Mapping[str, Any]) -> Config:
    return _validated(_merged(flatten(config.as_dict()), flatten(settings), ""), "")


def to_toml(config: Config) -> str:
    return tomli_w.dumps(config.as_dict())


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from error


def parse_value(text: str) -> Any:
    """A TOML value as typed in a shell, where words tend to lose their quotes."""
    text = text.strip()
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        if text.startswith("[") and text.endswith("]"):
            return parse_values(text[1:-1])
        # TOML wants 0.5, but people type .5 too.
        return float(text) if re.fullmatch(r"-?(\.\d+|\d+\.)", text) else text


def parse_values(text: str) -> list[Any]:
    """Values between commas, each of which may be a list."""
    return [parse_value(item) for item in _split_items(text)]


def flatten(nested: Mapping[str, Any]) -> Flat:
    """Sections as dotted keys. Deeper tables, such as states by action, stay values."""
    flat: Flat = {}
    for name, value in nested.items():
        if isinstance(value, Mapping) and "." not in name:
            flat |= {f"{name}.{key}": inner for key, inner in value.items()}
        else:
            flat[name] = value
    return flat


def _split_items(text: str) -> list[str]:
    items, depth = [""], 0
    for character in text:
        depth += (character in "[{") - (character in "]}")
        if character == "," and depth == 0:
            items.append("")
        else:
            items[-1] += character
    return [item for item in items if item.strip()]


def _read(source: str | Path, folder: Path, visited: tuple[Path, ...]) -> Flat:
    path = PRESETS / f"{source}.toml" if source in preset_names() else folder / source
    if not path.is_file():
        named = f'{visited[-1].name} extends "{source}", which' if visited else f'"{source}"'
        hint = suggestion(str(source), preset_names())
        raise UserError(f"{named} is neither a preset nor a file. {hint}")
    if path.resolve() in visited:
        raise UserError(f"{path} extends itself, directly or through another file.")
    own = {"name": path.stem} | flatten(read_toml(path))
    if path == PRESETS / "default.toml":
        return own
    base = _read(str(own.pop("extends", "default")), path.parent, (*visited, path.resolve()))
    if base.keys() - own.keys() == _SINCE_VERSION_1.keys():  # a whole config that version 1 wrote
        own |= _SINCE_VERSION_1
    return _merged(base, own, f"{path}: ")


def _merged(base: Flat, changes: Flat, place: str) -> Flat:
    for key in changes:
        if key not in base and not key.startswith("groups."):
            # People leave out the section, or give the wrong one.
            same_name = [known for known in base if known.split(".")[-1] == key.split(".")[-1]]
            hint = f"Did you mean {' or '.join(same_name)}?" if same_name else suggestion(key, base)
            raise UserError(f"{place}{key} is not a config key. {hint}")
    return base | changes


def _validated(flat: Flat, place: str) -> Config:
    nested: dict[str, Any] = {"groups": {}}
    for key, value in flat.items():
        section, _, name = key.partition(".")
        if name:
            nested.setdefault(section, {})[name] = value
        else:
            nested[key] = value
    try:
        return Config.model_validate(nested)
    except ValidationError as error:
        raise UserError(place + _explained(error, flat)) from error


def _explained(error: ValidationError, flat: Flat) -> str:
    problems = error.errors()
    place = problems[0]["loc"][:2]
    if not place:
        return problems[0]["msg"].removeprefix("Value error, ")
    key = ".".join(map(str, place))
    wish = _FORMS.get(key) or problems[0]["msg"].removeprefix("Input should be ").replace(
        "tuple", "list"
    )
    return f"{key} is {flat.get(key)!r}, but should be {wish}."


def _refuse_changes(stored: Config, config: Config, used: tuple[str, ...]) -> None:
    before, after = flatten(stored.as_dict()), flatten(config.as_dict())
    for key, value in before.items():
        section = key.split(".")[0]
        if section in used and after[key] != value:
            raise UserError(
                f"The input was made with {key} = {value!r}, not {after[key]!r}. "
                f"Run `roweisposes {_STAGE_OF.get(section, 'train')}` again with this config."
            )
