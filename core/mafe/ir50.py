"""The first three stages of IR-50, with the parameter names that AdaFace's weights use."""

from torch import Tensor, nn

_STAGES = ((64, 3), (128, 4), (256, 14))


class Unit(nn.Module):
    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()
        self.shortcut_layer: nn.Module = nn.MaxPool2d(1, stride)
        if inputs != width:
            self.shortcut_layer = nn.Sequential(nn.Conv2d(inputs, width, 1, stride, bias=False), nn.BatchNorm2d(width))
        self.res_layer = nn.Sequential(
            nn.BatchNorm2d(inputs),
            nn.Conv2d(inputs, width, 3, 1, 1, bias=False),
            nn.BatchNorm2d(width),
            nn.PReLU(width),
            nn.Conv2d(width, width, 3, stride, 1, bias=False),
            nn.BatchNorm2d(width),
        )

    def forward(self, grid: Tensor) -> Tensor:
        return self.res_layer(grid) + self.shortcut_layer(grid)


class IResNet50(nn.Module):
    """(B, 3, 112, 112) in -1..1 to (B, 256, 14, 14)."""

    def __init__(self) -> None:
        super().__init__()
        self.input_layer = nn.Sequential(nn.Conv2d(3, 64, 3, 1, 1, bias=False), nn.BatchNorm2d(64), nn.PReLU(64))
        self.body = nn.Sequential()
        inputs = 64
        for width, units in _STAGES:
            for unit in range(units):
                self.body.append(Unit(inputs, width, stride=1 if unit else 2))
                inputs = width

    def forward(self, pictures: Tensor) -> Tensor:
        return self.body(self.input_layer(pictures))
