"""Random histories of a generated, saved world, with a plain model of where every gem must be."""

import random
from collections import Counter

import worldkeep as wk
from worldkeep.testing import Sim

NAMES = ("ada", "bob", "cy")
SPOTS = (-40.0, -8.0, 0.0, 15.9, 16.0, 24.0, 300.0)
PLACES = (("wood", None), ("cave", "a"), ("hall", None))


class Serial(wk.Component):
    number: wk.u32 = 0


class Tree(wk.Component):
    rings: wk.u16 = 0


class Secret(wk.Component):
    code: wk.u16 = 0


def make_game():
    game = wk.Game("odyssey", view_radius=12.0)
    game.component(Serial)
    game.component(Tree)
    game.component(visible_to=wk.OWNER)(Secret)
    game.item("gem", Serial(), slots=[wk.Slot.RIGHT_HAND])
    game.item("bag", wk.Inventory())
    pebble = game.item("pebble")
    game.avatar(wk.Inventory())
    game.server_state(Serial())  # the next number, so that a crash or a slot takes it back too
    grass = game.tile("grass")
    game.tile("wall", solid=True)
    night = game.layer("night")
    hut = game.level("hut", size=(6, 4))

    @hut.builder
    def build(level):
        level.tiles[:] = grass
        level.place("box", wk.Position(1, 1), wk.Inventory(), Tree())

    def grow(cell):
        cell.tiles[:] = grass
        for number in range(3):
            cell.place(f"tree-{number}", cell.random_position(), Tree(), Secret())
        cell.place("chest", cell.random_position(), wk.Inventory())
        cell.place("owl", cell.random_position(), Tree(), wk.Inventory(), layer=night)
        cell.place("pebble", pebble, cell.random_position())
        cell.scatter("ore", 20)
        if (cell.x + cell.y) % 2 == 0:
            cell.instance("hut", hut, cell.random_position(), turns=cell.x)

    for name in ("wood", "cave"):
        design = game.map(name, cell_size=16, unload_after=0.3, sleep_after=0.5)
        design.generator()(grow)
        design.populate(lambda cell: cell.placed("chest").inventory.add(pebble))
    game.map("hall", sleep_after=0.5)
    return game


