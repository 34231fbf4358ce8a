"""Run as a script: becomes the given program, in a process group that cannot outlive its owner.

Without it, Unity would stay on the GPU after safekit is killed, or after a wrapper script is.
"""

import os
import signal
import sys
import time


def launch(owner: int, command: list[str]) -> None:
    os.setsid()
    program = os.getpid()
    if os.fork():
        os.execv(command[0], command)
    while os.getppid() == program and _exists(owner):
        time.sleep(0.2)
    os.killpg(program, signal.SIGKILL)


def _exists(process: int) -> bool:
    try:
        os.kill(process, 0)
    except OSError:
        return False
    return True


if __name__ == "__main__":
    launch(int(sys.argv[1]), sys.argv[2:])
