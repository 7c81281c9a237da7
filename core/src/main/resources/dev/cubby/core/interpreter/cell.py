"""Stands for one cell as a command: prints its text, and interrupts it by ending.

usage: cell.py SOCKET CELL
"""

import json
import os
import socket
import sys


def main(path: str, cell: str) -> int:
    failed = False
    with socket.socket(socket.AF_UNIX) as host:
        host.connect(path)
        request = {"op": "begin", "cell": cell, "environ": dict(os.environ)}
        host.sendall(json.dumps(request).encode() + b"\n")
        for line in host.makefile("rb"):
            event = json.loads(line)
            kind = event["type"]
            if kind == "output":
                stream = sys.stderr if event["stream"] == "stderr" else sys.stdout
                print(event["text"], end="", file=stream, flush=True)
            elif kind == "display":
                print(event["formats"].get("text/plain", ""), flush=True)
            elif kind == "notice":
                print(event["text"], file=sys.stderr)
            elif kind == "error":
                failed = True
                print(event["traceback"] or event["message"], file=sys.stderr)
            elif kind == "end":
                return int(failed)
    print("The context ended while the cell ran.", file=sys.stderr)
    return 1


sys.exit(main(*sys.argv[1:]))
