"""Drives headless Chromium through a pipe, so that no port is opened."""

import base64
import json
import os
import select
import shutil
import subprocess
import sys
from pathlib import Path

# Chromium wants the two pipes as descriptors 3 and 4.
_LAUNCH = """
import os, sys
commands, replies = map(os.dup, map(int, sys.argv[1:3]))
commands, replies = os.dup2(commands, 100), os.dup2(replies, 101)
os.dup2(commands, 3), os.dup2(replies, 4)
os.execv(sys.argv[3], sys.argv[3:])
"""
_FLAGS = [
    "--headless", "--remote-debugging-pipe", "--no-sandbox", "--disable-gpu", "--no-first-run",
    "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
    "--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server", "--hide-scrollbars",
]  # fmt: skip


def find_chromium():
    names = ("google-chrome", "chromium", "chromium-browser") if os.name == "posix" else ()
    return next(filter(None, map(shutil.which, names)), None)


class Browser:
    def __init__(self, program, profile):
        their_commands, commands = os.pipe()
        self._replies, their_replies = os.pipe()
        theirs = (their_commands, their_replies)
        self._process = subprocess.Popen(
            [sys.executable, "-c", _LAUNCH, *map(str, theirs), program, *_FLAGS,
             f"--user-data-dir={profile}"],
            pass_fds=theirs, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
        )  # fmt: skip
        for descriptor in theirs:
            os.close(descriptor)
        self._commands = os.fdopen(commands, "wb")
        self._buffer, self._count, self._session = b"", 0, {}
        self.events = []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Network", "Log"):
            self.call(f"{domain}.enable")

    def close(self):
        self._commands.close()  # which tells Chromium to end
        try:
            self._process.wait(10)
        except subprocess.TimeoutExpired:
            self._process.kill()
        os.close(self._replies)

    def _receive(self):
        while b"\0" not in self._buffer:
            ready, _, _ = select.select([self._replies], [], [], 60)
            data = os.read(self._replies, 1 << 20) if ready else b""
            if not data:
                raise RuntimeError("Chromium does not answer")
            self._buffer += data
        line, self._buffer = self._buffer.split(b"\0", 1)
        message = json.loads(line)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **parameters):
        self._count += 1
        command = {"id": self._count, "method": method, "params": parameters, **self._session}
        self._commands.write(json.dumps(command).encode() + b"\0")
        self._commands.flush()
        while (message := self._receive()).get("id") != self._count:
            pass
        assert "error" not in message, message
        return message["result"]

    def heard(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path, *, width=1160, scheme="light", scale=1):
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width, height=900, deviceScaleFactor=scale, mobile=False,
        )  # fmt: skip
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)
        self.events.clear()
        self.call("Page.navigate", url=Path(path).resolve().as_uri())
        while not self.heard("Page.loadEventFired"):
            self._receive()

    def evaluate(self, expression):
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

    def visible(self, selector, expression="e.textContent"):
        """The expression's value for each element `e` that matches and can be seen."""
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})]"
            f".filter(e => e.checkVisibility()).map(e => {expression})"
        )

    def click(self, selector):
        [[x, y]] = self.visible(
            selector,
            "(e.scrollIntoView({block: 'center'}), r = e.getBoundingClientRect(),"
            " [r.x + r.width / 2, r.y + r.height / 2])",
        )
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def screenshot(self, path, height, top=0):
        width = self.evaluate("scrollTo(0, 0), innerWidth")
        clip = {"x": 0, "y": top, "width": width, "height": height, "scale": 1}
        shot = self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        Path(path).write_bytes(base64.b64decode(shot["data"]))
