"""The benchmark commands. dlib and PyAV are imported only to cut faces, so a prepared folder runs on a bare host."""

import argparse
import math
import os
import sys
from dataclasses import replace
from pathlib import Path

import torch

from benchmarks.mafe.ferplus import SUBSETS_FILE, report_accuracy
from benchmarks.mafe.speed import report_speed
from core.errors import InputError
from core.mafe.devices import describe, find_device
from core.mafe.presets import PRESETS, Preset, default_preset
from core.mafe.weights import fetch_weights

ABLATIONS = {
    "crops": lambda preset: preset.with_architecture(crop_size=None),
    "swin": lambda preset: preset.with_architecture(detail=None),
    "template": lambda preset: preset.with_architecture(template=0),
    "consistency": lambda preset: replace(preset, consistency_weight=0),
}


def parser() -> argparse.ArgumentParser:
    settings = argparse.ArgumentParser(add_help=False)
    settings.add_argument("--preset", choices=PRESETS, help="default: gpu with CUDA, else cpu")
    settings.add_argument("--device", type=torch.device, default=find_device())
    settings.add_argument("--without", choices=ABLATIONS, action="append", default=[], help="leave a part out")
    settings.add_argument("--trunk-weights", nargs=2, metavar=("FILE", "RGB|BGR"), help="for the paper preset")
    for name in ("epochs", "min-steps", "batch-size", "seed"):
        settings.add_argument(f"--{name}", type=int, help="default: the preset's")
    data = argparse.ArgumentParser(add_help=False)
    data.add_argument("folder", type=Path, help="holds the prepared faces and starting weights")
    data.add_argument("--most", type=int, help="prepare only this many pictures of each split, for a trial")
    timing = argparse.ArgumentParser(add_help=False)
    timing.add_argument("--steps", type=int, default=10, help="in each timing; 0 skips the timings")

    top = argparse.ArgumentParser("python -m benchmarks.mafe")
    commands = top.add_subparsers(dest="command", required=True)
    commands.add_parser("prepare", parents=[settings, data], help="fill a folder that a bare host can run from")
    ferplus = commands.add_parser("ferplus", parents=[settings, data, timing], help="accuracy and speed")
    ferplus.add_argument("--labels", type=int, help="train on this many, drawn at random; default: all")
    ferplus.add_argument("--validate", action="store_true", help="score part of the training set, never the test set")
    commands.add_parser("speed", parents=[settings, timing], help="speed alone, on random weights")
    rounds = commands.add_parser("rounds", parents=[settings], help="warm-started rounds of AU labels from posed/pool")
    rounds.add_argument("sizes", type=int, nargs="*", default=[500, 550, 1000], help="labels at each round")
    return top


def chosen_preset(arguments: argparse.Namespace) -> Preset:
    preset = PRESETS[arguments.preset] if arguments.preset else default_preset(arguments.device.type)
    if arguments.trunk_weights:
        preset = preset.with_trunk_weights(*arguments.trunk_weights)
    for part in arguments.without:
        preset = ABLATIONS[part](preset)
    given = {name: getattr(arguments, name) for name in ("epochs", "min_steps", "batch_size", "seed")}
    return replace(preset, **{name: value for name, value in given.items() if value is not None})


def data_folder() -> Path:
    if not os.environ.get("ANNOTATOR_DATA"):
        raise InputError("The benchmark data was not found; set ANNOTATOR_DATA to its folder.")
    return Path(os.environ["ANNOTATOR_DATA"])


def run(arguments: argparse.Namespace) -> None:
    preset, device = chosen_preset(arguments), arguments.device
    side = preset.architecture.face_size
    print(f"Preset {preset.name} on {describe(device)}, torch {torch.__version__}", flush=True)
    if arguments.command in ("prepare", "ferplus"):
        preset = fetch_weights(preset, arguments.folder / "weights")
        if not (arguments.folder / SUBSETS_FILE).exists():
            from benchmarks.mafe.prepare import prepare_ferplus

            prepare_ferplus(data_folder(), arguments.folder, side, arguments.most)
    if arguments.command == "ferplus":
        report_accuracy(arguments.folder, preset, arguments.labels, device, validate=arguments.validate)
    if arguments.command in ("ferplus", "speed") and arguments.steps:
        report_speed(preset, arguments.steps, device)
    if arguments.command == "rounds":
        from benchmarks.mafe.prepare import posed_frames
        from benchmarks.mafe.rounds import report_rounds

        labelled = posed_frames(data_folder(), slice(36), math.ceil(max(arguments.sizes) / 36), side)
        report_rounds(labelled, posed_frames(data_folder(), slice(36, 48), 100, side), preset, arguments.sizes, device)


if __name__ == "__main__":
    try:
        run(parser().parse_args())
    except InputError as error:
        sys.exit(str(error))
