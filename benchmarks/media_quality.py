"""How well photos are found, Mandarin is heard, speakers are told apart and arousal is judged.

    python -m benchmarks.media_quality FOLDER [photos] [mandarin] [speakers] [arousal]

FOLDER has `photos/captions.json`, `recall`, and `speech` with `mandarin/text.json`, `meetings/*.rttm` and
`emotion`, whose files are named as in EmoDB. Everything goes through `Laoyou`, as a user's files do.
"""

import json
import re
import sys
import tempfile
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.common import cases, load, settle
from laoyou import Laoyou
from laoyou.language.script import fold
from laoyou.media import sound
from tests.fakes.files import RATE, recording, silence

STEPS = 100
AROUSED = "WFA"
"""EmoDB's letters for anger, joy and fear. The others are neutral, sad and bored."""


def photos(laoyou, folder):
    captions = json.loads((folder / "photos/captions.json").read_text("utf-8"))
    ids = {laoyou.media.add("album", folder / "photos" / name): texts for name, texts in captions.items()}
    chats = {group: case for group, _, case in cases(folder / "recall") if group != "lifebench"}
    for group, case in chats.items():
        load(laoyou, "album", [message | {"id": group + message["id"]} for message in case["messages"]])
    settle(laoyou, "album")

    def found(query, count, kinds=None):
        return laoyou.memory.search("album", query, count, kinds=kinds)

    for language in ("en", "zh"):
        for name, kinds in (("alone", ["image"]), ("among messages", None)):
            hits = [
                i in [r.media_id for r in found(texts[language][0], 5, kinds)] for i, texts in ids.items()
            ]
            print(f"photo recall@5, {language}, {name}: {100 * np.mean(hits):.1f}")
    for name, kinds in (("alone", ["message"]), ("among photos", ["message", "image"])):
        shares = [
            np.isin(
                [f"locomo{e}" for e in asked["evidence"]], [r.id for r in found(asked["query"], 10, kinds)]
            ).mean()
            for asked in chats["locomo"]["questions"]
        ]
        print(f"one LoCoMo conversation, recall@10, {name}: {100 * np.mean(shares):.1f}")


def mandarin(laoyou, folder):
    import cn2an
    from rapidfuzz.distance.Levenshtein import distance

    warnings.filterwarnings("ignore", module="cn2an")
    truths = json.loads((folder / "speech/mandarin/text.json").read_text("utf-8"))
    heard = [
        laoyou.media.wait(laoyou.media.add("a", folder / "speech/mandarin" / name)).text for name in truths
    ]
    for name, spell in (("numbers in digits on both sides", cn2an.transform), ("as written", str)):
        pairs = [
            [re.sub(r"[\W_]", "", spell(fold(t))) for t in pair]
            for pair in zip(truths.values(), heard, strict=True)
        ]
        errors = sum(distance(*pair) for pair in pairs) / sum(len(truth) for truth, _ in pairs)
        print(f"Mandarin character errors, {name}: {100 * errors:.1f}%")


def _grid(turns, length):
    names = sorted({name for _, _, name in turns})
    grid = np.zeros((len(names), length), int)
    for start, end, name in turns:
        grid[names.index(name), round(start * STEPS) : round(end * STEPS)] = 1
    return grid


def speakers(laoyou, folder):
    """Missed, false and confused speech over all speech, with overlaps and no collar."""
    for truth in sorted(folder.glob("speech/meetings/*.rttm")):
        rows = [line.split() for line in truth.read_text().splitlines()]
        turns = [(float(row[3]), float(row[3]) + float(row[4]), row[7]) for row in rows]
        for count in (None, len({name for _, _, name in turns})):
            record = laoyou.media.wait(
                laoyou.media.add(f"{count}", truth.with_suffix(".flac"), speakers=count)
            )
            length = round(record.media.duration * STEPS)
            theirs, ours = (
                _grid(turns, length),
                _grid([(m.start, m.end, m.speaker) for m in record.on("speech")], length),
            )
            shared = theirs @ ours.T
            wrong = (
                np.maximum(theirs.sum(0), ours.sum(0)).sum() - shared[linear_sum_assignment(-shared)].sum()
            )
            print(
                f"{truth.stem}, count {count}: {100 * wrong / theirs.sum():.1f}% error, {len(ours)} speakers"
            )


def arousal(laoyou, folder):
    """Each actor's sentences make one recording."""
    actors, scores = defaultdict(list), defaultdict(list)
    for file in sorted(folder.glob("speech/emotion/*.flac")):
        actors[file.name[:2]].append(
            (file.name[5] in AROUSED, np.concatenate([*sound.blocks(file), silence(1.5)]))
        )
    for actor, clips in actors.items():
        said = laoyou.media.wait(laoyou.media.add(actor, recording(*(clip for _, clip in clips)), speakers=1))
        ends = np.cumsum([len(clip) / RATE for _, clip in clips])
        places = defaultdict(list)
        for moment in said.on("speech"):
            if moment.arousal is not None:
                places[np.searchsorted(ends, (moment.start + moment.end) / 2)].append(moment.arousal)
        for place, (is_aroused, _) in enumerate(clips):
            scores[is_aroused].append(np.mean(places[place] or [0.5]))
    order = np.sign(np.subtract.outer(scores[True], scores[False]))
    print(f"{len(scores[True])} aroused against {len(scores[False])} calm: AUC {(order.mean() + 1) / 2:.3f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (photos, mandarin, speakers, arousal)}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(parts):
        raise SystemExit(__doc__)
    with tempfile.TemporaryDirectory() as data, Laoyou(data, idle_seconds=86_400, refresh_turns=200) as store:
        for part in sys.argv[2:] or parts:
            parts[part](store, Path(sys.argv[1]))
