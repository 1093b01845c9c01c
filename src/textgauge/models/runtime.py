"""Where a model runs and in what precision, and how it is loaded there."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Final, Literal, Self

from textgauge.errors import InputError, import_extra, quoted
from textgauge.models import linear
from textgauge.models.checkpoints import Checkpoint
from textgauge.models.memory import if_memory_runs_out

Device = Literal["cpu", "cuda", "mps"]
Precision = Literal["float32", "float16", "int8"]

_TOO_LARGE: Final = (
    "The model does not fit in memory. Use a smaller one, or device=cpu if it ran on a GPU."
)


def neural(module: str) -> Any:
    return import_extra(module, extra="neural", purpose="A metric with a neural model")


def devices_here() -> Sequence[Device]:
    """The fastest first."""
    torch = neural("torch")
    present: dict[Device, bool] = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    return [device for device in present if present[device]]


_DEVICES: ContextVar[Callable[[], Sequence[Device]]] = ContextVar("devices", default=devices_here)


@contextmanager
def choosing_among(devices: Callable[[], Sequence[Device]]) -> Iterator[None]:
    """Until the block ends, models are meant for these devices: those of a cluster's workers."""
    token = _DEVICES.set(devices)
    try:
        yield
    finally:
        _DEVICES.reset(token)


@dataclass(frozen=True)
class Runtime:
    device: Device
    precision: Precision
    #: The workers' runtime, if this machine lacks their device and does its own part on the CPU.
    remote: "Runtime | None" = field(default=None, compare=False)

    @property
    def signed(self) -> "Runtime":
        """The one that gives the scores, which is what a signature records."""
        return self.remote or self

    def __reduce__(self) -> tuple[Any, ...]:
        return Runtime, (self.signed.device, self.signed.precision)

    @classmethod
    def choose(cls, device: Device | None, precision: Precision | None) -> Self:
        """By default a GPU in half precision if there is one, and otherwise the CPU in full."""
        here = devices_here()
        neural("transformers")  # now, so that no message first names the smaller extra, vectors
        present = _DEVICES.get()()
        if device is None:
            device = "cpu" if precision == "int8" else present[0]
        if device not in present:
            where = "here" if _DEVICES.get() is devices_here else "on the cluster's workers"
            raise InputError(
                f"PyTorch finds no {device} device {where}. Use device=cpu,precision=float32, or "
                "leave both options out."
            )
        precision = precision or ("float32" if device == "cpu" else "float16")
        if precision == ("float16" if device == "cpu" else "int8"):
            raise InputError(
                f"precision={precision} does not run on device={device}: float16 is for a GPU and "
                "int8 for a CPU. Use precision=float32."
            )
        chosen = cls(device, precision)
        return chosen if device in here else cls("cpu", "float32", remote=chosen)

    @if_memory_runs_out(_TOO_LARGE)
    def place(self, model: Any) -> Any:
        """The model on this device and in this precision, ready for inference."""
        torch = neural("torch")
        model = model.eval().requires_grad_(False)
        if self.precision != "int8":
            model = model.to(self.device, getattr(torch, self.precision))
        if self.device == "cpu":
            for layer in model.modules():
                if type(layer) is torch.nn.Linear:
                    (linear.quantize if self.precision == "int8" else linear.speed_up)(torch, layer)
        return model


@contextmanager
def inference(threads: int) -> Iterator[None]:
    """No gradients, and this many threads until the block ends."""
    torch = neural("torch")
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with torch.inference_mode():
            yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def loading(checkpoint: Checkpoint) -> Iterator[Any]:
    """Yields transformers, silenced, and turns its failures into one clear error."""
    transformers = neural("transformers")
    logs = transformers.utils.logging
    verbosity, bars = logs.get_verbosity(), logs.is_progress_bar_enabled()
    logs.set_verbosity_error()
    logs.disable_progress_bar()
    try:
        with if_memory_runs_out(_TOO_LARGE):
            yield transformers
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(
            f"The model {checkpoint.name} could not be loaded from {checkpoint.folder} "
            f"({quoted(str(error), 200)}). Download it again, or choose another model."
        ) from error
    finally:
        logs.set_verbosity(verbosity)
        if bars:
            logs.enable_progress_bar()


def load_config(checkpoint: Checkpoint) -> Any:
    with loading(checkpoint) as transformers:
        return transformers.AutoConfig.from_pretrained(checkpoint.folder, trust_remote_code=False)


def load_tokenizer(checkpoint: Checkpoint, **options: object) -> Any:
    with loading(checkpoint) as transformers:
        return transformers.AutoTokenizer.from_pretrained(
            checkpoint.folder, trust_remote_code=False, **options
        )


def load_model(
    checkpoint: Checkpoint, kind: str, unused: tuple[str, ...] = (), **options: object
) -> Any:
    """A model of one of transformers' Auto classes, in float32 on the CPU.

    Weights that the files lack would be random, so only those named in `unused` may be missing.
    """
    with loading(checkpoint) as transformers:
        model, report = getattr(transformers, kind).from_pretrained(
            checkpoint.folder,
            dtype=neural("torch").float32,
            use_safetensors=any(checkpoint.folder.glob("*.safetensors")),
            weights_only=True,
            trust_remote_code=False,
            output_loading_info=True,
            **options,
        )
    if missing := [k for k in sorted(report["missing_keys"]) if not any(p in k for p in unused)]:
        raise InputError(
            f"The model {checkpoint.name} has no trained weights for {missing[0]}, so its scores "
            f"would be random. Choose a model that was trained as an {kind}."
        )
    return model
