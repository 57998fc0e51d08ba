"""What a GPU would refuse or wait for, found on the meta device, whose tensors have no values."""

from functools import partial

import pytest
import torch
from torch.overrides import TorchFunctionMode

from template_lens.models import devices
from template_lens.models.cached import CachedReader
from template_lens.models.model import Model
from template_lens.models.network import Network
from template_lens.models.schedule import GPU
from tests.support import tiny_model, tiny_network, write_texts
from tests.support.tiny import VOCABULARY

META = torch.device("meta")


class MetaNetwork(Network):
    device = META


class OneDevice(TorchFunctionMode):
    """Refuses operations that mix devices. `tolist` is counted, and any other transfer raises."""

    transfers = 0

    def __torch_function__(self, function, types, arguments=(), options=None):
        if function is torch.Tensor.tolist and arguments[0].is_meta:
            self.transfers += 1
            return [5] * len(arguments[0])
        given = [*arguments, *(options or {}).values()]
        given += [part for own in given if isinstance(own, list | tuple) for part in own]
        places = {own.device for own in given if torch.is_tensor(own) and own.ndim}
        assert len(places) < 2, function
        return function(*arguments, **options or {})


def off_host(architecture):
    network = MetaNetwork(tiny_network(architecture).to(META))
    network.vocabulary, network.selects_logits = VOCABULARY, True
    on_host = tiny_model()
    reader = partial(CachedReader, network)
    return Model(on_host.info, on_host.tokenizer, reader, reader)


@pytest.mark.parametrize("architecture", ["llama", "gemma2", "qwen3"])
def test_a_pass_mixes_no_devices_and_never_waits(architecture):
    reader = off_host(architecture).open_reader()
    assert reader.schedule.pass_tokens == GPU.pass_tokens
    long = reader.root.walk(range(300))
    with OneDevice() as mode:
        for nodes in (long, [node.child(1) for node in long[::7]]):
            assert all(logits.is_meta for _, logits in reader.logits(nodes))
    assert mode.transfers == 0


@pytest.mark.parametrize("temperature", [0.0, 0.7])
def test_writing_makes_two_transfers_for_each_step(temperature):
    model = off_host("llama")
    with OneDevice() as mode:
        write_texts(model, ["Tom", "Tom", "Hana has 3"], 4, temperature)
    assert mode.transfers == 2 * 5


@pytest.mark.parametrize(("fraction", "expected"), [(1.0, 50 + 10), (0.5, 40 - 15)])
def test_free_memory_counts_what_torch_holds_unused(monkeypatch, fraction, expected):
    for name, value in {
        "mem_get_info": (50, 80),
        "memory_reserved": 25,
        "memory_allocated": 15,
        "get_per_process_memory_fraction": fraction,
    }.items():
        monkeypatch.setattr(torch.cuda, name, lambda device, value=value: value)
    assert devices.free_memory(torch.device("cuda", 0)) == expected
