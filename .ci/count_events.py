"""Counts the events in log files with tools that share no code with huntproof: Python's own, jq and python-evtx."""
import csv
import gzip
import io
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

from Evtx.Evtx import Evtx


def count(name, data):
    name = name.lower()
    if name.endswith(".zip"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        return sum(count(entry, archive.read(entry)) for entry in archive.namelist())
    if name.endswith(".tar.gz"):
        archive = tarfile.open(fileobj=io.BytesIO(data))
        return sum(count(entry.name, archive.extractfile(entry).read()) for entry in archive if entry.isfile())
    if name.endswith(".gz"):
        return count(name[:-3], gzip.decompress(data))
    if name.endswith(".csv"):
        return sum(1 for _ in csv.DictReader(io.StringIO(data.decode(), newline="")))
    if data.lstrip()[:1] in (b"{", b"["):
        program = 'reduce inputs as $value (0; . + ($value | if type == "array" then length else 1 end))'
        return int(subprocess.run(["jq", "-n", program], input=data, capture_output=True, check=True).stdout)
    return sum(1 for line in data.splitlines() if line.strip() and not line.startswith(b"#"))


def count_file(path):
    if path.suffix == ".evtx":
        with Evtx(str(path)) as log:
            return sum(1 for _ in log.records())
    return count(path.name, path.read_bytes())


print(sum(count_file(Path(path)) for path in sys.argv[1:]))
