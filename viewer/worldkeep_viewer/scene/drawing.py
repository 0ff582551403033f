"""Draws the actors that the camera sees, far to near, and then what floats above them."""

import math

import numpy as np

import worldkeep as wk
from worldkeep_viewer.art import colours, props, weapons
from worldkeep_viewer.art.declared import icon_of
from worldkeep_viewer.gpu.sprites import Sprites
from worldkeep_viewer.scene.actors import BLOW_SECONDS, NONE, Actors, Floats, Form, Ints, Mask
from worldkeep_viewer.scene.camera import Camera
from worldkeep_viewer.scene.figure import add_figures, flushed
from worldkeep_viewer.scene.gallery import Batch
from worldkeep_viewer.scene.outlines import draw_decals, draw_outlines
from worldkeep_viewer.scene.pose import STANCES
from worldkeep_viewer.scene.scene import NUMBER_SECONDS, Number, Scene
from worldkeep_viewer.scene.tags import draw_tags

_MARGIN = 3.2  # metres beyond the window's edge from which something may reach into it
_FLIGHT_SECONDS = 0.16
_MOST_NUMBERS_IN_A_CROWD = 30
_MISSILES = {STANCES["bow"]: weapons.arrow, STANCES["staff"]: props.sparkle}


def draw_scene(sprites: Sprites, camera: Camera, scene: Scene) -> None:
    actors, gallery = scene.actors, scene.wardrobe.gallery
    rows = _far_to_near(camera, scene)
    is_small = (actors.miniature[rows] != NONE) & (rows != scene.own_row) & scene.in_miniature
    small, rows = actors.take(rows[is_small]), rows[~is_small]
    seen, is_own = actors.take(rows), rows == scene.own_row

    draw_decals(sprites, camera, seen, gallery)
    draw_outlines(sprites, camera, seen)
    _draw_shadows(sprites, camera, seen, is_own)
    if len(small):
        hop = abs(np.sin(small.gait.astype(np.float32))) * small.pace * 0.14
        at = camera.project_many(small.x, small.y + small.z + hop)
        scene.miniatures.draw(sprites, camera, small.miniature, *at)
    _draw_bodies(sprites, camera, seen, scene)
    draw_tags(sprites, camera, seen, is_own, gallery)
    for number in list(scene.numbers)[-_MOST_NUMBERS_IN_A_CROWD * scene.in_miniature :]:
        _draw_hit(sprites, camera, number, scene.now)


def draw_item(sprites: Sprites, kind: wk.ItemKind, x: float, y: float, size: float) -> None:
    source, share, angle = icon_of(kind)
    sprites.add(sprites.piece(source), x, y, size * share, angle)


def _far_to_near(camera: Camera, scene: Scene) -> Ints:
    actors, (wide, high) = scene.actors, camera.reach
    margin = _MARGIN * np.maximum(1.0, np.maximum(abs(actors.width), actors.height))
    is_seen = (actors.form != Form.UNKNOWN) & (abs(actors.x - camera.x) < wide + margin)
    rows = np.flatnonzero(is_seen & (abs(actors.y + actors.z - camera.y) < high + margin))
    # Level ones go by id, so that they do not change places, and one's own is in front.
    # The row rides in the lowest bits, as sorting numbers is much faster than sorting by them.
    depth = np.rint((camera.y - actors.y[rows]).clip(-1000, 1000) * 4096).astype(np.int64) << 16
    depth |= (actors.id[rows] & np.uint64(0x7FFF)).astype(np.int64)
    depth[rows == scene.own_row] |= 1 << 15
    ordered: Ints = np.sort(depth << 24 | rows) & 0xFFFFFF
    return ordered


def _draw_shadows(sprites: Sprites, camera: Camera, seen: Actors, is_own: Mask) -> None:
    batch, scale = Batch(sprites), camera.scale
    x, y = camera.project_many(seen.x, seen.y)
    is_portal = seen.form == Form.PORTAL
    for artist, chosen, size, tint in (
        (props.shadow, (seen.shadow > 0) & ~is_portal, seen.shadow, colours.WHITE),
        (props.portal_ring, is_portal, seen.shadow, seen.tint),
        (props.halo, is_own, seen.height, colours.GOLD),
    ):
        if len(rows := np.flatnonzero(chosen)):
            tints = np.broadcast_to(tint, len(seen))[rows]
            batch.add(rows, sprites.art(artist), x[rows], y[rows], size[rows] * scale, tint=tints)
    batch.draw()


