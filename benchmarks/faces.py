"""Who is logged in from one enrolment photo, and what a camera's stream and a large gallery cost.

    python -m benchmarks.faces accuracy FOLDER
    python -m benchmarks.faces speed CLIP

FOLDER has `split.json`: for each group, `people` with their photos, and `strangers`. CLIP is an animated
GIF of someone sitting. LAOYOU_MODELS and LAOYOU_FACE_MODEL choose the model.
"""

import io
import json
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
import psutil
from PIL import Image, ImageOps, ImageSequence
from websockets.sync.client import connect

from benchmarks.common import timed
from laoyou import Laoyou, LaoyouError
from laoyou.models.catalog import SFACE, YUNET
from laoyou.models.dlib_faces import Dlib
from laoyou.models.network import unit
from laoyou.models.shelf import Shelf
from laoyou.store import users
from tests.fakes.llm import FakeModel
from tests.helpers import client, serving

RATE, SECONDS, CAMERAS, GALLERY = 30, 10, 4, 100_000


def accuracy(folder):
    for name, group in json.loads((folder / "split.json").read_text("utf-8")).items():
        with tempfile.TemporaryDirectory() as data, Laoyou(data, background=False) as laoyou:
            for person, (first, *_) in group["people"].items():
                try:
                    laoyou.faces.register(person, [(folder / first).read_bytes()], consent=True)
                except LaoyouError as error:
                    print(f"  {first} did not register: {error.code}")

            def verdict(file, person=None):
                seen = laoyou.faces.login((folder / file).read_bytes())
                return "wrong" if seen.login and seen.login.user.name != person else str(seen.status)

            visits = Counter(
                verdict(f, person) for person, files in group["people"].items() for f in files[1:]
            )
            strangers = Counter(map(verdict, group["strangers"]))
            for who, counts in (("visits", visits), ("strangers", strangers)):
                shares = (f"{key} {100 * count / counts.total():.1f}%" for key, count in counts.most_common())
                print(f"{laoyou.models().face}, {name}, {counts.total()} {who}:", ", ".join(shares))


def film(clip):
    """As 640×480 JPEGs, forward and back so that it loops without a jump."""
    frames = []
    for picture in ImageSequence.Iterator(Image.open(clip)):
        ImageOps.fit(picture.convert("RGB"), (640, 480)).save(content := io.BytesIO(), "JPEG", quality=85)
        frames.append(content.getvalue())
    return frames + frames[::-1]


def stream(origin, key, frames):
    """Sends at the full rate, or as fast as replies come. Gives the verdicts and the frames a second."""
    with connect(f"ws{origin.removeprefix('http')}/ws/face", proxy=None, compression=None) as socket:
        socket.send(json.dumps({"key": key}))
        socket.recv()
        start, verdicts = time.perf_counter(), Counter()
        for number, frame in enumerate(islice(cycle(frames), RATE * SECONDS)):
            time.sleep(max(0, start + number / RATE - time.perf_counter()))
            socket.send(frame)
            verdicts[json.loads(socket.recv())["status"]] += 1
        return dict(verdicts), round(RATE * SECONDS / (time.perf_counter() - start), 1)


def ours(frames):
    with (
        tempfile.TemporaryDirectory() as data,
        FakeModel() as llm,
        serving(data, **llm.settings) as (process, origin, key),
        client(origin, key) as http,
    ):
        http.post(
            "/api/auth/register_face", data={"user_name": "a", "consent": True}, files={"frame": frames[0]}
        )
        keys = [
            http.post("/api/devices", json={"name": "x", "liveness": "off"}).json()["key"]
            for _ in range(CAMERAS)
        ]
        chat = {"user_id": "b", "message": "我明天去钓鱼"}
        http.post("/api/chat", json=chat)
        time.sleep(5)
        server = psutil.Process(process.pid)
        for name, pictures in (("someone sitting", frames), ("nobody there", [empty(frames[0])])):
            before = sum(server.cpu_times()[:2])
            outcome = stream(origin, keys[0], pictures)
            cost = 1000 * (sum(server.cpu_times()[:2]) - before) / (RATE * SECONDS)
            print(f"laoyou over the WebSocket, {name}: {cost:.1f} ms of CPU a frame", outcome)
        with ThreadPoolExecutor(CAMERAS) as pool:
            streams = [pool.submit(stream, origin, each, frames) for each in keys]
            waits = []
            while not all(each.done() for each in streams):
                waits.append(
                    timed(lambda body: http.post("/api/chat", json=body).raise_for_status(), [chat])[0]
                )
                time.sleep(0.5)
        rates = [each.result()[1] for each in streams]
        print(f"{CAMERAS} cameras: {rates} frames a second; chat {np.median(waits):.0f} ms")


def empty(frame):
    Image.open(io.BytesIO(frame)).crop((0, 0, 120, 90)).resize((640, 480)).save(
        content := io.BytesIO(), "JPEG"
    )
    return content.getvalue()


def peers(frames, shelf):
    cv2.setNumThreads(1)
    detector = cv2.FaceDetectorYN.create(str(shelf.fetch(YUNET)), "", (640, 480))
    recogniser, dlib = cv2.FaceRecognizerSF.create(str(shelf.fetch(SFACE)), ""), Dlib()

    def opencv(frame):
        pixels = cv2.imdecode(np.frombuffer(frame, np.uint8), cv2.IMREAD_COLOR)
        recogniser.feature(recogniser.alignCrop(pixels, detector.detect(pixels)[1][0]))

    def face_recognition(frame):
        """Its calls into dlib, with its default of upsampling once."""
        pixels = np.asarray(Image.open(io.BytesIO(frame)))
        for box in dlib._detector(pixels, 1):
            dlib._network.compute_face_descriptor(pixels, dlib._landmarks(pixels, box), 1)

    for peer in (opencv, face_recognition):
        print(f"{peer.__name__} on every frame: {timed(peer, frames[:40])[1]:.1f} ms of CPU")


def gallery(laoyou, width):
    rooms, model = laoyou._rooms, f"random-{width}"
    looks = unit(np.random.default_rng(0).normal(size=(GALLERY, width)).astype(np.float32))
    with rooms.db.write() as tx:
        for start in range(0, GALLERY, 10):
            user = users.ensure(tx, f"{width}-{start}", rooms.clock())
            rooms.gallery.enrol(tx, user.pk, model, looks[start : start + 10], rooms.clock())
    first, later = (
        timed(lambda look: rooms.gallery.match(model, look[None]), some)[0]
        for some in (looks[:1], looks[:50])
    )
    print(f"{GALLERY:,} faces of {width} dimensions: a match in {later:.1f} ms, loaded in {first:.0f} ms")


def speed(clip):
    frames = film(clip)
    ours(frames)
    with tempfile.TemporaryDirectory() as data, Laoyou(data, background=False) as laoyou:
        peers(frames, Shelf(laoyou.settings.cache, laoyou.settings.models))
        for width in (128, 512):
            gallery(laoyou, width)


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in ("accuracy", "speed"):
        raise SystemExit(__doc__)
    (accuracy if sys.argv[1] == "accuracy" else speed)(Path(sys.argv[2]))
