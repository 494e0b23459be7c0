"""A worker who uses the served forms over plain HTTP."""

import html
import re
from urllib.parse import urlencode

import httpx2

from crowdui.pages.page import Page

HTTP = httpx2.HTTPTransport(verify=False)  # shared, as making one is slow; the tests use no TLS


def get(url, **options):
    return httpx2.Client(transport=HTTP, timeout=60).get(url, **options)


class Worker:
    """`step` names the form on her page, and `shown` is the text of the item."""

    def __init__(self, url, name=None, **query):
        self.link = f"{url}?{urlencode({'PROLIFIC_PID': name} | query)}" if name else url
        self.browser = httpx2.Client(transport=HTTP, timeout=60)
        self.replies = []
        self.reload()

    def reload(self):
        return self._read(self.browser.get(self.link))

    def send(self, **fields):
        return self._read(self.browser.post(self.link, data=self.form | fields))

    def _read(self, reply):
        self.replies.append(reply)
        self.status, self.page = reply.status_code, reply.text
        self.form = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', self.page))
        self.step = self.form.get("step", "")
        self.choices = [html.unescape(value) for value in re.findall(r'name="answer" value="([^"]*)"', self.page)]
        self.shown = self.find(r'class="cui-text"[^>]*>([^<]*)')
        self.code = self.find(r'class="cui-code">([^<]*)')
        return self

    def find(self, pattern):
        found = re.search(pattern, self.page)
        return found and html.unescape(found[1])

    def practise(self):
        while self.step.startswith(("consent", "instructions", "practice", "feedback")):
            self.send(agree="yes", answer=self.choices[0] if self.choices else "")
        return self

    def start(self, study=None):
        """Go as far as the first item. Without a study, the check's right answer must be the top pay, or 80%."""
        if self.practise().step.startswith("check") and study:
            self.send(answer=Page.of(study, "main").explanation.check.answer)
        elif self.step.startswith("check"):
            options = re.findall(r'name="answer" value="\d"><span><b>([^<]*)', self.page)
            self.send(answer=next(options.index(right) for right in ("8¢", "8p", "20¢", "80%") if right in options))
        return self

    def finish(self, choose=None):
        """Answer every item, with `choose(its text)` or the first choice. Gives {text: answer}."""
        self.start()
        given = {}
        while self.step == "item":
            assert self.shown not in given
            given[self.shown] = choose(self.shown) if choose else self.choices[0]
            assert self.send(answer=given[self.shown]).status == 200
        return given
