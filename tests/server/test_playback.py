"""Video and sound really play, on the server and in a built page. The browser records the clips itself."""

from base64 import b64encode

import pandas as pd
import pytest
from playwright.sync_api import expect
from server_client import Worker
from server_studies import design
from worker_places import looked, placed

import crowdui
from crowdui.store.snapshot import read_store

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
expect.set_options(timeout=30_000)
CLIPS = [("video", "film #1.webm"), ("audio", "sound.opus")]
RECORD = """async (picture) => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 64, height: 48 });
    const pen = canvas.getContext("2d"), sound = new AudioContext(), tone = sound.createOscillator();
    const speaker = tone.connect(sound.createMediaStreamDestination());
    tone.start();
    const painting = setInterval(() => pen.fillRect(64 * Math.random(), 48 * Math.random(), 8, 8), 30);
    const recorder = new MediaRecorder(picture ? canvas.captureStream() : speaker.stream), parts = [];
    recorder.ondataavailable = ({ data }) => {
        if (data.size && parts.push(data) === 6) recorder.stop();
    };
    recorder.start(100);
    await new Promise((resolve) => (recorder.onstop = resolve));
    clearInterval(painting);
    return [...new Uint8Array(await new Blob(parts).arrayBuffer())];
}"""


@pytest.fixture(scope="module")
def clips(browser, tmp_path_factory):
    """A film, a sound, and a video with sound alone, which is what a browser makes of a codec that it lacks."""
    folder, page = tmp_path_factory.mktemp("clips"), browser.new_page()
    page.mouse.click(1, 1)  # sound needs a gesture
    film, sound = (bytes(page.evaluate(RECORD, picture)) for picture in (True, False))
    page.close()
    for name, data in {"film #1.webm": film, "sound.opus": sound, "blind.webm": sound}.items():
        (folder / name).write_bytes(data)
    return folder


@pytest.fixture
def tab(browser):
    page = browser.new_page()
    yield page
    page.close()


def play(card):
    """Start a card's clip from the keyboard. Gives its tag, its picture's width, and whether the card complains."""
    media = card.locator("audio, video")
    media.evaluate("media => { media.loop = true }")
    expect(media).to_have_js_property("readyState", 4)
    media.press("Space")
    card.page.wait_for_function("media => media.currentTime > 0", arg=media.element_handle())
    return *media.evaluate("media => [media.tagName, media.videoWidth]"), "no picture" in card.inner_text()


PLAYED = {("VIDEO", 64, False), ("VIDEO", 0, True), ("AUDIO", None, False)}


def test_served_clips_play_and_keys_still_answer(host, db, clips, tab):
    tab.goto(Worker(host(crowdui.Study.create(design(), clips)).url, "ann").start().link)
    played = set()
    for number in (1, 2, 3):
        expect(tab.locator(".cui-card h2")).to_have_text(f"Item {number}")
        played.add(play(tab.locator(".cui-card")))
        looked(tab)
        tab.keyboard.press("1")
    tab.keyboard.press("Enter")
    expect(tab.locator(".cui-code")).to_be_visible()
    assert played == PLAYED
    assert set(read_store(db).answers["task"]) == {path.name for path in clips.iterdir()}


def test_a_built_page_plays_one_clip_at_a_time(clips, tab, tmp_path):
    crowdui.build(design(), clips, out=tmp_path)
    tab.goto((tmp_path / "preview.html").as_uri())
    assert set(map(play, tab.locator(".cui-card").all())) == PLAYED
    assert tab.locator("audio, video").evaluate_all("all => all.map(media => media.paused)") == [True, True, False]


@pytest.mark.parametrize("where", ["server", "hit"])
def test_an_item_with_two_films_and_a_sound_plays_each(where, clips, tab, tmp_path):
    film, sound = (f"data:{kind}/webm;base64,{b64encode((clips / name).read_bytes()).decode()}" for kind, name in CLIPS)
    film = str(clips / CLIPS[0][1]) if where == "server" else film
    items = pd.DataFrame({"task": ["x"], "before": film, "after": film, "commentary": sound})
    study = crowdui.Study.create(design(), items, fields={"before": "video", "after": "video", "commentary": "audio"})
    with placed(where, study, tmp_path) as place:
        tab.goto(place.address)
        expect(tab.locator(".cui-card .cui-part")).to_have_count(3)
        played = [play(part) for part in tab.locator(".cui-card .cui-part").all()]
    assert played == [("VIDEO", 64, False), ("VIDEO", 64, False), ("AUDIO", None, False)]
