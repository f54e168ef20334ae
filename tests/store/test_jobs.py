from datetime import timedelta

import pytest

from laoyou.domain.people import Bond
from laoyou.store import jobs, users

LEASE = timedelta(seconds=6)


@pytest.fixture
def tx(open_store):
    with open_store(background=False)._rooms.db.write() as transaction:
        yield transaction


@pytest.fixture
def job(tx, clock):
    jobs.ask(tx, Bond(users.ensure(tx, "a", clock()).pk, "default"), "refresh", clock())
    return claim(tx, clock)


def claim(tx, clock):
    return jobs.claim(tx, clock(), clock() + LEASE, [])


def test_a_dead_workers_job_is_taken_over_when_its_lease_ends(tx, job, clock):
    assert claim(tx, clock) is None
    clock.skip(seconds=6)
    assert claim(tx, clock).pk == job.pk


def test_a_job_that_is_asked_for_while_it_runs_runs_once_more(tx, job, clock):
    jobs.ask(tx, job.bond, job.kind, clock())
    jobs.finish(tx, job)
    jobs.finish(tx, claim(tx, clock))
    assert jobs.pending(tx, job.bond.user, clock()) == 0


def test_asking_again_does_not_cut_a_back_off_short(tx, job, clock):
    jobs.retry(tx, job, clock() + timedelta(minutes=1))
    jobs.ask(tx, job.bond, job.kind, clock())
    assert claim(tx, clock) is None
    assert jobs.pending(tx, job.bond.user, clock()) == 1
