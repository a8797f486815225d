"""Frames a second while a real pointer drags something on a page of 200 neurons."""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import dense, layered
from playwright.sync_api import Page, sync_playwright

from thetagate.plots.page import save_page

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
FLAGS.append("--disable-quic")
MOVES = 120

CIRCUITS = {
    "sparse, 400 wires": layered(10, 20, 10, 2, 4),
    "dense, 9,216 wires": dense(8, 64, 64, 64, 8),
}
HANDLES = {
    "a weight": "#weight-list [type=range]",
    "the scale": "#scale [type=range]",
    "an input": "#input-list [type=range]",
}

# The time of each frame that follows a move. Frames in which nothing moved would be too easy.
RECORD = """() => {
  window.stamps = [];
  let moved = false;
  addEventListener("input", () => (moved = true));
  requestAnimationFrame(function note(time) {
    if (moved) stamps.push(time);
    moved = false;
    requestAnimationFrame(note);
  });
}"""


def drag(tab: Page, selector: str) -> np.ndarray:
    """Swing a slider to and fro, and return the milliseconds between the frames that followed."""
    box = tab.locator(selector).first.bounding_box()
    assert box
    middle, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    tab.mouse.move(middle, y)
    tab.mouse.down()
    tab.evaluate(RECORD)
    for move in range(MOVES):  # each returns once a frame has taken it
        tab.mouse.move(middle + box["width"] * (abs(move % 40 - 20) / 25 - 0.4), y)
    tab.mouse.up()
    return np.diff(tab.evaluate("stamps"))


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("This needs chromium on the PATH.")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        print("| Network | Dragging | Frames a second | Slowest frame |\n|---|---|--:|--:|")
        for name, circuit in CIRCUITS.items():
            save_page(circuit, path := Path(folder, "page.html"))
            for handle, selector in HANDLES.items():
                tab = browser.new_page(viewport={"width": 1366, "height": 768})
                tab.goto(path.as_uri())
                tab.get_by_label("Neuron to edit").select_option(index=0)  # all else depends on it
                tab.wait_for_selector("[aria-busy=false]")
                gaps = drag(tab, selector)
                print(f"| {name} | {handle} | {1000 / gaps.mean():.0f} | {gaps.max():.0f} ms |")
                tab.close()


if __name__ == "__main__":
    main()
