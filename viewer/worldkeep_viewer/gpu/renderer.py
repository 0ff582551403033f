"""Draws a frame in a few calls: the ground, then the sprites between one wall and the next."""

import numpy as np
from numpy.typing import NDArray
from pyglet import gl
from pyglet.graphics.shader import Shader, ShaderProgram
from pyglet.graphics.vertexarray import VertexArray
from pyglet.window import BaseWindow

from worldkeep_viewer import png
from worldkeep_viewer.art.colours import channels
from worldkeep_viewer.art.paint import PIXELS_PER_METRE
from worldkeep_viewer.art.shapes import Bounds
from worldkeep_viewer.art.terrain import Terrain, terrain_of
from worldkeep_viewer.gpu.atlas import FILL, Atlas
from worldkeep_viewer.gpu.ground import Ground
from worldkeep_viewer.gpu.lettering import Lettering
from worldkeep_viewer.gpu.sheets import Sheet, Sheets
from worldkeep_viewer.gpu.sprites import Sprites, Wall
from worldkeep_viewer.gpu.textures import capture
from worldkeep_viewer.scene.camera import Camera

_VERTEX = """#version 330 core
layout(location = 0) in vec4 placing;  // piece, x, y, angle
layout(location = 1) in vec4 styling;  // x scale, y scale, tint, opacity
layout(location = 2) in vec4 bounds;
layout(location = 3) in vec4 source;
uniform vec2 window;
out vec2 texel;
out vec4 tint;
out vec2 screen;
void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    vec2 point = mix(bounds.xy, bounds.zw, corner) * styling.xy;
    float c = cos(placing.w), s = sin(placing.w);
    point = placing.yz + vec2(c * point.x - s * point.y, s * point.x + c * point.y);
    screen = point / window * 2.0 - 1.0;
    gl_Position = vec4(screen, 0.0, 1.0);
    texel = mix(source.xy, source.zw, corner);
    ivec3 rgb = (ivec3(styling.z) >> ivec3(16, 8, 0)) & 255;
    tint = vec4(vec3(rgb) / 255.0, 1.0) * styling.w;
}"""
_FRAGMENT = """#version 330 core
uniform sampler2D atlas;
in vec2 texel;
in vec4 tint;
out vec4 colour;
void main() { colour = texture(atlas, texel) * tint; }"""
_MOTTLED = """#version 330 core
uniform sampler2D atlas, pattern;
uniform vec4 view;
uniform float sharpness;
in vec2 texel, screen;
in vec4 tint;
out vec4 colour;
void main() {
    vec2 level = texture(pattern, view.xy + screen * view.zw).rg;
    vec2 within = clamp((level - 0.5) * sharpness + 0.5, 0.0, 1.0);
    colour = PICTURE * tint;
    colour.rgb *= 1.0 + vec3(0.045, 0.035, 0.03) * (within.x - within.y);
}"""
_ATTRIBUTES = 4
_ATTRIBUTE_BYTES = 16


