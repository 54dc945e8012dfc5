import pytest
import torch

from calamari_core.errors import CalamariError
from calamari_core.optimization import Progress, optimize


def fit(progress, interrupt_at=None):
    torch.manual_seed(0)
    network = torch.nn.Conv2d(2, 3, 3).to(memory_format=torch.channels_last)

    def loss():
        if len(progress.losses) == interrupt_at:
            raise KeyboardInterrupt
        return (network(torch.randn(4, 2, 5, 5)) - 1).square().mean()

    optimize(network, loss, 230, 0.01, progress, lambda: 0.5)
    return network.weight.detach()


def test_a_resumed_training_ends_where_an_unbroken_one_does(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        fit(Progress(tmp_path / "saved", "job"), interrupt_at=150)
    with pytest.raises(CalamariError, match="other episodes or options"):
        fit(Progress(tmp_path / "saved", "another job"))
    resumed = Progress(tmp_path / "saved", "job")
    torch.testing.assert_close(fit(resumed, interrupt_at=50), fit(Progress()))
    assert [step for step, _ in resumed.scores] == [100, 200, 230]
