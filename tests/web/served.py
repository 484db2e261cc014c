"""The server in a thread of the test's own process, and a program that talks to it."""

import json
import socket
import threading
import time
from contextlib import contextmanager

import httpx2
import uvicorn

import footnoted
from footnoted.web.app import create_app
from footnoted.web.guard import Ticket

TOKEN = "a-token-for-tests"


class Client(httpx2.Client):
    def __init__(self, url, token=TOKEN):
        super().__init__(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=60, verify=False)
        self.url = url

    def begin(self, path="/api/runs", **fields):
        response = self.post(path, json=fields)
        assert response.status_code == 200, response.text
        return response.json()["id"]

    def until(self, id, *statuses):
        """The run, once it has one of these statuses or, without any, once it is no longer running."""
        deadline = time.monotonic() + 60
        while True:
            run = self.get(f"/api/runs/{id}").json()
            if run["status"] in statuses if statuses else run["status"] != "running":
                return run
            assert time.monotonic() < deadline, run
            time.sleep(0.02)

    def events(self, id):
        lines = self.get(f"/api/runs/{id}/events").text.splitlines()
        return [json.loads(line.removeprefix("data: ")) for line in lines if line]

    def upload(self, name, content):
        return self.post("/api/uploads", params={"name": name}, content=content).json()["id"]


@contextmanager
def served(ticket=None, **options):
    settings = footnoted.load_settings(**{"pages": 1, "loops": 1} | options)
    with socket.create_server(("127.0.0.1", 0)) as listening:
        port = listening.getsockname()[1]
        app = create_app(settings, port, TOKEN, ticket or Ticket(print), lambda: server.should_exit)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
        thread = threading.Thread(target=server.run, args=[[listening]], daemon=True)
        thread.start()
        try:
            with Client(f"http://127.0.0.1:{port}") as client:
                yield client
        finally:
            server.should_exit = True
            thread.join(10)


def hold(world, kind="page"):
    """Keep the stand-in's answers of one kind back. Returns two events: one has come, and let them go."""
    reached, release = threading.Event(), threading.Event()

    def fault(asked, request):
        if asked == kind:
            reached.set()
            release.wait(60)

    world.fault = fault
    return reached, release
