"""An RFC 3161 authority on loopback, for tests. OpenSSL makes every reply.

Usage: authority.py PKI_FOLDER      Prints its address. The path /NAME/DIGEST signs with NAME.key and that digest.
"""

import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

PKI = Path(sys.argv[1])
SETTINGS = """
[tsa]
default_tsa = own
[own]
serial = tsa.serial
default_policy = 2.999.1
digests = sha256
signer_digest = sha256
ess_cert_id_alg = sha256
clock_precision_digits = 3
"""


class Authority(BaseHTTPRequestHandler):
    def do_POST(self):
        _, name, digest = self.path.split("/")
        (PKI / "query.tsq").write_bytes(self.rfile.read(int(self.headers["content-length"])))
        options = ["-signer", f"{name}.crt", "-inkey", f"{name}.key", f"-{digest}", "-queryfile", "query.tsq"]
        command = ["openssl", "ts", "-reply", "-config", "tsa.cnf", *options]
        reply = subprocess.run(command, cwd=PKI, capture_output=True, check=True).stdout
        self.send_response(200)
        self.send_header("content-type", "application/timestamp-reply")
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


(PKI / "tsa.cnf").write_text(SETTINGS)
server = HTTPServer(("127.0.0.1", 0), Authority)
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
