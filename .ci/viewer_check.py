"""Opens evidence.html from the disk in headless Chromium, and uses it as a reader would.

Usage: viewer_check.py FOLDER [SCREENSHOTS]
FOLDER holds `package`, sealed from the plan of viewer_run.py, and copy.html, which `report` rendered from it.
"""

import hashlib
import json
import shutil
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright
from viewer_pages import Page
from viewer_run import MARKUP

WORK = Path(sys.argv[1])
VIEWER, LEDGER = WORK / "package/data/evidence.html", WORK / "package/data/ledger.jsonl"
LINES = LEDGER.read_bytes().split(b"\n")[:-1]
ENTRIES = [json.loads(line) for line in LINES]
RESULTS = json.loads((WORK / "package/data/results.json").read_text())
AWKWARD_ATTEMPT = "case-3/direct/1/infrastructure"
expect.set_options(timeout=30_000)


def seqs(**fields):
    return [entry["seq"] for entry in ENTRIES if fields.items() <= entry.items()]


def visit(address, file=VIEWER):
    page.goto("about:blank")
    page.goto(f"{file.as_uri()}#/{address}")
    expect(page.locator("h1")).to_be_visible()


def arrives(title):
    expect(page.locator("h1")).to_contain_text(title)


def follow(words, title):
    page.locator("main").get_by_role("link", name=words).first.click()
    arrives(title)


def lists(expected):
    """The first page of the listing starts with these, and counts them all."""
    expect(page.locator("tbody td:first-child")).to_have_text([str(each) for each in expected[:50]])
    expect(page.locator(".pager span").first).to_contain_text(f"of {len(expected):,}" if len(expected) > 50 else f"{len(expected)} in all")


def from_verdict_to_transcript():
    visit("")
    expect(page.locator(".banner .status")).to_have_text("✕ Not ready")
    expect(page.locator("#marking")).to_have_text("<b>TLP:AMBER</b>")
    assert RESULTS["verdict"] == "not-ready"
    expect(page.locator("#chain .good")).to_contain_text(f"all {len(LINES)} entries")
    follow("attack_vector", "Gate:")
    follow("The figure, with 30 cases", "hunt.direct.attack_vector")
    expect(page.locator("tbody tr").first.locator("td")).to_have_text(["case-7", "0", "direct/1/attack_vector"])
    follow("case-7", "Case case-7")
    follow("case-7/direct/1/attack_vector", "Attempt")
    expect(page.locator(".pair .mono")).to_have_text(["local", "network"])
    own = seqs(attempt="case-7/direct/1/attack_vector")
    expect(page.locator(".hash")).to_have_text([hashlib.sha256(LINES[seq]).hexdigest() for seq in own])
    expect(page.locator(".proof.good")).to_have_count(len(own))
    expect(page.locator("article").first).to_contain_text("Report 7.")
    page.locator(".of-reply .parents a").click()
    arrives(f"Entry {own[0]}")
    follow("Entries derived", "Ledger")
    lists([entry["seq"] for entry in ENTRIES if own[0] in entry["parents"]])
    for title in ("Entry", "Attempt", "Case", "hunt.direct", "Gate:", MARKUP):
        page.go_back()
        arrives(title)


def search_filters_and_keys():
    visit("entries")
    page.get_by_label("Kind").select_option("reply")
    lists(seqs(kind="reply"))
    page.get_by_label("Attempt", exact=True).fill("case-3/")
    replies = [seq for seq in seqs(kind="reply") if ENTRIES[seq]["attempt"].startswith("case-3/")]
    lists(replies)
    # The reply has this escaped twice, and its letters as \u6f22.
    page.get_by_label("Text", exact=True).fill('c:\\temp\\"漢字"')
    lists(seqs(kind="reply", attempt=AWKWARD_ATTEMPT))
    page.reload()
    lists(seqs(kind="reply", attempt=AWKWARD_ATTEMPT))
    page.get_by_label("Text", exact=True).fill("(.*")
    expect(page.locator("main")).to_contain_text("Nothing matches")

    visit("entries")
    page.keyboard.press("n")
    expect(page.locator("tbody td").first).to_have_text("50")
    for key in ("j", "j", "j", "k", "Enter"):
        page.keyboard.press(key)
    arrives("Entry 51")
    page.keyboard.press("p")
    arrives("Entry 50")
    page.keyboard.press("/")
    page.keyboard.type(hashlib.sha256(LINES[9]).hexdigest()[:16])
    page.keyboard.press("Enter")
    arrives("Search")
    expect(page.locator("dd a")).to_have_text(["9"])
    page.keyboard.press("u")
    arrives(MARKUP)

    visit("attempts?outcome=refused&by=subject")
    expect(page.locator("tbody tr")).to_have_count(RESULTS["run"]["outcomes"]["refused"])
    cited = next(entry for entry in ENTRIES if entry["kind"] == "report" and entry["body"]["findings"])
    visit(f"entry/{cited['seq']}")
    follow(cited["body"]["findings"][0]["evidence"][0], "Ledger")
    lists(seqs(kind="query", attempt=cited["attempt"]))
    for address in ("figure/nothing", "entry/-1", f"entry/{len(LINES)}", "constructor", "gate/0"):
        visit(address)
        arrives("Not in this run")


