from playwright.sync_api import expect
from scipy.stats import linregress

from dashboard.text import number

ROWS = [(50 + 7.5 * k, 90 + 21.25 * k + 13 * (k % 3)) for k in range(20)]
LINES = "".join(f"Haus {k};{x};{y}\r\n".replace(".", ",") for k, (x, y) in enumerate(ROWS))
FLATS = f"Verkäufe 2024\r\n\r\nName;Fläche;Preis\r\n{LINES}Ohne;;12\r\n".encode("cp1252")


def test_a_semicolon_file_is_fitted_kept_through_a_bad_one_and_offered_elsewhere(visit):
    visitor = visit("gradient_descent")
    page = visitor.page
    visitor.tab("Data")
    with visitor.new_scene():
        visitor.upload("flats.csv", FLATS)
    line = linregress(*zip(*ROWS, strict=True))
    lowest = sum((line.intercept + line.slope * x - y) ** 2 for x, y in ROWS) / 40
    expect(visitor.outcome).to_contain_text("reaches the bottom")
    fitted = (
        page.locator(".stage .plot")
        .nth(2)
        .evaluate("(plot) => Array.from(plot.data.find((t) => t.name == 'α = 0.3').y).at(-1)")
    )
    assert lowest <= fitted < 1.005 * lowest
    expect(visitor.note).to_contain_text("flats.csv: 20 rows. Left out 1 row with a gap.")
    expect(page.get_by_text("Set aside: Name (text)")).to_be_visible()

    visitor.upload("bad.csv", b"%PDF-1.7")
    expect(page.get_by_text("bad.csv was not loaded. This is a PDF.")).to_be_visible()
    expect(visitor.note).to_contain_text("flats.csv")

    with visitor.new_scene():
        page.mouse.click(*visitor.spot(0.9, 0.9))
    assert "points" not in page.url
    expect(visit(page.url.rsplit("/", 1)[1]).page.get_by_text("files do not travel")).to_be_visible()

    page.get_by_role("link", name="Previous:").click()
    expect(page.locator("h1")).to_contain_text("The cost function")
    visitor.settle()
    visitor.tab("Data")
    page.get_by_role("combobox", name="Data set").click()
    page.get_by_role("option", name="flats.csv").click()
    expect(visitor.outcome).to_contain_text(f"reach is {number(lowest)}")


def test_column_names_that_look_like_markup_are_shown_as_typed(visit):
    names = ["![x](/a.png) :smile: www.a.test", "<a href=/b>b</a> $x$ {t}", "=1+1"]
    rows = "".join(f"{k},{k * k % 7},{3 * k + k % 2}\n" for k in range(12))
    visitor = visit("feature_scaling")
    page = visitor.page
    visitor.tab("Data")
    with visitor.new_scene():
        visitor.upload("<b>f<b>.csv", f"{','.join(names)}\n{rows}".encode())
    visitor.tab("Settings")
    expect(page.get_by_test_id("stNumberInput")).to_have_count(2)
    labels = page.get_by_test_id("stNumberInput").locator("label").all_inner_texts()
    assert [label.replace("\u2060", "") for label in labels] == names[:2]
    expect(page.locator(".ytitle").first).to_have_text(f"θ₂, for {names[1]}")
    expect(visitor.note).to_contain_text("<b>f<b>.csv")
    expect(page.locator(".st-key-workspace :is(a, img, b, .katex), [class*=st-key-formula] :is(a, img)")).to_have_count(
        0
    )


def test_points_can_be_typed(visit):
    visitor = visit("cost_function?data=three&best=1")
    page = visitor.page
    visitor.tab("Data")
    visitor.press("Type points")
    grid = page.get_by_test_id("stDataFrame")
    expect(grid.locator("canvas").first).to_be_visible()
    editor = page.locator(".gdg-input")
    for _ in range(10):  # the grid is a canvas, and gives no sign of when it is ready for clicks
        box = grid.bounding_box()
        page.mouse.dblclick(box["x"] + 0.85 * box["width"], box["y"] + 50)
        page.wait_for_timeout(400)
        if editor.count():
            break
    editor.fill("4")
    editor.press("Enter")
    page.wait_for_timeout(600)
    with visitor.new_scene():
        visitor.press("Use these points")
    assert "points=0_1_4" in page.url
