"""Run the tutorial's commands, put their output on its page, and take its pictures.

    uv run python docs/pictures/redraw.py

It needs chromium on PATH.
"""

import io
import os
import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

HERE = Path(__file__).parent
PAGE = HERE.parent / "tutorial.md"

# A command, and the output under it if the page shows any.
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", re.M)
PICTURES = {
    "summary": ["#summary .lead", "#summary .tiles"],
    "curves": ["#precision-recall", "#gains"],
}


def run_commands(folder: str) -> None:
    def rerun(found: re.Match[str]) -> str:
        settings = {"cwd": folder, "env": os.environ | {"COLUMNS": "100"}, "text": True}
        printed = subprocess.check_output(
            found[1], shell=True, stderr=subprocess.STDOUT, **settings
        )
        return f"$ {found[1]}\n{printed if found[2] else ''}"

    PAGE.write_text(COMMAND.sub(rerun, PAGE.read_text(encoding="utf-8")), encoding="utf-8")


def take_pictures(report: Path) -> None:
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True, viewport={"width": 1040, "height": 800})
        page.goto(report.as_uri())
        whole = Image.open(io.BytesIO(page.screenshot(full_page=True))).convert("RGB")
        for name, parts in PICTURES.items():
            first, last = (page.locator(each).bounding_box() for each in parts)
            box = (24, first["y"] - 8, 1016, last["y"] + last["height"] + 8)
            whole.crop(box).quantize(64).save(HERE / f"{name}.png", optimize=True)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        shutil.copytree(HERE.parents[1] / "examples", Path(folder, "examples"))
        run_commands(folder)
        take_pictures(Path(folder, "report.html"))
