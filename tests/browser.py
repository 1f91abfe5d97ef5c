"""Pages in headless Chromium."""

import contextlib

MARKUP = "<img src=x onerror=window.ran=1></script><b>\"'&amp; {{ 7 }}"


@contextlib.contextmanager
def opened(browser, path, width=1200):
    """The page must ask for no other file, raise no error, and run none of `MARKUP`."""
    faults = []
    with browser.new_page(viewport={"width": width, "height": 900}) as page:
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.goto(path.as_uri())
        yield page
        assert page.evaluate("[window.ran, document.querySelectorAll('b, img[src=x]').length]") == [None, 0]
    assert faults == []
