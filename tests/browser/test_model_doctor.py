import pandas as pd
from playwright.sync_api import expect

FIRST = "size,sold,colour\n" + "".join(f"{k % 20},{'yes' if k % 20 > 9 else 'no'},{'rgb'[k % 3]}\n" for k in range(120))


def test_a_learner_brings_a_table_picks_the_target_and_predicts_a_second_file(visit):
    visitor = visit("model_doctor?data=noise")
    page = visitor.page

    def upload(place, text):
        file = {"name": "rows.csv", "mimeType": "text/csv", "buffer": text.encode()}
        place.locator("input[type=file]").set_input_files(file)

    visitor.tab("Data")
    with visitor.new_scene():
        upload(page.locator(".st-key-rail"), FIRST)
    page.get_by_role("combobox", name="Column to predict").click()
    page.get_by_role("option", name="sold").click()
    with visitor.new_scene():
        visitor.press("Run the check-up")
    expect(visitor.outcome).to_contain_text("“size” may give the target away")

    second = page.get_by_test_id("stFileUploader").filter(has_text="New rows")
    upload(second, "size,weight\n2,1\n")
    expect(page.get_by_text("lacks columns that the model uses: “colour”")).to_be_visible()
    visitor.settle()
    upload(second, "Colour;Size\nr;2\npink;18\n")
    expect(page.get_by_text("such as “pink”")).to_be_visible()
    with page.expect_download() as download:
        visitor.press("Predictions as CSV")
    assert pd.read_csv(download.value.path())["Predicted sold"].tolist() == ["no", "yes"]
