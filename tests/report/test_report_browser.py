"""The report as a reader's browser shows it."""

import shutil

import pytest

import nbsql
from nbsql.report import write_report
from tests.conftest import ROOT

pytest.importorskip("matplotlib")
playwright = pytest.importorskip("playwright.sync_api")

AWKWARD = ["</script><b id=x>", "$x$ & $\\y$", "_first", "{{ 7 }} \"'", "好吃", "हिन्दी", "مرحبا"]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def show(browser, tmp_path):
    """Open a model's report, which must raise no complaint and ask for nothing but itself."""
    page, path = browser.new_page(offline=True), tmp_path / "report.html"
    complaints, requests = [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("request", lambda request: requests.append(request.url))

    def open_report(model, holdout=None):
        write_report(model, path, holdout)
        page.goto(path.as_uri())
        assert (complaints, requests) == ([], [path.as_uri()])
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        return page

    yield open_report
    page.close()


def chart_texts(page, section):
    return set(page.locator(f"{section} svg text").all_text_contents())


@pytest.mark.parametrize("method", ["classic", "auto"])
def test_charts_are_drawn(con, show, method):
    customers = str(ROOT / "examples" / "customers.csv")
    model = nbsql.fit(con, "churn", customers, target="churned", method=method)
    page, result = show(model, customers), model.evaluate(customers)
    for section in (
        "#precision-recall",
        "#gains",
        "#roc",
        "#calibration",
        "#distributions",
        "#nomogram",
    ):
        chart = page.locator(f"{section} svg").first
        assert chart.bounding_box()["height"] > 60
        assert chart.locator("path").count() > 5
    assert {"monthly", "yearly"} <= chart_texts(page, "#nomogram")
    assert f"{result.accuracy:.1%}" in page.inner_text("#summary")
    cells = [result.confusion[a][p] for a in ("no", "yes") for p in ("no", "yes")]
    assert page.locator("#confusion td b").all_inner_texts() == [f"{n:,}" for n in cells]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("classes", [2, 14])
def test_awkward_text_stays_text(con, show, classes):
    labels = [*AWKWARD, *"abcdefg"][:classes]
    con.execute(
        f"""CREATE TABLE t AS SELECT $1[1 + i % {classes}] AS "<i id=x>",
            $2[1 + i % 9 % 7] AS "$a$ <u id=x>", 'a' || chr(1) || i % 2 AS _b
            FROM range(280) AS t(i)""",
        [labels, AWKWARD],
    )
    model = nbsql.fit(con, "m", "t", target="<i id=x>", method="classic")
    page = show(model, "t")
    assert page.locator("#x, script").count() == 0
    assert {*AWKWARD, "a\\x010"} <= chart_texts(page, "#distributions")
    assert all(value in page.text_content("#nomogram") for value in AWKWARD)
    assert "$a$ <u id=x>" in chart_texts(page, "#nomogram")
    assert all(label in page.text_content("#confusion") for label in labels)

    page.set_content(model._repr_html_())
    assert page.locator("#x, script").count() == 0
    assert AWKWARD[0] in page.inner_text("body")


def test_long_tables_open_on_request(con, show):
    rows = "SELECT 'k' || i % 30 AS y, 'v' || i % 60 AS x FROM range(300) AS t(i)"
    page = show(nbsql.fit(con, "m", rows, target="y", method="classic"))
    assert page.locator("#classes tbody tr:visible").count() == 12
    page.click("text=Show all 30 classes")
    assert page.locator("#classes tbody tr:visible").count() == 30
