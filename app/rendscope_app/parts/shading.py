"""A part in a vispy scene: lit faces, lines and dots, all cut by one plane. Import it only where OpenGL works."""

from typing import Any

import numpy as np
from numpy import ndarray
from vispy import gloo, scene, visuals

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
# Through the cut one sees the far side of the faces. Painting that flat makes the cut look solid.
_FRAGMENT = """
varying vec3 v_colour;
varying float v_beyond;
varying vec3 v_normal;
void main() {
    if (v_beyond > 0.0) discard;
    float light = 0.52 + 0.36 * abs(dot(v_normal, $lamp)) + 0.18 * abs(dot(v_normal, $eye));
    vec3 colour = v_colour * mix(1.0, light, $lit);
    if ($capped > 0.5 && !gl_FrontFacing) {
        colour = vec3(0.86, 0.66, 0.42) * (mod(gl_FragCoord.x + gl_FragCoord.y, 9.0) < 1.0 ? 0.65 : 1.0);
    }
    gl_FragColor = vec4(colour, $opacity);
}
"""


class _CutVisual(visuals.Visual):
    def __init__(self, mode: str, size: float = 1) -> None:
        super().__init__(_VERTEX, _FRAGMENT)
        self._draw_mode, self.size, self.count = mode, size, 0
        self._buffers = {
            name: gloo.VertexBuffer(np.zeros((1, 3), np.float32)) for name in ("position", "normal", "colour")
        }
        for name, buffer in self._buffers.items():
            self.shared_program.vert[name] = buffer
        self.shared_program.frag["lit"] = float(mode == "triangles")
        self.set_look(np.array([0.0, 0, 0, -1]), 1)
        self.set_light(np.eye(3))

    def set_shape(
        self, positions: ndarray, normals: ndarray | None = None, rows: ndarray | None = None
    ) -> None:
        """`rows` are the corners of triangles."""
        self.count = len(positions)
        self._fill("position", positions)
        self._fill("normal", positions if normals is None else normals)
        self._index_buffer = None if rows is None else gloo.IndexBuffer(rows.astype(np.uint32))

    def set_colours(self, colours: ndarray) -> None:
        self._fill("colour", np.broadcast_to(colours, (self.count, 3)))

    def _fill(self, name: str, values: ndarray) -> None:
        if self.count:
            self._buffers[name].set_data(np.ascontiguousarray(values, np.float32))
        self.update()

    def set_look(self, plane: ndarray, opacity: float) -> None:
        faces, opaque = self._draw_mode == "triangles", opacity == 1
        self.shared_program.vert["plane"] = tuple(map(float, plane))
        self.shared_program.frag["opacity"] = float(opacity)
        self.shared_program.frag["capped"] = float(faces and opaque and plane[:3].any())
        # Faces step back a little, so that the lines on them show.
        self.set_gl_state(
            depth_test=opaque,
            blend=not opaque,
            blend_func=("src_alpha", "one_minus_src_alpha", "zero", "one"),
            polygon_offset_fill=faces,
            polygon_offset=(1.5, 2),
        )
        self.update()

    def set_light(self, axes: ndarray) -> None:
        """`axes` are the screen's right, its up, and the way to the eye."""
        self.shared_program.frag["lamp"] = tuple(map(float, [-0.36, 0.72, 0.59] @ axes))
        self.shared_program.frag["eye"] = tuple(map(float, axes[2]))

    def _prepare_transforms(self, view: Any) -> None:
        view.view_program.vert["transform"] = view.get_transform()

    def _prepare_draw(self, view: Any) -> bool:
        self.shared_program.vert["size"] = float(self.size * self.transforms.pixel_scale)
        return self.count > 0


Cut = scene.visuals.create_visual_node(_CutVisual)


def screen_axes(camera: Any) -> ndarray:
    """(3, 3) a turntable camera's right, its up, and the way to its eye."""
    turn, tilt = np.radians([camera.azimuth, camera.elevation])
    right = np.array([np.cos(turn), np.sin(turn), 0])
    eye = np.array([np.sin(turn) * np.cos(tilt), -np.cos(turn) * np.cos(tilt), np.sin(tilt)])
    return np.array([right, np.cross(eye, right), eye])
