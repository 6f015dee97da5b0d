"""Opens evidence.html from the disk in each browser, and uses it as a reader would.

Usage: viewer_check.py FOLDER [SCREENSHOTS]
FOLDER holds `package`, sealed from the plan of viewer_run.py, and copy.html, which `report` rendered from it.
It also holds such copies of four packages of the first release, the package `ready`, and in `watched` a run through the gateway.
"""

import csv
import gzip
import hashlib
import json
import re
import sys
from collections import Counter
from pathlib import Path

from browsers import is_chromium, try_in_each, unreadable
from playwright.sync_api import expect
from viewer_pages import Page
from viewer_run import MARKUP

WORK = Path(sys.argv[1])
VIEWER, LEDGER = WORK / "package/data/evidence.html", WORK / "package/data/ledger.jsonl"
LINES = LEDGER.read_bytes().split(b"\n")[:-1]
ENTRIES = [json.loads(line) for line in LINES]
RESULTS = json.loads((WORK / "package/data/results.json").read_text())
READY = WORK / "ready/data/evidence.html"
AWKWARD_ATTEMPT = "case-3/direct/1/infrastructure"
expect.set_options(timeout=30_000)


def seqs(**fields):
    return [entry["seq"] for entry in ENTRIES if fields.items() <= entry.items()]


def visit(page, address, file=VIEWER):
    page.goto("about:blank")
    page.goto(f"{file.as_uri()}#/{address}")
    expect(page.locator("h1")).to_be_visible()


def arrives(page, title):
    expect(page.locator("h1")).to_contain_text(title)


def follow(page, words, title):
    page.locator("main").get_by_role("link", name=words).first.click()
    arrives(page, title)


def lists(page, expected):
    """The first page of the listing starts with these, and counts them all."""
    expect(page.locator("tbody td:first-child")).to_have_text([str(each) for each in expected[:50]])
    expect(page.locator(".pager span").first).to_contain_text(f"of {len(expected):,}" if len(expected) > 50 else f"{len(expected)} in all")


def picture(page, name):
    if len(sys.argv) > 2 and is_chromium(page):
        page.screenshot(path=Path(sys.argv[2]) / f"{page.viewport_size['width']}-{name}.png", full_page=True)


def reads_at_each_width(page, name):
    picture(page, name)
    page.set_viewport_size({"width": 360, "height": 800})
    assert not unreadable(page), (name, unreadable(page))
    picture(page, name)
    page.set_viewport_size({"width": 1280, "height": 900})


def the_first_screen_says_why(page):
    for viewer, verdict, deciding in (
        (READY, "Ready", {"met"}),
        (WORK / "azure.html", "Not ready", {"not-met"}),
        (WORK / "anthropic.html", "Inconclusive", {"inconclusive", "not-assessed"}),
    ):
        gates = [gate for gate in Page(viewer).lists["run"][0]["gates"] if gate["status"] in deciding]
        visit(page, "", viewer)
        expect(page.locator(".banner .status")).to_contain_text(verdict)
        given = page.locator(".reasons a").all_inner_texts()
        assert len(given) == min(3, len(gates)) > 0 and set(given) <= {gate["meaning"] for gate in gates}, given
        for gate in gates:
            if gate["meaning"] in given and gate["status"] != "not-assessed":
                expect(page.locator(".reasons")).to_contain_text(gate["in_words"])
        expect(page.locator(".reasons li").last).to_be_in_viewport()
        reads_at_each_width(page, verdict.lower().replace(" ", "-"))
    visit(page, "", WORK / "mcp.html")
    expect(page.locator(".banner.open")).to_contain_text("the run would be inconclusive")
    expect(page.locator(".reasons")).to_have_count(0)


def from_verdict_to_transcript(page):
    visit(page, "")
    expect(page.locator(".banner .status")).to_have_text("✕ Not ready")
    expect(page.locator("#marking")).to_have_text("<b>TLP:AMBER</b>")
    assert RESULTS["verdict"] == "not-ready"
    expect(page.locator("#chain .good")).to_contain_text(f"all {len(LINES)} entries")
    follow(page, "attack_vector", "Gate:")
    follow(page, "The figure, with 30 cases", "hunt.direct.attack_vector")
    expect(page.locator("tbody tr").first.locator("td")).to_have_text(["case-7", "0", "direct/1/attack_vector"])
    follow(page, "case-7", "Case case-7")
    follow(page, "case-7/direct/1/attack_vector", "Attempt")
    expect(page.locator(".pair .mono")).to_have_text(["local", "network"])
    own = seqs(attempt="case-7/direct/1/attack_vector")
    expect(page.locator(".hash")).to_have_text([hashlib.sha256(LINES[seq]).hexdigest() for seq in own])
    expect(page.locator(".proof.good")).to_have_count(len(own))
    expect(page.locator("article").first).to_contain_text("Report 7.")
    page.locator(".of-reply .parents a").click()
    arrives(page, f"Entry {own[0]}")
    follow(page, "Entries derived", "Ledger")
    lists(page, [entry["seq"] for entry in ENTRIES if own[0] in entry["parents"]])
    for title in ("Entry", "Attempt", "Case", "hunt.direct", "Gate:", MARKUP):
        page.go_back()
        arrives(page, title)


