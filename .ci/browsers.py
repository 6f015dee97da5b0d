"""The browsers that the pages are tried in: those that $BROWSERS names, or else both of Debian's."""

import os
import shutil

from playwright.sync_api import sync_playwright


def try_in_each(*checks):
    """Calls each check with a page. None may make a request, open a dialog, or log anything."""
    with sync_playwright() as playwright:
        for name in os.environ.get("BROWSERS", "chromium firefox-esr").split():
            program = shutil.which(name)
            assert program, f"{name} is not installed"
            if name == "chromium":
                browser = playwright.chromium.launch(executable_path=program)
            else:
                browser = playwright.firefox.launch(channel="moz-firefox", executable_path=program)
            page, surprises = browser.new_page(), []
            page.on("request", lambda request: request.url.startswith(("file:", "about:")) and request.is_navigation_request() or surprises.append(request.url))
            page.on("pageerror", lambda error: surprises.append(error))
            page.on("console", lambda message: surprises.append(message.text))
            page.on("dialog", lambda dialog: surprises.append(dialog.message))
            for check in checks:
                page.set_viewport_size({"width": 1280, "height": 900})
                check(page)
                assert not surprises, surprises
                print(f"ok in {name} {browser.version}:", check.__name__.replace("_", " "), flush=True)
            browser.close()


def is_chromium(page):
    return page.context.browser.browser_type.name == "chromium"


def unreadable(page):
    """Text that is smaller than 14 pixels, or that only scrolling sideways would show."""
    return page.evaluate("""() => {
      const [found, texts] = [[], document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT)];
      for (let text; (text = texts.nextNode());) {
        const [holder, range] = [text.parentElement, new Range()];
        if (!text.data.trim() || !holder.checkVisibility() || holder.closest("thead")) continue;
        range.selectNode(text);
        const isCut = range.getBoundingClientRect().right > document.documentElement.clientWidth + 1;
        if (isCut || parseFloat(getComputedStyle(holder).fontSize) < 14) found.push(text.data.slice(0, 60));
      }
      return found;
    }""")
