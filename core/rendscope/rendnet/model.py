"""What every network that is kept in a model file has in common."""

from collections.abc import Sequence
from typing import Any, ClassVar

import torch
from torch import nn


class Model(nn.Module):
    """A subclass is rebuilt from its file as `cls(cls.CONFIG(**sizes), classes)`."""

    KIND: ClassVar[str]  # what it works on, as in "a model for drawings"
    CONFIG: ClassVar[type]  # a dataclass

    def __init__(self, config: Any, classes: Sequence[str] = ()) -> None:
        super().__init__()
        self.config, self.classes = config, tuple(classes)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device
