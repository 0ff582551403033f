"""Persistent multiplayer worlds: declare a `Game`, run a `Server`, join with a `Client`."""

from worldkeep.client import Client
from worldkeep.errors import (
    CommandFailed,
    DeclarationError,
    Disconnected,
    EntityGone,
    LevelFileError,
    LoadFailed,
    Rejected,
    ReplayError,
    SaveError,
    TooEarly,
)
from worldkeep.game.builtins import (
    AlwaysRelevant,
    ApplySaved,
    Collider,
    FileObject,
    Persistent,
    Portal,
    Position,
    Rotation,
    StreamingSource,
    Timing,
    Velocity,
)
from worldkeep.game.features import Experience, Feature
from worldkeep.game.game import Game
from worldkeep.game.ground import Layer, LayerState, LevelDesign, Streaming, Tile
from worldkeep.game.items import ItemKind, Slot
from worldkeep.game.looks import Look
from worldkeep.game.maps import MapDesign
from worldkeep.game.prefab import Prefab
from worldkeep.game.rules import Hook
from worldkeep.game.scalars import Quantized, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64
from worldkeep.game.structures import Audience, Component, Event
from worldkeep.hosting.admin import Admin
from worldkeep.hosting.status import Status
from worldkeep.hosting.survey import Survey
from worldkeep.lifecycle.bans import Ban
from worldkeep.lifecycle.client_end.news import (
    PlayBegun,
    Reconnected,
    Reconnecting,
    TravelArrived,
    TravelBegun,
    TravelFailed,
    TravelProgress,
)
from worldkeep.lifecycle.client_end.reply import Reply
from worldkeep.limits import Limits
from worldkeep.net.conditioner import LinkSettings
from worldkeep.net.gauge import ClientStats
from worldkeep.net.keyring import KeyringError
from worldkeep.replay import Replay
from worldkeep.save.inspection import EntityInspection, Inspection
from worldkeep.save.inspector.chart import Chart
from worldkeep.save.inspector.charts import SaveCharts
from worldkeep.save.inspector.underlay import Plot
from worldkeep.save.tasks import SaveBlock, SaveTask
from worldkeep.server import Server
from worldkeep.store import SaveSlot
from worldkeep.world.columns import Columns
from worldkeep.world.display import Display
from worldkeep.world.entity import Entity
from worldkeep.world.generation.drafts import CellDraft, LevelDraft
from worldkeep.world.generation.rng import Rng
from worldkeep.world.hooks import (
    Arrived,
    AssetsLoaded,
    CellReady,
    EntitiesInitialised,
    ExperienceLoaded,
    FeatureActivated,
    FeatureAttached,
    FeatureDeactivated,
    FeatureDetached,
    FeatureLoaded,
    GameInitialised,
    ItemMoving,
    LevelReady,
    LoadFinished,
    MapStateCreated,
    MapStopping,
    MatchStarted,
    NoPath,
    PlayerArriving,
    PlayerData,
    PlayerDropped,
    PlayerEntered,
    PlayerJoining,
    PlayerLeaving,
    PlayerLeft,
    PlayerResumed,
    Saved,
    Saving,
    ServiceStarted,
    Touched,
    TouchEnded,
    WorldReady,
)
from worldkeep.world.inventory import Inventory
from worldkeep.world.keeping.warnings import DataWarning
from worldkeep.world.map import Map
from worldkeep.world.map_space import RayHit
from worldkeep.world.mirror import Equipped, Unequipped
from worldkeep.world.phases import Phase
from worldkeep.world.player import Player
from worldkeep.world.streaming.areas import Cell, Level, Scatter
from worldkeep.world.streaming.land import CellState
from worldkeep.world.streaming.pictures import Picture
from worldkeep.world.streaming.sources import Pin
from worldkeep.world.systems import Tick
from worldkeep.world.task import Task

EVERYONE = Audience.EVERYONE
OWNER = Audience.OWNER
SERVER = Audience.SERVER

__all__ = [
    "EVERYONE",
    "OWNER",
    "SERVER",
    "Admin",
    "AlwaysRelevant",
    "ApplySaved",
    "Arrived",
    "AssetsLoaded",
    "Audience",
    "Ban",
    "Cell",
    "CellDraft",
    "CellReady",
    "CellState",
    "Chart",
    "Client",
    "ClientStats",
    "Collider",
    "Columns",
    "CommandFailed",
    "Component",
    "DataWarning",
    "DeclarationError",
    "Disconnected",
    "Display",
    "EntitiesInitialised",
    "Entity",
    "EntityGone",
    "EntityInspection",
    "Equipped",
    "Event",
    "Experience",
    "ExperienceLoaded",
    "Feature",
    "FeatureActivated",
    "FeatureAttached",
    "FeatureDeactivated",
    "FeatureDetached",
    "FeatureLoaded",
    "FileObject",
    "Game",
    "GameInitialised",
    "Hook",
    "Inspection",
    "Inventory",
    "ItemKind",
    "ItemMoving",
    "KeyringError",
    "Layer",
    "LayerState",
    "Level",
    "LevelDesign",
    "LevelDraft",
    "LevelFileError",
    "LevelReady",
    "Limits",
    "LinkSettings",
    "LoadFailed",
    "LoadFinished",
    "Look",
    "Map",
    "MapDesign",
    "MapStateCreated",
    "MapStopping",
    "MatchStarted",
    "NoPath",
    "Persistent",
    "Phase",
    "Picture",
    "Pin",
    "PlayBegun",
    "Player",
    "PlayerArriving",
    "PlayerData",
    "PlayerDropped",
    "PlayerEntered",
    "PlayerJoining",
    "PlayerLeaving",
    "PlayerLeft",
    "PlayerResumed",
    "Plot",
    "Portal",
    "Position",
    "Prefab",
    "Quantized",
    "RayHit",
    "Reconnected",
    "Reconnecting",
    "Rejected",
    "Replay",
    "ReplayError",
    "Reply",
    "Rng",
    "Rotation",
    "SaveBlock",
    "SaveCharts",
    "SaveError",
    "SaveSlot",
    "SaveTask",
    "Saved",
    "Saving",
    "Scatter",
    "Server",
    "ServiceStarted",
    "Slot",
    "Status",
    "Streaming",
    "StreamingSource",
    "Survey",
    "Task",
    "Tick",
    "Tile",
    "Timing",
    "TooEarly",
    "TouchEnded",
    "Touched",
    "TravelArrived",
    "TravelBegun",
    "TravelFailed",
    "TravelProgress",
    "Unequipped",
    "Velocity",
    "WorldReady",
    "f32",
    "f64",
    "i8",
    "i16",
    "i32",
    "i64",
    "u8",
    "u16",
    "u32",
    "u64",
]
