"""Chat, and what stands in the way."""

import random

import pytest

import worldkeep as wk
from worldkeep.demo.bot import Bot, Tally
from worldkeep.demo.game import game
from worldkeep.demo.game.basics import Health
from worldkeep.demo.game.chat import Said, say
from worldkeep.demo.game.chests import CHEST
from worldkeep.demo.game.gathering import TREE, chop
from worldkeep.demo.game.monsters import IMP, LAIRS, Monster
from worldkeep.demo.small_talk import ANSWERS
from worldkeep.testing import Sim


@pytest.fixture
def sim():
    with Sim(game) as sim:
        yield sim


def heard(client):
    return [(event.name, event.text) for event in client.take_events() if isinstance(event, Said)]


def refusal(sim, reply):
    sim.settle()
    with pytest.raises(wk.Rejected) as caught:
        reply.result()
    return str(caught.value)


def test_chat_reaches_other_maps_as_one_line_of_a_bounded_length(sim):
    ada, bob = sim.join("ada"), sim.join("bob")
    sim.server.player("bob").travel("dungeon")
    sim.settle()
    ada.call(say, " Привет,\nBob ")
    for text in (" ", "x" * 201):
        assert "1 to 200" in refusal(sim, ada.call(say, text))
    assert heard(bob) == [("ada", "Привет, Bob")]


def test_one_bot_answers_a_question_and_none_answers_a_bot(sim):
    ada = sim.join("ada")
    bots = [Bot(sim.join(f"bot-{n}"), Tally(), random.Random(n), talker=True) for n in range(3)]
    ada.call(say, "Hi, where is the DUNGEON?")
    for _ in range(10 * game.tick_rate):
        sim.step()
        for bot in bots:
            bot.act(1 / game.tick_rate)
    assert [text for _, text in heard(ada)[1:]] == [ANSWERS["portal|dungeon|travel"]]


@pytest.mark.parametrize("prefab", [TREE, CHEST, IMP], ids=lambda prefab: prefab.name)
def test_trees_chests_and_monsters_stop_a_player_and_a_stump_does_not(sim, prefab):
    ada = sim.join("ada")
    avatar = sim.server.player("ada").avatar
    thing = avatar.map.spawn(prefab, wk.Position(2, 0))
    ada.move(1, 0)
    sim.wait(1.5)
    assert 1.3 < avatar[wk.Position].x < 1.6
    if prefab is TREE:
        chop(thing, 99, avatar)
        sim.wait(1)
        assert avatar[wk.Position].x > 4


def test_a_monster_finds_its_way_round_what_is_solid(sim):
    sim.join("ada")
    player = sim.server.player("ada")
    player.travel("dungeon")
    sim.settle()
    x, y = LAIRS[4]
    (monster,) = player.map.query(Monster, near=(x, y), radius=1)
    for across in (-1, 0, 1):
        player.map.spawn(wk.Position(x + 2, y + across), wk.Collider(0.6))
    player.avatar.teleport(x + 4, y)
    sim.run_until(lambda: player.avatar[Health].current < 100)
    assert abs(monster[wk.Position].y - y) > 0.3 and monster[wk.Position].x > x + 2


def test_bots_spare_a_person_until_their_first_blow(sim):
    ada, bot = sim.join("ada"), sim.join("bot-1", options={"bot": True})
    person, robot = (sim.server.player(one.name).avatar for one in (ada, bot))
    robot.teleport(person[wk.Position].x + 0.5, person[wk.Position].y)
    unharmed = []
    for attackers in ([bot], [ada, bot]):
        for client in attackers:
            client.call("attack")
            sim.step()
        unharmed.append(person[Health].current == person[Health].maximum)
        sim.wait(1.0)
    assert unharmed == [True, False]
