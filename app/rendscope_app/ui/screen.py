"""A vispy canvas whose OpenGL runs on a thread of its own. Import it only where OpenGL works.

Without a graphics card, compiling a shader or drawing a large part takes tenths of a second. vispy turns a scene
into a list of commands, so the interface thread only makes that list, and shows the picture that comes back.
"""

import ctypes
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QOffscreenSurface, QOpenGLContext, QPainter, QPixmap
from PySide6.QtWidgets import QWidget
from vispy import app, scene
from vispy.gloo import gl
from vispy.gloo.glir import GlirParser

from rendscope import limits
from rendscope.errors import RendscopeError
from rendscope_app.ui.items import set_font_size

_TOOLKIT = app.Application("pyside6")
from vispy.app.backends._qt import QtBaseCanvasBackend  # noqa: E402  (it loads only once a toolkit is chosen)

_LONGEST_SIDE = 16_384  # of an OpenGL buffer
_MOST_SMOOTHED = 10_000_000  # pixels, as smoothing takes five times the memory
_POLL = 1  # milliseconds
# vispy has only the names of OpenGL ES 2.
MULTISAMPLE, _READ, _BGRA, _RGB, _DEPTH_AND_STENCIL = 0x809D, 0x8CA8, 0x80E1, 0x8051, 0x88F0
_ATTACHMENTS = {_RGB: gl.GL_COLOR_ATTACHMENT0, _DEPTH_AND_STENCIL: 0x821A}

_thread, _parser = ThreadPoolExecutor(1, "OpenGL"), GlirParser()


class Caption(NamedTuple):
    text: str
    x: float  # of its left end
    y: float  # of its middle
    colour: str


@cache
def _surface() -> QOffscreenSurface:
    """Qt lets only the interface thread make a surface."""
    surface = QOffscreenSurface()
    surface.create()
    return surface


@cache
def _context() -> QOpenGLContext:
    context = QOpenGLContext()
    context.create()
    return context


@cache
def _function(name: str, *arguments: type) -> Callable[..., None]:
    """An OpenGL function that vispy lacks. Qt has them too, but would hold the interpreter's lock while they work."""
    convention = getattr(ctypes, "WINFUNCTYPE", ctypes.CFUNCTYPE)
    if not (address := _context().getProcAddress(name.encode())):
        raise RendscopeError("the 3D view needs OpenGL 3; update the graphics driver")
    return convention(None, *arguments)(address)


class _Target:
    """A framebuffer with colour, depth and stencil."""

    def __init__(self) -> None:
        self.handle, self._shape = gl.glCreateFramebuffer(), tuple[int, ...]()
        self._stores = {kind: gl.glCreateRenderbuffer() for kind in (_RGB, _DEPTH_AND_STENCIL)}

    def bind(self, *shape: int) -> None:
        """`shape` is the number of samples, the width and the height."""
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self.handle)
        if shape != self._shape:
            self._shape = shape
            for kind, store in self._stores.items():
                gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, store)
                allocate = _function("glRenderbufferStorageMultisample", *[ctypes.c_int] * 5)
                allocate(gl.GL_RENDERBUFFER, shape[0], kind, *shape[1:])
                gl.glFramebufferRenderbuffer(gl.GL_FRAMEBUFFER, _ATTACHMENTS[kind], gl.GL_RENDERBUFFER, store)
        if gl.glCheckFramebufferStatus(gl.GL_FRAMEBUFFER) != gl.GL_FRAMEBUFFER_COMPLETE:
            raise RendscopeError("OpenGL cannot make a picture of this size")


@cache
def _targets() -> tuple[_Target, _Target]:
    return _Target(), _Target()


