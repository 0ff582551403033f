"""A small game, and a viewer on a client that lacks its code, driven as a player drives it."""

import struct
import zlib

import numpy as np
import pyglet

import worldkeep as wk
from worldkeep.testing import Sim
from worldkeep_viewer import Viewer

game = wk.Game("yard")
RIGHT, LEFT, BACK, HIP = wk.Slot.RIGHT_HAND, wk.Slot.LEFT_HAND, wk.Slot.BACK, wk.Slot.HIP


@game.component
class Health(wk.Component):
    current: wk.i32 = 100
    maximum: wk.i32 = 100


@game.event
class Hit(wk.Event):
    amount: wk.u16
    attacker: wk.Entity | None = None


SWORD = game.item("sword", slots=[RIGHT, LEFT, BACK, HIP], animation_set="blade")
POTION = game.item("potion", stack=20)
game.avatar(Health(), wk.Inventory())
game.map("yard")


@game.command
def attack(player: wk.Player) -> None:
    player.avatar[Health].current -= 1


@game.command
def toggle_weapon(player: wk.Player) -> None:
    if not player.avatar.equipment:
        raise wk.Rejected("You have no weapon.")
    ((slot, item),) = player.avatar.equipment.items()
    player.avatar.equip(item, BACK if slot == RIGHT else RIGHT)


WIDTH, HEIGHT = 1000, 700
METRE = 44  # pixels
STEEL, GLASS, PANEL, REFUSAL = 0xD5E2F0, 0xCFEAE8, 0x1D2130, 0xB0322C
HEALTHY, DYING, NUMBER = 0x5FE06A, 0xF0483E, 0xFFE566


def cell(column, row, section=0):
    """The middle of a cell in the inventory window: of the slots, the bag or an opened chest."""
    return WIDTH - 297 + 50 * column, HEIGHT - (65, 301, 487)[section] - 50 * row


HEAD_CELL, RIGHT_CELL, LEFT_CELL = cell(0, 0), cell(1, 3), cell(4, 3)
BAG, CHEST, WORLD = cell(0, 0, 1), cell(0, 0, 2), (200, 300)


def read_png(path):
    """Rows of RGB, from the bottom, as the window counts them."""
    data = path.read_bytes()
    width, height = struct.unpack(">II", data[16:24])
    lines = np.frombuffer(zlib.decompress(data[41:-16]), np.uint8).reshape(height, -1)
    return lines[::-1, 1:].reshape(height, width, 3).astype(np.int16)


def where(picture, colour):
    """The (x, y) of each pixel of a colour."""
    rgb = (colour >> 16, colour >> 8 & 255, colour & 255)
    red, green, blue = (abs(picture[..., at] - level) <= 3 for at, level in enumerate(rgb))
    return np.argwhere(red & green & blue)[:, ::-1]


def differing(first, second):
    return int((abs(first - second) > 24).any(axis=2).sum())


class Rig:
    def __init__(
        self,
        file,
        game=game,
        wait=True,
        offscreen=True,
        knows_the_game=False,
        admin=False,
        **server,
    ):
        """Off screen, only the frames that a test looks at are rasterised."""
        self._file = file
        self.sim = Sim(game, **server)
        secret = self.sim.server.admin_secret if admin else None
        client = wk.Client(game if knows_the_game else None, "ada", admin_secret=secret)
        self.client = self.sim.connect(client, wait=wait)
        self.viewer = Viewer(self.client, size=(WIDTH, HEIGHT), offscreen=offscreen)

    @property
    def player(self):
        return self.sim.server.player("ada")

    @property
    def avatar(self):
        return self.player.avatar

    def settle(self):
        """Input goes out, the answers come back, and what they set moving comes to rest."""
        self.viewer.frame(0)
        self.sim.settle()
        self.viewer.frame(0)
        self.viewer.frame(1.2)

    def frame(self, dt=1 / 60):
        """Time passes once for both: with `sim.step`, the client would be updated twice over."""
        self.sim._clock.now += dt
        self.sim.server.update(dt)
        self.viewer.frame(dt)

    def picture(self):
        self.viewer.screenshot(self._file)
        return read_png(self._file)

    def near(self, x=0.0, y=0.0):
        """The pixels within 3 metres of a place that is so far from the window's middle."""
        column, row = round(WIDTH / 2 + x * METRE), round(HEIGHT / 2 + y * METRE)
        reach = 3 * METRE
        return self.picture()[row - reach : row + reach, column - reach : column + reach]

    def find(self, colour, x=0.0, y=0.0):
        """Where a colour is, in metres from that place."""
        return where(self.near(x, y), colour) / METRE - 3

    def send(self, *event):
        self.viewer.window.dispatch_event(*event)

    def press(self, name):
        self.send("on_key_press", getattr(pyglet.window.key, name), 0)
        self.viewer.frame(0)

    def release(self, name):
        self.send("on_key_release", getattr(pyglet.window.key, name), 0)
        self.viewer.frame(0)

    def tap(self, name):
        self.press(name)
        self.release(name)
        self.settle()

    def grab(self, start):
        self.send("on_mouse_press", *start, pyglet.window.mouse.LEFT, 0)
        self.viewer.frame(0)

    def move(self, end):
        self.send("on_mouse_drag", *end, 0, 0, pyglet.window.mouse.LEFT, 0)
        self.viewer.frame(0)

    def let_go(self, end):
        self.send("on_mouse_release", *end, pyglet.window.mouse.LEFT, 0)
        self.settle()

    def drag(self, start, end):
        self.grab(start)
        self.move(end)
        self.let_go(end)
