"""The gateway makes every check of a joiner, and their map is told the outcome as JSON."""

import json
from typing import Any

from worldkeep.lifecycle.admission import Admission
from worldkeep.net.messages import Hello


class GatewayAdmission(Admission):
    def ask_game(self, hello: Hello) -> dict[str, Any]:
        options = super().ask_game(hello)
        try:
            json.dumps(options)
        except (TypeError, ValueError, RecursionError) as error:
            error.add_note("On a cluster, PlayerJoining may put only JSON values in event.options.")
            raise self._refusal_for(error) from error
        return options