def _render(surface: QOffscreenSurface, commands: list[tuple[Any, ...]], size: QSize, samples: int) -> QImage:
    """Runs on OpenGL's thread."""
    whole, image = (0, 0, size.width(), size.height()), QImage(size, QImage.Format.Format_RGB32)
    pixels = np.empty((size.height(), size.width()), np.uint32)
    if not _context().makeCurrent(surface):
        raise RendscopeError("OpenGL has stopped working")
    try:
        drawn, plain = _targets()
        try:
            drawn.bind(samples, *whole[2:])
        finally:  # later frames rely on what these commands set up
            _parser.parse(
                [("CURRENT", 0, drawn.handle), *(each for each in commands if each[0] != "CURRENT")]
            )
        if samples:
            plain.bind(0, *whole[2:])
            gl.glBindFramebuffer(_READ, drawn.handle)
            blit = _function("glBlitFramebuffer", *[ctypes.c_int] * 10)
            blit(*whole, *whole, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)
            gl.glBindFramebuffer(_READ, plain.handle)
        read = _function("glReadPixels", *[ctypes.c_int] * 6, ctypes.c_void_p)
        read(*whole, _BGRA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
    finally:
        _context().doneCurrent()
    np.frombuffer(image.bits(), np.uint32).reshape(pixels.shape)[:] = pixels[::-1]
    return image


def _write(image: QImage, captions: Sequence[Caption]) -> None:
    with QPainter(image) as painter:
        metrics = set_font_size(painter, 11)
        for text, x, y, colour in captions:
            width = metrics.horizontalAdvance(text)
            left = min(x, image.deviceIndependentSize().width() - width - 2)
            painter.setPen(QColor(colour))
            painter.drawText(QRectF(left, y - 10, width + 2, 20), Qt.AlignmentFlag.AlignVCenter, text)


class _Recorder(GlirParser):
    def __init__(self) -> None:
        super().__init__()
        self.commands: list[tuple[Any, ...]] = []

    def parse(self, commands: list[tuple[Any, ...]]) -> None:
        self.commands += commands


class Screen(QtBaseCanvasBackend, QWidget):
    """Takes the mouse for vispy, and shows the newest picture. One is drawn at a time, of the scene as it then is."""

    def _init_specific(self, *_: Any) -> None:
        QWidget.__init__(self)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.samples, self._fault = 0, ""
        self.captions: Callable[[], list[Caption]] = list
        self._image, self._stale, self._initialized = QImage(), True, True
        self._coming: Future[QImage] | None = None
        self._recorder = self._vispy_canvas.context.shared.parser = _Recorder()
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._advance)

    def _vispy_set_current(self) -> None:
        pass

    def _vispy_update(self) -> None:
        self._stale = True
        if not self._timer.isActive():
            self._timer.start(0)

    @property
    def behind(self) -> bool:
        return self._timer.isActive()

    def picture(self, scale: float) -> Future[QImage]:
        """The scene as it is now, with this many pixels for each of the widget's."""
        canvas, size = self._vispy_canvas, self.size() * scale
        limits.check(max(size.width(), size.height()), _LONGEST_SIDE, "pixels along a 3D view")
        if size.toTuple() != canvas.physical_size:
            self._vispy_set_physical_size(*size.toTuple())
            canvas.on_resize(None)
        canvas.context.set_viewport(0, 0, *size.toTuple())
        canvas.context.set_state(line_width=scale, stencil_test=False)
        canvas.context.glir.command("FUNC", "glEnable", MULTISAMPLE)
        canvas.set_current()
        canvas.events.draw(region=None)
        canvas.context.flush_commands()
        commands, self._recorder.commands = self._recorder.commands, []
        samples = self.samples if size.width() * size.height() <= _MOST_SMOOTHED else 0
        surface, captions = _surface(), self.captions()

        def make() -> QImage:
            image = _render(surface, commands, size, samples)
            image.setDevicePixelRatio(scale)
            _write(image, captions)
            return image

        return _thread.submit(make)

    def _advance(self, wait: bool = False) -> None:
        if self._coming and (wait or self._coming.done()):
            coming, self._coming = self._coming, None
            try:
                self._image, self._fault = coming.result(), ""
            except RendscopeError as error:
                self._image, self._fault = QImage(), f"No picture: {error}."
            self.update()
        if not self._coming and self._stale and (wait or self.isVisible()) and not self.size().isEmpty():
            try:
                self._coming = self.picture(self.devicePixelRatioF())
            finally:
                self._stale = False
        self._timer.start(_POLL) if self._coming else self._timer.stop()

    def catch_up(self) -> None:
        """Wait for the picture of the scene as it is now."""
        self._advance(wait=True)
        self._advance(wait=True)

    def paintEvent(self, _: QEvent) -> None:
        if isinstance(self.redirected(QPoint()), QPixmap):  # the window's picture is being taken
            self.catch_up()
        elif not self._image.isNull() and self._image.devicePixelRatio() != self.devicePixelRatioF():
            self._vispy_update()  # it has moved to another screen
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self._vispy_canvas.bgcolor.hex))
            painter.drawImage(0, 0, self._image)
            painter.drawText(
                self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._fault
            )

    def resizeEvent(self, _: QEvent) -> None:
        if not self.size().isEmpty():
            self._vispy_set_physical_size(*(self.size() * self.devicePixelRatioF()).toTuple())
            self._vispy_canvas.events.resize(size=self.size().toTuple())
            self._vispy_update()

    def showEvent(self, _: QEvent) -> None:
        self._vispy_update()

    def hideEvent(self, _: QEvent) -> None:
        self._image, self._coming = QImage(), None  # it may come back with another file


class ScreenCanvas(scene.SceneCanvas):
    def __init__(self, paper: str, samples: int) -> None:
        # Nothing here is sized in inches, and vispy would run other programs to learn the screen's density.
        super().__init__(app=_TOOLKIT, bgcolor=paper, dpi=96)
        self.native.samples = samples

    def create_native(self) -> None:
        Screen(self, **self._backend_kwargs)

    def visual_at(self, pos: Any) -> Any:
        """The mouse always moves the camera. vispy would draw the scene again to find out."""
        return self.central_widget.children[-1]
