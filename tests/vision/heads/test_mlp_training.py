import numpy as np
import torch
from torch import nn

from texsense.vision.heads import MlpSettings
from texsense.vision.heads.mlp_training import Adam, Parameters, gradients


def test_steps_equal_those_of_the_papers_network_in_torch():
    torch.manual_seed(0)
    first, norm, last = nn.Linear(20, 8, bias=False), nn.BatchNorm1d(8), nn.Linear(8, 3)
    theirs = [first.weight, norm.weight, norm.bias, last.weight, last.bias]
    ours = Parameters(*(tensor.detach().numpy().copy() for tensor in theirs))
    optimizer = torch.optim.Adam(theirs, lr=0.01, weight_decay=0.01)
    adam = Adam(ours, MlpSettings(learning_rate=0.01, weight_decay=0.01))
    for _ in range(30):
        inputs, targets = torch.randn(16, 20), torch.randint(3, (16,))
        dropout = nn.functional.dropout(torch.ones(16, 8), 0.2)
        optimizer.zero_grad()
        nn.functional.cross_entropy(last(norm(first(inputs)).relu() * dropout), targets).backward()
        optimizer.step()
        adam.step(gradients(ours, inputs.numpy(), targets.numpy(), dropout.numpy()))
    for mine, reference in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(mine, reference.detach(), atol=1e-5)
