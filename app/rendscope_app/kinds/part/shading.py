"""A part in a vispy scene: lit faces, lines and dots, all cut by one plane. Import it only where OpenGL works."""

import numpy as np
from numpy import ndarray
from vispy import gloo, scene

from rendscope_app.ui.canvas import MarksVisual
from rendscope_app.ui.theme import rgb

_VERTEX = """
varying vec3 v_colour;
varying float v_beyond;
varying vec3 v_normal;
void main() {
    v_colour = $colour;
    v_normal = $normal;
    v_beyond = dot($plane, vec4($position, 1.0));
    gl_Position = $transform(vec4($position, 1.0));
    gl_PointSize = $size;
}
"""
_FRAGMENT = """
varying vec3 v_colour;
varying float v_beyond;
varying vec3 v_normal;
void main() {
    if (v_beyond > 0.0) discard;
    float light = 0.52 + 0.36 * abs(dot(v_normal, $lamp)) + 0.18 * abs(dot(v_normal, $eye));
    gl_FragColor = vec4(v_colour * mix(1.0, light, $lit), $opacity);
}
"""
_HATCHED = """
varying vec3 v_colour;
void main() { gl_FragColor = vec4(v_colour * (mod(gl_FragCoord.x + gl_FragCoord.y, 9.0) < 1.0 ? 0.65 : 1.0), 1.0); }
"""
CAP_COLOUR = "#dba86b"


class _CutVisual(MarksVisual):
    shaders = _VERTEX, _FRAGMENT

    def __init__(self, mode: str, size: float = 1) -> None:
        super().__init__(mode, size)
        self.shared_program.frag["lit"] = float(mode == "triangles")
        self.set_look(np.array([0.0, 0, 0, -1]), 1)
        self.set_light(np.eye(3))

    def set_shape(
        self, positions: ndarray, normals: ndarray | None = None, rows: ndarray | None = None
    ) -> None:
        """`rows` are the corners of triangles."""
        self.positions = positions
        self._send(position=positions, normal=positions if normals is None else normals)
        self._index_buffer = None if rows is None else gloo.IndexBuffer(rows.astype(np.uint32))

    def set_colours(self, colours: ndarray) -> None:
        self._send(colour=colours)

    def set_look(self, plane: ndarray, opacity: float) -> None:
        faces, opaque = self._draw_mode == "triangles", opacity == 1
        self.shared_program.vert["plane"] = tuple(map(float, plane))
        self.shared_program.frag["opacity"] = float(opacity)
        self.set_gl_state(
            depth_test=opaque,
            blend=not opaque,
            blend_func=("src_alpha", "one_minus_src_alpha", "zero", "one"),
            # Faces step back a little, so that the lines on them show.
            polygon_offset_fill=faces,
            polygon_offset=(1.5, 2),
            # Each face along a line of sight, seen or not, flips its pixel's mark for the cap.
            stencil_test=faces and bool(plane[:3].any()),
            stencil_func=("always", 0, 1),
            stencil_op=("keep", "invert", "invert"),
        )
        self.update()

    def set_light(self, axes: ndarray) -> None:
        """`axes` are the screen's right, its up, and the way to the eye."""
        self.shared_program.frag["lamp"] = tuple(map(float, [-0.36, 0.72, 0.59] @ axes))
        self.shared_program.frag["eye"] = tuple(map(float, axes[2]))


class _CapVisual(MarksVisual):
    """The plane, where it lies in material: there a line of sight meets an odd number of the faces that are left."""

    shaders = MarksVisual.shaders[0], _HATCHED

    def __init__(self) -> None:
        super().__init__("triangle_strip")
        self.update_gl_state(stencil_test=True, stencil_func=("equal", 1, 1), stencil_op=("keep",) * 3)

    def set_plane(self, plane: ndarray) -> None:
        """The plane must be square to one of the axes."""
        square = np.insert([[-1.0, -1], [1, -1], [-1, 1], [1, 1]], abs(plane[:3]).argmax(), 0, axis=1)
        self.set_data(square - plane[3] * plane[:3], rgb(CAP_COLOUR))


Cut, Cap = map(scene.visuals.create_visual_node, (_CutVisual, _CapVisual))
