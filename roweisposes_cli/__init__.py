"""Recognise human actions from 3D skeletons."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Imported on first use, so that the command line starts without the numerical libraries.
_EXPORTS = {
    "Clips": "data.clips",
    "RDA": "estimator",
    "Roweisposes": "estimator",
    "Stream": "live.stream",
    "UserError": "core.errors",
    "load_clips": "readers",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)
