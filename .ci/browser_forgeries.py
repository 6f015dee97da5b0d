"""Changes to the packages in the folder that browser_check.py is given, as an accident or a forger would make them."""

import hashlib
import itertools
import json
import shutil
import subprocess
import sys
import warnings
import zipfile
from pathlib import Path

WORK = Path(sys.argv[1])
CORPUS = Path(__file__).resolve().parent.parent / "tests/corpus/rules-1"
LEDGER, SIGNATURE, TAGS = "data/ledger.jsonl", "signatures/tagmanifest.sig", "tagmanifest-sha256.txt"
TIMESTAMP = "signatures/tagmanifest.tsr"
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
    key = key if key.exists() else CORPUS / "keys/signer.key"
    subprocess.run(["openssl", "dgst", "-sha256", "-sign", key, "-out", SIGNATURE, TAGS], cwd=package, check=True)
    if (package / TIMESTAMP).exists():
        query = ["-query", "-data", package / SIGNATURE, "-sha256", "-cert", "-out", "query.tsq"]
        reply = ["-reply", "-config", "tsa.cnf", "-signer", "tsa-rsa.crt", "-inkey", "tsa-rsa.key", "-queryfile", "query.tsq", "-out", package / TIMESTAMP]
        for options in (query, reply):
            subprocess.run(["openssl", "ts", *options], cwd=WORK / "pki", capture_output=True, check=True)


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


def edit_json(name, change):
    def rewrite(data):
        value = json.loads(data)
        change(value)
        return json.dumps(value).encode()

    return edit(name, rewrite)


def unlist(name):
    return edit("manifest-sha256.txt", lambda data: b"".join(line for line in data.splitlines(True) if name.encode() not in line))


def written(name, data):
    path = WORK / f"changed-{next(numbers)}" / name
    path.parent.mkdir()
    path.write_bytes(data)
    return path


def marked(archive, offset, value):
    """Sets a byte in the last header of a ZIP's directory."""
    data = bytearray(archive.read_bytes())
    data[data.rindex(b"PK\x01\x02") + offset] = value
    return written(archive.name, data)
