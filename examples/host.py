import time

from grove import game

import worldkeep as wk

with wk.Server(game) as server, wk.Client(game, "host") as client:
    client.connect(server.listen(port=0))
    print("Listening at", server.address)
    last = time.monotonic()
    while client.avatar is None or client.avatar[wk.Position].x < 1:
        now = time.monotonic()
        dt, last = now - last, now
        client.move(1, 0)  # your input goes here
        server.update(dt)
        client.update(dt)
        for event in client.take_events():  # and your drawing here
            print(event)
        time.sleep(0.005)
