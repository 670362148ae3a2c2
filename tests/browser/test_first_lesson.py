from playwright.sync_api import expect


def test_a_newcomer_sorts_a_problem_and_points_at_a_cell(visit):
    visitor = visit("what_is_ml?view=notation")
    with visitor.new_scene():
        visitor.page.mouse.click(*visitor.spot(0.85, 0.6))
    expect(visitor.outcome).to_contain_text("y⁽⁵⁾ = ")
    visitor.press("Regression")
    expect(visitor.page.get_by_text("Yes, number 1 was regression.")).to_be_visible()
