"""Opens verify.html from the disk in each browser, and gives it good and tampered packages, reports and reviews.

Usage: browser_check.py FOLDER [SCREENSHOTS]
FOLDER holds verify.html, the packages p256 and rsa with their ZIPs, their keys in pki, the partial copy `shared`, the comparison
`choice`, the trend report `history`, and the reviews that .ci/signatures names.
"""

import base64
import json
import re
import shutil
import ssl
import subprocess
import sys
import zipfile
from collections import Counter
from pathlib import Path

from browser_forgeries import CORPUS, LEDGER, SIGNATURE, TAGS, TIMESTAMP, WORK, add, changed, edit, edit_json, flip, marked, rehash, remove, resign
from browser_forgeries import sha256, swollen, two_faced, unlist, without_line, written, zipped
from browsers import is_chromium, try_in_each, unreadable

PAGE = (WORK / "verify.html").as_uri()
INDEX = json.loads((CORPUS / "index.json").read_text())
tally = Counter()
for report in ("comparison", "trend"):
    shutil.unpack_archive(CORPUS / f"reports/{report}.zip", WORK)


def fingerprint(key, folder=WORK / "pki"):
    return sha256(ssl.PEM_cert_to_DER_cert((folder / f"{key}.crt").read_text()))


OLD_SIGNER, OLD_REVIEWER = (fingerprint(key, CORPUS / "keys") for key in ("signer", "reviewer"))
better = edit("data/results.json", lambda data: data.replace(b'"verdict": "', b'"verdict": "ready", "was": "', 1))
TAMPERED = [
    ([better], "data/results.json: the file does not match"),
    ([flip("data/report.pdf")], "data/report.pdf: the file does not match"),
    ([remove(LEDGER)], "data/ledger.jsonl: the file is missing"),
    ([remove(LEDGER), add("PARTIAL.txt")], "PARTIAL.txt: the file is in no manifest"),
    ([add("data/<img src=x onerror=alert(1)>")], "data/<img src=x onerror=alert(1)>: the file is in no manifest"),
    ([remove("signatures/tagmanifest.tsr")], "tagmanifest.tsr: the file is missing"),
    ([flip(SIGNATURE)], "the signature does not match"),
    ([better, rehash], "the signature does not match"),
    ([edit("signatures/signer.crt", lambda data: data + data)], "is not the certificate that bag-info.txt names"),
    ([without_line(3), resign], "the chain breaks at entry 3"),
    ([without_line(-1), resign], "does not run from open to close"),
    ([flip("data/inputs/plan.json"), resign], "not those that the first entry binds"),
]


def choose(page, package):
    # Firefox lets no test choose a folder.
    if package.is_dir() and not is_chromium(page):
        package = Path(shutil.make_archive(WORK / "folder", "zip", package.parent, package.name))
    page.set_input_files("#folder" if package.is_dir() else "#zip", package)


def shows(page, kind, *words):
    """A refusal must give its reason, the first of the words, in the verdict itself."""
    page.wait_for_selector('#verdict[class]:not([class=""])')
    said, verdict = page.inner_text("#result"), page.inner_text("#verdict")
    assert page.get_attribute("#verdict", "class") == kind and all(word in said for word in words), (kind, words, said)
    assert kind not in ("failed", "not-checked") or words[0] in verdict, (words[0], verdict)
    tally[kind] += is_chromium(page)
    return said


def expect(page, package, kind, *words, reviews=(), behind=(), **typed):
    page.goto(PAGE)
    choose(page, package)
    for chooser, files in (("#reviews", reviews), ("#behind-zips", behind)):
        if files:
            page.set_input_files(chooser, files)
    for field, value in typed.items():
        page.fill(f"#{field}", value)
    return shows(page, kind, *words)


def good_packages(page):
    for key, algorithm in (("p256", "ECDSA P-256"), ("rsa", "RSA")):
        good = (f"valid ({algorithm})", fingerprint(key), "did not recompute the figures", "whole, with", "by Example Time Authority")
        for package in (WORK / key, WORK / f"{key}.zip"):
            expect(page, package, "intact", *good, fingerprint=fingerprint(key))
        expect(page, WORK / key, "unconfirmed", "the signer is not confirmed", *good)
    expect(page, WORK / "shared", "partial", "the ledger was withheld", fingerprint=fingerprint("rsa"))
    expect(page, changed("rsa", remove(LEDGER), unlist(LEDGER), resign), "partial", "A report without its evidence")
    page.evaluate("() => { const Real = Date; Date = class extends Real { constructor(at = '2099-01-01') { super(at) } } }")
    choose(page, WORK / "rsa.zip")
    shows(page, "unconfirmed", "has since expired")


