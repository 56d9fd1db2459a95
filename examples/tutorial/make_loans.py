"""Write the made-up loans of docs/tutorial.md to the current folder, the same on every run."""

import csv
import math
from collections.abc import Iterable
from pathlib import Path
from random import Random

PURPOSES = {"car": -0.5, "home": -0.3, "debts": 0.3, "business": 0.9}
HOUSING = {"owner": -0.5, "mortgage": -0.1, "tenant": 0.4}

random = Random(0)


def loan(number: int) -> dict[str, object]:
    purpose, housing = (random.choices(list(each))[0] for each in (PURPOSES, HOUSING))
    income = round(random.lognormvariate(10.7, 0.4), -2)
    amount = round(random.lognormvariate(9.2, 0.6), -2)
    years_employed, late_payments = int(random.expovariate(1 / 6)), int(random.expovariate(1.1))
    risk = PURPOSES[purpose] + HOUSING[housing] + 1.2 * math.log(amount / income)
    risk += 0.8 * late_payments - 0.1 * years_employed - 1.2
    return {
        "id": f"L{number:05}",
        "purpose": purpose,
        "housing": housing,
        "income": int(income),
        "amount": int(amount),
        "years_employed": years_employed,
        "late_payments": late_payments,
        "defaulted": "yes" if random.random() < 1 / (1 + math.exp(-risk)) else "no",
    }


def write(name: str, rows: Iterable[dict[str, object]], labelled: bool = True) -> None:
    first, *rest = rows
    with Path(name).open("w", newline="") as file:
        writer = csv.DictWriter(
            file, list(first)[: None if labelled else -1], extrasaction="ignore"
        )
        writer.writeheader()
        writer.writerows([first, *rest])


loans = [loan(number) for number in range(10_000)]
write("loans.csv", loans[:6000])
write("holdout.csv", loans[6000:9000])
write("outcomes.csv", loans[9000:9500])
write("applications.csv", loans[9500:], labelled=False)
in_cents = [{**each, "amount": f"{each['amount']}00"} for each in loans[9500:]]
write("applications_in_cents.csv", in_cents, labelled=False)
