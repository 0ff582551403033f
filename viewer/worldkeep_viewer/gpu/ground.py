"""The endless ground, as one triangle that covers the window."""

import math
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray
from pyglet import gl
from pyglet.graphics.shader import Shader, ShaderProgram
from pyglet.image import Texture

from worldkeep_viewer.art import meadow
from worldkeep_viewer.art.colours import channels
from worldkeep_viewer.art.terrain import Terrain
from worldkeep_viewer.gpu.sheets import Sheet, Sheets
from worldkeep_viewer.gpu.textures import capture, upload
from worldkeep_viewer.scene.camera import FAR, Camera

_MOST_BAKED = 2048  # pixels for one repeat of the pattern

_VERTEX = """#version 330 core
uniform vec4 view;  // the middle and half the size, in repeats of the pattern
out vec2 place;
void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
    place = view.xy + corner * view.zw;
    gl_Position = vec4(corner, 0.0, 1.0);
}"""
_FRAGMENT = """#version 330 core
uniform sampler2D pattern;
uniform float sharpness;
uniform vec3 main_colour, verge_colour, patch_colour;
in vec2 place;
out vec4 colour;
void main() {
    vec3 level = texture(pattern, place).rgb;
    vec4 within = clamp((level.rgbb - vec4(0.5, 0.5, 0.4, 0.6)) * sharpness + 0.5, 0.0, 1.0);
    vec3 ground = main_colour * (1.0 + vec3(0.09, 0.048, 0.05) * (within.x - within.y));
    ground = mix(mix(ground, verge_colour, within.z), patch_colour, within.w);
    PAVING
    colour = vec4(ground, 1.0);
}"""
_FLAGSTONES = """
    const vec2 count = vec2(80.0, 128.0);  // in one repeat of the pattern
    vec2 grid = place * count;
    grid.x += 0.5 * floor(grid.y);
    vec2 slab = mod(floor(grid), vec2(16.0, 32.0));
    ground *= 0.88 + 0.24 * fract(dot(slab * slab.yx + slab, vec2(0.371, 0.618)));
    vec2 to_joint = (0.5 - abs(fract(grid) - 0.5)) * vec2(1.6, 1.0);
    ground *= 0.6 + 0.4 * clamp((min(to_joint.x, to_joint.y) - 0.02) * sharpness, 0.0, 1.0);
"""


class Ground:
    def __init__(self, sheets: Sheets) -> None:
        self._sheets = sheets
        self._baked: dict[Terrain, Sheet] = {}
        # One for grass and one for stone: software GL would pay for both sides of a branch.
        self._programs: dict[bool, ShaderProgram] = {}
        self._texture = Texture.create(meadow.TEXELS, meadow.TEXELS, blank_data=False)
        upload(self._texture, meadow.pattern(), 0, 0)

    def prepare(self, camera: Camera, terrain: Terrain, window: tuple[int, int]) -> None:
        """From afar, a picture of the pattern looks as good, and is copied much faster."""
        side = min(_MOST_BAKED, math.ceil(meadow.METRES * camera.scale * window[0] / camera.width))
        baked = self._baked.get(terrain)
        if camera.scale < FAR and (baked is None or len(baked.pixels) != side):
            whole = Camera()
            whole.resize(side, side, 1.0)
            whole.scale = side / meadow.METRES
            whole.look_at(*(meadow.METRES / 2 - shift for shift in terrain.shift))
            gl.glDisable(gl.GL_BLEND)
            with capture(side, side) as pixels:
                self._shade(whole, terrain)
            pixels[..., 3] = 0  # which tells it from what is put on top of a painted copy
            rows = pixels[::-1].take([2, 1, 0, 3], 2).view(np.uint32)[..., 0]
            self._baked = {terrain: Sheet(rows, upside_down=True)}

    def draw(self, camera: Camera, terrain: Terrain, window: tuple[int, int]) -> None:
        if camera.scale >= FAR or terrain not in self._baked:
            self._shade(camera, terrain)
            return
        for bounds in _repeats(camera, terrain, window):
            self._sheets.copy(self._baked[terrain], bounds, window)

    def paint(self, camera: Camera, terrain: Terrain, canvas: NDArray[np.uint32]) -> bool:
        """The same into an array like the window, top row first. False if only the GPU can."""
        baked, (height, width) = self._baked.get(terrain), canvas.shape
        if camera.scale >= FAR or baked is None or len(baked.pixels) == _MOST_BAKED:
            return False
        for left, bottom, right, top in _repeats(camera, terrain, (width, height)):
            part = canvas[::-1][max(0, bottom) : max(0, top), max(0, left) : max(0, right)]
            source = baked.pixels[::-1][max(0, -bottom) :, max(0, -left) :]
            part[:] = source[: part.shape[0], : part.shape[1]]
        return True

    def _shade(self, camera: Camera, terrain: Terrain) -> None:
        program = self._program_for(terrain.stone)
        program.use()
        self.lend_pattern(program, camera, terrain)
        for name, colour in zip(("main", "verge", "patch"), terrain.colours, strict=True):
            program[f"{name}_colour"] = channels(colour)
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)

    def lend_pattern(self, program: ShaderProgram, camera: Camera, terrain: Terrain) -> None:
        """Set `view`, `sharpness` and `pattern` for the program in use."""
        # The remainder is taken in 64 bits, so the GPU's 32 never see a far position.
        x = (camera.x + terrain.shift[0]) % meadow.METRES
        y = (camera.y + terrain.shift[1]) % meadow.METRES
        program["view"] = tuple(n / meadow.METRES for n in (x, y, *camera.reach))
        program["sharpness"] = min(camera.scale, 60.0)
        program["pattern"] = 1
        gl.glActiveTexture(gl.GL_TEXTURE1)
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._texture.id)
        gl.glActiveTexture(gl.GL_TEXTURE0)

    def delete(self) -> None:
        for program in self._programs.values():
            program.delete()
        self._texture.delete()

    def _program_for(self, stone: bool) -> ShaderProgram:
        if stone not in self._programs:
            fragment = _FRAGMENT.replace("PAVING", _FLAGSTONES if stone else "")
            shaders = Shader(_VERTEX, "vertex"), Shader(fragment, "fragment")
            self._programs[stone] = ShaderProgram(*shaders)
        return self._programs[stone]


def _repeats(
    camera: Camera, terrain: Terrain, window: tuple[int, int]
) -> list[tuple[int, int, int, int]]:
    """The bounds of each repeat of the pattern, in the window's own pixels."""
    scale = camera.scale * window[0] / camera.width
    side, edges = meadow.METRES * scale, []
    for at, shift, length in zip((camera.x, camera.y), terrain.shift, window, strict=True):
        first = (length / 2 - (at + shift) % meadow.METRES * scale) % side - side
        count = math.ceil((length - first) / side)
        places = (round(first + repeat * side) for repeat in range(count + 1))
        # Rounding must not make a repeat wider than its picture.
        edges.append(list(accumulate(places, lambda low, high: min(high, low + math.ceil(side)))))
    return [
        (left, bottom, right, top)
        for left, right in pairwise(edges[0])
        for bottom, top in pairwise(edges[1])
    ]
