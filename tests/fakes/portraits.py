"""Drawn faces, so that the tests run the real face models on no real person."""

import io
import random
from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFilter

SIDE = 400


@cache
def portrait(seed, turn=0):
    """A shaded head on a clear ground. Each seed is another person. `turn` is in steps to their own left."""
    rng = random.Random(seed)
    pick = rng.uniform
    skin = np.array([235, 190, 160]) * pick(0.5, 1.05) + [pick(-8, 8) for _ in range(3)]
    hair = rng.choice([(25, 20, 18), (90, 55, 25), (190, 150, 80), (205, 205, 205), (130, 50, 20)])
    wide, tall, apart, eye = pick(88, 118), pick(125, 150), pick(36, 52), pick(15, 23)
    nose, nostril, mouth, lips, brow = pick(38, 62), pick(13, 27), pick(26, 46), pick(5, 14), pick(15, 32)

    def tone(factor, tint=(0, 0, 0)):
        return (*(int(value) for value in np.clip(skin * factor + tint, 0, 255)), 255)

    def oval(x, y, across, down, colour, blur=1.2):
        x += depth * turn
        layer = Image.new("RGBA", (SIDE, SIDE), (*colour[:3], 0))
        box = [200 + x - across, 190 + y - down, 200 + x + across, 190 + y + down]
        ImageDraw.Draw(layer).ellipse(box, colour)
        head.alpha_composite(layer.filter(ImageFilter.GaussianBlur(blur)))

    head, depth = Image.new("RGBA", (SIDE, SIDE)), 0  # how far what is being drawn stands out
    oval(0, pick(-30, 10), wide + pick(8, 35), tall + 5, hair, 3)
    oval(0, 170, 52, 70, tone(0.7), 3)
    oval(0, 18, wide, tall, tone(0.8), 2)
    oval(0, 12, wide - 20, tall - 22, tone(1), 12)
    oval(pick(-30, 30), -tall + 15, wide * 0.8, pick(25, 60), hair, 3)
    if rng.random() < 0.4:
        oval(0, tall - 32, wide * 0.62, 52, hair, 7)
    opening, thick, iris = pick(5, 11), pick(2.5, 8), rng.choice([(40, 25, 15), (60, 100, 140), (70, 90, 50)])
    for side in (-1, 1):
        depth = 3
        oval(side * apart, -4, eye + 9, 17, tone(0.68), 7)
        oval(side * apart, -2, eye + 1, opening + 1, (40, 25, 20))
        oval(side * apart, 0, eye - 1, opening, (230, 225, 220))
        oval(side * apart, -1, 9, min(9, opening + 1), iris)
        oval(side * apart, -1, 4, 4, (5, 5, 5))
        oval(side * (apart + 3), -brow, eye + 8, thick, hair, 2)
        depth = 9
        oval(side * nostril * 0.8, nose - 18, 5, 26, tone(0.8), 5)
    depth = 12
    oval(0, nose + 2, nostril + 2, 8, tone(0.62), 3)
    oval(0, nose - 8, nostril * 0.6, 10, tone(1.06), 3)
    for side in (-1, 1):
        oval(side * nostril * 0.55, nose + 2, 6, 3, tone(0.3), 1.5)
    depth = 7
    oval(0, nose + 38, mouth, lips, tone(0.68, (35, -15, -10)), 2)
    oval(0, nose + 37, mouth, 2, tone(0.25))
    return head


def tilted(head, step):
    """A print of the head, swung by steps of 12 degrees."""
    angle, centre = np.radians(12 * step), np.array([[1, 0, 200], [0, 1, 200], [0, 0, 1]])
    swing = np.array([[np.cos(angle), 0, 0], [0, 1, 0], [np.sin(angle) / 700, 0, 1]])
    return Image.fromarray(
        cv2.warpPerspective(np.asarray(head), centre @ swing @ np.linalg.inv(centre), (SIDE, SIDE))
    )


def frame(*heads, shift=0, light=1.0, sizes=(380, 380), form="JPEG"):
    """What a 640×480 camera sees of these heads, side by side."""
    picture = Image.new("RGB", (640, 480), (168, 178, 186))
    for place, (head, size) in enumerate(zip(heads, sizes, strict=False), 1):
        scaled = head.resize((size, size))
        centre = 640 * (2 * place - 1) // (2 * len(heads)) + shift
        picture.paste(scaled, (centre - size // 2, 250 - size // 2), scaled)
    content = io.BytesIO()
    picture.point(lambda value: value * light).save(content, form, quality=88)
    return content.getvalue()


ZHANG, LI = portrait(10), portrait(63)
TURNING = {step: portrait(10, step) for step in range(-3, 4)}
"""Zhang, from his right to his left. Of the two detectors, only dlib reads a drawn head's turn."""
LOOK_ALIKES = {"dlib": portrait(32), "sface": portrait(21)}
"""For each model, a face that comes close to Zhang's, and not close enough."""
