"""A client of rust-analyzer, which asks it what an editor would."""

from __future__ import annotations

import json
import os
import subprocess
import threading
from pathlib import Path
from typing import Any

from .commands import Failure

# The errors with which a server says to ask again.
BUSY = (-32800, -32801, -32802)
LONGEST_SESSION_SECONDS = 1800


class Server:
    def __init__(self, program: str, root: Path, settings: Any, env: dict[str, str]) -> None:
        self.process = subprocess.Popen(
            [program],
            cwd=root,
            env={**os.environ, **env},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.watchdog = threading.Timer(LONGEST_SESSION_SECONDS, self.process.kill)
        self.watchdog.start()
        self.last_id = 0
        self.status: Any = {}
        self.options = {
            "rootUri": root.as_uri(),
            "initializationOptions": settings,
            "capabilities": {
                "general": {"positionEncodings": ["utf-32"]},
                "textDocument": {"diagnostic": {}},
                "experimental": {"serverStatusNotification": True},
            },
        }

    def load(self) -> None:
        """Waits until the workspace and its macros are loaded."""
        self.ask("initialize", self.options)
        self.send({"method": "initialized", "params": {}})
        while not self.status.get("quiescent"):
            self.receive()
        if self.status["health"] != "ok":
            raise Failure(f"rust-analyzer did not load the workspace: {self.status}")

    def close(self) -> None:
        self.watchdog.cancel()
        self.process.kill()
        self.process.wait()

    def show(self, path: Path, text: str) -> None:
        """Opens a file, with `text` in place of what is saved."""
        document = {"uri": path.as_uri(), "languageId": "rust", "version": 1, "text": text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})

    def hide(self, path: Path) -> None:
        document = {"uri": path.as_uri()}
        self.send({"method": "textDocument/didClose", "params": {"textDocument": document}})

    def about(self, path: Path, question: str, **details: Any) -> Any:
        document = {"textDocument": {"uri": path.as_uri()}}
        return self.ask(f"textDocument/{question}", {**document, **details})

    def ask(self, method: str, parameters: Any) -> Any:
        while True:
            self.last_id += 1
            self.send({"id": self.last_id, "method": method, "params": parameters})
            answer = self.receive()
            while "method" in answer or answer["id"] != self.last_id:
                answer = self.receive()
            if "error" not in answer:
                return answer.get("result")
            if answer["error"]["code"] not in BUSY:
                raise Failure(f"{method} failed: {answer['error']}")

    def send(self, message: dict[str, Any]) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        length = None
        while header := self.process.stdout.readline().strip():
            if header.startswith(b"Content-Length:"):
                length = int(header.split(b":")[1])
        if length is None:
            raise Failure("rust-analyzer ended, or was stopped for taking too long")
        message = json.loads(self.process.stdout.read(length))
        if message.get("method") == "experimental/serverStatus":
            self.status = message["params"]
        elif "method" in message and "id" in message:
            self.send({"id": message["id"], "result": None})
        return message
