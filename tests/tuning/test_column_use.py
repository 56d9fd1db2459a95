"""Held-out evidence, not looks, decides how a column is used."""

import datetime

import numpy as np
import pyarrow as pa
import pytest

from tests.helpers import counts, proba, rows, same
from tests.tuning.tables import auto, kinds, plan_of, signal

START = datetime.datetime(2024, 1, 1)

ORDERINGS = {
    "counter": lambda n: n + 1,
    "counter with gaps": lambda n: 1000 + 37 * n + n % 11,
    "falling counter": lambda n: 5000.0 - n,
    "text counter": lambda n: [f"r{each}" for each in n],
    "timestamp": lambda n: [START + datetime.timedelta(hours=7 * int(each)) for each in n],
    "date": lambda n: [START.date() + datetime.timedelta(int(each) // 45) for each in n],
}


@pytest.mark.parametrize("first_new", [0, 1000], ids=["restarted", "continued"])
@pytest.mark.parametrize("ordering", ORDERINGS.values(), ids=ORDERINGS)
def test_the_order_of_a_sorted_file_does_not_decide_new_rows(con, ordering, first_new):
    y, n = np.arange(1000) >= 500, np.arange(1000)
    model = auto(con, rows(entry=ordering(n), x=signal(y, 0), y=y))
    new = rows(entry=ordering(n + first_new), x=signal(~y, 1), y=~y)
    assert plan_of(model).left_out == {"entry": "row order"}
    assert model.evaluate(new).accuracy == pytest.approx(0.76, abs=0.04)
    assert plan_of(model).estimated_accuracy == pytest.approx(0.76, abs=0.04)


def test_a_measurement_that_the_file_is_sorted_by_is_used(con):
    age = np.sort(np.random.default_rng(0).integers(18, 80, 300))
    assert plan_of(auto(con, rows(age=age, y=age > 50))).estimated_accuracy > 0.97


def test_a_column_that_the_user_names_is_never_left_out(con):
    model = auto(con, rows(n=range(100), y=np.arange(100) > 50), features=["n"])
    assert model.predict_one({"n": 90}).probabilities[True] > 0.9


def test_how_late_a_time_is_does_not_count_but_its_calendar_does(con):
    random = np.random.default_rng(0)
    days = np.sort(random.integers(0, 900, 3000))
    dates = [START.date() + datetime.timedelta(int(day)) for day in days]
    chance = 0.1 + days / 3000 + 0.5 * np.array([date.month == 12 for date in dates])
    model = auto(con, rows(day=dates, y=random.random(3000) < chance))
    # The same month and weekday, 28 years apart.
    soon, late, june = (
        model.predict_one({"day": day}).probabilities[True]
        for day in ("2027-12-06", "2055-12-06", "2027-06-07")
    )
    assert soon == pytest.approx(late)
    assert soon > june + 0.3


def test_an_absurd_number_counts_as_the_largest_seen(con):
    random = np.random.default_rng(0)
    age, hours = random.integers(18, 91, 1500), random.normal(40, 10, 1500)
    model = auto(con, rows(age=age, hours=hours, y=age + hours + random.normal(0, 25, 1500) > 95))
    found = proba(model, rows(age=[90.0, 9999.0, 1e308], hours=[30.0] * 3))
    same(found, [found[0]] * 3)
    assert found.max() < 0.99


@pytest.mark.parametrize("spell", [int, str, float])
def test_postcodes_are_levels(con, spell):
    random = np.random.default_rng(0)
    codes, chances = random.choice(range(10_000, 99_999), 500), random.choice([0.15, 0.85], 500)

    def table():
        drawn = random.integers(0, 500, 2000)
        return rows(zip=map(spell, codes[drawn]), y=random.random(2000) < chances[drawn])

    train, test = table(), table()
    told = auto(con, train, kinds={"zip": "categorical"}).evaluate(test).accuracy
    assert told > 0.72
    assert auto(con, train).evaluate(test).accuracy > told - 0.015


def test_a_whole_measurement_is_not_stored_value_by_value(con):
    random = np.random.default_rng(0)
    pay = random.integers(0, 500, 2000)
    model = auto(con, rows(pay=pay, y=pay + random.normal(0, 150, 2000) > 250))
    assert "categorical" not in kinds(model).values()


def made_up_words(random, size):
    return ["".join(word) for word in random.choice(list("bcdfghklmnprstaeiou"), (size, 6))]


def payees(random, y):
    shops = np.array([["BEANHOUSE", "CAFENERO"], ["SHELL", "TEXACO"]])
    chosen = shops[y.astype(int), random.integers(0, 2, len(y))]
    return [f"{shop} #{random.integers(10_000)}" for shop in chosen]


def first_names(random, y):
    stems = made_up_words(random, len(y))
    return [stem + ("ina" if each else "ard") for stem, each in zip(stems, y, strict=True)]


@pytest.mark.parametrize("strings", [payees, first_names])
def test_nearly_unique_strings_that_tell_the_class_are_text(con, strings):
    random = np.random.default_rng(0)
    train, test = (rows(s=strings(random, y), y=y) for y in random.random((2, 400)) < 0.5)
    assert auto(con, train).evaluate(test).accuracy > 0.97


@pytest.mark.parametrize("pattern", ["{} {}", "{}.{}@example.com", "{1} {0} Road, Upper {0} Town"])
def test_nearly_unique_strings_that_tell_nothing_are_not_stored(con, pattern):
    random = np.random.default_rng(0)
    y, words = random.random(600) < 0.5, made_up_words(random, 200)
    names = [pattern.format(*random.choice(words, 2)) for _ in y]
    model = auto(con, rows(who=names, x=signal(y, 0), y=y))
    assert plan_of(model).left_out == {"who": "identifier"}
    assert not [key for key in counts(con) if any(word in str(key) for word in words)]


def test_with_no_usable_column_the_priors_remain(con):
    random = np.random.default_rng(0)
    table = rows(n=range(80), who=made_up_words(random, 80), same=[1] * 80, y="a" * 60 + "b" * 20)
    model = auto(con, table)
    assert plan_of(model).left_out == {"n": "row order", "who": "identifier", "same": "constant"}
    same(proba(model, table.slice(0, 1)), [[0.75, 0.25]])


def test_hundreds_of_weak_columns_share_a_weight(con):
    random = np.random.default_rng(0)

    def table():
        y = random.random(300) < 0.5
        columns = random.normal(0.1 * y, size=(400, 300))
        return pa.table({**{f"x{i}": each for i, each in enumerate(columns)}, "y": y})

    model = auto(con, table())
    real = model.evaluate(table()).accuracy
    assert real > 0.62
    assert plan_of(model).estimated_accuracy == pytest.approx(real, abs=0.08)


@pytest.mark.parametrize("mark", ["X", 1])
def test_classic_says_how_to_use_a_column_that_only_its_gaps_vary(con, mark):
    table = rows(flag=[mark, None] * 10, x=signal([0, 1] * 10, 0), y="ab" * 10)
    reason = plan_of(auto(con, table, method="classic")).left_out["flag"]
    assert reason == "constant but for its gaps, which the method auto can use"
    assert auto(con, table).evaluate(table).accuracy == 1


def test_a_time_of_day_is_a_measurement(con):
    times = [datetime.time(hour, minute) for minute in (0, 20, 40) for hour in range(24)]
    model = auto(con, rows(at=times, y=[each.hour >= 12 for each in times]))
    assert model.predict_one({"at": "23:55"}).probabilities[True] > 0.8


@pytest.mark.parametrize("order_matters", [False, True])
def test_a_large_corpus_keeps_word_pairs_only_if_they_help(con, monkeypatch, order_matters):
    monkeypatch.setattr("nbsql.tuning.drawing._MOST_TEXT_BYTES", 60_000)
    telling = "['dog bites man', 'man bites dog']" if order_matters else "['dog', 'man']"
    con.execute(f"""
        CREATE TABLE t AS SELECT i % 2 AS y, concat_ws(' ',
            {telling}[1 + (i % 2 + (hash(i) % 5 = 0)::INT) % 2],
            list_reduce(list_transform(range(8), lambda n: 'w' || hash(i, n) % 300),
                lambda a, b: a || ' ' || b)) AS body
        FROM range(4000) t(i)
    """)
    features = plan_of(auto(con, con.table("t").to_arrow_table())).features
    assert ("pairs" in {each.kind.terms for each in features}) == order_matters
