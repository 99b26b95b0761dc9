"""The ways from a pose subspace to actions."""

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core.errors import UserError
from roweisposes_cli.features import FeatureKind
from roweisposes_cli.features.causal import CausalMotion
from roweisposes_cli.models.base import Model
from roweisposes_cli.models.loop import LoopModel
from roweisposes_cli.models.soft import SoftModel
from roweisposes_cli.models.symbols import SymbolModel

# By `Config.model`.
MODELS: dict[str, type[Model]] = {"soft": SoftModel, "symbols": SymbolModel, "loop": LoopModel}


def live_parts(
    features: FeatureKind, model: Model, config: Config
) -> tuple[CausalMotion, LoopModel]:
    """A recogniser's parts, if they are of the kinds that can follow a stream."""
    if not (isinstance(features, CausalMotion) and isinstance(model, LoopModel)):
        raise UserError(
            f"This model ({config.name}) names whole clips, and cannot find actions in time. "
            "Train one that can: roweisposes run SOURCE -c live -o DIR"
        )
    return features, model
