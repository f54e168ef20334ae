import json
import threading

from tests.fakes.loopback import Loopback

USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}


class FakeModel(Loopback):
    """An OpenAI-compatible endpoint. It extracts each of `facts` whose cue is among the new messages."""

    def __init__(self):
        super().__init__()
        self.settings = {"llm_url": f"{self.origin}/v1", "llm_model": "fake"}
        self.facts = {}
        self.listing = 200, {"object": "list", "data": [{"id": "fake", "object": "model"}]}
        self.reply = "好的，我听着呢。"
        self.ending = "stop"
        self.distort = lambda answer, request: answer
        """May return other text, a status, or a function that writes the response itself."""
        self.chats, self.extractions, self.keys = [], [], []
        self.may_extract = threading.Event()
        self.may_extract.set()

    def material(self, number=-1):
        return json.loads(self.extractions[number]["messages"][-1]["content"])

    def last_chat(self):
        return "\n".join(str(message.get("content")) for message in self.chats[-1]["messages"])

    def sights(self):
        """Of each request that held pictures: how many, and its text."""
        parts = (chat["messages"][-1]["content"] for chat in self.chats)
        return [(len(each) - 1, each[-1]["text"]) for each in parts if isinstance(each, list)]

    def handle(self, http):
        self.headers = http.headers
        if http.command == "GET":
            return send_json(http, *self.listing)
        request = json.loads(http.rfile.read(int(http.headers["Content-Length"])))
        if http.path.endswith("/embeddings"):
            return send_json(http, 200, {"data": [{"index": 0, "embedding": [0.5, len(request["input"])]}]})
        return self._complete(http, request)

    def _complete(self, http, request):
        self.keys.append(http.headers["Authorization"])
        if "fragments" in str(request["messages"][0]["content"]):
            self.extractions.append(request)
            self.may_extract.wait(30)
            said = str(json.loads(request["messages"][-1]["content"])["messages"])
            facts = [fact for cue, fact in self.facts.items() if cue in said]
            answer = json.dumps({"fragments": facts}, ensure_ascii=False)
        else:
            self.chats.append(request)
            answer = self.reply
        answer = self.distort(answer, request)
        if callable(answer):
            answer(http)
        elif isinstance(answer, int):
            send_json(http, answer, {"error": {"message": "scripted failure"}})
        elif request.get("stream"):
            send_stream(http, [answer[start : start + 3] for start in range(0, len(answer), 3)], self.ending)
        else:
            choice = {"message": {"role": "assistant", "content": answer}, "finish_reason": self.ending}
            send_json(http, 200, {"choices": [choice], "usage": USAGE})


def send_json(http, status, body):
    http.start(status, Content_Type="application/json")
    http.wfile.write(json.dumps(body).encode())


def send_stream(http, pieces, ending):
    http.start(200, Content_Type="text/event-stream")
    http.wfile.write(b": keep-alive\n\n")
    for piece in pieces:
        http.wfile.write(
            f"data: {json.dumps({'id': '1', 'choices': [{'delta': {'content': piece}}]})}\n\n".encode()
        )
    if ending:
        for chunk in ({"choices": [{"delta": {}, "finish_reason": ending}]}, {"choices": [], "usage": USAGE}):
            http.wfile.write(f"data: {json.dumps(chunk | {'id': '1'})}\n\n".encode())
        http.wfile.write(b"data: [DONE]\n\n")
