"""Answer predictions over HTTP, from an exported model that may be replaced at any time.

    python server.py churn.nbsql 8000
    curl -d '{"plan": "pro", "age": 41}' http://127.0.0.1:8000

The model lives in memory, so no database file is locked. To deploy, export over the file.
"""

import argparse
import json
import logging
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import duckdb

import nbsql

log = logging.getLogger("server")
MOST_BYTES = 1_000_000


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        try:
            length = int(self.headers.get("Content-Length", 0))
            if not 0 <= length <= MOST_BYTES:
                raise ValueError(f"A row may have {MOST_BYTES:,} bytes at most.")
            row = json.loads(self.rfile.read(length))
            found = self.server.model.predict_one(row, ignore_extra=True)
            status, answer = 200, {"prediction": found.label, "probability": found.probability}
        except (ValueError, nbsql.NbsqlError) as error:
            status, answer = 400, {"error": str(error)}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer, default=str).encode())


def load(path):
    """Each model has its own connection, which goes when the last request has done with it."""
    return nbsql.import_model(duckdb.connect(), path)


def follow(server, path, loaded):
    while True:
        time.sleep(0.2)
        try:
            if (changed := path.stat().st_mtime_ns) != loaded:
                loaded = changed
                server.model = load(path)  # One assignment: a request gets the old or the new.
        except (OSError, nbsql.NbsqlError) as error:
            log.warning("Keeping the old model. %s", error)


def main():
    parser = argparse.ArgumentParser(description="Answer predictions over HTTP.")
    parser.add_argument("model", type=Path)
    parser.add_argument("port", type=int)
    arguments = parser.parse_args()

    server = ThreadingHTTPServer(("127.0.0.1", arguments.port), Handler)
    loaded = arguments.model.stat().st_mtime_ns
    server.model = load(arguments.model)
    threading.Thread(target=follow, args=(server, arguments.model, loaded), daemon=True).start()
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main()
