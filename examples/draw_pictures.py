"""Draws the README's pictures into docs/images/. The first needs Chromium."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

import dbmine

EXAMPLES = Path(__file__).parent
IMAGES = EXAMPLES.parent / "docs" / "images"

model = dbmine.c45(EXAMPLES / "customers.csv", "churned", exclude=["customer_id"], min_leaf=20)
dbmine.plot.decision_tree(model, depth=3).titled("Who churns").save(IMAGES / "tree.svg")
clustered = dbmine.kmeans(EXAMPLES / "shoppers.csv", 4, exclude=["shopper_id"])
dbmine.plot.clusters(clustered).titled("Four kinds of shopper").save(IMAGES / "clusters.svg")

with sync_playwright() as playwright, playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser:
    page = browser.new_page(viewport={"width": 900, "height": 560})
    page.set_content(dbmine.report(EXAMPLES / "customers.csv", "churned").html)
    page.screenshot(path=IMAGES / "report.png")