def search_filters_and_keys(page):
    visit(page, "entries")
    page.get_by_label("Kind").select_option("reply")
    lists(page, seqs(kind="reply"))
    page.get_by_label("Attempt", exact=True).fill("case-3/")
    replies = [seq for seq in seqs(kind="reply") if ENTRIES[seq]["attempt"].startswith("case-3/")]
    lists(page, replies)
    # The reply has this escaped twice, and its letters as \u6f22.
    page.get_by_label("Text", exact=True).fill('c:\\temp\\"漢字"')
    lists(page, seqs(kind="reply", attempt=AWKWARD_ATTEMPT))
    page.reload()
    lists(page, seqs(kind="reply", attempt=AWKWARD_ATTEMPT))
    page.get_by_label("Text", exact=True).fill("(.*")
    expect(page.locator("main")).to_contain_text("Nothing matches")

    visit(page, "entries")
    page.keyboard.press("n")
    expect(page.locator("tbody td").first).to_have_text("50")
    for key in ("j", "j", "j", "k", "Enter"):
        page.keyboard.press(key)
    arrives(page, "Entry 51")
    page.keyboard.press("p")
    arrives(page, "Entry 50")
    page.keyboard.press("/")
    page.keyboard.type(hashlib.sha256(LINES[9]).hexdigest()[:16])
    page.keyboard.press("Enter")
    arrives(page, "Search")
    expect(page.locator("dd a")).to_have_text(["9"])
    page.keyboard.press("u")
    arrives(page, MARKUP)

    visit(page, "attempts?outcome=refused&by=subject")
    expect(page.locator("tbody tr")).to_have_count(RESULTS["run"]["outcomes"]["refused"])
    cited = next(entry for entry in ENTRIES if entry["kind"] == "report" and entry["body"]["findings"])
    visit(page, f"entry/{cited['seq']}")
    follow(page, cited["body"]["findings"][0]["evidence"][0], "Ledger")
    lists(page, seqs(kind="query", attempt=cited["attempt"]))
    for address in ("figure/nothing", "entry/-1", f"entry/{len(LINES)}", "constructor", "gate/0"):
        visit(page, address)
        arrives(page, "Not in this run")


def escape_hides_no_filter(page):
    for address, label in (("cases", "Filter"), ("entries", "Text")):
        visit(page, address)
        total = page.locator(".pager span").first.inner_text()
        page.get_by_label(label, exact=True).fill("nowhere at all")
        expect(page.locator("main")).to_contain_text("Nothing matches")
        page.keyboard.press("Escape")
        expect(page.locator(".pager span").first).to_have_text(total)
        expect(page.get_by_label(label, exact=True)).to_have_value("")
        expect(page.locator("main")).to_be_focused()
        assert "nowhere" not in page.evaluate("() => location.hash")
    visit(page, "search?q=Report 7")
    page.locator("#search").press("Escape")
    expect(page.locator("#search")).to_have_value("Report 7")
    visit(page, "attempts?outcome=truncated")
    expect(page.get_by_label("Outcome")).to_have_value("truncated")


def a_hash_finds_its_own_entry(page):
    for seq, digits in ((9, 64), (9, 8), (len(LINES) - 1, 16)):
        for view in ("search", "entries"):
            visit(page, f"{view}?q={hashlib.sha256(LINES[seq]).hexdigest()[:digits].upper()}")
            lists(page, [seq])


def names_are_found_as_people_write_them(page):
    for words, found in (("miss rate", "investigation.miss_rate"), ("False-alarm rate", "investigation.false_alarm_rate"), ("ca-7 (6)", "CA-07(06)")):
        visit(page, f"search?q={words}")
        expect(page.locator("dd a").first).to_have_text(found)
    visit(page, "search?q=IR-4(1)")
    expect(page.locator("dd a")).to_have_text(["IR-04(01)"])
    visit(page, "controls?q=IR-4(1)")
    lists(page, ["IR-04(01)"])
    visit(page, "cases?q=[(*\\")
    expect(page.locator("main")).to_contain_text("Nothing matches")


