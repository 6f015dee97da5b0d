#!/usr/bin/env python3
"""Times an evidence.html in headless Chromium. It needs Playwright, and fails only if the page does.

Usage: viewer.py PAGE [LEDGER]      LEDGER is for a page that does not hold its own.
CPU time is that of the page's process; for the verdict and the chain, since it started.
"""

import shutil
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

PAGE = Path(sys.argv[1]).resolve()
# From the act to the frame after the page has stopped being busy, by the page's own clock.
TIMED = """async ([selector, hash]) => {
  const started = performance.now(), frame = () => new Promise(requestAnimationFrame);
  await new Promise(done => { onhashchange = done; if (hash) location.hash = hash; else document.querySelector(selector).click(); });
  do await frame(); while (document.querySelector("[aria-busy=true]"));
  await frame();
  return (performance.now() - started) / 1000;
}"""

with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
    page.set_default_timeout(300_000)

    metrics = page.context.new_cdp_session(page)
    metrics.send("Performance.enable")

    def cpu():
        return next(each["value"] for each in metrics.send("Performance.getMetrics")["metrics"] if each["name"] == "ProcessTime")

    def timed(what, shows, click=None, address=None):
        before = cpu()
        seconds = page.evaluate(TIMED, [click, address])
        spent = cpu() - before
        assert page.locator(shows).count(), f"{what}: {page.inner_text('main')[:500]}"
        print(f"{seconds:6.2f} s {spent:6.2f} s of CPU  {what}")

    started = time.monotonic()
    page.goto(PAGE.as_uri())
    page.wait_for_selector(".banner")
    print(f"{time.monotonic() - started:6.2f} s {cpu():6.2f} s of CPU  verdict on screen, from a page of {PAGE.stat().st_size / 1e6:.1f} MB")
    if sys.argv[2:]:
        started = time.monotonic()
        page.set_input_files("#ledger-file", sys.argv[2])
    timed("list of attempts, while the chain is being checked", "tbody tr", click="a[href='#/attempts']")
    timed("transcript, likewise", "article .hash", click="tbody a")
    said = page.wait_for_selector("#chain .good, #chain .bad").inner_text()
    assert said.startswith("✓"), said
    print(f"{time.monotonic() - started:6.2f} s {cpu():6.2f} s of CPU  {said}")

    timed("figures", "tbody tr", address="#/figures?q=hunt")
    timed("figure", "tbody tr", click="tbody a")
    timed("case", "tbody tr", click="tbody a")
    timed("transcript", ".proof.good", click="tbody a")
    timed("parent", ".proof.good", click=".parents a")
    timed("cases", "tbody tr", click="a[href='#/cases']")
    timed("last page of the ledger", "tbody tr", address="#/entries?page=9999999")
    timed("filter by kind", "tbody tr", address="#/entries?kind=reply")
    timed("search for a common word", "mark", address="#/search?q=answer")
    timed("search for words that are nowhere", "text=Nothing matches", address="#/search?q=nowhere at all")
