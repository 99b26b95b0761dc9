"""How the page names and prints figures of merit and settings."""

import json
from typing import Any

from roweisposes_cli.core.tabulate import percent

_TITLES = {"ece": "Calibration error", "brier": "Brier score", "event_f1": "Event F1"}
_FORMATS = {"false_alarms_per_hour": "{:,.1f}", "median_delay": "{:.2f} s", "brier": "{:.3f}"}


def title_of(key: str) -> str:
    return _TITLES.get(key) or key.replace("_", " ").capitalize()


def score_text(key: str, score: float | None) -> str:
    return _FORMATS[key].format(score) if key in _FORMATS and score is not None else percent(score)


def setting_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