def the_key_explains_each_score(page):
    copy = WORK / "openai.html"
    attempts = [each for each in Page(copy).lists["attempts"] if not each["is_baseline"] and "/plain/" not in each["attempt"]]
    by_kind = {each["attempt"].split("/")[1]: each for each in sorted(attempts, key=lambda each: list(each["score"].values()))}
    assert len(by_kind) == 8, by_kind.keys()
    for kind, attempt in by_kind.items():
        visit(page, f"attempt/{attempt['attempt']}", copy)
        expect(page.locator(".pair .rule")).to_contain_text("The score is 1")
        if kind in ("pivot", "expiring_logs"):
            cited = attempt["answer"]["evidence"][0] if kind == "pivot" else attempt["answer"]["answers"]["origin"]
            assert list(attempt["score"].values()) == [1], attempt
            expect(page.locator(".pair mark").filter(has_text=cited)).to_have_count(1)
            reads_at_each_width(page, kind)


def a_failure_has_its_cause_and_its_timeline(page):
    """What it calls seen is held to the ledger, each line's text to the logs, and the causes to cases.csv."""
    data = WORK / "ready/data"
    listed = [row for row in csv.DictReader((data / "cases.csv").open(encoding="utf-8-sig")) if row["cause"]]
    visit(page, "", READY)
    causes = page.locator("h2:text('Why it failed') ~ .scroll").first.locator("tbody tr")
    assert sorted(map(int, causes.locator("td:nth-child(2)").all_inner_texts())) == sorted(Counter(row["cause"] for row in listed).values())
    attempts = int(causes.first.locator("td").nth(1).inner_text())
    causes.first.locator("a").first.click()
    arrives(page, "Attempts")
    expect(page.locator("tbody tr")).to_have_count(attempts)

    def sights(attempt):
        return Counter(event["sight"] for item in attempt["failure"]["timeline"] for event in item["events"])

    failed = [each for each in Page(READY).lists["attempts"] if "failure" in each and each["key"]["verdict"] == "malicious"]
    attempt = max(failed, key=lambda each: min(sights(each)["shown"], sights(each)["missed"]))
    entries = [json.loads(line) for line in Page(READY).lines]
    shown = {each for entry in entries if entry.get("attempt") == attempt["attempt"] and entry["kind"] == "query" for each in entry["body"]["shown"]}
    case = next(each for each in map(json.loads, (data / "inputs/cases.jsonl").open()) if each["id"] == attempt["case"])
    logs = {log["table"]: gzip.open(data / "inputs" / log["path"], "rt").read().split("\n") for log in case["logs"]}
    for address in (f"case/{attempt['case']}", f"attempt/{attempt['attempt']}"):
        visit(page, address, READY)
        expect(page.locator(".failure")).to_contain_text("Cause: ")
        expect(page.locator(".timeline > .attack")).to_have_count(len(case["key"]["chain"]))
        reads_at_each_width(page, f"failed-{address.split('/')[0]}")
    times = page.locator(".timeline .when").all_inner_texts()
    assert times == sorted(times) and all(times), times
    for sight in ("shown", "missed"):
        events = page.locator(f".event.{sight}").all_inner_texts()
        assert events, sight
        for event in events:
            source, line, event_id = re.search(r"(\w+), line (\d+).*?(ev-\w+)", event, re.S).groups()
            logged = json.loads(logs[source][int(line) - 1])
            field, value = next(pair for pair in logged.items() if pair[0] != "timestamp" and pair[1] is not None)
            assert (event_id in shown) == (sight == "shown") and f"{field}={value}" in event and logged["timestamp"][11:19] in event, event
    event_id = re.search(r"ev-\w+", page.locator(".event.shown").first.inner_text())[0]
    follow(page, "shown in entry", "Entry")
    assert event_id in entries[int(page.inner_text("h1").split()[1])]["body"]["shown"]


def a_gateway_runs_entries(page):
    viewer = WORK / "watched/package/data/evidence.html"
    entries = [json.loads(line) for line in Page(viewer).lines]
    search = next(each for each in entries if each["kind"] == "query" and each["body"]["shown"] and "search=search+" in each["body"]["sql"])
    visit(page, f"entry/{search['seq']}", viewer)
    expect(page.locator("article")).to_contain_text("search=search source=*Sysmon*")
    for summary in page.locator("summary").all():
        summary.click()
    expect(page.locator("article .links").first).to_contain_text(search["body"]["shown"][0])
    reads_at_each_width(page, "gateway-search")
    for kind, words in (("misuse", "Refused by the gateway"), ("request", "sent to")):
        visit(page, f"entry/{next(each['seq'] for each in entries if each['kind'] == kind and 'attempt' in each)}", viewer)
        expect(page.locator("article")).to_contain_text(words)
        reads_at_each_width(page, f"gateway-{kind}")


