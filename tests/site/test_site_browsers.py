"""The real primer in Firefox and in WebKit, the engine of Safari."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import WebDriverWait

from browser import missing
from visiting import NUMERIC, PRIMER


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or missing(f"No {names[0]} on PATH.")


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        yield driver


@contextmanager
def webkit():
    """WebKitGTK has no headless mode, so it gets a virtual screen."""
    path = program("WebKitWebDriver")
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1280x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            display = {"DISPLAY": f":{screen.stdout.readline().strip()}"}
            service = webdriver.WebKitGTKService(path, env=os.environ | display)
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
                yield driver
        finally:
            screen.terminate()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:setting remote_server_addr")  # Selenium's own WebKit code
@pytest.mark.parametrize("start", [firefox, webkit])
def test_maths_a_slider_an_exercise_and_search_work(start, served):
    card = f"#exercise-{NUMERIC.id}"
    with start() as driver:

        def find(selector):
            return driver.find_element(By.CSS_SELECTOR, selector)

        def text(selector):
            return find(selector).get_property("textContent")

        wait = WebDriverWait(driver, 30, poll_frequency=0.05)
        driver.get(served + PRIMER)
        assert find("article .equation .katex-html").size["height"] > 10
        assert not driver.find_elements(By.CSS_SELECTOR, ".math:not(:has(.katex)), .katex-error")

        before = text(".pk-explorer-readout"), find(".pk-explorer svg").get_property("innerHTML")
        slider = find(".pk-explorer input")
        slider.send_keys(Keys.LEFT if slider.get_property("valueAsNumber") else Keys.RIGHT)
        wait.until(lambda _: text(".pk-explorer-readout") != before[0])
        assert find(".pk-explorer svg").get_property("innerHTML") != before[1]

        typed = f"{NUMERIC.private.answer.value} {NUMERIC.public.unit}"
        find(f"{card} input").send_keys(typed, Keys.ENTER)
        wait.until(lambda _: text(f"{card} .pk-feedback") == "Correct.")
        driver.refresh()
        wait.until(lambda _: text(f"{card} .pk-feedback") == "Correct.")

        driver.get(f"{served}search.html?q=3.134")
        wait.until(lambda _: "3.134" in text("#search-results mark"))
