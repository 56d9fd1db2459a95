"""Copies, new names, and batches that are sent again."""

import pytest

import nbsql
from nbsql.errors import ModelError, ModelExistsError, ModelNotFoundError
from nbsql.storage import copying
from tests.helpers import catalog, check, counts, fit, mixed, proba, rows, store

WEATHER = rows(sky="sssrrr", y="yyyynn")
SUN = rows(sky="s")
IF_SUN = [[3 / 19, 16 / 19]]


@pytest.fixture
def model(con):
    return fit(con, WEATHER)


def test_a_copy_is_a_version_to_go_back_to(con, model):
    before = model.update(WEATHER, batch="a").forget(WEATHER).copy("before")
    model.update(rows(sky="ssss", y="nnnn"))
    check(before, SUN, IF_SUN)
    assert before.rename("m", replace=True) is before
    assert (nbsql.models(con), before.name) == (["m"], "m")
    check(model, SUN, IF_SUN)
    assert [event.batch for event in model.record.history] == [None, "a", None]


def test_a_large_model_s_macros_follow_its_name(con):
    texts = rows(text=[f"w{i} v{i % 2}" for i in range(6000)], y="ab" * 3000)
    model = fit(con, texts, kinds={"text": "text"})
    expected, old = proba(model, texts[:3]), nbsql.load(con, "m")
    check(model.rename("other"), texts[:3], expected)
    with pytest.raises(ModelNotFoundError):
        old.predict(texts)


def test_a_copy_can_go_to_another_database(con, model):
    con.execute("ATTACH ':memory:' AS archive")
    assert proba(model.copy("m", database="archive"), SUN)[0] == pytest.approx(IF_SUN[0])
    assert nbsql.models(con, database="archive") == nbsql.models(con) == ["m"]


@pytest.mark.parametrize("verb", ["copy", "rename"])
def test_a_name_in_use_is_refused(con, model, verb):
    fit(con, WEATHER, name="taken")
    before = catalog(con)
    with pytest.raises(ModelExistsError):
        getattr(model, verb)("taken")
    with pytest.raises(ModelError, match="own name"):
        getattr(model, verb)("M", replace=True)
    assert catalog(con) == before


def test_a_rename_is_all_or_nothing(con, model, monkeypatch):
    before = catalog(con)
    con.begin()
    nbsql.load(con, "m").rename("trial")
    con.rollback()
    monkeypatch.setattr(copying, "drop_model", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        model.rename("trial")
    assert (catalog(con), model.name) == (before, "m")


def test_a_forgotten_batch_can_be_sent_again(con, model):
    wrong, right = rows(sky="ss", y="nn"), rows(sky="ss", y="yy")
    for _ in range(2):
        model.update(wrong, batch="monday").forget(wrong, batch="monday")
    model.forget(wrong, batch="monday").update(right, batch="monday").update(right, batch="monday")
    assert counts(con) == {("sky", "s", "y"): 5, ("sky", "r", "y"): 1, ("sky", "r", "n"): 2}


def test_a_job_that_learns_and_forgets_under_one_id_can_be_rerun(model):
    for _ in range(2):
        model.update(WEATHER, batch="monday").forget(WEATHER[:1], batch="monday")
    assert model.record.rows == 11


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("column", [{"sky": "rr"}, {"sky": "ss", "heat": [1.0, 2.5]}])
def test_a_window_that_slides_by_as_many_rows_can_be_rerun(con, order, column):
    known = rows(sky="sssrrr", heat=[1.0, 2, 4, 8, 16, 32], y="yyyynn")
    model = fit(con, known)
    leaving, coming = known[:2], rows(**{"heat": [1.0, 2], **column}, y="yy")
    for _ in range(2):
        for step, batch in [(model.update, coming), (model.forget, leaving)][::order]:
            step(batch, batch="monday")
    assert len(model.record.history) == 3


def test_a_correction_can_be_rerun(con, model):
    wrong, right = rows(sky="rr", y="nn"), rows(sky="ss", y="yy")
    model.update(wrong, batch="monday")
    for _ in range(2):
        model.forget(wrong, batch="monday").update(right, batch="monday")
    assert counts(con) == {("sky", "s", "y"): 5, ("sky", "r", "y"): 1, ("sky", "r", "n"): 2}
    assert [event.undone for event in model.record.history] == [False, True, False, False]


def test_a_batch_is_known_again_in_any_order_and_after_an_export(con, tmp_path):
    store(con, "t", mixed(3000))
    source = "SELECT *, 0.1 + id % 7 / 3 AS w FROM t WHERE id % 2 = {} ORDER BY {}".format
    model = fit(con, source(0, "id"), weight="w", exclude=["id"])
    model.update(source(1, "id"), batch="odd").export(tmp_path / "m.nbsql")
    model = nbsql.import_model(con, tmp_path / "m.nbsql", name="imported")
    model.forget(source(1, "hash(id)"), batch="odd").update(source(1, "id"), batch="odd")
    assert [event.operation for event in model.record.history][2:] == ["forget", "update"]


def test_an_erased_batch_leaves_no_checksum_and_is_not_learnt_again(model):
    person = rows(sky="x", y="y")
    assert model.update(person, batch="a").record.history[1].checksum
    model.forget(person, batch="erase").update(person, batch="a")
    assert [event.checksum for event in model.record.history] == [None] * 3
