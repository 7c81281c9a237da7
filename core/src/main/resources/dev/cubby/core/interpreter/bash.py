"""A Jupyter kernel that sources each cell in one lasting bash."""

import codecs
import os
import select
import signal
import subprocess
import tempfile
from typing import Any

from ipykernel.kernelapp import IPKernelApp
from ipykernel.kernelbase import Kernel

# Each line of input runs the cell. An interrupt ends the cell, and spares the shell.
LOOP = """
trap 'return 130 2>/dev/null' INT
while read -r _ || (($? > 128)); do
  source /dev/fd/{cell} </dev/null
  echo $? >&{statuses}
done
"""


class Shell:
    def __init__(self) -> None:
        self._cell = tempfile.TemporaryFile(buffering=0)
        self._statuses, theirs = os.pipe()
        stdout, stderr = os.pipe(), os.pipe()
        self._process = subprocess.Popen(
            ["bash", "-c", LOOP.format(cell=self._cell.fileno(), statuses=theirs)],
            stdin=subprocess.PIPE,
            stdout=stdout[1],
            stderr=stderr[1],
            pass_fds=(self._cell.fileno(), theirs),
            bufsize=0,
        )
        for end in (theirs, stdout[1], stderr[1]):
            os.close(end)
        decoder = codecs.getincrementaldecoder("utf-8")
        self._streams = {
            stdout[0]: ("stdout", decoder("replace")),
            stderr[0]: ("stderr", decoder("replace")),
        }

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def run(self, code: str, emit: Any) -> int:
        """Returns the status of the cell, or of the shell if the cell has ended that."""
        assert self._process.stdin
        self._cell.truncate(0)
        os.pwrite(self._cell.fileno(), code.encode(errors="replace") + b"\n", 0)
        self._process.stdin.write(b"\n")
        while True:
            ended = self.has_ended()
            ready = select.select([*self._streams, self._statuses], [], [], 0.1)[0]
            for end in set(ready) & set(self._streams):
                self._relay(end, emit)
            if self._statuses in ready or ended:
                status = os.read(self._statuses, 64) if self._statuses in ready else b""
                for end in select.select(list(self._streams), [], [], 0)[0]:
                    self._relay(end, emit)
                return int(status) if status else self._process.wait()

    def _relay(self, end: int, emit: Any) -> None:
        name, decoder = self._streams[end]
        data = os.read(end, 1 << 20)
        if not data:
            os.close(end)
            del self._streams[end]
        elif text := decoder.decode(data):
            emit("stream", {"name": name, "text": text})


class BashKernel(Kernel):
    implementation = "cubby-bash"
    implementation_version = "1"
    banner = "bash"
    language_info = {"name": "bash", "mimetype": "text/x-sh", "file_extension": ".sh"}
    _shell: Shell | None = None

    async def do_execute(
        self, code: str, silent: bool, *_: Any, **__: Any
    ) -> dict[str, Any]:
        def emit(kind: str, content: dict[str, Any]) -> None:
            if not silent:
                self.send_response(self.iopub_socket, kind, content)

        # An interrupt goes to the whole process group, so bash gets it too.
        signal.signal(signal.SIGINT, lambda *_: None)
        if self._shell is None or self._shell.has_ended():
            self._shell = Shell()
        status = self._shell.run(code, emit)
        reply = {"status": "ok", "execution_count": self.execution_count}
        if self._shell.has_ended():
            lost = "The shell has ended, so its variables are gone.\n"
            emit("stream", {"name": "stderr", "text": lost})
        if status == 0:
            return reply
        error = {
            "ename": "ExitStatus",
            "evalue": str(status),
            "traceback": [f"The cell exited with {status}."],
        }
        emit("error", error)
        return reply | error | {"status": "error"}


IPKernelApp.launch_instance(kernel_class=BashKernel)
