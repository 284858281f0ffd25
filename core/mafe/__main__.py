"""Train on a host that has only torch and timm: `python -m core.mafe`, or `torchrun ... -m core.mafe`."""

import argparse
import sys
from pathlib import Path

from core.errors import InputError
from core.mafe.bundle import Bundle
from core.mafe.devices import find_device
from core.mafe.presets import PRESETS, default_preset
from core.mafe.training import Progress, train


def show(progress: Progress) -> None:
    loss = f", loss {progress.curve[-1]['total']:.3f}" if progress.curve else ""
    print(f"{progress.device}: {progress.stage} {progress.done}/{progress.total}{loss}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser("python -m core.mafe", description="Train MAFE on a saved bundle.")
    parser.add_argument("bundle", type=Path, help="the folder of the bundle's parts")
    parser.add_argument("folder", type=Path, help="where the checkpoint and the model go")
    parser.add_argument("--preset", choices=PRESETS, help="default: gpu with CUDA, else cpu")
    parser.add_argument("--weights", type=Path, help="a folder of timm weights, for a host with no network")
    parser.add_argument("--trunk-weights", type=Path, help="the main trunk's own safetensors file")
    parser.add_argument("--channels", choices=("RGB", "BGR"), help="the order that those weights expect")
    parser.add_argument("--start-from", type=Path, help="the folder of an earlier model")
    arguments = parser.parse_args()
    if bool(arguments.trunk_weights) != bool(arguments.channels):
        parser.error("--trunk-weights and --channels go together")
    preset = PRESETS[arguments.preset] if arguments.preset else default_preset(find_device().type)
    if arguments.trunk_weights:
        preset = preset.with_trunk_weights(arguments.trunk_weights, arguments.channels)
    if arguments.weights:
        preset = preset.with_weights_folder(arguments.weights)
    try:
        train(
            Bundle.load(arguments.bundle), preset, arguments.folder, start_from=arguments.start_from, on_progress=show
        )
    except InputError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
