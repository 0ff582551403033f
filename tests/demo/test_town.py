import pytest

import worldkeep as wk
from worldkeep.demo.game import game, items, loot, sparring
from worldkeep.demo.game.basics import Health
from worldkeep.demo.game.items import BACK, HAND, HIP
from worldkeep.demo.game.sparring import Hit, attack, toggle_weapon
from worldkeep.testing import Sim


@pytest.fixture
def sim():
    with Sim(game) as sim:
        yield sim


def ask(sim, client, command):
    reply = client.call(command)
    sim.settle()
    return reply.result()


def lying(map):
    return [entity for entity in map.query(wk.Position) if entity.kind]


def hits(client):
    return [event for event in client.take_events() if isinstance(event, Hit)]


def test_a_person_has_spares_and_finds_loot(sim):
    ada = sim.join("ada")
    sim.settle()

    spares = set(ada.avatar.inventory) - set(ada.avatar.equipment.values())
    assert {item.kind for item in spares} == set(items.SPARES)
    assert len(lying(ada.map)) == loot.Stock().on_the_ground


def test_loot_is_replaced_and_not_doubled_when_the_town_wakes(sim):
    ada = sim.join("ada")
    town = sim.server.map("town")
    lying(town)[0].destroy()
    sim.wait(loot.SECONDS_PER_RESTOCK)
    before = set(lying(town))
    assert len(before) == loot.Stock().on_the_ground

    sim.leave(ada)
    sim.run_until(lambda: town.phase is wk.Phase.ASLEEP, 30)
    sim.join("ada")
    assert set(lying(town)) == before


def test_the_join_options_make_a_bot_and_the_name_does_not(sim):
    person, bot = sim.join("botanist"), sim.join("ada", options={"bot": True})
    assert len(person.avatar.inventory) == len(items.KNIGHT + items.SPARES)
    assert len(bot.avatar.inventory) == len(bot.avatar.equipment)
    assert person.avatar.distance_to((0, 0)) == 0 < bot.avatar.distance_to((0, 0))


def test_a_second_visit_brings_no_second_kit(sim):
    ada = sim.join("ada")
    count = len(ada.avatar.inventory)
    sim.leave(ada)
    assert len(sim.join("ada").avatar.inventory) == count


def test_every_kit_can_draw_and_sheathe(sim):
    bots = [sim.join(f"bot-{number}", options={"bot": True}) for number in range(30)]
    before = [dict(bot.avatar.equipment) for bot in bots]
    weapons = [worn.get(HIP) or worn[BACK] for worn in before]
    assert {weapon.kind for weapon in weapons} == {kit[0] for kit in items.KITS}

    for expected in weapons, [None] * len(bots):
        for bot in bots:
            bot.call(toggle_weapon)
        sim.settle()
        assert [bot.avatar.equipment.get(HAND) for bot in bots] == expected
    assert [dict(bot.avatar.equipment) for bot in bots] == before


def test_there_is_nothing_to_draw_without_a_weapon(sim):
    ada = sim.join("ada")
    ada.unequip(HIP)
    with pytest.raises(wk.Rejected, match="no weapon"):
        ask(sim, ada, toggle_weapon)


def test_an_attack_hits_once_and_only_within_reach(sim):
    ada, bob = sim.join("ada"), sim.join("bob")
    target = sim.server.player("bob").avatar
    target.teleport(1.8, 0.0)
    ask(sim, ada, attack)
    assert hits(bob) == []  # fists are too short

    ask(sim, ada, toggle_weapon)
    sim.wait(sparring.SECONDS_PER_ATTACK)
    ada.call(attack)
    ask(sim, ada, attack)
    (hit,) = hits(bob)
    assert (hit.entity, hit.attacker, hit.amount) == (bob.avatar, ada.avatar, 9)


def test_the_fallen_neither_hit_nor_are_hit_until_they_get_up(sim):
    ada, bob = sim.join("ada"), sim.join("bob")
    avatar = sim.server.player("bob").avatar
    avatar.inventory.remove(items.POTION)
    avatar[Health].current = 1
    ask(sim, ada, attack)
    assert avatar[Health].current == 0
    ada.take_events()

    sim.wait(1.1)
    ask(sim, ada, attack)
    ask(sim, bob, attack)
    assert (hits(ada), avatar[Health].current) == ([], 0)
    sim.wait(sparring.SECONDS_DOWN)
    assert avatar[Health].current == 100


def test_a_potion_is_drunk_in_need_and_wounds_close(sim):
    sim.join("ada")
    avatar = sim.server.player("ada").avatar
    avatar[Health].current = 10

    sim.wait(1.0)
    assert (avatar[Health].current, avatar.inventory.count(items.POTION)) == (60, 0)
    sim.wait(30.0)
    assert avatar[Health].current == 100
