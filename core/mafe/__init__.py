"""MAFE, the occlusion-robust network: multi-angle feature extraction, with an AU head beside the expression head.

Start at `bundle.Bundle`, `presets.PRESETS`, `training.train` and `model.load`. Equation numbers are the paper's.
Nothing is imported here, so that `bundle` and `presets` can be used without waiting for torch.
"""
