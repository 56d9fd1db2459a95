"""examples/serving, on a loopback port of its own."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest

from nbsql.errors import ColumnError
from tests.helpers import fit, rows

ROOT = Path(__file__).parents[1]


def test_extra_keys_are_ignored_on_request(con):
    model = fit(con, rows(sky="sssrrr", y="yyyynn"))
    row = {"SKY": "s", "session": object(), 7: None}
    assert model.predict_one(row, ignore_extra=True).probability == pytest.approx(16 / 19)
    with pytest.raises(ColumnError, match="session"):
        model.predict_one(row)


def test_the_server_swaps_models_while_it_answers(con, tmp_path):
    def ask(body='{"x": "a", "trace": 1}'):
        with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as client:
            client.request("POST", "/", body)
            response = client.getresponse()
            return response.status, json.load(response).get("prediction")

    def until_new(_):
        seen, deadline = {ask()}, time.monotonic() + 60
        while (200, "new") not in seen and time.monotonic() < deadline:
            seen.add(ask())
        return seen

    path = tmp_path / "m.nbsql"
    fit(con, rows(x="aab", y=["old", "old", "other"])).export(path)
    command = [sys.executable, ROOT / "examples/serving/server.py", path, "0"]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, env=environment) as server,
    ):
        try:
            port = int(server.stdout.readline().rpartition(b":")[2])
            assert [ask(), ask("[1]"), ask("{")] == [(200, "old"), (400, None), (400, None)]
            path.write_text("damaged")
            time.sleep(0.5)
            assert ask() == (200, "old")
            with ThreadPoolExecutor(3) as pool:
                answers = pool.map(until_new, range(3))
                fit(con, rows(x="aab", y=["new", "new", "other"])).export(path, overwrite=True)
                assert set().union(*answers) - {(200, "old")} == {(200, "new")}
        finally:
            server.kill()
