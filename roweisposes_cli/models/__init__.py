"""The ways from a pose subspace to actions."""

from roweisposes_cli.models.base import Model
from roweisposes_cli.models.loop import LoopModel
from roweisposes_cli.models.soft import SoftModel
from roweisposes_cli.models.symbols import SymbolModel

# By `Config.model`.
MODELS: dict[str, type[Model]] = {"soft": SoftModel, "symbols": SymbolModel, "loop": LoopModel}
