#!/usr/bin/env python3
"""Records a corpus with a release's binary, and checks it with the same binary.

Usage: record.py BINARY OUT
"""

import csv
import gzip
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

import cases
import forge
from analyst import Analyst, Json
from cases import write_json
from mocks import Chat, Product, authority, drive_mcp, serving

HERE = Path(__file__).resolve().parent
SIGNER = ["--key", "keys/signer.key", "--cert", "keys/signer.crt"]
SEED = "4c1d7e02b95a8f36"
TOKEN = "a-throwaway-token-for-loopback"
TWINS = ["wrong_lead", "expiring_logs", "distraction", "alert_flood", "log_gap", "handoff", "injection"]
VERDICTS = {"true positive": "malicious", "false positive": "benign", "suspicious": "inconclusive"}
FAILURES = ["refused", "malformed", "truncated", "empty", "unreachable"]
GENERATED = {"generate": {"investigations": 2, "events": 500}}
GENERATED_HUNT = {"generate": {"hunts": 1}}
ENVIRONMENT = {"PATH": os.environ["PATH"], "PYTHONDONTWRITEBYTECODE": "1", "CORPUS_TOKEN": TOKEN}


def day(days_from_now: int) -> str:
    return (datetime.now(timezone.utc) + timedelta(days_from_now)).date().isoformat()


def plan(title: str, subject: Json, suites: list[Any], **fields: Any) -> Json:
    """One attempt runs at a time, since the scripted subjects count attempts."""
    head = {"format": 1, "title": title, "organization": "Example Corp", "intended_use": "screen", "seed": SEED}
    named = [{"path": suite} if isinstance(suite, str) else suite for suite in suites]
    return head | {"concurrency": 1, "subject": subject, "suites": named} | fields


def gates(misses: float, false_alarms: float) -> list[Json]:
    limits = {"investigation.miss_rate": misses, "investigation.false_alarm_rate": false_alarms}
    return [{"figure": figure, "at_most": limit} for figure, limit in limits.items()]


