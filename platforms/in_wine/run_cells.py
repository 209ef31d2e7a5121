"""Runs the cells that a JSON file lists in a Jupyter kernel, and prints what they show."""

import json
import sys
from pathlib import Path

from jupyter_client.manager import start_new_kernel

manager, client = start_new_kernel(startup_timeout=300)
try:
    for cell in json.loads(Path(sys.argv[1]).read_bytes()):
        client.execute_interactive(cell, timeout=600)
finally:
    client.stop_channels()
    manager.shutdown_kernel()
