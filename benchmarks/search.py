"""The time of one search, with the query's embedding, as one person's entries grow.

    python -m benchmarks.search FOLDER [--mem0]

The messages of the recall sets in FOLDER are repeated, a year apart, to make up each size.
"""

import argparse
import tempfile
import time
from datetime import datetime, timedelta
from functools import cache
from itertools import count, islice
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.common import cases, load, timed
from laoyou import Laoyou
from laoyou.recall import indexing
from laoyou.store import entries
from tests.helpers import client, serving

QUERIES = 60
PEER_SIZE = 10_000


def repeated(people, size):
    again = (
        message
        | {
            "id": f"{lap} {person} {message['id']}",
            "conversation_id": f"{lap} {person} {message['conversation_id']}",
            "at": (datetime.fromisoformat(message["at"]) - timedelta(365 * lap)).isoformat(),
        }
        for lap in count()
        for _, person, case in people[::-1]
        for message in case["messages"]
    )
    return list(islice(again, size))


def remembering(model):
    """While loading, a repeated text is embedded once."""
    one = cache(lambda text, embed=model.embed: embed([text])[0])
    return lambda: patch.object(model, "embed", lambda texts: np.stack([one(text) for text in texts]))


def fill(laoyou, person, messages):
    rooms = laoyou._rooms
    load(laoyou, person, messages)
    user = rooms.find(person).pk
    while True:
        indexing.read_some(rooms.db, user, rooms.text_model.get(), rooms.clock())
        with rooms.db.read() as tx:
            if not entries.unread(tx, user, [indexing.reading.WITH_MEANING], 1):
                return


def report(name, search, queries):
    times = {language: timed(search, asked) for language, asked in queries.items()}
    print(
        f"{name:28}",
        *(f"{key} {wall:6.1f} ms (CPU {cpu:6.1f})  " for key, (wall, cpu) in times.items()),
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mem0", action="store_true")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 10_000, 100_000])
    parser.add_argument("--data", help="a store to keep between runs")
    options = parser.parse_args()
    people = list(cases(options.folder))
    asked = {group: [question["query"] for question in case["questions"]] for group, _, case in people}
    queries = {"English": asked["locomo"][:QUERIES], "Chinese": asked["lifebench"][:QUERIES]}
    with (
        tempfile.TemporaryDirectory() as scratch,
        Laoyou(options.data or scratch, background=False) as laoyou,
    ):
        model = laoyou._rooms.text_model.get()
        loading = remembering(model)
        for size in options.sizes:
            person = str(size)
            with loading():
                fill(laoyou, person, repeated(people, size))
            start = time.perf_counter()
            laoyou.memory.search(person, "first")
            cold, megabytes = (
                time.perf_counter() - start,
                laoyou._rooms.recall._sizes[laoyou._rooms.find(person).pk] >> 20,
            )
            print(f"{size:,} entries: the index loads in {cold:.2f} s and takes {megabytes} MB")
            report("  search", lambda query, person=person: laoyou.memory.search(person, query), queries)
            report(
                "  context with a query",
                lambda q, person=person: laoyou.memory.context(person, query=q),
                queries,
            )
            if size == PEER_SIZE:
                over_http(laoyou, person, queries)
            if size == PEER_SIZE and options.mem0:
                for store in ("qdrant", "faiss"):
                    peer(Path(scratch), store, model, loading, repeated(people, size), queries)


def peer(scratch, store, model, loading, messages, queries):
    from benchmarks.peer import Mem0, own_embedder

    mem0 = Mem0(scratch / store, model, store)
    with loading():
        mem0.load("a", messages)
    for name, embedder in (("lent ours", mem0.memory.embedding_model), ("as it comes", own_embedder())):
        mem0.memory.embedding_model = embedder
        mem0.search("a", "first")
        report(f"  mem0, {store}, {name}", lambda query: mem0.search("a", query), queries)


def over_http(laoyou, person, queries):
    with laoyou._rooms.db.write() as tx:
        tx.exec_driver_sql("DELETE FROM jobs")  # or the server would be sifting these messages meanwhile
    with serving(laoyou.settings.data) as (_, origin, key), client(origin, key) as http:

        def search(query):
            http.post("/api/memory/search", json={"user_id": person, "query": query}).raise_for_status()

        search("first")
        time.sleep(5)
        report("  search over HTTP", search, queries)


if __name__ == "__main__":
    main()
