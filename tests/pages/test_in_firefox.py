"""The core flow in Firefox, which Playwright cannot drive as Debian builds it. Mozilla's own Marionette can."""

import os
import shutil

import pytest
from page_studies import free_port, running, study_of
from worker_places import CHOSEN, placed

import crowdui

pytestmark = [pytest.mark.slow]
marionette = pytest.importorskip("marionette_driver")  # it needs a module that Python 3.13 dropped
By, Keys, Wait = marionette.By, marionette.keys.Keys, marionette.Wait


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Firefox: install firefox-esr")
    profile, port = tmp_path_factory.mktemp("firefox"), free_port()
    # It is offline but for loopback, so it calls none of Mozilla's services.
    settings = {"marionette.port": port, "network.dns.disabled": "true", "network.proxy.type": 0}
    (profile / "user.js").write_text("".join(f'user_pref("{name}", {value});\n' for name, value in settings.items()))
    command = [path, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with running(command, port, profile / "log", seconds=120, env=os.environ | {"HOME": str(profile)}):
        driver = marionette.marionette.Marionette("127.0.0.1", port=port)
        driver.start_session()
        yield driver
        driver.delete_session()


def value(firefox, script):
    return firefox.execute_script(f"return {script}", sandbox=None)


def settle(firefox):
    Wait(firefox, 60).until(lambda _: value(firefox, "!document.querySelector('form[aria-busy], .cui-fresh')"))


def press(firefox, *keys):
    for key in keys:
        settle(firefox)
        firefox.actions.sequence("key", "keyboard").send_keys(key).perform()
    settle(firefox)


def click(firefox, *selectors):
    for selector in selectors:
        firefox.find_element(By.CSS_SELECTOR, selector).click()
        settle(firefox)


def test_a_sitting_from_consent_to_code_with_a_slip_undone(firefox, tmp_path):
    study = study_of("threshold", list("ab"), items_per_worker=3, completion_code="C0DE")
    with crowdui.serve(study, db=tmp_path / "study.db", port=0) as server:
        firefox.navigate(server.url + "?PROLIFIC_PID=ann")
        click(firefox, ".cui-button", ".cui-button", *[".cui-choice", ".cui-button", ".cui-button"] * 2)
        press(firefox, Keys.TAB, Keys.ENTER)
        assert "You have two tries" in value(firefox, "document.body.innerText")
        click(firefox, ".cui-choice:nth-child(3)", ".cui-button")
        press(firefox, "2", Keys.BACK_SPACE, "1", "2", "1", Keys.ENTER)
        assert firefox.find_element(By.CSS_SELECTOR, ".cui-code").text == "C0DE"
    assert sorted(crowdui.read_answers(tmp_path / "study.db")["label"]) == ["over-80", "over-80", "upto-80"]


def test_a_hit_takes_typed_chances_and_keeps_them_through_scrolls_and_a_reload(firefox, tmp_path):
    with placed("hit", study_of("slider", list("abc"), gold_each=0), tmp_path) as place:
        firefox.navigate(place.address)
        value(firefox, "document.querySelector('.cui-card').scrollIntoView()")
        press(firefox, "80", Keys.ENTER, "100", Keys.PAGE_DOWN, Keys.ARROW_DOWN, Keys.HOME)
        assert value(firefox, CHOSEN) == ["80/12/8", "100/0/0", None]
        firefox.refresh()
        assert value(firefox, CHOSEN) == ["80/12/8", "100/0/0", None]
