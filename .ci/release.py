"""Packs a built binary with its licences into OUT/archives. Then it unpacks that, runs the demo into OUT/demos, and
verifies the demo and a package of the first release. It runs on Linux, macOS and Windows."""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
LICENCE = re.compile(r"licen[sc]e|copying|copyright|notice|acknowledg", re.IGNORECASE)


def cargo(*arguments):
    return subprocess.run(["cargo", *arguments, "--locked"], cwd=REPOSITORY, check=True, stdout=subprocess.PIPE).stdout.decode()


def licences(packages, target):
    """The terms of each crate in the binary, with those of the C code and the data that it bundles."""
    linked = cargo("tree", "--target", target, "--edges", "normal", "--prefix", "none").splitlines()
    linked = {tuple(line.split()[:2]) for line in linked}
    for crate in packages:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            folder = Path(crate["manifest_path"]).parent
            yield f"==== {crate['name']} {crate['version']}: {crate['license']}. {', '.join(crate['authors'])}\n".encode()
            for file in sorted(folder.rglob("*")):
                if file.is_file() and LICENCE.match(file.name) and file.suffix not in (".rs", ".bin"):
                    yield f"---- {file.relative_to(folder).as_posix()}\n".encode() + file.read_bytes()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("built", type=Path, help="the folder that holds the binary")
    parser.add_argument("target")
    parser.add_argument("out", type=Path)
    parser.add_argument("--tag", help="the release's tag, which must name the crate's version")
    given = parser.parse_args()

    packages = json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", given.target))["packages"]
    version = next(crate["version"] for crate in packages if crate["name"] == "huntproof")
    if given.tag and given.tag != f"v{version}":
        parser.error(f"the tag is {given.tag}, and Cargo.toml has the version {version}")
    name, out = f"huntproof-{version}-{given.target}", given.out.resolve()
    program, form = ("huntproof.exe", "zip") if "windows" in given.target else ("huntproof", "gztar")

    with tempfile.TemporaryDirectory() as work:
        folder = Path(work, "packed", name)
        folder.mkdir(parents=True)
        shutil.copy(given.built / program, folder)
        for each in ("README.md", "CHANGELOG.md", "CONTRIBUTING.md", "LICENSE", "THIRD-PARTY-NOTICES.md"):
            shutil.copy(REPOSITORY / each, folder)
        for each in ("docs", "examples"):
            shutil.copytree(REPOSITORY / each, folder / each)
        (folder / "THIRD-PARTY-LICENSES.txt").write_bytes(b"\n".join(licences(packages, given.target)))
        archive = shutil.make_archive(str(out / "archives" / name), form, folder.parent, name)

        shutil.unpack_archive(archive, work)
        demo = out / "demos" / given.target
        for arguments in (["demo", "--out", demo], ["verify", demo], ["verify", REPOSITORY / "evidence/format-1.zip"]):
            subprocess.run([Path(work, name, program), *arguments], cwd=work, check=True)
    print(f"Wrote {archive}")


main()
