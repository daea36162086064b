import shutil

import pytest
from django.conf import settings
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.browser.annotating.editor import COUGH, LOCATE_WORDS, MEASLES, saved
from tests.builders import make_passages
from tests.sites import free_port

TEXT = "🩺 A  cafe\u0301\r\nsaw \u200fmeasles, and then a cough."


@pytest.fixture
def firefox(tmp_path):
    executable = shutil.which("firefox-esr") or shutil.which("firefox")
    if not executable:
        pytest.skip("Firefox is not installed")
    log = str(tmp_path / "gecko.log")
    driver = Marionette(bin=executable, headless=True, port=free_port(), gecko_log=log, workspace=str(tmp_path))
    try:
        driver.start_session()
        yield driver
    finally:
        driver.cleanup()


def test_selection_and_saving_work_in_firefox(firefox, live_server, transactional_db, client, corpus, expert):
    def until(script):
        Wait(firefox, timeout=30).until(lambda _: firefox.execute_script(f"return {script}"), message=script)

    def press(*keys):
        keyboard = firefox.actions.sequence("key", "keyboard")
        keyboard.send_keys("".join(keys)).perform()

    passage = make_passages(corpus, TEXT)[0]
    client.force_login(expert)
    firefox.set_window_rect(width=1366, height=768)
    firefox.navigate(f"{live_server.url}/sign-in/")
    firefox.add_cookie({"name": settings.SESSION_COOKIE_NAME, "value": client.session.session_key})
    firefox.navigate(live_server.url + passage.get_absolute_url())
    until("document.activeElement.id === 'passage'")
    start, end = firefox.execute_script(f"return ({LOCATE_WORDS})(arguments[0])", ["measles,"])
    mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
    mouse.pointer_move(*map(round, start)).pointer_down().pointer_move(*map(round, end), duration=50)
    mouse.pointer_up().perform()
    press(Keys.ENTER)
    until("document.activeElement.matches('.annotation')")
    press("h", *[Keys.ARROW_RIGHT] * 4, Keys.ENTER, Keys.ENTER)
    until("document.querySelectorAll('.annotation').length === 2")
    press("m", "dry")
    until("document.getElementById('saving').textContent === 'All saved'")
    assert saved("start", "concept", "flag", "comment") == [
        (TEXT.index("measles"), MEASLES, "historical", ""),
        (TEXT.index("cough"), COUGH, "none", "dry"),
    ]
    assert firefox.find_element(By.ID, "passage").get_property("textContent") == TEXT
