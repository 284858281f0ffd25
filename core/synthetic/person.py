"""Who is drawn: the colours and proportions that stay the same from frame to frame."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

Hairstyle = Literal["long", "bob", "bun", "parted", "cropped", "curls", "balding"]


@dataclass(frozen=True)
class Person:
    """An imaginary sitter. Proportions are multiples of the average face's; `age` and `stubble` run from 0 to 1."""

    number: int
    skin: str
    iris: str
    hair: str
    hairstyle: Hairstyle
    shirt: str
    wall: str
    age: float = 0.1
    stubble: float = 0.0
    width: float = 1.0
    length: float = 1.0
    jaw: float = 1.0
    nose: float = 1.0
    nose_length: float = 1.0
    mouth: float = 1.0
    lips: float = 1.0
    eyes: float = 1.0
    lid_fold: float = 1.0
    brows: float = 1.0
    brow_arch: float = 1.0

    @classmethod
    def numbered(cls, n: int) -> "Person":
        """One of the dozen for 0 to 11; past that, a relative of one of them with other hair and proportions."""
        if n < 0:
            raise ValueError(f"People are numbered from 0, so there is no person {n}.")
        person = _DOZEN[n % len(_DOZEN)]
        if n < len(_DOZEN):
            return person
        rng = np.random.default_rng(n)
        other = _DOZEN[rng.integers(len(_DOZEN))]
        return replace(
            person,
            number=n,
            hairstyle=other.hairstyle,
            stubble=other.stubble,
            shirt=other.shirt,
            jaw=other.jaw,
            brows=other.brows,
            age=rng.uniform(0, 0.7),
            width=rng.uniform(0.95, 1.05),
            length=rng.uniform(0.94, 1.06),
            nose=rng.uniform(0.9, 1.15),
        )


# fmt: off
_DOZEN = (
    Person(0, "#e6b496", "#62704a", "#5a3521", "long", "#3f6f78", "#d9dde0",
           width=0.98, length=0.96, jaw=0.9, nose=0.9, nose_length=0.9, lips=1.08, eyes=1.05, brows=0.85),
    Person(1, "#8f6146", "#3a2214", "#191412", "cropped", "#c9a24a", "#cdd5dc",
           age=0.25, stubble=0.3, width=1.03, length=1.02, jaw=1.06, nose=1.2, nose_length=0.88, mouth=1.07, lips=1.3),
    Person(2, "#ebc3a0", "#3b2517", "#1b1719", "bob", "#a8453f", "#dcd8cf",
           width=1.02, length=0.94, jaw=0.94, nose_length=0.94, mouth=0.94, eyes=0.9, lid_fold=0.3, brows=0.85),
    Person(3, "#e5ae94", "#667f92", "#a9a6a2", "balding", "#44506b", "#d3d8cd",
           age=0.95, stubble=0.2, length=1.05, jaw=1.1, nose=1.1, nose_length=1.1, lips=0.72, lid_fold=0.6, brows=1.2),
    Person(4, "#a8704c", "#402514", "#2f2019", "curls", "#4d7a58", "#e0d9d2",
           length=0.96, jaw=0.92, nose=1.1, nose_length=0.84, mouth=1.04, lips=1.3, brows=0.85, brow_arch=1.3),
    Person(5, "#d5a27c", "#56381f", "#2a1d16", "parted", "#70767f", "#d0dbe0",
           age=0.3, stubble=0.7, length=1.05, jaw=1.08, nose_length=1.05, lips=0.92, brows=1.35, brow_arch=0.6),
    Person(6, "#f1c6ae", "#64829b", "#b0905f", "bun", "#35405e", "#c9d1d3",
           age=0.2, width=0.95, jaw=0.9, nose=0.86, mouth=0.97, lips=0.95, eyes=1.04, lid_fold=1.2, brows=0.8),
    Person(7, "#dcb090", "#35221a", "#161518", "parted", "#2f5d8a", "#dedbd6",
           age=0.2, width=1.05, length=0.99, jaw=1.04, nose=1.05, eyes=0.88, lid_fold=0.2, brows=1.15, brow_arch=0.5),
    Person(8, "#b98763", "#3d2413", "#1c1514", "long", "#b5653a", "#d5d9d1",
           age=0.35, width=0.96, length=1.0, jaw=0.93, nose=0.98, lips=1.15, eyes=1.1, lid_fold=1.3, brows=1.05),
    Person(9, "#f0bfa4", "#6b7a62", "#93552f", "cropped", "#3e5a48", "#d6d7de",
           stubble=0.35, width=0.97, length=1.07, nose=0.94, mouth=0.98, lips=0.85, eyes=0.96, brow_arch=0.8),
    Person(10, "#e2b39a", "#6c6a4e", "#b9b5b3", "bob", "#6e4a72", "#c8cfd6",
           age=0.8, length=0.97, jaw=1.0, nose=0.96, lips=0.8, eyes=0.96, brows=0.8, brow_arch=1.3),
    Person(11, "#7b5340", "#2e1b11", "#77736f", "balding", "#d7dbe0", "#c7c2b8",
           age=0.65, stubble=0.4, width=1.04, length=1.03, jaw=1.12, nose=1.22, mouth=1.08, lips=1.2, eyes=0.97),
)
# fmt: on
