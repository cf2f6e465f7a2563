import numpy as np
import pytest
import torch
from torch import nn

from texsense.vision.heads import adam as optimizing
from texsense.vision.heads.mlp import Mlp
from texsense.vision.heads.mlp_training import Parameters, gradients


@pytest.mark.parametrize("ablation", [{}, {"batch_norm": False}, {"relu": False}, {"hidden": 0}])
def test_steps_equal_those_of_the_papers_network_in_torch(ablation, monkeypatch):
    monkeypatch.setattr(optimizing, "_BLOCK", 48)
    torch.manual_seed(0)
    head = Mlp(**{"hidden": 8, "learning_rate": 0.01, "weight_decay": 0.01} | ablation)
    first, norm = nn.Linear(20, 8, bias=False), nn.BatchNorm1d(8)
    last = nn.Linear(head.hidden or 20, 3)
    theirs = [first.weight, norm.weight, norm.bias, last.weight, last.bias]
    optimizer = torch.optim.Adam(theirs, lr=0.01, weight_decay=0.01)
    adam = optimizing.Adam([tensor.detach().numpy() for tensor in theirs], 0.01, 0.01)
    ours, slopes = Parameters(*adam.values), Parameters(*adam.gradients)
    for _ in range(30):
        inputs, targets = torch.randn(16, 20), torch.randint(3, (16,))
        dropout = nn.functional.dropout(torch.ones(16, 8), 0.2)
        hidden = norm(first(inputs)) if head.batch_norm else first(inputs) + norm.bias
        hidden = (hidden.relu() if head.relu else hidden) * dropout
        optimizer.zero_grad()
        nn.functional.cross_entropy(last(hidden if head.hidden else inputs), targets).backward()
        optimizer.step()
        gradients(ours, inputs.numpy(), targets.numpy(), dropout.numpy(), head, out=slopes)
        adam.step()
    used = [pair for pair in zip(ours, theirs, strict=True) if pair[1].grad is not None]
    assert len(used) >= 2
    for mine, reference in used:
        np.testing.assert_allclose(mine, reference.detach(), atol=1e-5)
