"""The program that `cunning.attach` starts. Its standard input and output are the game's pipes."""

import os
import pickle
import signal
import threading
import time
import webbrowser
from contextlib import suppress

from cunning.agent.attaching.messages import Settings
from cunning.base.errors import CunningError
from cunning.inspector.attached.game import AttachedGame
from cunning.inspector.guard import Access
from cunning.inspector.listening import HOST, listen


def main() -> None:
    # Streams of its own, so that nothing that is printed can get into the pipe, and no browser inherits either.
    batches, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    settings: Settings = pickle.load(batches)
    try:
        listener = listen(settings.port)
    except CunningError as error:
        replies.write(pickle.dumps(CunningError(str(error).replace("--port", "port"))))
        replies.close()
        return
    access, game = Access(), AttachedGame(settings.title, settings.megabytes << 20)
    address = f"http://{HOST}:{listener.getsockname()[1]}/?token="
    replies.write(pickle.dumps(address + access.token))
    replies.flush()
    threading.Thread(target=game.converse, args=(batches, replies), daemon=True).start()

    from cunning.inspector.attached.arguments import AttachedArguments  # these take seconds, while the game goes on
    from cunning.inspector.server import serve

    def on_ready() -> None:
        game.last_seen = time.monotonic()
        if settings.browser:
            threading.Thread(target=webbrowser.open, args=(f"{address}{access.launch_token}",), daemon=True).start()

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listener, suppress(KeyboardInterrupt):
        serve(AttachedArguments(attached=game), listener, access, on_ready, lambda _: game.is_forgotten())


if __name__ == "__main__":
    main()
