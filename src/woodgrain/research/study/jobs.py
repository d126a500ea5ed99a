"""One step on one problem is a job. Each is done once, on threads or on a cluster, and stored."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from woodgrain._base import version
from woodgrain._base.cluster import WorkerDied, connected, on_cluster
from woodgrain._base.errors import InputError
from woodgrain._base.progress import listening, say, task
from woodgrain._base.threads import in_threads, thread_count
from woodgrain.data.encoder import Encoder
from woodgrain.data.problem import Problem
from woodgrain.research.study.collection import Case
from woodgrain.research.study.keys import digest
from woodgrain.research.study.steps import Step, settings_of
from woodgrain.research.study.store import Record, Store

FAILURE = "failure"  # the one field of the record of a job that could not be done
# With the marks of a draft around it, a name of this length stays whole.
_KEY_LENGTH = 32


@dataclass(frozen=True, eq=False)
class Payload:
    """A job with its rows, which can be sent to a machine that has no sight of the tables."""

    step: Step
    problem: Problem
    encoder: Encoder
    version: str

    def solve(self, n_jobs: int = 1) -> Record:
        if self.version != version.__version__:
            raise InputError(
                f"A worker has woodgrain {version.__version__}, and this machine {self.version}. "
                "Install the same version on all."
            )
        try:
            with listening():
                return self.step(self.problem, self.encoder, n_jobs)
        except InputError as error:
            return {FAILURE: str(error)}


@dataclass(frozen=True, eq=False)
class Job:
    key: str
    case: Case
    step: Step

    def payload(self) -> Payload:
        case = self.case
        return Payload(self.step, case.problem(), case.dataset.encoder, version.__version__)


# A runner solves the jobs in any order, and hands over each record as soon as it is ready.
Keep = Callable[[Job, Record], None]
Runner = Callable[[Sequence[Job], Keep], None]


def solve_all(
    label: str, cases: Sequence[Case], steps: Sequence[Step], store: Store, runner: Runner
) -> list[list[Record]]:
    """Each case's record of each step. Only those that the store lacks are computed."""

    @cache
    def settings(step: Step, bytecode: bool) -> str:
        return digest(settings_of(step), bytecode=bytecode)

    def key_of(case: Case, step: Step, bytecode: bool = False) -> str:
        return digest((case.digest, settings(step, bytecode)))[:_KEY_LENGTH]

    jobs = [[Job(key_of(case, step), case, step) for step in steps] for case in cases]
    distinct = {job.key: job for row in jobs for job in row}
    records = {
        key: record
        for key, job in distinct.items()
        if (record := store.load(key) or store.load(key_of(job.case, job.step, bytecode=True)))
    }
    if records:
        say(f"{label}: {len(records):,} of {len(distinct):,} results were already stored.")

    with task(label, len(distinct)) as advance:

        def keep(job: Job, record: Record) -> None:
            if FAILURE not in record:  # its cause may be gone by the next run
                store.save(job.key, record)
            records[job.key] = record
            advance(1)

        advance(len(records))
        runner([job for key, job in distinct.items() if key not in records], keep)
    return [[records[job.key] for job in row] for row in jobs]


@contextmanager
def runner_for(scheduler: str | None, n_jobs: int | None) -> Iterator[Runner]:
    threads = thread_count(n_jobs)
    if scheduler is None:
        yield partial(_on_threads, threads)
    else:
        with connected(scheduler) as client:
            yield partial(_on_cluster, client)


def _on_threads(threads: int, jobs: Sequence[Job], keep: Keep) -> None:
    spare = max(1, threads // max(len(jobs), 1))
    deque(in_threads(lambda job: keep(job, job.payload().solve(spare)), jobs, threads), maxlen=0)


def _on_cluster(client: Any, jobs: Sequence[Job], keep: Keep) -> None:
    for position, found in on_cluster(client, Payload.solve, map(Job.payload, jobs)):
        keep(jobs[position], {FAILURE: str(found)} if isinstance(found, WorkerDied) else found)
