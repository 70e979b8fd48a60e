"""Make docs/images/explain.png: the page of `distress explain`, on the model-written examples/posts.csv.

python -m benchmarks.explain_picture
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]
PICTURE = ROOT / "docs" / "images" / "explain.png"
POSTS_SHOWN = 4


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "page.html")
        command = [sys.executable, "-m", "distress", "explain", str(ROOT / "examples" / "posts.csv")]
        subprocess.run([*command, "-o", str(path)], check=True)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1060, "height": 400}, device_scale_factor=1.5)
        page.goto(path.as_uri())
        last = page.locator("article").nth(POSTS_SHOWN - 1).bounding_box()
        clip = {"x": 0, "y": 20, "width": 1060, "height": last["y"] + last["height"] - 12}
        page.screenshot(path=PICTURE, full_page=True, clip=clip)


if __name__ == "__main__":
    main()