def each_verdict_of_the_first_release(page):
    by_verdict = {each["verdict"]: each for each in reversed(INDEX["packages"])}
    assert by_verdict.keys() == {"ready", "not-ready", "inconclusive"}
    for verdict, each in by_verdict.items():
        stated = (f"\t{verdict}, for the use {each['intended_use']}", each["package_digest"])
        expect(page, CORPUS / each["file"], "intact", *stated, fingerprint=OLD_SIGNER, plan=each["plan_digest"], head=each["head"])
    expect(page, CORPUS / "packages/anthropic.zip", "unconfirmed", "valid (RSA)", "on this signature")


def tampered_packages(page):
    for changes, fault in TAMPERED:
        expect(page, changed("p256", *changes), "failed", fault)
        expect(page, zipped(changed("rsa", *changes)), "failed", fault)
    expect(page, changed("shared", flip("data/summary.json")), "failed", "data/summary.json")
    expect(page, zipped(changed("rsa"), "rsa/data/results.json"), "failed", "more than once")
    expect(page, zipped(changed("rsa"), "rsa/../beside"), "failed", "outside the package")
    renamed = zipfile.ZipInfo("rsa/data/VERIFY.md")
    renamed.extra = b"\x75\x70\x0a\x00\x01\x00\x00\x00\x00other"
    expect(page, zipped(changed("rsa", remove("data/VERIFY.md")), renamed), "failed", "two names")
    expect(page, zipped(changed("rsa"), "rsa/../beside/"), "failed", "outside the package")
    expect(page, swollen(zipped(changed("rsa"))), "failed", "ZIP bomb")
    expect(page, two_faced(zipped(changed("rsa")), zipped(changed("rsa", better))), "failed", "not where it says")


def chains_and_timestamps(page):
    for key, other in (("p256", "rsa"), ("rsa", "p256")):
        expect(page, WORK / key, "failed", "not the one that you gave", fingerprint=fingerprint(other))
        expect(page, WORK / key, "not-checked", "an issuer's fingerprint", fingerprint=fingerprint("issuer"))
        alone = edit("signatures/signer.crt", lambda _: (WORK / f"pki/{key}.crt").read_bytes())
        expect(page, changed(key, alone), "failed", "is not the certificate that bag-info.txt names")
        expect(page, changed(key, edit(TIMESTAMP, lambda _: (WORK / other / TIMESTAMP).read_bytes())), "failed", "on another signature")
        expect(page, changed(key, flip(TIMESTAMP)), "failed", "the timestamp's signature does not match")
        earlier = edit(TIMESTAMP, lambda data: re.sub(rb"(\x18[\x0f-\x13])20", rb"\g<1>19", data, count=1))
        expect(page, changed(key, earlier), "failed", "the timestamp's signature does not match")
    expect(page, changed("rsa", add(TIMESTAMP)), "failed", "the timestamp is not well-formed")


def a_zip_that_changed_is_checked_again(page):
    archive = written("same.zip", (WORK / "rsa.zip").read_bytes())
    expect(page, archive, "intact", fingerprint=fingerprint("rsa"))
    # A browser sends no event for a choice that the input still holds, and a test's driver may.
    assert page.evaluate("() => zip.files.length") == 0
    shutil.copy(zipped(changed("rsa", better)), archive)
    choose(page, archive)
    shows(page, "failed", "data/results.json")
    page.get_by_role("button", name="Remove").click()
    shows(page, "not-checked", "Choose the package")


