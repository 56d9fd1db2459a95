"""What a file's spelling and layout mean for the model that is learnt from it."""

import pytest

import nbsql


def fitted(con, tmp_path, content):
    (tmp_path / "train.csv").write_text(content, encoding="utf-8")
    return nbsql.fit(con, "m", tmp_path / "train.csv", "y", method="classic")


@pytest.mark.parametrize(("value", "label"), [(1.234, "small"), ("1.234", "large")])
def test_a_number_is_never_respelt(con, tmp_path, value, label):
    model = fitted(con, tmp_path, "x;y\n1,1;small\n1,4;small\n1.100,5;large\n1.300,5;large\n")
    assert model.predict_one({"x": value}).label == label
    assert nbsql.load(con, "m").predict_one({"x": value}).label == label
    con.execute("CREATE TABLE new AS SELECT ? AS x", [value])
    assert con.sql("SELECT prediction FROM nb_m.predict('new')").fetchall() == [(label,)]


def test_the_notation_is_stored(con, tmp_path):
    fitted(
        con,
        tmp_path,
        "day,rate,y\n13/02/2024,5%,a\n14/02/2024,6%,a\n13/10/2024,5%,b\n14/10/2024,6%,b\n",
    )
    (tmp_path / "new.csv").write_text("day,rate\n02/10/2024,5%\n")
    assert nbsql.load(con, "m").predict(tmp_path / "new.csv")["prediction"].fetchall() == [("b",)]


def test_a_data_frames_index_is_left_out(con, tmp_path):
    model = fitted(con, tmp_path, ",x,y\n0,1,a\n1,2,a\n2,8,b\n3,9,b\n")
    assert list(model.record.plan.left_out) == ["column1"]
