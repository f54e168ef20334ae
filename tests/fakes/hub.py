from tests.fakes.loopback import Loopback


class FakeHub(Loopback):
    """A model hub that serves `files`, and drops the line after each count of bytes in `cuts`."""

    def __init__(self):
        super().__init__()
        self.files, self.cuts, self.starts = {}, [], []
        self.honours_range = True

    def handle(self, request):
        content = self.files.get(request.path)
        if content is None:
            return request.start(404)
        start = int(request.headers["Range"].removeprefix("bytes=").rstrip("-")) if self.honours_range else 0
        self.starts.append(start)
        if start >= len(content):
            return request.start(416)
        request.start(206 if self.honours_range else 200, Content_Length=len(content) - start)
        return request.wfile.write(content[start:][: self.cuts.pop(0) if self.cuts else None])