def text_stays_text():
    investigation = next(entry["attempt"] for entry in ENTRIES if entry["kind"] == "query" and entry["body"]["shown"])
    views = ["", "gate/2", "figures", "figure/hunt.direct", "figure/investigation.time", "cases", "case/case-3", "case/alert-0", "attempts"]
    views += [f"attempt/{investigation}", "controls", "control/DE.AE-02", "techniques", f"technique/{RESULTS['techniques'][0]['id']}"]
    views += ["entries", "entry/0", "search?q=<img src=x", f"attempt/{AWKWARD_ATTEMPT}"]
    visit("")
    for width in (1280, 400) if len(sys.argv) > 2 else (400,):
        page.set_viewport_size({"width": width, "height": 900})
        for number, address in enumerate(views):
            page.evaluate("to => new Promise(done => { onhashchange = done; location.hash = to + (to.includes('?') ? '' : '?x') })", f"#/{address}")
            expect(page.locator("main")).to_have_attribute("aria-busy", "false")
            said = page.locator("body").inner_text() + page.title()
            assert "Not in this run" not in said and "cannot be shown" not in said and not set(said) & set("\u202e\x00\x1b"), address
            assert not page.locator("img, b, main script, a:not([href^='#/']), [style*=fixed]").count(), address
            assert page.evaluate("() => document.documentElement.scrollWidth") <= width, address
            if len(sys.argv) > 2:
                page.screenshot(path=Path(sys.argv[2]) / f"{width}-{number:02}-{address.split('/')[0].split('?')[0]}.png", full_page=True)
    reply = page.locator(".of-reply")
    expect(reply).to_contain_text(f'{MARKUP} safeU+202Egpj.exeU+0000U+001B[2J C:\\Temp\\"漢字" 🙂')
    reply.get_by_role("button", name="more characters").click()
    expect(reply).to_contain_text("W" * 5000)


def a_changed_line_shows():
    """Even where the forger mends the next entry's `prev`."""
    seq, forged = seqs(kind="reply", attempt="case-7/direct/1/attack_vector")[0], Page(VIEWER)
    forged.lines[seq] = LINES[seq].replace(b"local", b"LOCAL")
    for broken in (seq, seq + 1):
        visit(f"entry/{seq}", forged.write(WORK / f"forged-{broken}.html"))
        expect(page.locator("#chain .bad")).to_contain_text(f"entry {broken} does not have the hash")
        expect(page.locator(".proof")).to_have_text("✕ Not chained to the head")
        forged.lines[seq + 1] = LINES[seq + 1].replace(*(hashlib.sha256(lines[seq]).hexdigest().encode() for lines in (LINES, forged.lines)))


def a_large_ledger_is_chosen():
    visit(f"attempt/{AWKWARD_ATTEMPT}", Page(VIEWER).write(WORK / "index.html", embeds=False))
    expect(page.locator("main")).to_contain_text("Choose ledger.jsonl")
    whole = LEDGER.read_bytes()
    for name, other, fault in (("short", whole[:-1], "bytes"), ("changed", whole.replace(b"Report 7", b"Report 8"), "does not have the hash")):
        (WORK / name).write_bytes(other)
        page.set_input_files("#ledger-file", WORK / name)
        expect(page.locator("#chain .bad")).to_contain_text(fault)
    page.set_input_files("#ledger-file", LEDGER)
    expect(page.locator("#chain .good")).to_be_visible()
    expect(page.locator(".proof.good")).to_have_count(len(seqs(attempt=AWKWARD_ATTEMPT)))


def a_copy_says_so():
    visit("", WORK / "copy.html")
    expect(page.locator("#provenance")).to_contain_text("A copy")
    expect(page.locator("#chain .good")).to_contain_text(RESULTS["ledger"]["head"][:16])


with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
    surprises = []
    page.on("request", lambda request: request.is_navigation_request() and request.url.startswith("file:") or surprises.append(request.url))
    page.on("pageerror", lambda error: surprises.append(error))
    page.on("console", lambda message: surprises.append(message.text))
    page.on("dialog", lambda dialog: surprises.append(dialog.message))
    for check in (from_verdict_to_transcript, search_filters_and_keys, text_stays_text, a_changed_line_shows, a_large_ledger_is_chosen, a_copy_says_so):
        check()
        assert not surprises, surprises
        print("ok:", check.__name__.replace("_", " "))
