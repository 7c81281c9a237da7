"""Drives one Jupyter kernel, and turns its messages into Cubby's events."""

import asyncio
import json
import os
import queue
import re
import shlex
import site
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

try:
    from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
except ImportError:
    sys.exit("Jupyter is not installed in this sandbox.")

HERE = os.path.dirname(__file__)
START_SECONDS = 35
INTERRUPT_SECONDS = 5
TEXT_PIECE = 1 << 15
MAX_RESULT_BYTES = 7 << 20
COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
DIED = "The kernel died, perhaps for lack of memory."
LOST = "The kernel was started afresh, so the variables of earlier cells are gone."

# For each language: code that sets VALUES, and code that puts back what was there.
PYTHON_VARIABLES = (
    "_cubby_env = {k: __import__('os').environ.get(k) for k in VALUES}\n"
    "__import__('os').environ.update(VALUES)",
    "(lambda env: [env.pop(k, None) if v is None else env.update({k: v})"
    " for k, v in globals().pop('_cubby_env', {}).items()])(__import__('os').environ)",
)
JS_VARIABLES = (
    "globalThis.cubbyEnv = Object.keys(VALUES).map((k) => [k, process.env[k]]);"
    "void Object.assign(process.env, VALUES)",
    "globalThis.cubbyEnv.forEach(([k, v]) =>"
    " v === undefined ? delete process.env[k] : (process.env[k] = v))",
)

Event = dict[str, Any]
Emit = Callable[[Event], None]


class Unavailable(Exception):
    """The sandbox has no kernel for a language, or it does not start."""


class Kernel:
    def __init__(self, language: str, connection_file: str) -> None:
        self._spec = find(language)
        self._language = self._spec.language.lower()
        self._is_deno = self._spec.display_name == "Deno"
        self._count = 0
        self._restarted = False
        self._stopped = False
        self.takes_variables = self._language in (
            "python",
            "javascript",
            "typescript",
            "bash",
        )
        self._connection_file = connection_file
        self._manager: Any = None
        self._client: Any = None

    async def start(self) -> None:
        specs = KernelSpecManager()
        specs.get_kernel_spec = lambda _: self._spec
        self._manager = AsyncKernelManager(
            kernel_spec_manager=specs, connection_file=self._connection_file
        )
        is_python = self._language == "python"
        arguments = ["--HistoryManager.hist_file=:memory:"] if is_python else []
        await self._manager.start_kernel(extra_arguments=arguments)
        self._client = self._manager.client()
        self._client.start_channels()
        try:
            await self._client.wait_for_ready(START_SECONDS)
        except RuntimeError as failure:
            await self._end()
            raise Unavailable(f"The kernel did not start: {failure}.") from failure
        if is_python:
            formats = os.path.join(HERE, "formats.py")
            await self._quietly(
                f"__import__('runpy').run_path({formats!r})['install'](get_ipython())"
            )
        elif self._is_deno:
            await self._quietly(Path(HERE, "deno.js").read_text())

    async def stop(self) -> None:
        self._stopped = True
        await self._end()

    async def run(
        self,
        code: str,
        env: dict[str, str],
        abandoned: asyncio.Event,
        emit: Emit,
    ) -> int:
        """Returns the cell's number in this kernel."""
        if abandoned.is_set():
            raise Unavailable("The cell was stopped before its turn.")
        if not await self._manager.is_alive():
            emit({"type": "notice", "text": DIED})
            await self._restart()
        if self._restarted:
            self._restarted = False
            emit({"type": "notice", "text": LOST})
        before, after = self._variables(env)
        await self._quietly(before)
        self._count += 1
        count = self._count
        if await self._aloud(code, abandoned, emit):
            await self._quietly(after)
            return count
        if self._stopped:
            raise Unavailable("The context was stopped while the cell ran.")
        await self._restart()
        if abandoned.is_set():
            raise Unavailable("The cell ended only with its kernel. " + LOST)
        self._restarted = False
        raise Unavailable(f"{DIED} {LOST}")

    async def _end(self) -> None:
        if self._manager.has_kernel:
            await self._manager.shutdown_kernel(now=True)

    async def _restart(self) -> None:
        if self._stopped:
            raise Unavailable("The context was stopped before the cell's turn.")
        client, self._client = self._client, None
        if client:
            client.stop_channels()
        await self._end()
        await self.start()
        self._count = 0
        self._restarted = True

    async def _quietly(self, code: str) -> None:
        if code:
            sent = self._send(code, silent=True)
            await self._follow([sent], is_idle, asyncio.Event(), lambda _: None)

    async def _aloud(self, code: str, abandoned: asyncio.Event, emit: Emit) -> bool:
        sent = [self._send(code, silent=False)]
        alive = await self._follow(sent, is_idle, abandoned, emit)
        if alive and self._is_deno:
            sent.append(self._send("cubbyFence()", silent=True))
            return await self._follow(sent, is_fence, abandoned, emit)
        return alive

    def _send(self, code: str, silent: bool) -> str:
        return str(
            self._client.execute(
                code,
                silent=silent,
                store_history=not silent,
                allow_stdin=False,
                stop_on_error=False,
            )
        )

    async def _follow(
        self,
        sent: list[str],
        is_last: Callable[[Any], bool],
        abandoned: asyncio.Event,
        emit: Emit,
    ) -> bool:
        """Returns false if the kernel has died, or does not heed an interrupt."""
        deadline = None
        while deadline is None or time.monotonic() < deadline:
            if abandoned.is_set() and deadline is None:
                await self._manager.interrupt_kernel()
                deadline = time.monotonic() + INTERRUPT_SECONDS
            try:
                message = await self._client.get_iopub_msg(timeout=0.2)
            except queue.Empty:
                if not await self._manager.is_alive():
                    return False
                continue
            if message["parent_header"].get("msg_id") not in sent:
                continue
            if is_last(message):
                while await self._client.shell_channel.msg_ready():
                    await self._client.get_shell_msg()  # Or replies pile up.
                return True
            for event in events(message["msg_type"], message["content"]):
                emit(event)
            await asyncio.sleep(0)  # A flood of output must not keep readers waiting.
        return False

    def _variables(self, env: dict[str, str]) -> tuple[str, str]:
        if not env:
            return "", ""
        if not self.takes_variables:
            raise Unavailable(f"Cubby cannot set variables for {self._language}.")
        if self._language == "bash":
            names = " ".join(map(shlex.quote, env))
            values = " ".join(shlex.quote(f"{k}={v}") for k, v in env.items())
            return (
                f"_cubby_env=$(declare -p {names}); export {values}",
                f'unset {names}; eval "$_cubby_env"; unset _cubby_env',
            )
        if self._language == "python":
            before, after = PYTHON_VARIABLES
            return before.replace("VALUES", repr(env)), after
        before, after = JS_VARIABLES
        return before.replace("VALUES", json.dumps(env)), after


