"""Makes the README's animation from the real window.

xvfb-run -a -s "-screen 0 1366x768x24" python -m scripts.animation
"""

from collections.abc import Iterator

from PIL import Image, ImageQt

from muga_gui.shell.window import Window
from muga_gui.views.recording import Stretch
from scripts.screenshots import IMAGES, new_window, settle, show_run

PATH = IMAGES / "muga.gif"
_WIDTH = 960
_COLOURS = 96
_MOST_BYTES = 1_500_000


def scenes(window: Window) -> Iterator[int]:
    """Arrange the window for each picture in turn, and yield its milliseconds on show."""
    show_run(window, "simulate", "salesman", 0)
    yield 600
    for generation in Stretch(0, 400, seconds=3, lingers=True).generations()[1:]:
        window.session.step(generation - window.session.frame.generation)
        yield 160
    yield 1200

    stepper = show_run(window, "step_through", "textbook", 0, (1, 2)).stepper
    stepper.set_inside(True)
    yield 1800
    stepper.set_inside(False)
    mating = next(event for event in stepper.playback.events if event.kind == "mating")
    stepper.jump(mating.index)
    yield 1800

    show_run(window, "debug", "mga-royal-road", 60, (60, 0))
    yield 2500


def write(pictures: list[Image.Image], durations: list[int]) -> None:
    """All pictures share one palette, so that each stores only the pixels that have changed."""
    height = pictures[0].height
    strip = Image.new("RGB", (_WIDTH, height * len(pictures)))
    for place, picture in enumerate(pictures):
        strip.paste(picture, (0, place * height))
    strip = strip.quantize(_COLOURS, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    first, *others = (
        strip.crop((0, top, _WIDTH, top + height)) for top in range(0, strip.height, height)
    )
    first.save(PATH, save_all=True, append_images=others, duration=durations, loop=0, optimize=True)


def main() -> None:
    pictures, durations = [], []
    with new_window() as window:
        for milliseconds in scenes(window):
            settle(window, 0.6)
            window.notices.dismiss()
            picture = ImageQt.fromqpixmap(window.grab()).convert("RGB")
            picture.thumbnail((_WIDTH, _WIDTH), Image.Resampling.LANCZOS)
            pictures.append(picture)
            durations.append(milliseconds)
    write(pictures, durations)
    if (size := PATH.stat().st_size) > _MOST_BYTES:
        raise SystemExit(f"{PATH} has {size:,} bytes, which is too many for a README.")


if __name__ == "__main__":
    main()
