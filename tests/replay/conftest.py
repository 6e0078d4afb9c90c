import pytest

from tests.browser import chromium


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker("browser")


@pytest.fixture(scope="module")
def browser(missing):
    with chromium(missing) as browser:
        yield browser


@pytest.fixture
def watch(browser, tmp_path):
    """Opens a replay, or a page with one inline. The test fails on any console message or further request."""
    contexts, complaints = [], []

    def open_viewer(source, *, size=(1280, 800), save=None, **options):
        path = tmp_path / f"{len(contexts)}.html"
        if isinstance(source, str):
            path.write_text(
                f'<meta charset="utf-8"><link rel="icon" href="data:,">{source}', encoding="utf-8"
            )
        else:
            source.save(path, **save or {})
        viewport = {"width": size[0], "height": size[1]}
        contexts.append(browser.new_context(viewport=viewport, **{"reduced_motion": "reduce"} | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(120_000)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.stack))
        page.on("request", lambda request: request.url == path.as_uri() or complaints.append(request.url))
        page.goto(path.as_uri())
        frame = page.frames[-1]
        frame.wait_for_selector("#viewer:not([hidden]), #status:text('could not')")
        assert not complaints
        return frame

    yield open_viewer
    for context in contexts:
        context.close()
    assert not complaints
