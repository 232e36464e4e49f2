"""Whether there can be a 3D view."""

from functools import cache

from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext

NO_OPENGL = (
    "The 3D view needs OpenGL: install the graphics card's driver, "
    "or on Debian or Ubuntu libgl1-mesa-dri and libglx-mesa0."
)


@cache
def has_opengl() -> bool:
    """With no driver on Windows, Qt falls back to a software OpenGL of its own, which vispy cannot reach."""
    if QGuiApplication.platformName() in ("offscreen", "minimal"):
        return False
    context, surface = QOpenGLContext(), QOffscreenSurface()
    surface.create()
    if not (context.create() and context.makeCurrent(surface)):
        return False
    try:
        from vispy.gloo import gl

        return bool(gl.glCreateFramebuffer())
    except (RuntimeError, OSError, AttributeError):  # a library or a function is missing
        return False
    finally:
        context.doneCurrent()
