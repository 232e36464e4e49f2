"""Undo and redo, for any value that is replaced whole at each edit."""

from typing import Generic, TypeVar

Value = TypeVar("Value")


class History(Generic[Value]):
    def __init__(self, value: Value) -> None:
        self.reset(value)

    def reset(self, value: Value) -> None:
        """Start again from a value that is saved."""
        self.value = self.saved = value
        self.done: list[Value] = []
        self.undone: list[Value] = []

    @property
    def unsaved(self) -> bool:
        return self.value != self.saved

    def push(self, value: Value) -> None:
        self.done.append(self.value)
        self.undone.clear()
        self.value = value

    def undo(self) -> None:
        if self.done:
            self.undone.append(self.value)
            self.value = self.done.pop()

    def redo(self) -> None:
        if self.undone:
            self.done.append(self.value)
            self.value = self.undone.pop()
