"""Opens a report in headless Chromium."""

from tests.browser import chromium


def check_in_browser(path, missing):
    """The page's text, after checking that it loads alone, without errors, and fits a phone and a laptop."""
    problems, requests = [], []
    with chromium(missing) as browser:
        page = browser.new_page()
        page.set_default_timeout(120_000)
        page.on("pageerror", problems.append)
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
        assert page.evaluate(
            "document.images.length && [...document.images].every(image => image.naturalWidth)"
        )
        for width in (375, 1366):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.locator("iframe").scroll_into_view_if_needed()
        page.frame_locator("iframe").locator("canvas").first.wait_for()
        text = page.inner_text("body")
    assert not problems
    assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [path.as_uri()]
    return text
