"""Opens verify.html from the disk in headless Chromium, and gives it good and tampered packages.

Usage: browser_check.py FOLDER [SCREENSHOTS]
FOLDER holds verify.html, the packages p256 and rsa with their ZIPs, their keys in pki, and the partial copy `shared`.
"""

import hashlib
import itertools
import re
import shutil
import ssl
import subprocess
import sys
import warnings
import zipfile
from pathlib import Path

from playwright.sync_api import sync_playwright

WORK = Path(sys.argv[1])
PAGE = (WORK / "verify.html").as_uri()
LEDGER, SIGNATURE, TAGS = "data/ledger.jsonl", "signatures/tagmanifest.sig", "tagmanifest-sha256.txt"
numbers = itertools.count()


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def edit(name, change):
    def apply(package):
        before = (package / name).read_bytes()
        assert change(before) != before, name
        (package / name).write_bytes(change(before))

    return apply


def flip(name):
    return edit(name, lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:])


def remove(name):
    return lambda package: (package / name).unlink()


def add(name):
    return lambda package: (package / name).write_text("<img src=x onerror=alert(1)>")


def without_line(position):
    def change(data):
        lines = data.splitlines(keepends=True)
        del lines[position]
        return b"".join(lines)

    return edit(LEDGER, change)


def rehash(package):
    for manifest in (package / "manifest-sha256.txt", package / TAGS):
        names = [line.split("  ", 1)[1] for line in manifest.read_text().splitlines()]
        manifest.write_text("".join(f"{sha256((package / name).read_bytes())}  {name}\n" for name in names))


def resign(package):
    """What the key's own holder could do."""
    rehash(package)
    key = WORK / "pki" / f"{package.name}.key"
    subprocess.run(["openssl", "dgst", "-sha256", "-sign", key, "-out", SIGNATURE, TAGS], cwd=package, check=True)


def changed(name, *changes):
    package = shutil.copytree(WORK / name, WORK / f"changed-{next(numbers)}" / name)
    for change in changes:
        change(package)
    return package


def zipped(package, extra=None):
    archive = Path(shutil.make_archive(package, "zip", package.parent, package.name))
    if extra:
        with zipfile.ZipFile(archive, "a") as opened, warnings.catch_warnings(action="ignore"):
            opened.writestr(extra, "{}")
    return archive


def swollen(archive):
    with zipfile.ZipFile(archive, "a") as opened:
        opened.writestr("rsa/data/zeros", "")
        opened.filelist[-1].file_size = 1 << 30
    return archive


def two_faced(sound, forged):
    """One ZIP that is the first to a reader that goes by its directory's start, and the second to Python's."""
    first, second = sound.read_bytes(), forged.read_bytes()
    start, other_start = (int.from_bytes(archive[-6:-2], "little") for archive in (first, second))
    padded = second[:other_start].ljust(start + 1000, b"\0")
    first = first[:start].ljust(len(padded), b"\0") + first[start:-22]
    sound.write_bytes(first + padded + second[other_start:-6] + len(padded).to_bytes(4, "little") + b"\0\0")
    assert b'"was"' in zipfile.ZipFile(sound).read("rsa/data/results.json")
    return sound


def fingerprint(key):
    return sha256(ssl.PEM_cert_to_DER_cert((WORK / "pki" / f"{key}.crt").read_text()))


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

with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(viewport={"width": 960, "height": 700})
    surprises, tally = [], {}
    page.on("request", lambda request: request.url == PAGE or surprises.append(request.url))
    page.on("pageerror", lambda error: surprises.append(error))
    page.on("dialog", lambda dialog: surprises.append(dialog.message))

    def expect(package, kind, *words, signer=""):
        page.goto(PAGE)
        page.set_input_files("#folder" if package.is_dir() else "#zip", package)
        page.wait_for_selector('#verdict[class]:not([class=""])')
        page.fill("#fingerprint", signer)
        said = page.inner_text("#result")
        assert page.get_attribute("#verdict", "class") == kind and all(word in said for word in words), (package, words, said)
        if kind not in tally and len(sys.argv) > 2:
            page.screenshot(path=Path(sys.argv[2]) / f"{kind}.png", full_page=True)
        tally[kind] = tally.get(kind, 0) + 1

    for key, algorithm in (("p256", "ECDSA P-256"), ("rsa", "RSA")):
        good = (f"valid ({algorithm})", fingerprint(key), "did not recompute the figures", "whole, with")
        for package in (WORK / key, WORK / f"{key}.zip", zipped(changed(key))):
            expect(package, "intact", *good, signer=fingerprint(key))
        expect(WORK / key, "unconfirmed", "the signer is not confirmed", *good)
        for changes, fault in TAMPERED:
            package = changed(key, *changes)
            expect(package, "failed", fault)
            expect(zipped(package), "failed", fault)
        expect(WORK / key, "failed", "not the one that you gave", signer=fingerprint("reviewer"))

    expect(zipped(changed("rsa"), "rsa/data/results.json"), "failed", "more than once")
    expect(zipped(changed("rsa"), "rsa/../beside"), "failed", "outside the package")
    renamed = zipfile.ZipInfo("rsa/data/VERIFY.md")
    renamed.extra = b"\x75\x70\x0a\x00\x01\x00\x00\x00\x00other"
    expect(zipped(changed("rsa", remove("data/VERIFY.md")), renamed), "failed", "two names")
    (WORK / "cut.zip").write_bytes((WORK / "rsa.zip").read_bytes()[:-100])
    expect(WORK / "cut.zip", "failed", "cut short")
    expect(zipped(changed("rsa"), "rsa/../beside/"), "failed", "outside the package")
    expect(swollen(zipped(changed("rsa"))), "failed", "ZIP bomb")
    expect(two_faced(zipped(changed("rsa")), zipped(changed("rsa", better))), "failed", "not where it says")
    expect(WORK / "pki", "failed", "not a sealed evidence package")
    expect(WORK / "shared", "partial", "the ledger was withheld", signer=fingerprint("rsa"))
    expect(changed("shared", flip("data/summary.json")), "failed", "data/summary.json")
    without_ledger = edit("manifest-sha256.txt", lambda data: re.sub(rb".*ledger.jsonl\n", b"", data))
    expect(changed("rsa", remove(LEDGER), without_ledger, resign), "partial", "A report without its evidence")
    page.clock.install(time="2099-01-01")
    expect(WORK / "rsa", "intact", "has since expired", signer=fingerprint("rsa"))
    assert not surprises, surprises
    print(f"verify.html judged every package rightly, and made no request: {tally}")
