"""A vispy canvas whose OpenGL runs on a thread of its own. Import it only where OpenGL works.

Without a graphics card, compiling a shader or drawing a large part takes tenths of a second. vispy turns a scene
into a list of commands, so the interface thread only makes that list, and shows the picture that comes back.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, lru_cache
from typing import Any, NamedTuple

from PySide6.QtCore import QEvent, QPoint, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QOffscreenSurface, QOpenGLContext, QPainter, QPixmap, QTransform
from PySide6.QtOpenGL import QOpenGLFramebufferObject, QOpenGLFramebufferObjectFormat
from PySide6.QtWidgets import QWidget
from vispy import app, scene
from vispy.gloo import gl
from vispy.gloo.glir import GlirParser

from rendscope import limits
from rendscope.errors import RendscopeError

_TOOLKIT = app.Application("pyside6")
from vispy.app.backends._qt import QtBaseCanvasBackend  # noqa: E402  (it loads only once a toolkit is chosen)

_LONGEST_SIDE = 16_384  # of an OpenGL buffer
_MOST_SMOOTHED = 10_000_000  # pixels, as smoothing takes five times the memory
_POLL = 1  # milliseconds
MULTISAMPLE = 0x809D  # vispy has only OpenGL ES's names

_thread, _parser = ThreadPoolExecutor(1, "OpenGL"), GlirParser()


class Caption(NamedTuple):
    text: str
    x: float  # of its left end
    y: float  # of its middle
    colour: str


@cache
def _surface() -> QOffscreenSurface:
    """Only the interface thread may make it."""
    surface = QOffscreenSurface()
    surface.create()
    return surface


@cache
def _context() -> QOpenGLContext:
    context = QOpenGLContext()
    context.create()
    return context


@lru_cache(4)
def _buffer(width: int, height: int, samples: int) -> QOpenGLFramebufferObject:
    kind = QOpenGLFramebufferObjectFormat()
    kind.setAttachment(QOpenGLFramebufferObject.Attachment.CombinedDepthStencil)
    kind.setSamples(samples)
    return QOpenGLFramebufferObject(width, height, kind)


def _render(surface: QOffscreenSurface, commands: list[tuple[Any, ...]], size: QSize, samples: int) -> QImage:
    """On OpenGL's thread."""
    width, height = size.width(), size.height()
    if not _context().makeCurrent(surface):
        raise RendscopeError("OpenGL has stopped working")
    try:
        drawn, plain = _buffer(width, height, samples), _buffer(width, height, 0)
        drawn.bind()
        _parser.parse([("CURRENT", 0, drawn.handle()), *(each for each in commands if each[0] != "CURRENT")])
        gl.glFinish()  # Qt's calls would wait for it with the interpreter's lock held
        if samples:
            QOpenGLFramebufferObject.blitFramebuffer(plain, drawn)
        plain.bind()
        pixels = gl.glReadPixels(0, 0, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE)
        if not (drawn.isValid() and plain.isValid()):
            raise RendscopeError("the graphics card has too little memory for a picture of this size")
    finally:
        _context().doneCurrent()
    image = QImage(pixels, width, height, QImage.Format.Format_RGBX8888)
    return image.transformed(QTransform(1, 0, 0, -1, 0, 0)).convertToFormat(QImage.Format.Format_RGB32)


def _write(image: QImage, captions: Sequence[Caption]) -> None:
    with QPainter(image) as painter:
        font = painter.font()
        font.setPixelSize(11)
        painter.setFont(font)
        for text, x, y, colour in captions:
            width = painter.fontMetrics().horizontalAdvance(text)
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
        self.samples = 0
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
            self._image = coming.result()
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
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self._vispy_canvas.bgcolor.hex))
            painter.drawImage(0, 0, self._image)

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
