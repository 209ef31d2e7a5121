import os
import sys

# Last, so that a student's random.py or numpy.py does not stand in for the library.
if sys.path[0] in ("", os.getcwd()):
    sys.path.append(sys.path.pop(0))

from autograder.preflight import problem

reason = problem()
if reason:
    print(reason, file=sys.stderr)
    sys.exit(2)

from autograder.cli import main  # noqa: E402  an old Python could not parse it

sys.exit(main())