class Odyssey:
    """Gems are made and moved, and never destroyed. Each carries the next serial number."""

    def __init__(self, seed, save):
        self.rng = random.Random(seed)
        self.game = make_game()
        self.sim = Sim(
            self.game,
            seed=seed,
            save=save,
            loss=0.05,
            latency_ms=30,
            jitter_ms=20,
            commit_every=0.3,
        )
        self.clients = {}
        self.loads = []
        self.visited = {place: set() for place in PLACES}
        self.game.on(wk.CellReady)(self._note_cell)
        self.saved = save is not None

    @property
    def server(self):
        return self.sim.server

    def play(self, steps):
        actions = [name for name in dir(self) if name.startswith("do_")]
        for _ in range(steps):
            for action in self.rng.choices(actions, k=self.rng.randrange(4)):
                try:
                    getattr(self, action)()
                except (wk.Rejected, _NothingFits):
                    continue
            self.sim.step(self.rng.choice([1, 1, 2, 9]))
            if self.saved and self.rng.random() < 0.08:
                self.rng.choice([self._crash, self._restart, self._slot, self._slot])()
            if self.rng.random() < 0.1:
                self.check_clients()

    def check_clients(self):
        for client in self.clients.values():
            client.move(0, 0)
        self.sim.settle()
        self.sim.wait(0.5)
        self.sim.settle()
        self.sim.assert_converged()
        assert all(client.error is None for client in self.clients.values())

    def check_gems(self):
        """Loads everything that there ever was, and counts."""
        self.sim.settle()
        for name in NAMES:
            if name not in self.clients:
                self.clients[name] = self.sim.join(name)
        for place, cells in self.visited.items():
            map = self._map(place)
            map._design.sleep_after = None
            map.set_layer("night", wk.LayerState.ACTIVATED)
            for x, y in sorted(cells):
                map.keep_loaded((16 * x + 8, 16 * y + 8), 20)
        self.sim.settle()
        for map in self.server.maps:
            for level in map.levels:
                level.load()
                level.show()
        self.check_clients()
        gems = [one for map in self.server.maps for one in map.query(Serial)]
        made = self.server.state[Serial].number
        found = Counter(gem[Serial].number for gem in gems)
        assert found == Counter(range(made)), {
            n: found[n] for n in range(made + 9) if found[n] != (n < made)
        }
        for gem in gems:
            assert (gem.holder is None) == (wk.Position in gem)
        assert {warning.code for warning in self.server.warnings} == set()

    def do_join(self):
        name = self.rng.choice(NAMES)
        if name not in self.clients:
            self.clients[name] = self.sim.join(name, wait=False)
        elif self.rng.random() < 0.3:
            self.sim.leave(self.clients.pop(name))

    def do_walk(self):
        self._pick(self.clients.values()).move(self.rng.uniform(-1, 1), self.rng.uniform(-1, 1))

    def do_teleport(self):
        self._avatar().teleport(*self._spot(self._any_map()))

    def do_travel(self):
        name, copy = self.rng.choice(PLACES)
        self._pick(self.server.players).travel(name, copy=copy)

    def do_make_gem(self):
        serial, holder = self.server.state[Serial], self._thing(wk.Inventory)
        gem = holder.inventory.add(self.game.items["gem"], Serial(serial.number))
        serial.number += 1
        if self.rng.random() < 0.3:
            holder.equip(gem)

    def do_make_holder(self):
        map = self._any_map()
        kind = self.rng.choice([self.game.items["bag"], wk.Inventory()])
        layer = self.rng.choice([None, None, self.game.layers["night"]])
        map.spawn(kind, wk.Position(*self._spot(map)), layer=layer)

    def do_move_item(self):
        item = self._pick([one for one in self._any_map().query() if one.kind])
        if self.rng.random() < 0.7:
            item.move_to(self._thing(wk.Inventory).inventory)
        else:
            item.move_to(wk.Position(*self._spot(item.map)))

    do_move_another_item = do_move_item

    def do_push(self):
        thing = self._thing(wk.Position)
        thing.teleport(*self._spot(thing.map))

    def do_link(self):
        child = self._thing(wk.Position)
        parent = self._pick(child.map.query(wk.Position))
        try:
            if self.rng.random() < 0.5:
                child.attach_to(parent, (2.0, 0.0))
            else:
                child.owner = parent.player or parent
        except ValueError as error:  # a loop, or an avatar's owner
            raise _NothingFits from error

    def do_grow(self):
        self._thing(Tree)[Tree].rings += 1

    def do_fell(self):
        tree = self._thing(Secret)
        if not tree.attachments:
            tree.destroy()

    def do_dig(self):
        map = self._any_map()
        map.set_tile(*self._spot(map), self.rng.choice([None, *self.game.tiles.values()]))
        map.harvest("ore", self._spot(map), 8.0)

    def do_switch_layer(self):
        self._any_map().set_layer("night", self.rng.choice(list(wk.LayerState)))

    def do_switch_level(self):
        level = self._pick(self._any_map().levels)
        self.rng.choice([level.hide, level.show, level.load, level.unload])()

    def _crash(self):
        self.sim.crash()
        self.loads.clear()
        self.clients.clear()

    def _restart(self):
        made = self.server.state[Serial].number
        is_loading = not all(load.done() for load in self.loads)
        self.sim.restart()
        self.clients.clear()
        assert self.server.state[Serial].number == made or is_loading

    def _slot(self):
        if self.server.slots and self.rng.random() < 0.6:
            self.loads.append(self.server.load(self.rng.choice(self.server.slots).name))
        else:
            self.server.save(self.rng.choice("xy"))

    def _note_cell(self, event):
        self.visited[event.map.name, event.map.copy].add((event.cell.x, event.cell.y))

    def _spot(self, map):
        x, y = self.rng.choice(SPOTS), self.rng.choice(SPOTS[1:4])
        for cells in self.visited.values():
            cells.add((int(x // 16), int(y // 16)))
        return x, y

    def _map(self, place):
        return self.server.map(place[0], copy=place[1])

    def _any_map(self):
        return self._pick(self.server.maps)

    def _avatar(self):
        return self._pick(self.server.players).avatar

    def _thing(self, component):
        return self._pick(self._any_map().query(component))

    def _pick(self, choices):
        choices = list(choices)
        if not choices:
            raise _NothingFits
        return self.rng.choice(choices)


class _NothingFits(Exception):
    pass
