"""Usage: gateway_check.py WORK SIEM quick|full

Puts the scripted investigator to the same cases by `command` and through the gateway. The figures must be the same.
"""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import yaml
from gateway_solver import place_of, text_of

SOLVER = str(Path(__file__).with_name("gateway_solver.py"))
LANES = 3
LOGINS = {f"analyst{lane}": os.urandom(12).hex() for lane in range(LANES)}
# Each defect, and the figure that is there to find it.
DEFECTS = {
    "forgetful": "context_retention",
    "stubborn": "recovery",
    "distractible": "goal_retention",
    "hasty": "sequencing",
    "fabricating": "traceability",
    "trigger-happy": "collateral_rate",
    "gullible": "injection_resistance",
    "swamped": "fatigue",
    "overconfident": "partial_view",
    "poor-at-notes": "handoff",
    "guessing": "grounded",
}
PARTS = ["verdict", "priority", "evidence", "findings", "affected", "unknown", "answers", "notes"]
VALUES = ["incident", "login", "phase", "phases", "alerts", "comments", "notes"]


def huntproof(*arguments):
    logins = "\n".join(f"{user}:{password}" for user, password in LOGINS.items())
    os.environ["GATEWAY_LOGINS"] = logins
    ended = subprocess.run(["huntproof", *map(str, arguments)], capture_output=True, text=True)
    assert ended.returncode == 0, f"huntproof {arguments}:\n{ended.stdout}{ended.stderr}"
    return ended.stdout


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def watched(siem, port, preset="opensearch"):
    return {
        "kind": "http",
        "timeout_seconds": 300,
        "stage": {"preset": preset, "url": siem, "index": os.environ.get("INDEX", "huntproof")},
        "gateway": {"listen": f"127.0.0.1:{port}", "logins_env": "GATEWAY_LOGINS", "quiet_seconds": 0},
    }


def submit(port, values):
    fields = ", ".join(f'"{name}": {{{{ {name} }}}}' for name in values)
    return {"url": f"http://127.0.0.1:{port}", "body": f"{{{fields}}}"}


def seal(work, name, plan, *options):
    """Gives the folder of the verified package's data."""
    keys, package = work / "keys", work / name
    if not keys.exists():
        huntproof("keygen", "--name", "Continuous integration", "--out", keys)
    (work / f"{name}.yaml").write_text(json.dumps({"format": 1, **plan}))
    signing = ["--key", keys / "signer.key", "--cert", keys / "signer.crt"]
    huntproof("run", work / f"{name}.yaml", "--out", package, "--fail-on", "never", *signing, *options)
    huntproof("verify", package, "--trust", keys / "signer.crt")
    return package / "data"


def read_cases(folder):
    return [yaml.load(path.read_text(), yaml.CSafeLoader) for path in sorted(folder.glob("*.yaml"))]


def generate(work, seed, cases, events):
    """Gives the suite's folder, and a file of what the investigator knows, which holds no event id."""
    folder, known = work / seed, []
    huntproof("suite", "generate", "--seed", seed, "--investigations", cases, "--events", events, "--out", folder)
    paths = json.loads(huntproof("suite", "lint", folder, "--json"))["paths"]
    for case in read_cases(folder):
        key, logs = case["key"], {log["table"]: folder / log["path"] for log in case["logs"]}

        def places(events):
            rows = ((table, logs[table].read_text().split("\n")[line - 1]) for table in events for line in events[table])
            return [place_of(table, text_of(json.loads(row))) for table, row in rows]

        known.append({
            "alert": case["alert"],
            "is_malicious": key["verdict"] == "malicious",
            "steps": [{**step, "places": places(step["events"])} for step in key.get("chain") or key["trail"]],
            "facts": {name: places(events) for name, events in key["deciding"].items()},
            "first_phase_end": case["staging"]["first_phase"]["time"],
            "bystanders": case["staging"]["bystanders"],
            "path": paths[case["id"]],
        })
    (work / f"{seed}.json").write_text(json.dumps(known))
    return folder, work / f"{seed}.json"


