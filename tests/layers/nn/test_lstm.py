import pickle

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_subword.layers.nn.kernels import laid_out, run_bilstm
from spacy_subword.layers.nn.layout import WINDOW, Layout
from spacy_subword.layers.nn.lstm import LSTMStack
from spacy_subword.layers.nn.precision import uses_bfloat16


@pytest.fixture(scope="module")
def stack():
    torch.manual_seed(0)
    stack = LSTMStack(6, 1)
    stack.resize(5)
    torch.nn.init.normal_(stack.layers[0].bias)
    stack.layers[0].forget()
    return stack.eval()


def stock(layer):
    lstm = torch.nn.LSTM(5, 6, bidirectional=True)
    for n, suffix in enumerate(["", "_reverse"]):
        getattr(lstm, f"weight_ih_l0{suffix}").data = layer.input_weight.data[n]
        getattr(lstm, f"weight_hh_l0{suffix}").data = layer.state_weight.data[n]
        getattr(lstm, f"bias_ih_l0{suffix}").data = layer.bias.data.view(2, -1)[n]
        getattr(lstm, f"bias_hh_l0{suffix}").data.zero_()
    return lstm


@given(st.lists(st.integers(0, 40), min_size=1, max_size=30).filter(any))
def test_a_dense_grid_gives_each_sequence_what_it_gets_alone(stack, lengths):
    x, lstm = torch.randn(sum(lengths), 5), stock(stack.layers[0])
    alone = torch.cat([lstm(sequence)[0] for sequence in x.split(lengths) if len(sequence)])
    for mode in (torch.enable_grad, torch.inference_mode):
        with mode():
            assert torch.allclose(stack(x, Layout(np.array(lengths))), alone, atol=1e-5)


@pytest.mark.parametrize("depth", [1, 2])
def test_final_states_are_those_at_each_end(depth):
    stack, x, lengths = LSTMStack(6, depth), torch.randn(9, 5), np.array([3, 1, 5])
    stack.resize(5)
    states = stack(x, Layout(lengths))
    assert torch.equal(stack.finals(x, lengths), torch.cat([states[[2, 3, 8], :6], states[[0, 3, 4], 6:]], 1))


def test_a_layer_that_has_predicted_can_be_pickled(stack):
    x, layout = torch.randn(7, 5), Layout(np.array([3, 4]))
    with torch.inference_mode():
        before = stack(x, layout)
        assert torch.equal(pickle.loads(pickle.dumps(stack))(x, layout), before)


@given(st.lists(st.integers(0, 4 * WINDOW), min_size=1, max_size=8).filter(any))
def test_every_item_has_its_own_cell(lengths):
    layout = Layout(np.array(lengths))
    assert layout.n_steps <= WINDOW
    assert layout.items[layout.cells].tolist() == list(range(sum(lengths)))


def test_windows_are_close_to_reading_the_whole(stack):
    x = torch.randn(3 * WINDOW, 5)
    assert torch.allclose(stack(x, Layout(np.array([len(x)]))), stock(stack.layers[0])(x)[0], atol=0.05)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this build of torch has no oneDNN")
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16][: 1 + uses_bfloat16("cpu")])
@torch.inference_mode()
def test_torchs_private_kernels_are_used_and_agree_with_its_public_lstm(dtype):
    lstm, grid = torch.nn.LSTM(5, 6, bidirectional=True), torch.randn(7, 3, 5)
    weights = laid_out([weight.to(dtype) for weight in lstm.parameters()])
    assert weights[0].is_mkldnn
    states = run_bilstm(grid.to(dtype), weights, 6, training=False)
    assert torch.allclose(states.float(), lstm(grid)[0], atol=1e-5 if dtype == torch.float32 else 0.02)
