"""LoRA, through peft: each trained matrix stays frozen, and learns a change of low rank."""

from torch import Tensor, nn
from transformers import PreTrainedModel

from spanlink.errors import SpanlinkError, require_extra
from spanlink.store.config import LoraSettings

_ADAPTER = "default"


def add_lora(transformer: PreTrainedModel, settings: LoraSettings) -> None:
    """Give an adapter to each linear layer that would train, and freeze all else."""
    if not settings.rank:
        if settings != LoraSettings():
            raise SpanlinkError("the settings of encoder.lora have no effect without its rank")
        return
    require_extra("lora", "peft", "encoder.lora.rank")
    from peft import LoraConfig, inject_adapter_in_model

    trained = [
        name
        for name, layer in transformer.named_modules()
        if isinstance(layer, nn.Linear) and layer.weight.requires_grad
    ]
    if not trained:
        raise SpanlinkError("encoder.lora.rank has no effect with encoder.trained_layers=0")
    config = LoraConfig(
        r=settings.rank,
        lora_alpha=settings.alpha or 2 * settings.rank,  # type: ignore[arg-type]
        lora_dropout=settings.dropout,
        target_modules=trained,
    )
    inject_adapter_in_model(config, transformer, _ADAPTER)
    for name in trained:  # or peft would undo autocast's work on each input
        transformer.get_submodule(name).cast_input_dtype_enabled = False  # type: ignore[assignment]


def name_without_lora(name: str) -> str:
    """What a weight was called before LoRA moved it into a `base_layer`."""
    return name.replace(".base_layer.", ".")


def merged_weights(model: nn.Module) -> dict[str, Tensor]:
    """The state dict that the model would have with each adapter added into its matrix."""
    weights = {
        name_without_lora(name): weight
        for name, weight in model.state_dict().items()
        if ".lora_" not in name
    }
    for name, layer in model.named_modules():
        if change_of := getattr(layer, "get_delta_weight", None):
            weights[f"{name}.weight"] = weights[f"{name}.weight"] + change_of(_ADAPTER).detach()
    return weights
