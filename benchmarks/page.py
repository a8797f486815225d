"""Frames a second while a mouse drags something on a page of 200 neurons."""

import asyncio
import shutil
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from common import dense, layered
from playwright.async_api import Page, async_playwright

from thetagate.plots.page import save_page

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
FLAGS.append("--disable-quic")
MOVES = 320

CIRCUITS = {
    "sparse, 400 wires": layered(10, 20, 10, 2, 4),
    "dense, 9,216 wires": dense(8, 64, 64, 64, 8),
}
HANDLES = {
    "a weight": "#weight-list [type=range]",
    "the scale": "#scale [type=range]",
    "an input": "#input-list [type=range]",
}

# Note the time of each frame in which a slider moved. The others would be too easy.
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


async def drag(tab: Page, selector: str) -> np.ndarray:
    """Swing a slider to and fro, and return the milliseconds between the frames that followed."""
    box = await tab.locator(selector).first.bounding_box()
    assert box
    middle, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    await tab.mouse.move(middle, y)
    await tab.mouse.down()
    await tab.evaluate(RECORD)
    # Playwright's own moves each run a script in the page, and wait for it. A mouse does neither.
    session, moves = await tab.context.new_cdp_session(tab), []
    for move in range(MOVES):
        x = middle + box["width"] * (abs(move % 80 - 40) / 50 - 0.4)
        event = {"type": "mouseMoved", "x": x, "y": y, "button": "left", "buttons": 1}
        moves.append(asyncio.create_task(session.send("Input.dispatchMouseEvent", event)))
        await asyncio.sleep(1 / 125)
    await asyncio.gather(*moves)
    await tab.mouse.up()
    return np.diff(await tab.evaluate("stamps"))


async def main(path: Path) -> None:
    chromium = shutil.which("chromium") or sys.exit("This needs chromium on the PATH.")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        print("| Network | View | " + " | ".join(HANDLES) + " |\n|---|---|--:|--:|--:|")
        tab = await browser.new_page(viewport={"width": 1366, "height": 768})
        for (name, circuit), view in product(CIRCUITS.items(), ["as opened", "whole"]):
            save_page(circuit, path)
            rates = []
            for selector in HANDLES.values():
                await tab.goto(path.as_uri())
                await tab.get_by_label("Neuron to edit").select_option(index=0)  # it feeds the rest
                if view == "whole":
                    await tab.get_by_text("Fit").click()
                await tab.wait_for_selector("[aria-busy=false]")
                rates.append(f"{1000 / (await drag(tab, selector)).mean():.0f}")
            print(f"| {name} | {view} | {' | '.join(rates)} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder, "page.html")))