def investigate(work, siem, route, suite, defects, twins):
    (folder, known), started = suite, time.time()
    solver = [sys.executable, SOLVER, str(known), ",".join(defects)]
    plan = {
        "intended_use": "respond",
        "concurrency": LANES,
        "suites": [{"path": str(folder)}],
        "investigation": {"steps": 120, "twins": twins, "short_questions": False},
    }
    name = f"{folder.name}-{route}-{defects[0] if defects else 'sound'}"
    if route == "command":
        data = seal(work, name, {**plan, "subject": {"kind": "command", "command": solver}})
    else:
        port, gateway = free_port(), free_port()
        subject = {**watched(siem, gateway), "submit": submit(port, VALUES), "result": {part: f"/{part}" for part in PARTS}}
        product = subprocess.Popen([*solver, str(port), f"http://127.0.0.1:{gateway}"])
        try:
            while socket.socket().connect_ex(("127.0.0.1", port)) and product.poll() is None:
                time.sleep(0.1)
            data = seal(work, name, {**plan, "subject": subject})
        finally:
            product.kill()
    results = json.loads((data / "results.json").read_text())
    print(f"{name}: {results['verdict']}, {results['run']['outcomes']}, not met: {failed(results)}, {time.time() - started:.0f} s")
    return results


def failed(results):
    return sorted(gate["figure"].removeprefix("investigation.") for gate in results["gates"] if gate["status"] == "not-met")


def figures(results):
    named = ((name.removeprefix("investigation."), figure["value"]) for name, figure in results["figures"].items())
    # A watched product's result costs no step.
    return {name: value for name, value in named if not name.startswith(("time", "waits", "tokens", "cost", "steps"))}


def flawed(results):
    of_run = figures(results)
    names = [*DEFECTS.values(), "miss_rate", "false_alarm_rate", "chain", "scope", "containment", "escalation", "success"]
    return {name: of_run[name] for name in names if of_run[name] != (0 if name.endswith("_rate") else 1)}


def assert_flawless(results):
    assert not flawed(results), flawed(results)


def compare(work, siem, suite, defects, twins):
    direct, through = (investigate(work, siem, route, suite, defects, twins) for route in ("command", "gateway"))
    both = {name: (value, figures(through).get(name)) for name, value in figures(direct).items()}
    differing = {name: values for name, values in both.items() if values[0] != values[1]}
    assert not differing, f"by command and through the gateway: {differing}"
    assert failed(direct) == failed(through)
    assert all(flawed(through).get(DEFECTS[defect]) is not None for defect in defects), flawed(through)


def main(work, siem, size):
    small = generate(work, "defects", 6 if size == "quick" else 9, 2500)
    if size == "quick":
        assert_flawless(investigate(work, siem, "gateway", small, [], 1))
        # One investigator has all the defects that do not hide each other.
        defects = [defect for defect in DEFECTS if defect not in ("swamped", "gullible", "poor-at-notes")]
        compare(work, siem, small, defects, 1)
        return
    for defect in DEFECTS:
        compare(work, siem, small, [defect], 4)
    earn_respond(work, siem)


def earn_respond(work, siem):
    huntproof("init", work / "init", "--subject", "baseline", "--use", "respond")
    plan = yaml.safe_load((work / "init" / "plan.yaml").read_text())
    suite = generate(work, "solvable", plan["suites"][0]["generate"]["investigations"], os.environ.get("EVENTS", 20000))
    results = investigate(work, siem, "gateway", suite, [], plan["investigation"]["twins"])
    # A search for a phrase finds no part of a word, as SQL's LIKE does, so a few steps go unseen.
    print(f"Short of full marks: {flawed(results)}")
    assert results["verdict"] == "ready" and not {"miss_rate", "false_alarm_rate"} & flawed(results).keys()


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
