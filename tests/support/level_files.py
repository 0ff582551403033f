"""Small level files that use most of what the readers know."""

import base64
import zlib

import zstandard


def packed(data, compression):
    text = base64.b64encode(data).decode()
    return f'<layer><data encoding="base64" compression="{compression}">{text}</data></layer>'


TMX = f"""<map width="3" height="2" tilewidth="16" tileheight="16" infinite="0">
<tileset firstgid="1" name="t" tilewidth="16" tileheight="16" spacing="0" tilecount="4">
<image source="t.png" width="32"/><tileoffset x="1" y="1"/>
<tile id="0" type="a"><objectgroup><object id="1"/></objectgroup></tile></tileset>
<tileset firstgid="9" source="s.tsj"/>
<group name="walls" offsetx="3" opacity="1">{packed(zlib.compress(bytes(24)), "zlib")}
{packed(zstandard.compress(bytes(24)), "zstd")}
<layer width="1" height="1" x="0"><data><tile gid="9"/></data></layer>
<layer><data encoding="csv"><chunk x="0" y="1" width="2" height="1">1,2</chunk></data></layer>
</group>
<objectgroup><object id="1" gid="1" x="1" rotation="5"><properties>
<property name="a" type="class"><properties><property name="b" type="object" value="2"/>
</properties></property>
</properties></object><object id="2" template="o.tj"><polygon points="0,0 1,1"/></object>
<object><text>hi</text></object></objectgroup></map>"""


def tmj(*layers, **more):
    tilesets = [{"firstgid": 1, "name": "t", "tilewidth": 16, "tileheight": 16}]
    sizes = {"width": 3, "height": 2, "tilewidth": 16, "tileheight": 16}
    return {"type": "map", **sizes, "tilesets": tilesets, "layers": list(layers), **more}


def _layer(kind, name, uid, **more):
    sizes = {"__cWid": 3, "__cHei": 2, "__gridSize": 16}
    return {"__type": kind, "__identifier": name, "layerDefUid": uid, **sizes, **more}


def _field(name, kind, value):
    return {"__identifier": name, "__type": kind, "__value": value}


def ldtk_project():
    """An LDtk project: a hall of 3 x 2 tiles, with a lever that opens a door in the cellar."""
    lever = {
        "__identifier": "Lever",
        "iid": "lever",
        "px": [8, 32],
        "__pivot": [0.5, 1],
        "__tile": {"tilesetUid": 9, "x": 16, "y": 16, "w": 16, "h": 16},
        "width": 16,
        "height": 8,
        "fieldInstances": [
            _field("opens", "Array<EntityRef>", [{"entityIid": "door"}, None]),
            _field("path", "Array<Point>", [{"cx": 2, "cy": 0}]),
            _field("force", "Float", 2),
            _field("uses", "Int", 3),
            _field("on", "Bool", True),
            _field("name", "String", "Großer Hebel"),
            _field("metal", "LocalEnum.Metal", "Iron"),
            _field("sound", "FilePath", "sounds\\clank.ogg"),
        ],
    }
    door = {"__identifier": "Door", "iid": "door", "px": [16, 0], "width": 16, "height": 32}
    shades = [{"px": [0, 0], "t": 1}, {"px": [0, 16], "t": 0}, {"px": [0, 16], "t": 1, "f": 2}]
    hall = [
        _layer("Entities", "Things", 1, entityInstances=[lever]),
        _layer("Tiles", "Bridge", 2, __tilesetDefUid=9, gridTiles=[{"px": [32, 0], "t": 0}]),
        _layer("AutoLayer", "Shade", 3, __tilesetDefUid=9, autoLayerTiles=shades),
        _layer("IntGrid", "Land", 4, intGridCsv=[1, 2, 2, 0, 3, 0]),
    ]
    cellar = [_layer("Entities", "Things", 1, entityInstances=[door])]
    values = [
        {"value": 1, "identifier": "Wall", "color": "#102030"},
        {"value": 2, "identifier": "water", "color": "#0000FF"},
        {"value": 3, "identifier": None, "color": "#000000"},
    ]
    tileset = {"uid": 9, "identifier": "Cave", "relPath": "art\\cave.png", "tileGridSize": 16}
    tileset |= {"pxWid": 64, "cachedPixelData": {"averageColors": "f123f0f0"}}
    size = {"pxWid": 48, "pxHei": 32}
    return {
        "defaultGridSize": 16,
        "worldLayout": "Free",
        "defs": {
            "tilesets": [tileset],
            "layers": [{"uid": 4, "__type": "IntGrid", "gridSize": 16, "intGridValues": values}],
        },
        "levels": [
            {"identifier": "Hall", "worldX": 0, "worldY": 0, **size, "layerInstances": hall}
            | {"fieldInstances": [_field("dark", "Bool", False)]},
            {"identifier": "Cellar", "worldX": -16, "worldY": 32, **size, "layerInstances": cellar},
        ],
    }


def documents():
    """By file name. m.tmx names s.tsj and o.tj, and the world names the other maps."""
    properties = [
        {"name": "a", "type": "class", "value": {"b": [1.5]}},
        {"name": "solid", "value": 1},
    ]
    chunk = {"x": 0, "y": 0, "width": 1, "height": 2, "data": [1, 0]}
    thing = {"id": 1, "gid": 1, "x": 1, "width": 2, "rotation": 3, "properties": properties}
    old = {"properties": {"a": "1"}, "propertytypes": {"a": "int"}, "polyline": [{"x": 0, "y": 0}]}
    pattern = {"regexp": r"m(\d)_(\d)", "multiplierX": 48, "offsetY": 0}
    return {
        "m.tmx": TMX,
        "m.tmj": tmj(
            {"type": "tilelayer", "offsetx": 1, "chunks": [chunk], "properties": properties},
            {"type": "group", "layers": [{"type": "objectgroup", "objects": [thing, old]}]},
            infinite=True,
        ),
        "s.tsj": {
            "tilewidth": 8,
            "tiles": {"0": {"image": "a"}},
            "tileproperties": {"0": {"a": 1}},
        },
        "o.tj": {"tileset": {"firstgid": 1, "source": "s.tsj"}, "object": thing},
        "m1_2.tmj": tmj(),
        "w.world": {"maps": [{"fileName": "m.tmj", "x": 0, "y": 0}], "patterns": [pattern]},
        "p.ldtk": ldtk_project(),
    }
