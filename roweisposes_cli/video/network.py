"""A TensorFlow Lite network with one input, run by LiteRT on one thread."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.video import from_the_extra
from roweisposes_cli.video.decoding import Picture

with from_the_extra():
    import flatbuffers
    from ai_edge_litert.interpreter import Interpreter
    from ai_edge_litert.schema_py_generated import ModelT

_STDERR = 2
_stderr_lock = threading.Lock()


class Network:
    """It takes colours between `black` and 1. Two threads cannot share one."""

    def __init__(self, model: bytes, black: float) -> None:
        with _silenced():
            self._interpreter = Interpreter(model_content=model, num_threads=1)
            self._interpreter.allocate_tensors()
        self._input = self._interpreter.tensor(self._interpreter.get_input_details()[0]["index"])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self._black = black

    def __call__(self, picture: Picture) -> list[Floats]:
        """The outputs for one picture, without the batch axis."""
        self._fill(picture)
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(output)[0] for output in self._outputs]

    def _fill(self, picture: Picture) -> None:
        # LiteRT refuses to run while a view of its input exists, so this one ends with the call.
        colours = self._input()[0]
        for channel in range(3):  # far faster than one copy with an inner axis of three
            colours[..., channel] = picture[..., channel]
        colours *= np.float32((1 - self._black) / 255)
        colours += np.float32(self._black)


def pruned(path: Path, outputs: Sequence[int]) -> bytes:
    """A model with only some of its outputs, and only the layers that lead to them."""
    content = path.read_bytes()
    model = ModelT.InitFromPackedBuf(content, 0)
    graph = model.subgraphs[0]
    graph.outputs = [graph.outputs[place] for place in outputs]
    needed, layers = set(graph.outputs), []
    for layer in reversed(graph.operators):
        if needed.intersection(layer.outputs):
            needed.update(layer.inputs)
            layers.append(layer)
    graph.operators = layers[::-1]
    builder = flatbuffers.Builder(len(content))
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


@contextmanager
def _silenced() -> Iterator[None]:
    """LiteRT announces its CPU back end on stderr, from C++, and has no switch for that."""
    with _stderr_lock, Path(os.devnull).open("wb") as nowhere:
        original = os.dup(_STDERR)
        os.dup2(nowhere.fileno(), _STDERR)
        try:
            yield
        finally:
            os.dup2(original, _STDERR)
            os.close(original)
