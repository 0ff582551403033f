"""Each target is a class, made from the traffic and a folder of its own.

`seeds` are sound inputs. `run(data)` says whether the input was accepted. It raises if the reader
did anything but accept it or refuse it in the documented way.
"""

from importlib import import_module

# These are steered by the coverage of the C++ alone, and the others by that of the Python too.
NATIVE = {
    "frames": "replica.Frames",
    "datagrams": "replica.Datagrams",
    "checkpoints": "replica.Checkpoints",
    "reports": "replicator.Reports",
    "records": "replicator.Records",
    "messages": "peers.Messages",
}
TARGETS = NATIVE | {
    "client": "peers.ToClient",
    "joins": "peers.Joins",
    "profiles": "peers.Profiles",
    "replays": "replays.Replays",
    "saves": "saves.Saves",
    "levels": "levels.Levels",
}


def load(name):
    module, cls = TARGETS[name].split(".")
    return getattr(import_module(f"fuzz.targets.{module}"), cls)
