"""Kills a check whose worker is in an endless loop, and prints how many of its processes outlive it."""

import subprocess
import sys
import time
from pathlib import Path

import psutil

sign = Path(sys.argv[1])
launcher = psutil.Popen([sys.executable, "-m", "autograder", "check", "-q", "choose_k"], stdout=subprocess.DEVNULL)
while not (sign.exists() and sign.read_text()):
    assert launcher.poll() is None
    time.sleep(0.1)
worker = psutil.Process(int(sign.read_text()))
[checker] = [parent for parent in worker.parents() if parent in launcher.children()]
checker.kill()
_, alive = psutil.wait_procs([worker], timeout=30)
print(len(alive))
for process in alive:
    process.kill()
