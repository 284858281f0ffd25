from dataclasses import replace

import numpy as np
import pytest
import torch

from core.mafe import model
from core.mafe.batches import Batches
from core.mafe.learner import Learner
from core.mafe.network import Network
from core.mafe.training import Cancelled
from tests.mafe.examples import CODES, CPU, after, toy_faces, train

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA card")
CUDA = torch.device("cuda", 0)
FACES = toy_faces()


def losses(trained):
    return [point["total"] for point in trained.record.curve]


def test_the_recorded_graph_learns_what_the_cpu_does(either, tmp_path):
    preset = replace(either, mixed_precision=False)
    on_card, on_cpu = (train(FACES, preset, tmp_path, device=device) for device in (CUDA, CPU))
    assert "CUDA" in on_card.record.device
    assert losses(on_card) == pytest.approx(losses(on_cpu), rel=5e-3)


@pytest.mark.parametrize("half", [torch.bfloat16, torch.float16])
def test_half_precision_overfits_and_serves_on_the_cpu(tiny, tmp_path, monkeypatch, half):
    monkeypatch.setattr("core.mafe.learner.half_precision", lambda _: half)
    preset = replace(tiny, epochs=100, learning_rate=1e-2, jitter=0, erase=0)
    trained = train(FACES, preset, tmp_path, device=CUDA)
    aus = trained.predict(FACES.faces).aus
    assert np.abs(aus - FACES.aus).max() < 0.3
    np.testing.assert_allclose(model.load(tmp_path, CPU).predict(FACES.faces).aus, aus, atol=2e-3)
    assert trained.explain(FACES.faces, FACES.points).heat.max() == 1


def test_a_cancelled_run_resumes(tiny, tmp_path):
    preset = replace(tiny, mixed_precision=False, dropout=0.2)
    with pytest.raises(Cancelled):
        train(FACES, preset, tmp_path, device=CUDA, should_stop=after(2))
    resumed, whole = (train(FACES, preset, tmp_path, device=CUDA) for _ in range(2))
    assert losses(resumed) == pytest.approx(losses(whole), rel=1e-3)


def test_compiling_changes_nothing(tiny, tmp_path):
    compiled, eager = (train(FACES, replace(tiny, compile=flag), tmp_path, device=CUDA) for flag in (True, False))
    assert losses(compiled) == pytest.approx(losses(eager), rel=2e-2)


def test_a_full_card_shrinks_the_batch(tiny):
    preset = replace(tiny, batch_size=4096)
    batches = Batches(toy_faces(4096), preset)
    learner = Learner(Network(preset, 3, 2, pretrained=True), preset, CODES, len(batches), CUDA)
    torch.cuda.empty_cache()
    room = torch.cuda.memory_reserved() + 400 * 2**20
    torch.cuda.set_per_process_memory_fraction(room / torch.cuda.get_device_properties(CUDA).total_memory)
    try:
        assert torch.stack([learner.step(step, batches[step]) for step in range(2)]).isfinite().all()
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert learner.pieces > 1
