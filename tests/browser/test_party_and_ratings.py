from io import BytesIO

import numpy as np
import soundfile
from playwright.sync_api import expect


def durations(page):
    page.wait_for_function("[...document.querySelectorAll('audio')].every((sound) => sound.readyState > 0)")
    return page.locator("audio").evaluate_all("(sounds) => sounds.map((sound) => sound.duration)")


def test_a_microphone_is_moved_and_a_learner_s_sound_plays(visit):
    visitor = visit("cocktail_party")
    page = visitor.page
    assert durations(page) == [6] * 3
    before = page.locator("audio").first.get_attribute("src")
    with visitor.new_scene():
        page.mouse.click(*visitor.spot(0.2, 0.4))
    expect(page.locator("audio").first).not_to_have_attribute("src", before)

    visitor.tab("Data")
    file = BytesIO()
    soundfile.write(file, np.sin(np.arange(88_200) / 9) / 2, 44_100, format="WAV")
    with visitor.new_scene():
        visitor.upload("tone.wav", file.getvalue())
    visitor.upload("song.mp3", b"ID3\x04")
    expect(page.get_by_text("song.mp3 was not loaded. It is not a WAV sound.")).to_be_visible()
    visitor.tab("Settings")
    assert durations(page) == [2] * 3


def test_a_cell_is_picked_and_rated(visit):
    visitor = visit("collaborative_filtering?newcomer=1")
    with visitor.new_scene():
        visitor.page.mouse.click(*visitor.spot(0.9, 0.92))
    expect(visitor.page.get_by_text("User E's stars for Die Hard")).to_be_visible()
    with visitor.new_scene():
        visitor.page.locator(".st-key-rail button").filter(has_text="5").click()
    expect(visitor.outcome).to_contain_text("17 known ratings")


def test_films_are_rated_and_looked_up_and_a_file_of_ratings_is_learnt(visit):
    visitor = visit("recommend?mine=nothing")
    page = visitor.page

    def pick(box, title):
        with visitor.new_scene():
            page.get_by_role("combobox", name=box).click()
            page.keyboard.type(title)
            page.get_by_role("option", name=title).first.click()

    def star(stars):
        with visitor.new_scene():
            page.locator(".st-key-stars button").nth(stars - 1).click()

    pick("Rate another", "Fargo")
    expect(visitor.working).to_contain_text("You gave Fargo (1996) 5 stars")
    star(2)
    expect(visitor.working).to_contain_text("You gave Fargo (1996) 2 stars")
    star(2)
    expect(visitor.working).to_contain_text("With no ratings")
    pick("Rate another", "Fargo")
    expect(visitor.working).to_contain_text("You gave Fargo (1996) 5 stars")
    pick("related to", "Psycho (1960)")
    expect(visitor.stage).to_contain_text("Related to Psycho (1960)")

    visitor.tab("Data")
    rows = "".join(f"{1 + (i * j) % 5};<i>Tea {i}</i>;p{j}\n" for i in range(8) for j in range(9))
    with visitor.new_scene():
        visitor.upload("teas.csv", f"Score;Product;Customer\n{rows}".encode())
    expect(visitor.note).to_contain_text("72 ratings of 8 items by 9 users")
    visitor.tab("Settings")
    pick("Rate another", "<i>Tea 3")
    expect(visitor.working).to_contain_text("You gave <i>Tea 3</i> 5 stars")
    expect(page.locator(".stage .plot").first).to_contain_text("<i>Tea 5</i>")
