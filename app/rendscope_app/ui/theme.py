"""The light and the dark colours."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy import ndarray
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QWidget

from rendscope.colours import channels


@dataclass(frozen=True)
class Theme:
    dark: bool
    window: str
    paper: str
    border: str
    text: str
    muted: str
    ink: str
    accent: str
    selected: str
    warning: str
    chosen_row: str
    grip: str  # of a scroll bar, and a slider's groove


LIGHT = Theme(
    dark=False, window="#f3f4f6", paper="#ffffff", border="#d9dce1", text="#1c2128", muted="#667080",
    ink="#39414d", accent="#2563eb", selected="#f0128a", warning="#fde8e6", chosen_row="#dbe7ff", grip="#c3c8d0",
)  # fmt: skip
DARK = Theme(
    dark=True, window="#1e2127", paper="#14161a", border="#353a44", text="#e4e7eb", muted="#939cab",
    ink="#b9c0cb", accent="#4c8dff", selected="#ff5cb3", warning="#55272a", chosen_row="#24385e", grip="#4a515e",
)  # fmt: skip
THEMES = {"light": LIGHT, "dark": DARK}
# Far apart in hue, and all readable under white text and on either paper.
_CATEGORIES = (
    "#2f7de1", "#e8710a", "#1a9e5c", "#d93a3a", "#8e5bd9", "#0f9fb0", "#a8761a", "#c2509f",
    "#6a9a12", "#5560d6", "#b5533c", "#3d8f86", "#9a8a00", "#7a6aa8", "#d1606f", "#5b84a8",
)  # fmt: skip

# Message boxes are made plain here, as those of Qt's own file dialog also show the names of files.
_STYLE = """
QSplitter::handle {{ background: {border}; }}
QToolBar {{ border: 0; padding: 3px 6px; spacing: 3px; }}
QToolBar::separator {{ background: {border}; width: 1px; margin: 5px 4px; }}
QStatusBar {{ color: {muted}; border-top: 1px solid {border}; }}
QStatusBar::item {{ border: 0; }}
QToolButton {{ border: 1px solid transparent; border-radius: 5px; padding: 3px 6px; }}
QToolButton::menu-indicator {{ image: none; }}
QMessageBox {{ qproperty-textFormat: PlainText; }}
QFileDialog QToolButton, QTabBar QToolButton {{ padding: 0; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QToolButton:hover {{ background: {border}; }}
QToolButton:focus {{ border-color: {accent}; }}
QToolButton:checked {{ background: {accent}; color: white; }}
QToolButton#action, QToolButton#card {{ background: {paper}; border-color: {border}; }}
QToolButton#card {{ border-radius: 8px; padding: 8px; }}
QToolButton#action:hover, QToolButton#action:focus, QToolButton#card:hover, QToolButton#card:focus
    {{ border-color: {accent}; }}
#segments {{ background: {paper}; border: 1px solid {border}; border-radius: 6px; }}
QListView, QTableView, QTreeView {{ border: 1px solid {border}; }}
QListView::item, QTreeView::item {{ padding: 2px; }}
QScrollBar {{ background: transparent; border: 0; width: 10px; height: 10px; }}
QScrollBar::handle {{ background: {grip}; border-radius: 3px; margin: 2px; min-width: 6px; min-height: 6px; }}
QScrollBar::handle:vertical {{ min-height: 24px; }}
QScrollBar::handle:hover {{ background: {muted}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QSlider {{ min-height: 18px; }}
QSlider::groove {{ background: {grip}; height: 4px; border-radius: 2px; }}
QSlider::sub-page {{ background: {accent}; border-radius: 2px; }}
QSlider::handle {{ background: {accent}; width: 14px; margin: -5px 0; border-radius: 7px; }}
QSlider::handle:focus {{ background: {text}; }}
QTableView::indicator:unchecked, QCheckBox::indicator:unchecked
    {{ border: 1px solid {muted}; border-radius: 2px; width: 12px; height: 12px; }}
QListView::item:selected, QTableView::item:selected, QTreeView::item:selected
    {{ background: {chosen_row}; color: {text}; }}
QHeaderView::section {{ background: {paper}; color: {muted}; border: 0; padding: 3px; }}
QTabWidget::pane {{ border: 0; border-top: 1px solid {border}; }}
QTabBar::tab {{ color: {muted}; border: 0; border-bottom: 2px solid transparent; padding: 8px 7px 7px; }}
QTabBar::tab:selected {{ color: {text}; border-color: {accent}; }}
QTabBar::tab:hover, QTabBar::tab:focus {{ color: {accent}; }}
QProgressBar {{ background: {border}; border: 0; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 3px; }}
#heading {{ color: {muted}; font-weight: 600; }}
#strong {{ font-weight: 600; }}
#muted {{ color: {muted}; }}
#title {{ font-size: 26px; font-weight: 600; }}
#subtitle {{ font-size: 16px; font-weight: 600; }}
#banner {{ background: {warning}; }}
#timeline {{ border-top: 1px solid {border}; }}
#paneBar, #pageBar {{ background: {window}; border-bottom: 1px solid {border}; }}
#inset {{ border: 1px solid {muted}; }}
#panes {{ background: {border}; }}
#documents::tab {{ padding: 8px 0 7px 6px; }}
#documents::tear {{ width: 0; border: 0; }}
#switch {{ color: {muted}; border-color: {border}; padding: 2px 3px; text-decoration: line-through; }}
#switch:checked {{ color: {text}; background: {chosen_row}; text-decoration: none; }}
#switch:focus {{ border-color: {accent}; }}
"""


def system_theme() -> Theme:
    return DARK if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT


def apply_theme(window: QWidget, theme: Theme) -> None:
    palette, role = QPalette(QColor(theme.window)), QPalette.ColorRole
    for roles, colour in (
        ([role.Base, role.ToolTipBase], theme.paper),
        ([role.Text, role.WindowText, role.ButtonText, role.ToolTipText], theme.text),
        ([role.Highlight, role.Accent, role.Link], theme.accent),
        ([role.HighlightedText], "white"),
        ([role.PlaceholderText], theme.muted),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded(theme.muted, 0.6))
    QGuiApplication.setPalette(palette)
    window.setStyleSheet(_STYLE.format(**vars(theme)))


def category(number: int) -> str:
    return _CATEGORIES[number % len(_CATEGORIES)]


def swatches(colours: Mapping[str, str], mark: str = "■") -> str:
    """A legend in rich text, from names to their colours."""
    return "&nbsp; ".join(
        f'<nobr><span style="color:{each}">{mark}</span> {name}</nobr>' for name, each in colours.items()
    )


def faded(colour: str | QColor, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def rgb(colour: str) -> ndarray:
    """(3,) from 0 to 1."""
    return np.divide(channels(colour), 255)


def blend(colour: str, ground: str, share: float) -> ndarray:
    """(3,) from 0 to 1: the colour as it shows with this opacity on the ground."""
    return share * rgb(colour) + (1 - share) * rgb(ground)


def legible(colour: int, theme: Theme) -> QColor:
    """A file's colour, moved away from the paper's brightness if it would vanish there."""
    result = QColor(colour)
    if result.hsvSaturationF() < 0.15 and not 0.25 < result.valueF() < 0.85:
        return QColor(theme.ink)
    brightness = rgb(result.name()) @ [0.3, 0.59, 0.11]
    if theme.dark:
        lightness = max(result.lightnessF(), 0.66 if brightness < 0.35 else 0)
        return QColor.fromHslF(max(0, result.hslHueF()), result.hslSaturationF(), lightness)
    return result.darker(145) if brightness > 0.55 else result