def _draw_bodies(sprites: Sprites, camera: Camera, seen: Actors, scene: Scene) -> None:
    batch, now = Batch(sprites), scene.now
    x, y = camera.project_many(seen.x, seen.y + seen.z)
    if len(rows := np.flatnonzero((seen.form > Form.FIGURE) & (seen.form < Form.PORTAL))):
        _add_things(sprites, batch, scene, seen.take(rows), rows, (x[rows], y[rows]), camera.scale)
    if len(rows := np.flatnonzero(seen.form == Form.FIGURE)):
        place = x[rows], y[rows], seen.height[rows] * camera.scale
        add_figures(sprites, batch, scene.wardrobe, seen.take(rows), rows, place, now)
    if len(rows := np.flatnonzero(seen.form == Form.PORTAL)):
        x, y, scale = x[rows], y[rows], seen.height[rows] * camera.scale
        batch.add(rows, sprites.art(props.portal_opening), x, y, scale, tint=seen.tint[rows])
        turn = -now * 1.8 % math.tau
        batch.add(rows, sprites.art(props.portal_swirl), x, y + scale, scale, angle=turn)
        batch.add(rows, sprites.art(props.portal_arch), x, y, scale)
    batch.draw()


def _add_things(
    sprites: Sprites,
    batch: Batch,
    scene: Scene,
    things: Actors,
    rows: Ints,
    at: tuple[Floats, Floats],
    scale: float,
) -> None:
    """Whatever is one sprite, and the faces of creatures."""
    now, form = scene.now, things.form
    pieces = scene.wardrobe.gallery.pieces(sprites, things.art)
    if scene.opened:
        is_open = np.isin(things.id, np.array([one.id for one in scene.opened], np.uint64))
        pieces[is_open & (form == Form.CHEST)] = sprites.art(props.open_chest)

    # Items hover. What lives hops as it goes, and lunges when it strikes.
    lives = (form == Form.CREATURE) | (form == Form.SHAPE)
    lunge = lives * np.sin(things.blow(now) * math.pi) * 0.5
    hop = lives * abs(np.sin(things.gait)) * things.pace * 0.14
    hover = (form == Form.ITEM) * 0.04 * np.sin(now * 3 + things.chance(7))
    x = at[0] + np.cos(things.aim) * lunge * scale
    y = at[1] + (things.rise + np.sin(things.aim) * lunge + hop + hover) * scale

    # A tree shakes when it is hit, and one's own avatar shows through it.
    stands = (form == Form.TREE) & (things.health != 0)
    since = np.minimum(BLOW_SECONDS, now - things.hurt_at)
    angle = things.angle + stands * np.sin(since * 40) * 0.25 * (BLOW_SECONDS - since)
    angle += (form == Form.PICTURE) * things.yaw
    opacity = things.opacity
    if (own := scene.own) is not None:
        hides = stands & (abs(own.x - things.x) < 1.1) & (abs(own.y - things.y - 1.1) < 1.1)
        opacity = np.where(hides, 0.55, opacity)

    turns = (form == Form.BLOCK) | (form == Form.SHAPE)
    width, height = things.width * np.where(turns, things.side, 1) * scale, things.height * scale
    flushes = lives | turns | (form == Form.PICTURE)
    tint = flushed(things.tint, things.is_hurt(now) & flushes)
    batch.add(rows, pieces, x, y, width, height, angle, tint, opacity)
    if len(faced := np.flatnonzero(form == Form.CREATURE)):
        x, size = x[faced] + (things.side * 0.07 * height)[faced], height[faced]
        batch.add(rows[faced], sprites.art(props.creature_face), x, y[faced], size)


def _draw_hit(sprites: Sprites, camera: Camera, number: Number, now: float) -> None:
    (target_x, target_y, top), scale = number.target, camera.scale
    x, y = camera.project(target_x, target_y + top * 0.45)
    seconds = now - number.at
    flown = seconds / _FLIGHT_SECONDS
    if flown < 1 and (shot := number.shot) and shot[2] in _MISSILES:
        from_x, from_y = camera.project(shot[0], shot[1] + 0.75)
        at = from_x + (x - from_x) * flown, from_y + (y - from_y) * flown
        aim = math.atan2(target_y - shot[1], target_x - shot[0])
        sprites.add(sprites.art(_MISSILES[shot[2]]), *at, scale, aim - math.pi / 2)
    elif flown < 1.5:
        sprites.add(sprites.art(props.sparkle), x, y, scale * (1.6 - flown), flown, colours.LINEN)

    age = seconds / NUMBER_SECONDS
    amount = number.hit.amount
    sprites.figures(
        f"{amount:.0f}" if 10 <= abs(amount) < 1e9 else f"{amount:.2g}",
        x + number.drift * (10 + 22 * age),
        y + top * 0.45 * scale + 62 * (1 - (1 - age) ** 2),
        20,
        0xFF6655 if number.is_own else 0xFFE566,
        align=0.5,
        opacity=min(1.0, 3 * (1 - age)),
    )
