"""What a traveller has beyond their saved rows. It waits in the directory for them to arrive."""

import json
from base64 import b64decode, b64encode
from dataclasses import dataclass

from worldkeep.cluster.letters import MapKey
from worldkeep.lifecycle.profile import Place, Profile


@dataclass(frozen=True)
class Parcel:
    profile: Profile  # with the components that are carried but not saved
    origin: MapKey
    previous: tuple[int, int, bytes]  # the old controller and state, and their records
    unsent: list[bytes]  # notes that the client is owed

    def pack(self) -> str:
        profile, place = self.profile, self.profile.place
        assert place is not None
        blobs = (profile.records, self.previous[2], *self.unsent)
        return json.dumps(
            {
                "pair": [profile.controller, profile.state],
                "place": [place.map, place.copy, place.point],
                "new": profile.new,
                "origin": self.origin,
                "previous": self.previous[:2],
                "blobs": [b64encode(blob).decode() for blob in blobs],
            }
        )

    @classmethod
    def unpack(cls, text: str) -> "Parcel":
        fields = json.loads(text)
        records, previous, *unsent = map(b64decode, fields["blobs"])
        (controller, state), (name, copy, (x, y)) = fields["pair"], fields["place"]
        profile = Profile(records, controller, state, Place(name, copy, (x, y)), new=fields["new"])
        old_controller, old_state = fields["previous"]
        return cls(profile, tuple(fields["origin"]), (old_controller, old_state, previous), unsent)
