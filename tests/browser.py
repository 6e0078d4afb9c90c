"""The system's Chromium, headless."""

import contextlib
import shutil


@contextlib.contextmanager
def chromium(missing):
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        missing("Playwright is not installed")
    program = (
        shutil.which("chromium") or shutil.which("chromium-browser") or missing("Chromium is not installed")
    )
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser
