"""What is chosen in a save's map, and how input changes that."""

import math
from functools import partial

import numpy as np
from pyglet.window import BaseWindow, key, mouse

import worldkeep as wk
from worldkeep_viewer.art.terrain import terrain_of
from worldkeep_viewer.browsing.backdrop import VOID, Backdrop
from worldkeep_viewer.browsing.marks import Marks, draw_choice
from worldkeep_viewer.browsing.panels import SIDEBAR, VALUES, Sidebar, Values
from worldkeep_viewer.display import pixel_ratio
from worldkeep_viewer.gpu.renderer import Renderer
from worldkeep_viewer.gpu.sprites import Sprites
from worldkeep_viewer.parts import Part
from worldkeep_viewer.scene.camera import Camera
from worldkeep_viewer.ui import hud, theme
from worldkeep_viewer.ui.dispatch import Dispatch

Choice = tuple[str, str | None, str | None]  # map, slot, and the slot that it is held against
_SMALLEST = 900, 640  # in a smaller window, everything shrinks to fit
_FARTHEST, _NEAREST, _NEAREST_FIT = 2e-4, 64.0, 14.0  # pixels to the metre
_CLICK = 4.0  # pixels that the mouse may slip
_WAYS = {
    **dict.fromkeys((key.LEFT, key.A), (-1, 0)),
    **dict.fromkeys((key.RIGHT, key.D), (1, 0)),
    **dict.fromkeys((key.UP, key.W), (0, 1)),
    **dict.fromkeys((key.DOWN, key.S), (0, -1)),
}