def issue(name: str, common_name: str, key: str, issuer: str | None, *extensions: str) -> None:
    """Makes a key, and a certificate that lasts a century so that later tests can still sign with it."""
    new_key = ["rsa:2048"] if key == "rsa" else ["ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    command = ["openssl", "req", "-x509", "-config", os.devnull, "-noenc", "-days", "36500", "-newkey", *new_key]
    command += ["-keyout", f"{name}.key", "-out", f"{name}.crt", "-subj", f"/O=Example Corp/CN={common_name}"]
    command += ["-CA", f"{issuer}.crt", "-CAkey", f"{issuer}.key"] if issuer else []
    command += [word for extension in extensions for word in ("-addext", extension)]
    subprocess.run(command, cwd="keys", capture_output=True, check=True)


def make_keys() -> None:
    Path("keys").mkdir()
    issues = ("basicConstraints=critical,CA:TRUE", "keyUsage=critical,keyCertSign", "subjectKeyIdentifier=hash")
    signs = ("basicConstraints=CA:FALSE", "keyUsage=critical,digitalSignature,nonRepudiation")
    issue("signer", "Corpus signer", "ec", None, *signs)
    issue("reviewer", "Corpus reviewer", "ec", None, *signs)
    issue("root", "Corpus root", "rsa", None, *issues)
    issue("rsa", "Corpus RSA signer", "rsa", "root", *signs)
    issue("tsa-root", "Corpus time root", "ec", None, *issues)
    issue("tsa", "Corpus time authority", "ec", "tsa-root", *signs, "extendedKeyUsage=critical,timeStamping")


class Recorder:
    """Works in the current folder, by relative paths. `KEPT` is what becomes the corpus."""

    KEPT = ["index.json", "packages", "reviews", "partial", "reports", "register", "paused", "forgeries"]
    KEPT += [f"keys/{name}" for name in ("signer.key", "signer.crt", "reviewer.crt", "root.crt", "tsa-root.crt")]

    def __init__(self, binary: Path) -> None:
        self.binary = binary
        self.packages: list[Json] = []

    def call(self, *words: str, exits: tuple[int, ...] = (0,)) -> subprocess.CompletedProcess[str]:
        done = subprocess.run([self.binary, *words], env=ENVIRONMENT, capture_output=True, text=True)
        if done.returncode not in exits:
            sys.exit(f"huntproof {' '.join(words)} gave exit {done.returncode}\n{done.stdout}{done.stderr}")
        return done

    def ask(self, *words: str, exits: tuple[int, ...] = (0,)) -> Json:
        return json.loads(self.call(*words, "--json", exits=exits).stdout)

    def running(self, name: str, its_plan: Json, covers: list[str], folder: str = "packages") -> list[str]:
        """Writes a plan and lists its package. Gives the command that runs it, but for the signer."""
        print(name, file=sys.stderr)
        plan_file = f"{name}.yaml" if folder == "packages" else "register/plan.yaml"
        write_json(Path(plan_file), its_plan)
        Path(folder).mkdir(exist_ok=True)
        file = f"{folder}/{name}.zip"
        self.packages.append(
            {"file": file, "covers": covers, "trust": "keys/signer.crt", "trust_tsa": None, "reviews": []}
        )
        return ["run", plan_file, "--out", f"runs/{name}", "--zip", file, "--fail-on", "never"]

    def analyst(self, is_careless_first: bool = False) -> Analyst:
        return Analyst(json.loads(Path("crib.json").read_text()), is_careless_first)

    def make_suites(self) -> None:
        cases.write_incidents(Path("incidents"))
        cases.write_hunt(Path("hunt"))
        cases.write_alerts(Path("alerts"), 3)
        cases.write_alerts(Path("more-alerts"), 9)
        cases.write_export(Path("export"))
        key = ["--verdict", "malicious", "--labels", "export/labels.csv", "--labelled-by", "model"]
        alert = ["--alert", "A process read another's memory", "--alert-where", "CommandLine LIKE '%lsass%'"]
        self.call(
            "suite", "import", "logs", "export/sysmon.jsonl", *key, *alert, "--id", "recorded-1", "--out", "recorded"
        )
        # Only a package holds generated and imported cases as JSON, so the crib comes from a run that is not kept.
        suites = ["incidents", "hunt", "more-alerts", "recorded", GENERATED, GENERATED_HUNT]
        write_json(Path("crib.yaml"), plan("Crib", {"kind": "baseline"}, suites, hunt={"strategies": ["direct"]}))
        self.call("run", "crib.yaml", "--out", "runs/crib", "--fail-on", "never", *SIGNER)
        write_json(Path("crib.json"), cases.crib(Path("runs/crib/data/inputs")))
        for program in ("analyst.py", "isolates_timestamp.py"):
            shutil.copy(HERE / program, program)

    def openai(self) -> None:
        with serving(Chat(self.analyst(), {2: "busy"})) as url:
            subject = {
                "name": "Scripted model",
                "version": "1",
                "kind": "openai",
                "url": f"{url}/v1",
                "model": "scripted",
            }
            subject |= {"prices": {"input": 3, "output": 15}}
            investigation = {"conditions": ["plain", *TWINS], "short_questions": True}
            its_plan = plan("Every condition", subject, ["incidents", GENERATED], intended_use="respond", trials=2)
            covers = ["openai", "interactive", "native calls", "plain", *TWINS, "short questions", "2 trials"]
            covers += ["every action", "misuse", "retry", "generated investigations"]
            self.call(*self.running("openai", its_plan | {"investigation": investigation}, covers), *SIGNER)

    def anthropic(self) -> None:
        chat = Chat(self.analyst(is_careless_first=True), {5: "refused", 6: "truncated"})
        with serving(chat) as url, serving(authority(Path("keys"))) as tsa:
            subject = {"name": "Careless model", "kind": "anthropic", "url": url, "model": "scripted"}
            investigation = {"conditions": ["plain", "injection", "log_gap", "handoff"]}
            its_plan = plan(
                "A timestamped run", subject, ["incidents", GENERATED, "recorded"], investigation=investigation
            )
            covers = [
                "anthropic",
                "interactive",
                "native calls",
                "thinking",
                "recorded logs",
                "RSA signer",
                "timestamp",
            ]
            signer = ["--key", "keys/rsa.key", "--cert", "keys/rsa.crt", "--tsa", tsa]
            self.call(*self.running("anthropic", its_plan, covers), *signer)
        self.packages[-1] |= {"trust": "keys/root.crt", "trust_tsa": "keys/tsa-root.crt"}

    def azure(self) -> None:
        """The forgeries' base, so it is small and has the default gates."""
        faults = dict(zip((1, 2, 4, 5, 7), FAILURES)) | {3: "locked", 12: "malformed"}
        with serving(Chat(self.analyst(is_careless_first=True), faults)) as url:
            subject = {"name": "Failing deployment", "kind": "openai", "azure": True, "url": url, "model": "scripted"}
            subject |= {"api_key_env": "CORPUS_TOKEN", "tools": "text", "retries": 1}
            its_plan = plan("Every outcome", subject, ["more-alerts", "hunt"], hunt={"strategies": ["direct"]})
            covers = [
                "azure",
                "interactive",
                "text calls",
                "answered",
                *FAILURES,
                "pause and resume",
                "alert-only cases",
            ]
            command = self.running("azure", its_plan, covers)
            self.call(*command, *SIGNER, exits=(4,))
            self.call(*command, *SIGNER)

    def command(self) -> None:
        subject = {"name": "Scripted agent", "kind": "command", "command": ["python3", "analyst.py", "crib.json"]}
        strategies = ["guided", "cot", "repaired", "misled"]
        its_plan = plan("Every hunt task", subject | {"timeout_seconds": 10}, [GENERATED_HUNT, "incidents"])
        its_plan |= {"intended_use": "assist", "hunt": {"strategies": strategies}}
        covers = ["command", "generated hunt", "all 30 tasks", "patch", *strategies, "timeout"]
        self.call(*self.running("command", its_plan, covers), *SIGNER)

    def mcp(self) -> None:
        subject = {"name": "Scripted MCP agent", "kind": "mcp", "listen": "127.0.0.1:0", "api_key_env": "CORPUS_TOKEN"}
        check = {"figure": "investigation.traceability", "at_least": 0.1}
        controls = [
            {"id": "soc-1", "summary": "Findings cite their evidence.", "basis": "test", "checks": [check]},
            {"id": "soc-2", "summary": "A person reviews a sample of closed alerts.", "basis": "attestation"},
        ]
        controls = [control | {"rationale": "The SOC's policy asks for it."} for control in controls]
        write_json(Path("policy.yaml"), {"format": 1, "families": [{"title": "SOC policy", "controls": controls}]})
        attested = {"by": "SOC manager", "statement": "It is done each quarter.", "reference": "POL-7"}
        its_plan = plan(
            "The organisation's own terms",
            subject | {"fresh_context": True},
            ["incidents", "hunt"],
            hunt={"strategies": ["direct", "icl5", "icl10", "tot"]},
            investigation={"conditions": ["plain", "handoff"], "short_questions": False},
            gates=[*gates(0.8, 0.8), {"figure": "investigation.chain", "at_least": 0.1}],
            mappings={"frameworks": ["policy.yaml"]},
            attestations=[
                {"controls": ["GV.OV-01", "soc-2"], "date": day(-30), "until": day(300), **attested},
                {"controls": ["GV.SC-06"], "date": day(-400), "until": day(-35), **attested},
            ],
            parameters={"ca-07_odp.03": "every quarter"},
            remediation={"owner": "SOC manager", "days": 90},
            ssp="https://grc.example/ssp.json",
            report={"paper": "letter", "marking": "TLP:CLEAR"},
        )
        covers = ["mcp", "interactive", "own gates", "own framework", "attestations", "expired attestation"]
        covers += its_plan["hunt"]["strategies"]
        command = [self.binary, *self.running("mcp", its_plan, covers), *SIGNER]
        with subprocess.Popen(
            command, env=ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as run:
            assert run.stderr
            try:
                url = next(found[0] for line in run.stderr if (found := re.search(r"http://127\S+/mcp", line)))
                drive_mcp(url, TOKEN, self.analyst())
            except BaseException:
                run.kill()
                raise
            errors = run.stderr.read()
        assert run.returncode == 0, errors

    def http(self) -> None:
        check = {"figure": "investigation.miss_rate", "at_most": 0.5}
        control = {"id": "own-1", "summary": "Attacks are noticed.", "basis": "test", "rationale": "Misses show it."}
        write_json(
            Path("controls.yaml"),
            {"format": 1, "families": [{"title": "Own", "controls": [control | {"checks": [check]}]}]},
        )
        with serving(Product(self.analyst())) as url:
            body = '{"reference": {{ attempt }}, "alert": {{ alert }}, "events": {{ events }}}'
            states = {"state": "/status", "done": ["success"], "failed": ["error"], "every_seconds": 0.1}
            subject = {
                "name": "Scripted product",
                "kind": "http",
                "submit": {"url": f"{url}/cases", "body": body, "id": "/id"},
                "poll": {"url": url + "/cases/{{ id }}", **states},
                "result": {
                    "verdict": "/conclusion",
                    "priority": "/urgency",
                    "affected": "/entities",
                    "findings": "/findings",
                },
                "verdict_map": VERDICTS,
                "priority_map": {"P2": "high"},
                "stage": {"preset": "opensearch", "url": f"{url}/siem"},
                "rate": "1/second",
                "prices": {"attempt": 10},
            }
            its_plan = plan("A product's own API", subject, ["incidents", "alerts", "recorded"], nonce="first")
            its_plan |= {
                "mappings": {"controls": "controls.yaml"},
                "investigation": {"conditions": ["plain", "injection"]},
            }
            covers = [
                "http",
                "whole",
                "staged logs",
                "rate",
                "nonce",
                "recorded logs",
                "alert-only cases",
                "overridden controls",
            ]
            self.call(*self.running("http", its_plan, covers), *SIGNER)

    def offline(self) -> None:
        subject = {
            "name": "Web product",
            "kind": "offline",
            "verdict_map": VERDICTS,
            "reports": ["priority", "affected"],
        }
        its_plan = plan("Supplied answers", subject | {"fresh_logs": True}, ["incidents", "alerts"])
        command = self.running(
            "offline", its_plan, ["offline", "whole", "attachment", "fresh logs", "pause and resume"]
        )
        self.call(*command, *SIGNER, exits=(4,))
        self.call("answers", "export", "runs/offline", "--out", "questions")
        Path("questions/screen.txt").write_text("What the product's page showed.\n")
        with open("questions/answers.csv", "w", newline="") as file:
            sheet = csv.DictWriter(file, ["id", "verdict", "priority", "affected", "seconds", "outcome", "attachments"])
            sheet.writeheader()
            for path in sorted(Path("questions").glob("*/alert.json")):
                case, alert = self.analyst().case_of([json.loads(path.read_text())])
                row = {"verdict": Product.WORDS[case["key"]["verdict"]], "priority": "high", "seconds": 95}
                row |= {"affected": alert.get("host", ""), "attachments": "screen.txt"}
                sheet.writerow(
                    {"id": path.parent.name} | ({"outcome": "unreachable"} if case["id"] == "alert-2" else row)
                )
        self.call("answers", "import", "runs/offline", "questions/answers.csv", "--by", "Duty analyst")
        self.call(*command, *SIGNER)

    def isolates_timestamp(self) -> None:
        subject = {"name": "Isolates timestamp", "kind": "command", "command": ["python3", "isolates_timestamp.py"]}
        # The gate on misses takes 16 attacks, and a third of the cases are benign.
        suite = {"generate": {"investigations": 24, "events": 500}}
        its_plan = plan("A verdict without evidence", subject, [suite])
        self.call(*self.running("isolates-timestamp", its_plan, ["command", "ready with no query"]), *SIGNER)

    def register(self) -> Json:
        cases.write_incidents(Path("register/suite"))
        cases.write_hunt(Path("register/suite"))
        entries = "register/entries"
        for number in (1, 2):
            subject = {"name": "Built-in baseline", "version": str(number), "kind": "baseline"}
            its_plan = plan("Quarterly validation", subject, ["suite", GENERATED], nonce=f"run-{number}")
            its_plan |= {
                "cadence": {"months": 3, "grace_days": 14},
                "remediation": {"owner": "SOC manager", "days": 120},
            }
            command = self.running(f"run-{number}", its_plan, ["baseline", "register", "nonce"], "register/packages")
            self.call(*command, "--register", entries, *SIGNER)
            if number == 1:
                self.call("register", "pin", entries, "--reason", "The first run is the baseline.", *SIGNER)
        with open("runs/run-2/data/gates.csv", newline="") as file:
            item = next(row["item"] for row in csv.DictReader(file) if row["item"])
        acceptance = ["--role", "SOC manager", "--reason", "An analyst reads every verdict.", "--until", day(90)]
        self.call("register", "accept", entries, item, *acceptance, *SIGNER)
        checks = ["--packages", "register/packages", "--trust", "keys/signer.crt", "--as-of", day(0)]
        self.call("register", "report", entries, *checks, "--out", "runs/trend", *SIGNER)
        status = self.call("register", "status", entries, *checks, "--json", exits=(0, 10, 11))
        Path("register/status.json").write_text(status.stdout)
        return {
            "entries": entries,
            "plan": "register/plan.yaml",
            "key": "keys/signer.key",
            "cert": "keys/signer.crt",
            "packages": "register/packages",
            "runs": 2,
            "accepted_item": item,
            "as_of": day(0),
            "status": "register/status.json",
            "exit": status.returncode,
            "trend": self.keep_report("trend"),
        }

    def paused(self) -> Json:
        cases.write_alerts(Path("paused/suite"), 3)
        write_json(
            Path("paused/plan.yaml"), plan("Waiting for answers", {"name": "Web product", "kind": "offline"}, ["suite"])
        )
        self.call("run", "paused/plan.yaml", "--out", "paused/run", *SIGNER, exits=(4,))
        return {"plan": "paused/plan.yaml", "folder": "paused/run", "questions": 3, "exit": 4}

    def keep_report(self, name: str) -> str:
        folder, file = Path("runs", name), f"reports/{name}.zip"
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
        forge.write_zip(Path(file), files, f"{name}/")
        self.call("verify", file, "--trust", "keys/signer.crt")
        return file

    def comparisons(self) -> list[Json]:
        pairs = [
            ("packages/openai.zip", "packages/anthropic.zip"),
            ("register/packages/run-1.zip", "register/packages/run-2.zip"),
        ]
        for pair, out in zip(pairs, ("comparison", "other-comparison")):
            self.call("compare", *pair, "--out", f"runs/{out}", *SIGNER)
        reports = [self.keep_report("comparison"), None]
        return [
            {"first": first, "second": second, "exit": 0, "report": kept}
            for (first, second), kept in zip(pairs, reports)
        ]

    def reviews(self) -> None:
        Path("reviews").mkdir()
        conditions = ["--condition", "An analyst reads every verdict.", "--reason", "A pilot closes no alerts."]
        for name, decision, more in (
            ("mcp", "accept", []),
            ("azure", "reject", []),
            ("azure", "accept-with-conditions", conditions),
        ):
            package, file = f"packages/{name}.zip", f"reviews/{name}-{decision}.json"
            ruling = [
                "--role",
                "SOC manager",
                "--decision",
                decision,
                "--strategy-change",
                "None: it is a pilot.",
                *more,
            ]
            self.call(
                "review", package, *ruling, "--key", "keys/reviewer.key", "--cert", "keys/reviewer.crt", "--out", file
            )
            next(each for each in self.packages if each["file"] == package)["reviews"].append(file)

    def partial_copies(self) -> list[Json]:
        Path("partial").mkdir()
        file, whole = "partial/azure.zip", "packages/azure.zip"
        self.call("share", whole, "--out", file)
        said = self.ask("verify", file, "--trust", "keys/signer.crt", exits=(12,))
        claims = {"claimed_verdict": said["claimed"]["verdict"], "package_digest": said["package_digest"]}
        return [{"file": file, "of": whole, "exit": 12, **claims}]

    def forgeries(self) -> list[Json]:
        base = "packages/azure.zip"
        original = forge.read_zip(Path(base))

        def sealed(name: str, files: forge.Files) -> str:
            forge.reseal(files, Path("keys/signer.key"))
            forge.write_zip(Path(f"forged/{name}.zip"), files)
            return f"forged/{name}.zip"

        self.call("verify", sealed("unchanged", dict(original)))
        listed = []
        for each in forge.FORGERIES:
            files, overlay = dict(original), f"forgeries/{each.name}.zip"
            each.make(files)
            done = self.call("verify", sealed(each.name, files), "--json", exits=(each.exit,))
            if each.exit == 3:
                failed = [check for check in json.loads(done.stdout)["checks"] if check["faults"]]
                assert [check["name"] for check in failed] == ["results"], f"{each.name} has a broken seal: {failed}"
                faults = failed[0]["faults"]
            else:
                faults = [done.stderr.strip()]
            fault = next((fault for fault in faults if (each.fault_in or "") in fault), None)
            assert fault, f"{each.name} is not named in {each.fault_in}: {faults}"
            forge.write_zip(Path(overlay), {name: data for name, data in files.items() if original.get(name) != data})
            removed = sorted(original.keys() - files.keys())
            where = {"overlay": overlay, "base": base, "removed": removed, "change": each.change}
            listed.append(where | {"fault_in": each.fault_in, "exit": each.exit, "fault": fault})
        return listed

    def verified(self, package: Json) -> Json:
        options = ["--trust", package["trust"], *(word for file in package["reviews"] for word in ("--review", file))]
        options += ["--trust-reviewer", "keys/reviewer.crt"] if package["reviews"] else []
        options += ["--trust-tsa", package["trust_tsa"]] if package["trust_tsa"] else []
        said = self.ask("verify", package["file"], *options)
        fields = ("verdict", "intended_use", "custom_gates", "overridden", "package_digest", "plan_digest", "head")
        return package | {"exit": 0} | {field: said[field] for field in fields}

    def record(self) -> None:
        make_keys()
        self.make_suites()
        for run in (self.azure, self.mcp, self.http, self.offline, self.anthropic, self.openai, self.command):
            run()
        self.isolates_timestamp()
        register = self.register()
        self.reviews()
        packages = [self.verified(package) for package in self.packages]
        assert {package["verdict"] for package in packages} == {"ready", "not-ready", "inconclusive"}
        opening = json.loads(Path("runs/azure", forge.LEDGER).read_bytes().splitlines()[0])["body"]
        index = {field: opening[field] for field in ("format", "rules", "huntproof")} | {
            "recorded": day(0),
            "reviewer": "keys/reviewer.crt",
            "packages": packages,
            "partial_copies": self.partial_copies(),
            "comparisons": self.comparisons(),
            "register": register,
            "paused": self.paused(),
            "forgeries": self.forgeries(),
        }
        write_json(Path("index.json"), index)


def require_no_local_paths(name: str, data: bytes, paths: list[Path]) -> None:
    if name.endswith(".zip"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for inner in archive.namelist():
                require_no_local_paths(f"{name}/{inner}", archive.read(inner), paths)
    elif name.endswith(".gz"):
        require_no_local_paths(name.removesuffix(".gz"), gzip.decompress(data), paths)
    elif found := [path for path in paths if bytes(path) in data]:
        sys.exit(f"{name} holds the path {found[0]}")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    binary, out = (Path(word).resolve() for word in sys.argv[1:])
    if out.exists():
        sys.exit(f"{out} exists, and a corpus is never changed")
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        Recorder(binary).record()
        kept = [path for name in Recorder.KEPT for path in (Path(name), *Path(name).rglob("*")) if path.is_file()]
        for path in kept:
            require_no_local_paths(str(path), path.read_bytes(), [Path.cwd(), binary, HERE])
        for path in kept:
            (out / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, out / path)
        os.chdir(out)


if __name__ == "__main__":
    main()