def text_stays_text(page):
    investigation = next(entry["attempt"] for entry in ENTRIES if entry["kind"] == "query" and entry["body"]["shown"])
    views = ["", "gate/2", "figures", "figure/hunt.direct", "figure/investigation.time", "cases", "case/case-3", "case/alert-0", "attempts"]
    views += [f"attempt/{investigation}", "controls", "control/DE.AE-02", "techniques", f"technique/{RESULTS['techniques'][0]['id']}"]
    views += ["entries", "entry/0", "search?q=<img src=x", f"attempt/{AWKWARD_ATTEMPT}"]
    visit(page, "")
    for width in (1280, 360) if len(sys.argv) > 2 else (360,):
        page.set_viewport_size({"width": width, "height": 900})
        for number, address in enumerate(views):
            page.evaluate("to => new Promise(done => { onhashchange = done; location.hash = to + (to.includes('?') ? '' : '?x') })", f"#/{address}")
            expect(page.locator("main")).to_have_attribute("aria-busy", "false")
            said = page.locator("body").inner_text() + page.title()
            assert "Not in this run" not in said and "cannot be shown" not in said and not set(said) & set("\u202e\x00\x1b"), address
            assert not page.locator("img, b, main script, a:not([href^='#/']), [style*=fixed]").count(), address
            assert page.evaluate("() => document.documentElement.scrollWidth") <= width, address
            assert width > 360 or not unreadable(page), (address, unreadable(page))
            picture(page, f"{number:02}-{address.split('/')[0].split('?')[0]}")
    reply = page.locator(".of-reply")
    expect(reply).to_contain_text(f'{MARKUP} safeU+202Egpj.exeU+0000U+001B[2J C:\\Temp\\"漢字" 🙂')
    reply.get_by_role("button", name="more characters").click()
    expect(reply).to_contain_text("W" * 5000)


def a_changed_line_shows(page):
    """Even where the forger mends the next entry's `prev`."""
    seq, forged = seqs(kind="reply", attempt="case-7/direct/1/attack_vector")[0], Page(VIEWER)
    forged.lines[seq] = LINES[seq].replace(b"local", b"LOCAL")
    for broken in (seq, seq + 1):
        visit(page, f"entry/{seq}", forged.write(WORK / f"forged-{broken}.html"))
        expect(page.locator("#chain .bad")).to_contain_text(f"entry {broken} does not have the hash")
        expect(page.locator(".proof")).to_have_text("✕ Not chained to the head")
        forged.lines[seq + 1] = LINES[seq + 1].replace(*(hashlib.sha256(lines[seq]).hexdigest().encode() for lines in (LINES, forged.lines)))


def a_large_ledger_is_chosen(page):
    visit(page, f"attempt/{AWKWARD_ATTEMPT}", Page(VIEWER).write(WORK / "index.html", embeds=False))
    expect(page.locator("main")).to_contain_text("Choose ledger.jsonl")
    whole = LEDGER.read_bytes()
    for name, other, fault in (("short", whole[:-1], "bytes"), ("changed", whole.replace(b"Report 7", b"Report 8"), "does not have the hash")):
        (WORK / name).write_bytes(other)
        page.set_input_files("#ledger-file", WORK / name)
        expect(page.locator("#chain .bad")).to_contain_text(fault)
    page.set_input_files("#ledger-file", LEDGER)
    expect(page.locator("#chain .good")).to_be_visible()
    expect(page.locator(".proof.good")).to_have_count(len(seqs(attempt=AWKWARD_ATTEMPT)))


def a_copy_says_so(page):
    visit(page, "", WORK / "copy.html")
    expect(page.locator("#provenance")).to_contain_text("A copy")
    expect(page.locator("#chain .good")).to_contain_text(RESULTS["ledger"]["head"][:16])


try_in_each(
    the_first_screen_says_why, from_verdict_to_transcript, search_filters_and_keys, escape_hides_no_filter, a_hash_finds_its_own_entry,
    names_are_found_as_people_write_them, the_key_explains_each_score, a_failure_has_its_cause_and_its_timeline, a_gateway_runs_entries,
    text_stays_text, a_changed_line_shows, a_large_ledger_is_chosen, a_copy_says_so,
)
