"""Where a class is marked: on this machine's cores, or on a Dask cluster."""

import contextlib
import logging
import pickle
import sys
import uuid
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from autograder.batch import cluster_node
from autograder.files.archives import Files, Refused
from autograder.files.digests import digest_engine
from autograder.files.handins import Handin
from autograder.marking.marker import Marked, Marker, mark_one
from autograder.model.errors import UserError
from autograder.sandbox.host import Sandbox
from autograder.sandbox.pool import GraderFailure, cores, run_jobs

_PATIENCE_SECONDS = 20


class Cores:
    def __init__(self, secrets: list[Path], jobs: int | None, unconfined: bool, python: str) -> None:
        self.secrets, self.jobs, self.unconfined, self.python = secrets, jobs or cores(), unconfined, python
        self._spares: list[Sandbox] = []
        self._started = contextlib.ExitStack()

    def prepare(self, count: int, modules: Sequence[str] = (), likely: Sequence[str] = ()) -> None:
        """Starts the sandboxes for `count` submissions, which all need `modules`, while the marker is being opened."""
        while len(self._spares) < min(count, self.jobs if sys.platform == "linux" else 1):
            self._spares.append(sandbox := self._started.enter_context(self._new_sandbox()))
            sandbox.warm_up(["numpy", *modules])
            sandbox.expect(likely)

    def mark(self, marker: Marker, handins: Sequence[Handin]) -> Iterator[tuple[Handin, Marked | GraderFailure]]:
        from autograder.sandbox.probe import require_confinement  # NumPy, which an unchanged class does without

        self.prepare(1)
        if not self.unconfined:
            require_confinement(self._spares[0])

        def work(sandbox: Sandbox, handin: Handin) -> Marked:
            return mark_one(marker, sandbox, handin.read)

        outcomes = run_jobs(work, handins, self._new_sandbox, self.jobs, self._spares)
        return self._started.enter_context(contextlib.closing(outcomes))

    def close(self) -> None:
        self._started.close()

    def _new_sandbox(self) -> Sandbox:
        return Sandbox(self.secrets, "none" if self.unconfined else "any", python=self.python)


class Cluster:
    """The tests and the submissions travel as bytes, so no disk is shared."""

    def __init__(self, address: str, unconfined: bool) -> None:
        self.address, self.unconfined = address, unconfined
        self._batch, self._engine = uuid.uuid4().hex, digest_engine()
        self._started = contextlib.ExitStack()

    def prepare(self, count: int, modules: Sequence[str] = (), likely: Sequence[str] = ()) -> None:
        pass

    def mark(self, marker: Marker, handins: Sequence[Handin]) -> Iterator[tuple[Handin, Marked | GraderFailure]]:
        client = self._connect()
        from distributed import KilledWorker, as_completed

        portable = marker.portable(), self.unconfined
        # Dask can run a task again when the worker that held its value dies. It cannot scatter again.
        setup = client.submit(bytes, pickle.dumps(self._engine) + pickle.dumps(portable), pure=False)
        waiting, sent, finished = iter(handins), dict[Any, Handin](), as_completed()

        def top_up() -> None:
            """Only a few submissions for each thread are in flight, so the class is never in memory at once."""
            room = 3 * max(1, sum(client.nthreads().values())) - len(sent)
            for handin in islice(waiting, max(room, 0)):
                future = client.submit(cluster_node.mark, self._batch, setup, _read(handin), pure=False)
                sent[future] = handin
                finished.add(future)

        top_up()
        for future in finished:
            try:
                outcome = future.result()
            except KilledWorker:
                outcome = GraderFailure("Every worker that tried this submission was killed.")
            except UserError:
                raise
            except Exception as error:
                outcome = GraderFailure(f"The cluster failed: {type(error).__name__}: {error}")
            handin = sent.pop(future)
            top_up()
            yield handin, outcome

    def close(self) -> None:
        self._started.close()

    def _connect(self) -> Any:
        try:
            from distributed import Client
        except ImportError:
            raise UserError('--scheduler needs Dask; run `pip install ".[cluster]"` in a clone.') from None
        logging.getLogger("distributed").setLevel(logging.ERROR)
        try:
            client = self._started.enter_context(Client(self.address, timeout=_PATIENCE_SECONDS))
            client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
        except (OSError, ValueError):
            fix = "start `dask scheduler` and `dask worker`."
            raise UserError(f"No scheduler with a worker answers at {self.address}", fix) from None
        for worker, found in client.run(digest_engine, on_error="return").items():
            if found != self._engine:
                raise UserError(f"The worker {worker} lacks this version of ml-autograder; install it there.")
        self._started.enter_context(contextlib.suppress(OSError))  # the scheduler may be gone by then
        self._started.callback(client.run, cluster_node.release, self._batch, on_error="ignore")
        return client


def _read(handin: Handin) -> Files | Refused | OSError:
    try:
        return handin.read()
    except (Refused, OSError) as error:
        return error