class Table(Part):
    def __init__(self, charts: wk.SaveCharts, window: BaseWindow, choice: Choice, chart: wk.Chart):
        self.renderer = Renderer(window)
        self._charts, self._window = charts, window
        self._screen = Camera()  # the renderer's, whose terrain is never seen
        self._camera = Camera()
        self._sidebar = Sidebar()
        self._wanted: Choice | None = None  # read in the frame after the one that says so
        self._has_said_so = self._reads_again = False
        self._notice = ""
        self._chosen: int | None = None
        self._values: Values | None = None
        self._pointer = (0.0, 0.0)
        self._slip: float | None = None  # while the map is held
        self._held: set[int] = set()
        self._take(choice, chart)
        self._fit_window()
        self._fit()
        self._dispatch = Dispatch([self], self._screen)  # pyglet holds it only weakly
        window.push_handlers(self._dispatch)

    @property
    def is_loading(self) -> bool:
        return self._wanted is not None or self._backdrop.is_busy

    @property
    def is_busy(self) -> bool:
        return self.is_loading or bool(self._held)

    def compose(self, dt: float) -> None:
        """Leaves the frame with the renderer."""
        if self._wanted is not None and self._has_said_so:
            self._read(self._wanted)
        self._has_said_so = self._wanted is not None
        self._fit_window()
        camera = self._camera
        for symbol in self._held:
            camera.pan(*_WAYS[symbol], min(dt, 0.1))
        self._backdrop.follow(camera)
        sprites = self.renderer.begin(self._screen, terrain_of(""))
        sprites.hide_the_terrain = True
        sprites.wall(0, 0, camera.width, camera.height, VOID)
        self._backdrop.draw(sprites, camera)
        self._marks.draw(sprites, camera, self._chosen)
        for place in self._backdrop.places_of(self._chosen or 0):
            draw_choice(sprites, *camera.project(*place))
        self._draw_panels(sprites)

    # ---- Input ----

    def key_pressed(self, symbol: int, modifiers: int) -> bool:
        step = -1 if modifiers & key.MOD_SHIFT else 1
        lists = {key.M: 0, key.L: 1, key.C: 2}
        if symbol in _WAYS:
            self._held.add(symbol)
        elif symbol in lists:
            which = lists[symbol]
            options = self._options(which)
            self._choose(which, (options.index(self._choice[which]) + step) % len(options))
        elif symbol == key.TAB:
            self._choose_next(step)
        elif symbol == key.F:
            self._fit()
        elif symbol == key.R:
            self._wanted, self._reads_again = self._choice, True
        elif symbol == key.ESCAPE and self._chosen is not None:
            self._show(None)
        else:
            return False
        return True

    def key_released(self, symbol: int) -> None:
        self._held.discard(symbol)

    def deactivated(self) -> None:
        self._held.clear()
        self._slip = None

    def pointer_moved(self, x: float, y: float) -> None:
        camera, (old_x, old_y), self._pointer = self._camera, self._pointer, (x, y)
        if self._slip is not None:
            self._slip += math.hypot(x - old_x, y - old_y)
            camera.look_at(
                camera.x - (x - old_x) / camera.scale, camera.y - (y - old_y) / camera.scale
            )

    def pressed(self, x: float, y: float, button: int, modifiers: int) -> bool:
        self._notice = ""
        if x < SIDEBAR:
            self._sidebar.press(y)
        elif not self._is_over_values:
            self._slip = 0.0
        return True

    def released(self, x: float, y: float, button: int) -> None:
        slip, self._slip = self._slip, None
        if slip is None or slip > _CLICK or button != mouse.LEFT:
            return
        ids = [int(self._marks.chart.id[row]) for row in self._marks.rows_at(self._camera, x, y)]
        if self._chosen in ids:  # another click reaches what lies under it
            ids = ids[ids.index(self._chosen) + 1 :] or ids
        designed = self._backdrop.entity_at(self._camera, x, y)
        self._show(ids[0] if ids else designed or self._marks.area_at(*self._pointed_at))

    def scrolled(self, notches: float) -> bool:
        if self._values is not None and self._is_over_values:
            self._values.scroll(notches)
            return True
        camera, (x, y) = self._camera, self._pointed_at
        factor = 1.25 ** max(-30.0, min(30.0, notches))
        camera.scale = max(_FARTHEST, min(_NEAREST, camera.scale * factor))
        after = self._pointed_at
        camera.look_at(camera.x + x - after[0], camera.y + y - after[1])
        return True

    @property
    def _pointed_at(self) -> tuple[float, float]:
        camera, (x, y) = self._camera, self._pointer
        return camera.x + (x - camera.width / 2) / camera.scale, camera.y + (
            y - camera.height / 2
        ) / camera.scale

    @property
    def _is_over_values(self) -> bool:
        x, y = self._pointer
        return (
            self._values is not None
            and x > self._camera.width - VALUES - 12
            and y > self._values.bottom
        )

    # ---- Choices ----

    def _options(self, which: int) -> list[str | None]:
        """A slot that has been deleted stays for as long as it is shown."""
        names = self._maps if which == 0 else [None, *(slot.name for slot in self._charts.slots)]
        return list(dict.fromkeys([*names, self._choice[which]]))

    def _choose(self, which: int, row: int) -> None:
        choice = list(self._wanted or self._choice)
        choice[which] = self._options(which)[row]
        self._wanted = str(choice[0]), choice[1], choice[2]

    def _read(self, choice: Choice) -> None:
        (map, slot, against), self._wanted, self._notice = choice, None, ""
        try:
            if self._reads_again:
                self._reads_again = False
                self._charts.refresh()
            maps = self._charts.maps(slot, against)
            map = maps[0] if maps and map not in maps else map
            chart = self._charts.chart(map, slot, against)
        except wk.SaveError as error:
            self._notice = str(error)
            return
        is_elsewhere = map != self._choice[0]
        self._take((map, slot, against), chart)
        if is_elsewhere:
            self._fit()
        is_there = self._chosen and (self._chosen in chart.id or self._chosen in chart.area_id)
        self._show(self._chosen if is_there else None)

    def _take(self, choice: Choice, chart: wk.Chart) -> None:
        self._choice, self._maps = choice, sorted(self._charts.maps(*choice[1:]))
        self._marks = Marks(chart, self._charts.game)
        self._backdrop = Backdrop(chart, self._charts.game)

    def _show(self, id: int | None) -> None:
        self._chosen = id
        self._values = None if id is None else Values(self._marks.chart.describe(id))

    def _choose_next(self, step: int) -> None:
        """It also reaches those that have neither a position nor a cell."""
        marks, chart = self._marks, self._marks.chart
        rows = np.flatnonzero(chart.status != "same")
        if not len(rows):
            return
        at = np.flatnonzero(chart.id[rows] == (self._chosen or 0))
        row = rows[(at[0] + step) % len(rows) if len(at) else min(step, 0)]
        self._show(int(chart.id[row]))
        if not math.isnan(marks.x[row]):
            self._camera.look_at(float(marks.x[row]), float(marks.y[row]))

    # ---- The picture ----

    def _fit(self) -> None:
        camera, (left, bottom, right, top) = self._camera, self._marks.extent()
        across = (camera.width - SIDEBAR - 80) / max(1.0, right - left)
        scale = min(across, (camera.height - 120) / max(1.0, top - bottom), _NEAREST_FIT)
        camera.scale = float(max(_FARTHEST, scale))
        camera.look_at(
            float(left + right) / 2 - SIDEBAR / 2 / camera.scale, float(bottom + top) / 2
        )

    def _fit_window(self) -> None:
        width, height = (max(1, side) for side in self._window.get_size())
        shrink = min(pixel_ratio(self._window), width / _SMALLEST[0], height / _SMALLEST[1])
        for camera in (self._screen, self._camera):
            camera.resize(width / shrink, height / shrink, shrink)

    def _draw_panels(self, sprites: Sprites) -> None:
        camera, sidebar = self._camera, self._sidebar
        sidebar.begin(sprites, camera, self._charts.name)
        headings = (
            ("Map (M)", ""),
            ("Slot (L)", "the live world"),
            ("Compared with (C)", "its design"),
        )
        for which, (heading, none) in enumerate(headings):
            options = self._options(which)
            names, chosen = [one or none for one in options], options.index(self._choice[which])
            sidebar.add_list(sprites, heading, names, chosen, partial(self._choose, which))
        sidebar.add_legend(sprites, self._marks)
        x, y = (round(one) for one in self._pointed_at)
        if self._pointer[0] >= SIDEBAR:
            sprites.figures(f"{x}, {y}", camera.width - 14, 24, 11, theme.TEXT, 1)
        if self._values is not None:
            self._values.draw(sprites, camera)
        if self._wanted is not None:
            hud.draw_notice(sprites, camera, "Reading…", theme.FILLED, 30)
        elif warning := self._notice or self._marks.chart.warning:
            hud.draw_notice(sprites, camera, warning, theme.REFUSAL, 30)
        elif self._backdrop.is_too_far:
            hud.draw_notice(sprites, camera, "Zoom in to see the design.", theme.FILLED, 30)
