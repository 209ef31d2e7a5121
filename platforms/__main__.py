"""python -m platforms [PART ...]"""

import sys
import tempfile
import time
from pathlib import Path

from platforms import gvisor, versions, wine
from platforms.tools import Failed

USUAL = {"wine": wine.student, "gvisor": gvisor.gradescope, "python313": versions.python313, "lowest": versions.lowest}
PARTS = USUAL | {"wine-bank": wine.bank}


def main(names: list[str]) -> int:
    if unknown := [name for name in names if name not in PARTS]:
        print(f"There is no part named {unknown[0]}; choose from {', '.join(PARTS)}.", file=sys.stderr)
        return 2
    failed = [name for name in names or USUAL if not passes(name)]
    print(f"Failed: {', '.join(failed)}" if failed else "All passed.")
    return 1 if failed else 0


def passes(name: str) -> bool:
    print(name, flush=True)
    started = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="autograder-platforms-") as folder:
        try:
            PARTS[name](Path(folder))
        except Failed as failure:
            print(f"  FAILED  {failure}\n", flush=True)
            return False
    print(f"  {time.monotonic() - started:.0f} s\n", flush=True)
    return True


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
