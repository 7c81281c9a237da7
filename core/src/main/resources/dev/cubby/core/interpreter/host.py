"""Keeps one context: a Jupyter kernel, and the output of its latest cells.

usage: host.py SOCKET LANGUAGE

A connection sends one JSON line, whose op is submit, begin, follow or stop, and gets JSON lines
back. Cubby submits a cell and follows it; cell.py begins it, as the command that stands for it.
"""

import asyncio
import fcntl
import json
import os
import sys
import tempfile
from collections.abc import AsyncIterator
from typing import Any

from kernel import Kernel, Unavailable

READY = "The kernel is ready."
KEPT_CELLS = 20
BEGIN_SECONDS = 60
MAX_REQUEST_BYTES = 64 << 20


def line(event: dict[str, Any]) -> bytes:
    return json.dumps(event, ensure_ascii=False).encode(errors="replace") + b"\n"


class Cell:
    """Its events go to a file with no name, so that no reader holds the kernel up."""

    def __init__(self, code: str, env: dict[str, str]) -> None:
        self.code = code
        self.env = env
        self.begun = asyncio.Event()
        self.abandoned = asyncio.Event()
        self.ended = False
        self._grown = asyncio.Event()
        self._events = tempfile.TemporaryFile(buffering=0)
        self._size = 0
        self._unwritten = b""

    def add(self, event: dict[str, Any]) -> None:
        self.ended = event["type"] == "end"
        data = line(event)
        try:
            if self._unwritten or self._events.write(data) != len(data):
                raise OSError
            self._size += len(data)
        except OSError:
            lost = {"type": "notice", "text": "The disk is full, so output was lost."}
            self._unwritten = self._unwritten or line(lost)
            if event["type"] in ("error", "end"):
                self._unwritten += data
        self._grown.set()
        self._grown = asyncio.Event()

    async def read(self) -> AsyncIterator[bytes]:
        at = 0
        while at < self._size or not self.ended:
            if at == self._size:
                await self._grown.wait()
                continue
            piece = os.pread(self._events.fileno(), min(self._size - at, 1 << 16), at)
            at += len(piece)
            yield piece
        yield self._unwritten


class Host:
    def __init__(self, path: str, kernel: Kernel) -> None:
        self._path = path
        self._kernel = kernel
        self._cells: dict[str, Cell] = {}
        self._turn = asyncio.Lock()
        self._running: set[asyncio.Task[None]] = set()
        self._stopped = asyncio.Event()

    async def serve(self) -> None:
        await self._kernel.start()
        await asyncio.start_unix_server(
            self._answer, self._path, limit=MAX_REQUEST_BYTES
        )
        os.chmod(self._path, 0o600)
        print(READY, flush=True)
        await self._stopped.wait()

    async def _answer(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        try:
            request = json.loads(await reader.readline() or "{}")
            op, name = request.get("op"), request.get("cell", "")
            if op == "stop":
                os.unlink(self._path)
                await self._kernel.stop()
                self._stopped.set()
            if op == "submit":
                self._submit(name, Cell(request["code"], request["env"]))
            cell = self._cells.get(name)
            writer.write(line({"type": "known" if cell else "unknown"}))
            if cell and op == "begin":
                self._begin(cell, request["environ"], reader)
            if cell:
                async for piece in cell.read():
                    writer.write(piece)
                    await writer.drain()
        except ConnectionError:
            pass
        finally:
            writer.close()

    def _submit(self, name: str, cell: Cell) -> None:
        ended = [key for key, each in self._cells.items() if each.ended]
        for key in ended[:-KEPT_CELLS]:
            del self._cells[key]
        self._cells[name] = cell
        self._keep(asyncio.create_task(self._run(cell)))

    def _begin(
        self, cell: Cell, environ: dict[str, str], command: asyncio.StreamReader
    ) -> None:
        """The command's variables may be newer than the kernel's, as after a secret's injection."""

        async def watch() -> None:
            try:
                await command.read()
            except ConnectionError:
                pass
            cell.abandoned.set()

        if self._kernel.takes_variables:
            newer = {k: v for k, v in environ.items() if os.environ.get(k) != v}
            cell.env = newer | cell.env
        cell.begun.set()
        self._keep(asyncio.create_task(watch()))

    async def _run(self, cell: Cell) -> None:
        count = None
        try:
            await asyncio.wait_for(cell.begun.wait(), BEGIN_SECONDS)
            async with self._turn:
                count = await self._kernel.run(
                    cell.code, cell.env, cell.abandoned, cell.add
                )
        except Exception as failure:
            cell.add(
                {
                    "type": "error",
                    "name": "KernelError",
                    "message": str(failure) or "The cell did not begin.",
                    "traceback": "",
                }
            )
        cell.code, cell.env = "", {}
        cell.add({"type": "end", "count": count})

    def _keep(self, task: "asyncio.Task[None]") -> None:
        self._running.add(task)
        task.add_done_callback(self._running.discard)


async def main(path: str, language: str) -> None:
    """Of hosts that start at once, one serves, and the others say when it does."""
    with open(path + ".lock", "a") as lock:
        while True:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                try:
                    await asyncio.open_unix_connection(path)
                    print(READY, flush=True)
                    return
                except OSError:
                    await asyncio.sleep(0.05)
        await Host(path, Kernel(language, path + ".json")).serve()


try:
    asyncio.run(main(*sys.argv[1:]))
except Unavailable as reason:
    sys.exit(str(reason))
