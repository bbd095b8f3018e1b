"""A trial as a PNG file, with the target outlined every 0.05 s along its way."""

from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from amodal.common.files import write_atomically
from amodal.conditions.motion.config import MotionConfig
from amodal.experiment.motion.judgements import Scene
from amodal.stimuli.geometry import Points

STROBE_HZ = 20


def save_picture(config: MotionConfig, scene: Scene, path: Path) -> None:
    look, size = config.stimulus, config.display.resolution_px
    image = Image.new("RGB", size, config.display.background)
    pen = ImageDraw.Draw(image)

    def pixels(points: Points) -> list[float]:
        return list((points * (1, -1) * config.px_per_deg + np.divide(size, 2)).flat)

    for flight in scene.flights:
        centres = flight.frames(STROBE_HZ)
        for centre in centres[np.isfinite(centres[:, 0])]:
            radius_px = look.target_radius_deg * config.px_per_deg
            pen.circle(pixels(centre), radius_px, outline=look.target_colour, width=2)
    for polygon, colour in [*scene.polygons, (scene.fixation, look.fixation_colour)]:
        pen.polygon(pixels(polygon), colour)
    png = BytesIO()
    image.save(png, "PNG")
    write_atomically(path, png.getvalue())
