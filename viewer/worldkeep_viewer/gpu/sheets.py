"""Large pictures with textures of their own.

Mesa copies a BGRA texture four times as fast as any other, if the shader does nothing but read it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pyglet import gl
from pyglet.graphics.shader import Shader, ShaderProgram
from pyglet.image import Texture
from pyglet.image.buffer import Framebuffer

from worldkeep_viewer.art.shapes import Bounds

_VERTEX = """#version 330 core
uniform vec4 bounds, source;
out vec2 texel;
void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    texel = mix(source.xy, source.zw, corner);
    gl_Position = vec4(mix(bounds.xy, bounds.zw, corner) * 2.0 - 1.0, 0.0, 1.0);
}"""
_FRAGMENT = """#version 330 core
uniform sampler2D sheet;
in vec2 texel;
out vec4 colour;
void main() { colour = texture(sheet, texel); }"""


@dataclass(eq=False)
class Sheet:
    pixels: NDArray[np.uint32]  # 0xAARRGGBB with premultiplied alpha, bottom row first
    changed: bool = True
    upside_down: bool = False  # top row first, as Mesa keeps a window


class Sheets:
    def __init__(self) -> None:
        self._program = ShaderProgram(Shader(_VERTEX, "vertex"), Shader(_FRAGMENT, "fragment"))
        self._textures: dict[Sheet, Texture] = {}
        self._drawn: set[Sheet] = set()
        self._source = Framebuffer()

    def draw(self, sheet: Sheet, bounds: Bounds, window: tuple[int, int]) -> None:
        """`bounds` are in the window's own pixels. Enlarged, a sheet's pixels stay square."""
        left, bottom, right, top = bounds
        width, height = window
        x0, y0, x1, y1 = max(0, left), max(0, bottom), min(width, right), min(height, top)
        if x0 >= x1 or y0 >= y1:
            return
        self._bind(sheet)
        is_shrunk = right - left < sheet.pixels.shape[1] - 1
        for setting in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
            smoothing = gl.GL_LINEAR if is_shrunk else gl.GL_NEAREST
            gl.glTexParameteri(gl.GL_TEXTURE_2D, setting, smoothing)
        us = [(x - left) / (right - left) for x in (x0, x1)]
        vs = [(y - bottom) / (top - bottom) for y in (y0, y1)]
        vs = [1 - v for v in vs] if sheet.upside_down else vs
        self._program.use()
        self._program["bounds"] = x0 / width, y0 / height, x1 / width, y1 / height
        self._program["source"] = us[0], vs[0], us[1], vs[1]
        gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 4)

    def copy(self, sheet: Sheet, bounds: Bounds, window: tuple[int, int]) -> None:
        """Like `draw` without blending, for a sheet that is upside down.

        If it is at most a pixel too large, it is cut to fit, and Mesa only copies memory.
        """
        left, bottom, right, top = (round(edge) for edge in bounds)
        x0, y0, x1, y1 = max(0, left), max(0, bottom), min(window[0], right), min(window[1], top)
        if x0 >= x1 or y0 >= y1:
            return
        height, width = sheet.pixels.shape
        if not (0 <= width - (right - left) <= 1 and 0 <= height - (top - bottom) <= 1):
            self.draw(sheet, bounds, window)
            return
        self._bind(sheet)
        before, base = gl.GLint(), height + bottom
        gl.glGetIntegerv(gl.GL_READ_FRAMEBUFFER_BINDING, before)
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, self._source.id)
        slot = gl.GL_READ_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, gl.GL_TEXTURE_2D
        gl.glFramebufferTexture2D(*slot, self._textures[sheet].id, 0)
        gl.glBlitFramebuffer(
            x0 - left, base - y0, x1 - left, base - y1, x0, y0, x1, y1, gl.GL_COLOR_BUFFER_BIT,
            gl.GL_NEAREST,
        )  # fmt: skip
        gl.glFramebufferTexture2D(*slot, 0, 0)
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, before.value)

    def end_frame(self) -> None:
        for sheet in self._textures.keys() - self._drawn:
            self._textures.pop(sheet).delete()
        self._drawn = set()

    def delete(self) -> None:
        self._drawn = set()
        self.end_frame()
        self._program.delete()
        self._source.delete()

    def _bind(self, sheet: Sheet) -> None:
        pixels, (height, width) = sheet.pixels, sheet.pixels.shape
        self._drawn.add(sheet)
        if sheet not in self._textures:
            self._textures[sheet] = Texture.create(width, height, blank_data=False)
            gl.glTexImage2D(
                gl.GL_TEXTURE_2D, 0, gl.GL_RGBA, width, height, 0, gl.GL_BGRA,
                gl.GL_UNSIGNED_BYTE, None,
            )  # fmt: skip
            for axis in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):
                gl.glTexParameteri(gl.GL_TEXTURE_2D, axis, gl.GL_CLAMP_TO_EDGE)
            sheet.changed = True
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._textures[sheet].id)
        if sheet.changed:
            gl.glPixelStorei(gl.GL_UNPACK_ROW_LENGTH, pixels.strides[0] // 4)
            gl.glTexSubImage2D(
                gl.GL_TEXTURE_2D, 0, 0, 0, width, height, gl.GL_BGRA, gl.GL_UNSIGNED_BYTE,
                pixels.ctypes.data,
            )  # fmt: skip
            gl.glPixelStorei(gl.GL_UNPACK_ROW_LENGTH, 0)
            sheet.changed = False