class Renderer:
    def __init__(self, window: BaseWindow) -> None:
        self._window = window
        self._atlas = Atlas()
        self._lettering = Lettering(window)
        self._sheets = Sheets()
        self._ground = Ground(self._sheets)
        self._camera = Camera()
        self._terrain = terrain_of("")
        self._sprites = Sprites(self._atlas, self._lettering)
        self._program = ShaderProgram(Shader(_VERTEX, "vertex"), Shader(_FRAGMENT, "fragment"))
        self._mottled = [
            ShaderProgram(
                Shader(_VERTEX, "vertex"), Shader(_MOTTLED.replace("PICTURE", picture), "fragment")
            )
            for picture in ("texture(atlas, texel)", "1.0")
        ]
        self._layout = VertexArray()
        self._buffer = gl.GLuint()
        gl.glGenBuffers(1, self._buffer)
        self._layout.bind()
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._buffer)
        stride = _ATTRIBUTES * _ATTRIBUTE_BYTES
        for at in range(_ATTRIBUTES):
            gl.glEnableVertexAttribArray(at)
            gl.glVertexAttribPointer(at, 4, gl.GL_FLOAT, False, stride, at * _ATTRIBUTE_BYTES)
            gl.glVertexAttribDivisor(at, 1)
        self._layout.unbind()

    def begin(self, camera: Camera, terrain: Terrain) -> Sprites:
        """Start a frame. It can be drawn any number of times, until the next is begun."""
        density = max(1.0, round(self._pixel_size()[0] / camera.width, 6))
        self._atlas.begin_frame(density)
        self._camera, self._terrain = camera, terrain
        self._layout.bind()
        self._ground.prepare(camera, terrain, self._pixel_size())
        self._layout.unbind()
        self._sprites = Sprites(self._atlas, self._lettering, density, self._paint_terrain)
        return self._sprites

    def draw(self) -> None:
        rows = self._sprites.rows()
        rows = np.hstack([rows, self._atlas.table[rows[:, 0].astype(np.intp)]])
        gl.glViewport(0, 0, *self._pixel_size())
        gl.glActiveTexture(gl.GL_TEXTURE0)
        self._layout.bind()
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._buffer)

        gl.glDisable(gl.GL_BLEND)
        lowest = self._sprites.walls[0] if self._sprites.walls else None
        if lowest and lowest.over and isinstance(lowest.face, Sheet):
            height, width = lowest.face.pixels.shape
            self._sheets.copy(lowest.face, (0, 0, width, height), self._pixel_size())
        elif not self._sprites.hide_the_terrain:
            self._ground.draw(self._camera, self._terrain, self._pixel_size())

        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)
        density = self._pixel_size()[0] / self._camera.width
        self._atlas.bind(shrunk_by=PIXELS_PER_METRE / (self._camera.scale * density))
        ground = self._sprites.ground
        self._use(self._program)
        self._draw_rows(rows[: ground.start])
        if ground:
            self._draw_tiles(rows[ground.start : ground.stop])
            self._use(self._program)
        drawn = ground.stop
        for wall in self._sprites.walls:
            self._draw_rows(rows[drawn : wall.after])
            self._draw_wall(wall, density)
            drawn = wall.after
        self._draw_rows(rows[drawn:])
        self._layout.unbind()
        self._sheets.end_frame()

    def pixels(self) -> NDArray[np.uint8]:
        """Draws the frame again, aside: a window that is hidden or covered may hold no pixels."""
        with capture(*self._pixel_size()) as pixels:
            self.draw()
        pixels[..., 3] = 255
        return pixels

    def png(self) -> bytes:
        return png.still(self.pixels())

    def delete(self) -> None:
        """pyglet's windows share their objects, so these would outlive this one."""
        gl.glDeleteBuffers(1, self._buffer)
        self._layout.delete()
        self._program.delete()
        for program in self._mottled:
            program.delete()
        self._ground.delete()
        self._sheets.delete()
        self._atlas.texture.delete()

    def _paint_terrain(self, sheet: Sheet) -> bool:
        fits = sheet.upside_down and sheet.pixels.shape[::-1] == self._pixel_size()
        return fits and self._ground.paint(self._camera, self._terrain, sheet.pixels)

    def _draw_tiles(self, rows: NDArray[np.float32]) -> None:
        """Plain boxes cover most of the window, and need neither the atlas nor blending."""
        for program in self._mottled:
            self._use(program)
            self._ground.lend_pattern(program, self._camera, self._terrain)
        for run in np.split(rows, np.flatnonzero(np.diff(rows[:, 0] == FILL)) + 1):
            is_plain = bool(run[0, 0] == FILL)
            self._mottled[is_plain].use()
            (gl.glDisable if is_plain else gl.glEnable)(gl.GL_BLEND)
            self._draw_rows(run)
        gl.glEnable(gl.GL_BLEND)

    def _use(self, program: ShaderProgram) -> None:
        program.use()
        program["window"] = (self._camera.width, self._camera.height)

    def _draw_rows(self, rows: NDArray[np.float32]) -> None:
        if not len(rows):
            return
        gl.glBufferData(gl.GL_ARRAY_BUFFER, rows.nbytes, rows.ctypes.data, gl.GL_STREAM_DRAW)
        gl.glDrawArraysInstanced(gl.GL_TRIANGLE_STRIP, 0, 4, len(rows))

    def _draw_wall(self, wall: Wall, density: float) -> None:
        left, bottom, right, top = (round(edge * density) for edge in wall.bounds)
        if isinstance(wall.face, Sheet):
            if wall.over:  # it is there already, but for where sprites have come on top since
                _cut_to(wall.over, density)
                gl.glBlendFunc(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA)
            self._sheets.draw(wall.face, (left, bottom, right, top), self._pixel_size())
            gl.glDisable(gl.GL_SCISSOR_TEST)
            gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)
            gl.glBindTexture(gl.GL_TEXTURE_2D, self._atlas.texture.id)
            self._program.use()
            return
        _cut_to(wall.bounds, density)
        gl.glClearColor(*channels(wall.face), 1)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        gl.glDisable(gl.GL_SCISSOR_TEST)

    def _pixel_size(self) -> tuple[int, int]:
        width, height = self._window.get_framebuffer_size()
        return max(1, width), max(1, height)


def _cut_to(bounds: Bounds, density: float) -> None:
    left, bottom, right, top = (round(edge * density) for edge in bounds)
    gl.glEnable(gl.GL_SCISSOR_TEST)
    gl.glScissor(left, bottom, right - left, top - bottom)
