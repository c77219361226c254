"""The models that can be trained. A new one is a package with a `ModelSettings` and a `Trainable`, listed here."""

from typing import TYPE_CHECKING, Annotated, Any, Union

from pydantic import Discriminator, Tag

from whenabouts.research.models.edvtg.settings import EdVtgSettings
from whenabouts.research.models.mllc.settings import MllcSettings
from whenabouts.research.models.settings import ModelSettings

KINDS: dict[str, type[ModelSettings]] = {"edvtg": EdVtgSettings, "mllc": MllcSettings}
DEFAULT_KIND = "edvtg"


def kind_of(model: Any) -> str:
    """Of settings, or of what a recipe has in their place."""
    if isinstance(model, ModelSettings):
        return model.kind
    return str(model.get("kind", DEFAULT_KIND)) if isinstance(model, dict) else DEFAULT_KIND


if TYPE_CHECKING:
    AnyModelSettings = ModelSettings
else:
    AnyModelSettings = Annotated[
        Union[*(Annotated[settings, Tag(kind)] for kind, settings in KINDS.items())],
        Discriminator(kind_of, custom_error_type="kind", custom_error_message=f"its kind must be {' or '.join(KINDS)}"),
    ]
