import gc
import weakref

import pytest
import torch

from template_lens import TemplateLensError, load_model
from template_lens.models.inspection import embeddings, hidden_states, random_recipe
from tests.support import plain_log_probs, scripted_model, tiny_model, tiny_network, tiny_tokenizer


@pytest.mark.parametrize("architecture", ["llama", "gpt2", "bloom"])
def test_batched_states_are_those_of_each_row_alone(architecture):
    model, rows, positions = tiny_model(architecture), [[5, 6, 7, 8], [9, 6]], [[3, 0], [1]]
    found = hidden_states(model, rows, positions)
    for row, wanted, states in zip(rows, positions, found, strict=True):
        alone = model.network(torch.tensor([row]), output_hidden_states=True).hidden_states
        torch.testing.assert_close(states, torch.cat(alone)[:, wanted])


@pytest.mark.parametrize("architecture", ["gpt2", "opt"])
def test_the_two_embeddings_add_up_to_the_first_state(architecture):
    model = tiny_model(architecture)
    tokens, positions = embeddings(model)
    (states,) = hidden_states(model, [[5, 9]], [[0, 1]])
    torch.testing.assert_close(states[0], tokens[[5, 9]] + positions[:2])
    assert embeddings(tiny_model("llama")).positions is None


def test_a_random_copy_follows_its_seed_and_outlives_the_original():
    model = load_model(tiny_network(), tokenizer=tiny_tokenizer())
    recipe, original = random_recipe(model), weakref.ref(model.network)
    del model
    gc.collect()
    assert original() is None
    state = torch.get_rng_state()
    first, again, other = (plain_log_probs(recipe(seed), [5, 6]) for seed in (1, 1, 2))
    assert first.equal(again) and not first.equal(other)
    assert torch.get_rng_state().equal(state)


def test_a_model_with_no_network_cannot_be_inspected():
    with pytest.raises(TemplateLensError, match="cannot be inspected"):
        embeddings(scripted_model(lambda text: ""))
