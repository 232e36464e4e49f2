"""Lucide's icons, in the theme's colours."""

from functools import cache

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QGuiApplication, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton

from rendscope_resources import ICONS

_SIDES = 16, 32, 48  # pixels, for each density of screen


@cache
def _icon(name: str, colour: str, checked_colour: str) -> QIcon:
    result, text = QIcon(), (ICONS / f"{name}.svg").read_text("utf-8")
    for mode, state, shade, opacity in (
        (QIcon.Mode.Normal, QIcon.State.Off, colour, 1),
        (QIcon.Mode.Normal, QIcon.State.On, checked_colour, 1),
        (QIcon.Mode.Disabled, QIcon.State.Off, colour, 0.3),
    ):
        renderer = QSvgRenderer(text.replace("currentColor", shade).encode())
        for side in _SIDES:
            (pixmap := QPixmap(side, side)).fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                painter.setOpacity(opacity)
                renderer.render(painter)
            result.addPixmap(pixmap, mode, state)
    return result


def icon(name: str, on_button: bool = False) -> QIcon:
    """`on_button` makes it white when checked, as a checked button has the accent's colour."""
    colour = QGuiApplication.palette().text().color().name()
    return _icon(name, colour, "white" if on_button else colour)


def untinted(pixmap: QPixmap) -> QIcon:
    """An icon that keeps its colours in a selected row."""
    result = QIcon(pixmap)
    result.addPixmap(pixmap, QIcon.Mode.Selected)
    return result


@cache
def swatch(colour: str) -> QIcon:
    (pixmap := QPixmap(14, 14)).fill(colour)
    return untinted(pixmap)


def set_icon(target: QAction | QAbstractButton, name: str) -> None:
    target.setProperty("iconName", name)
    target.setIcon(icon(name, on_button=True))
    if isinstance(target, QAction):  # a menu would show a ticked one's white icon on white
        target.setIconVisibleInMenu(False)


def recolour_icons(root: QObject) -> None:
    """Call after the theme has changed."""
    for target in root.findChildren(QObject):
        if isinstance(target, QAction | QAbstractButton) and (name := target.property("iconName")):
            set_icon(target, name)