def refusals_give_their_own_reason(page):
    whole, signer = WORK / "rsa.zip", fingerprint("rsa")
    said = expect(page, written("cut.zip", whole.read_bytes()[:-100]), "failed", "cut short", fingerprint=signer)
    said += expect(page, changed("rsa", flip(SIGNATURE)), "failed", "the signature does not match", fingerprint=signer)
    said += expect(page, changed("rsa", better), "failed", "data/results.json", fingerprint=signer, plan="0" * 64)
    assert "not the one that you gave" not in said
    expect(page, written("report.zip", b"%PDF-1.7"), "not-checked", "not a ZIP")
    expect(page, WORK / "pki", "not-checked", "not a sealed evidence package")
    expect(page, zipped(changed("rsa"), "other/bagit.txt"), "not-checked", "holds 2 packages")
    expect(page, marked(whole, 8, 1), "not-checked", "has a password")
    expect(page, marked(whole, 10, 12), "not-checked", "method 12")
    expect(page, whole, "not-checked", "64 hexadecimal digits", fingerprint=signer[:-1])
    expect(page, changed("rsa", add(".DS_Store")), "failed", "macOS and Windows add such files")
    expect(page, changed("rsa", edit(TAGS, lambda data: data.replace(b"\n", b"\r\n"))), "failed", "CRLF")
    expect(page, changed("rsa", *(add(f"data/{number}") for number in range(23))), "failed", "in no manifest", "and 3 more")
    expect(page, changed("rsa", edit(LEDGER, lambda data: b"<" + data), resign), "failed", "entry 0 is not JSON")
    expect(page, changed("rsa", add("signatures/signer.crt")), "failed", "this is not a certificate")
    data, first = bytearray(zipped(changed("rsa")).read_bytes()), b"rsa/data/results.json"
    data[data.index(first) + len(first)] = 0xFF
    expect(page, written("damaged.zip", data), "failed", "data/results.json: the ZIP's data for it is damaged")

    lines = (WORK / "rsa" / LEDGER).read_bytes().splitlines()
    expect(page, whole, "intact", "was the head at entry 5", fingerprint=f"sha256 Fingerprint={bytes.fromhex(signer).hex(':').upper()}", head=sha256(lines[5]))
    expect(page, whole, "failed", "Ledger head", head="0" * 64)
    expect(page, whole, "failed", "Plan digest", plan="0" * 64)


def reviews(page):
    package, review, signer = WORK / "p256.zip", WORK / "stamped.json", fingerprint("p256")
    stated = ("accept-with-conditions", "<b>Ünïcode</b> \"quoted\" \\ and on", "by Example Time Authority")
    expect(page, package, "intact", *stated, reviews=[review], fingerprint=signer, reviewer=fingerprint("rsa"))
    expect(page, package, "unconfirmed", "The reviewer is not confirmed", reviews=[review], fingerprint=signer)
    expect(page, package, "not-checked", "choose the review too", fingerprint=signer, reviewer=fingerprint("rsa"))
    expect(page, package, "failed", "Reviewer: is", reviews=[review], reviewer=signer)
    expect(page, WORK / "rsa.zip", "failed", "of another package", "No fault was found in the package", reviews=[review])
    old = [CORPUS / each for each in INDEX["packages"][0]["reviews"]]
    trusted = {"reviews": old, "fingerprint": OLD_SIGNER, "reviewer": f"{signer}, {OLD_REVIEWER}"}
    expect(page, CORPUS / INDEX["packages"][0]["file"], "intact", "decision is reject", "An analyst reads every verdict.", **trusted)

    text, envelope = review.read_bytes(), json.loads(review.read_text())
    expect(page, package, "unconfirmed", *stated, reviews=[written("windows.json", b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))])
    twice = json.dumps(envelope["statement"], separators=(",", ":")).replace('"decision":', '"decision":"reject","decision":')
    signature = subprocess.run(["openssl", "dgst", "-sha256", "-sign", WORK / "pki/rsa.key"], input=twice.encode(), capture_output=True, check=True).stdout
    rest = {"signature": base64.b64encode(signature).decode(), "certificates": envelope["certificates"]}
    for forged, fault in (
        (text.replace(b"accept-with-conditions", b"accept"), "changed after it was signed"),
        (text.replace(b'"signature":', b'"statement": {"format": 1}, "signature":'), "changed after it was signed"),
        (text.replace(b',\n    "' + envelope["certificates"][1].encode() + b'"', b""), "changed after it was signed"),
        (text[: text.index(b',\n  "timestamp"')] + b"}", "a timestamp was removed"),
        (f'{{"statement":{twice},{json.dumps(rest)[1:]}'.encode(), "gives a field twice"),
        ((WORK / "trend/data/register/000001.json").read_bytes(), "this is a register entry, not a review"),
        ((WORK / "p256/data/results.json").read_bytes(), "not a signed review"),
        (b"", "not a signed review"),
    ):
        expect(page, package, "failed", fault, reviews=[written("review.json", forged)])


