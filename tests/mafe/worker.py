"""One of the processes that the torchrun test starts."""

import pickle
import sys
from pathlib import Path

from core.mafe import devices
from tests.mafe.examples import CPU, toy_faces, train

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    with devices.process_group(CPU):
        assert devices.processes() == 2
        for name, preset in pickle.loads((folder / "presets").read_bytes()).items():
            train(toy_faces(), preset, folder / name)
