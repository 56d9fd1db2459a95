"""Sort an inbox by the log-odds that each message is spam.

The texts in messages.csv and inbox.csv are made up, and the labels are model-labelled.
"""

import math
from pathlib import Path

import duckdb

import nbsql

HERE = Path(__file__).parent

# Losing a real message is worse than seeing spam, so junk needs odds of 99 to 1.
JUNK_ABOVE = math.log(99)

con = duckdb.connect()
model = nbsql.fit(con, "spam", HERE / "messages.csv", target="label", method="classic")
scored = model.predict(HERE / "inbox.csv", positive="spam", log_odds=True)

for text, log_odds in scored.select("text, log_odds").fetchall():
    folder = "junk" if log_odds > JUNK_ABOVE else "inbox"
    print(f"{folder:5} {log_odds:+6.1f}  {text}")