def comparisons(page):
    choice, behind, signer = WORK / "choice", [WORK / "p256.zip", WORK / "rsa.zip"], fingerprint("reviewer")
    expect(page, choice, "partial", "A comparison without its evidence", "Subject B", fingerprint=signer)
    expect(page, choice, "partial", "1 of its 2 runs", behind=behind[:1], fingerprint=signer)
    expect(page, choice, "intact", "An intact comparison", fingerprint("rsa"), behind=behind, fingerprint=signer)
    expect(page, choice, "failed", "data/results.json: the file does not match", behind=[behind[0], zipped(changed("rsa", better))])
    expect(page, choice, "not-checked", "has none of its own", plan="0" * 64)
    expect(page, changed("choice", flip("data/comparison.json")), "failed", "data/comparison.json", "Do not rely on this")
    expect(page, choice, "intact", "of this comparison", "No recommendation", reviews=[WORK / "decision.json"], behind=behind, fingerprint=signer, reviewer=signer)
    if is_chromium(page):
        expect(page, choice, "partial", fingerprint=signer)
        folder = changed("p256").parent
        shutil.copy(behind[1], folder)
        page.set_input_files("#behind-folder", folder)
        shows(page, "intact", "An intact comparison")

    old = [CORPUS / INDEX["comparisons"][0][each] for each in ("first", "second")]
    expect(page, WORK / "comparison", "intact", "Careless model: inconclusive", behind=old, fingerprint=OLD_SIGNER)
    flattering = edit_json("data/comparison.json", lambda data: data["subjects"][0].update(verdict="ready"))
    expect(page, changed("comparison", flattering, resign), "failed", "gives its verdict as ready", behind=old)
    unfounded = edit_json("data/comparison.json", lambda data: data["subjects"][0].pop("package"))
    expect(page, changed("comparison", unfounded, resign), "failed", "does not name the packages")


def trends(page):
    expect(page, WORK / "history", "intact", "An intact trend", "make one chain", behind=[WORK / "p256.zip"], fingerprint=fingerprint("reviewer"))
    expect(page, WORK / "history", "partial", "of this trend", reviews=[WORK / "quarter.json"])
    expect(page, WORK / "history", "failed", "of another package or report", reviews=[WORK / "decision.json"])
    trend, behind = json.loads((WORK / "trend/data/trend.json").read_text()), sorted((CORPUS / "register/packages").iterdir())
    expect(page, WORK / "trend", "intact", "its 6 signed entries", "Run 2", behind=behind, fingerprint=OLD_SIGNER, head=trend["head"])
    expect(page, WORK / "trend", "partial", "A trend without its evidence", "head at entry 1", head=trend["id"])
    expect(page, WORK / "trend", "failed", "never had the one that you gave", head="0" * 64)
    third, last = "data/register/000003.json", "data/register/000006.json"
    before_last = json.loads((WORK / "trend" / last).read_text())["statement"]["body"]["prev"]
    for changes, fault in (
        ([edit(third, lambda data: data.replace(b"The first", b"No"))], f"{third}: the register entry was changed"),
        ([edit(third, lambda _: (WORK / "trend" / last).read_bytes())], "does not follow"),
        ([remove(third), unlist(third)], f"{third}: the file is missing"),
        ([remove(last), unlist(last)], "names another register"),
        ([edit_json("data/trend.json", lambda data: data.update(entries=5, head=before_last))], "leaves out entries"),
        ([edit_json("data/trend.json", lambda data: data["runs"].pop())], "does not list the register's runs"),
        ([edit_json("data/trend.json", lambda data: data["runs"][1].update(verdict="ready"))], "does not give run 2"),
    ):
        expect(page, changed("trend", *changes, resign), "failed", fault)


def it_reads_on_a_phone(page):
    shots = {
        "review": lambda: expect(page, WORK / "p256.zip", "unconfirmed", reviews=[WORK / "stamped.json"], fingerprint=fingerprint("p256")),
        "comparison": lambda: expect(page, WORK / "choice", "partial", behind=[WORK / "rsa.zip"]),
        "trend": lambda: expect(page, WORK / "trend", "partial"),
        "failed": lambda: expect(page, changed("rsa", better), "failed", "data/results.json"),
    }
    for name, show in shots.items():
        show()
        for width in (1280, 360):
            page.set_viewport_size({"width": width, "height": 800})
            if len(sys.argv) > 2 and is_chromium(page):
                page.screenshot(path=Path(sys.argv[2]) / f"verify-{width}-{name}.png", full_page=True)
        assert not unreadable(page), unreadable(page)


try_in_each(
    good_packages, each_verdict_of_the_first_release, tampered_packages, chains_and_timestamps, a_zip_that_changed_is_checked_again,
    refusals_give_their_own_reason, reviews, comparisons, trends, it_reads_on_a_phone,
)
print(f"verify.html judged all rightly, and made no request. In Chromium: {dict(tally)}")
