"""mem0, offline, with its own store, search and prompts. It is lent laoyou's text model."""

import hashlib
import os
import tempfile
from functools import cache
from uuid import uuid4

os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": tempfile.mkdtemp()}

import en_core_web_sm  # noqa: F401  (without it mem0 would try a download, and then skip its keywords)
from fastembed import SparseTextEmbedding
from mem0 import Memory
from mem0.utils.lemmatization import lemmatize_for_bm25
from spacy.lang.en import STOP_WORDS

from laoyou.models.catalog import TEXT_WEIGHTS
from tests.fakes.llm import FakeModel

lemmas = cache(lemmatize_for_bm25)


class Embedder:
    def __init__(self, model):
        self._model = model

    def embed(self, text, memory_action=None):
        return self._model.embed([text])[0].tolist()

    def embed_batch(self, texts, memory_action=None):
        return self._model.embed(texts).tolist()


def own_embedder():
    """The same weights as mem0 itself would load them, through sentence-transformers."""
    from mem0.configs.embeddings.base import BaseEmbedderConfig
    from mem0.embeddings.huggingface import HuggingFaceEmbedding

    floats = {"model_kwargs": {"dtype": "float32"}}  # they are saved as bfloat16, which is slow on most CPUs
    return HuggingFaceEmbedding(BaseEmbedderConfig(model=TEXT_WEIGHTS.repository, model_kwargs=floats))


class Mem0:
    def __init__(self, folder, model, store="qdrant", llm_url=None):
        folder.mkdir(parents=True)
        endpoint = {"api_key": "none", "openai_base_url": llm_url or FakeModel().settings["llm_url"]}
        self.memory = Memory.from_config(
            {
                "vector_store": {
                    "provider": store,
                    "config": {"path": str(folder / store), "embedding_model_dims": model.width},
                },
                "llm": {"provider": "openai", "config": endpoint},
                "embedder": {"provider": "openai", "config": endpoint},
                "history_db_path": str(folder / "history.db"),
            }
        )
        self.memory.embedding_model = Embedder(model)
        if store == "qdrant":
            (folder / "english.txt").write_text("\n".join(STOP_WORDS), "utf-8")
            encoder = SparseTextEmbedding("Qdrant/bm25", specific_model_path=str(folder))
            self.memory.vector_store._bm25_encoder = encoder

    def load(self, person, messages):
        """What `add(infer=False)` stores, in one insert: FAISS would save its whole index after each."""
        texts = [f"{m['name']}: {m['content']}" if "name" in m else m["content"] for m in messages]
        payloads = [
            {
                "data": text,
                "hash": hashlib.md5(text.encode()).hexdigest(),
                "text_lemmatized": lemmas(text),
                "user_id": person,
                "created_at": message["at"],
                "message": message["id"],
            }
            for message, text in zip(messages, texts, strict=True)
        ]
        vectors = self.memory.embedding_model.embed_batch(texts)
        self.memory.vector_store.insert(vectors=vectors, payloads=payloads, ids=[str(uuid4()) for _ in texts])

    def search(self, person, query):
        found = self.memory.search(query, top_k=10, filters={"user_id": person})
        return [result["metadata"]["message"] for result in found["results"]]