def is_idle(message: Any) -> bool:
    return bool(message["content"].get("execution_state") == "idle")


def is_fence(message: Any) -> bool:
    return bool(message["msg_type"] == "cubby_fence")


def find(language: str) -> Any:
    """The sandbox's own kernel for a language. For bash, Cubby brings one."""
    specs = KernelSpecManager()
    installed = [specs.get_kernel_spec(name) for name in specs.find_kernel_specs()]
    bash = [sys.executable, os.path.join(HERE, "bash.py"), "-f", "{connection_file}"]
    installed.append(KernelSpec(argv=bash, language="bash"))
    by_language = {spec.language.lower(): spec for spec in reversed(installed)}
    if "typescript" in by_language:
        by_language.setdefault("javascript", by_language["typescript"])
    if language not in by_language:
        known = ", ".join(sorted(by_language))
        raise Unavailable(f"This sandbox has no kernel for {language}, only {known}.")
    if language == "python":
        # Python looks for it only at its start, and pip installs there for all but root.
        try:
            os.makedirs(site.getusersitepackages(), exist_ok=True)
        except OSError:
            pass
    return by_language[language]


def events(kind: str, content: dict[str, Any]) -> Iterator[Event]:
    if kind == "stream":
        text = content["text"]
        for at in range(0, len(text), TEXT_PIECE):
            piece = text[at : at + TEXT_PIECE]
            yield {"type": "output", "stream": content["name"], "text": piece}
    elif kind == "error":
        traceback = COLOUR.sub("", "\n".join(content["traceback"]))
        yield {
            "type": "error",
            "name": content["ename"][:TEXT_PIECE],
            "message": content["evalue"][:TEXT_PIECE],
            "traceback": traceback[-4 * TEXT_PIECE :],
        }
    elif kind in ("execute_result", "display_data", "update_display_data"):
        formats, room = {}, MAX_RESULT_BYTES
        sizes = {name: len(json.dumps(each)) for name, each in content["data"].items()}
        for name in sorted(sizes, key=sizes.__getitem__):
            room -= sizes[name]
            if room >= 0:
                formats[name] = content["data"][name]
            else:
                text = f"A result's {name} was left out, to keep it under 7 MiB."
                yield {"type": "notice", "text": text + " Write it to a file."}
        if formats:
            main = kind == "execute_result"
            yield {"type": "display", "main": main, "formats": formats}
