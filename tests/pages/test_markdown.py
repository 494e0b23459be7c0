"""Markdown in items and guidelines."""

from html import unescape
from html.parser import HTMLParser
from textwrap import indent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from page_studies import write_image

from crowdui import CrowdUIError, CrowdUIWarning
from crowdui.pages.markdown import guideline_pictures, guidelines_html, item_html
from crowdui.study.guidelines import Guidelines

INERT = {"p", "br", "hr", "em", "strong", "s", "code", "pre", "blockquote", "ul", "ol", "li"}
INERT |= {"table", "thead", "tbody", "tr", "th", "td"}
PIECES = [
    *("<script>", "<img src=x onerror=y>", "![a](http://h/p.png)", "[a](http://h)", "[a](javascript:x)", "<http://h>"),
    *("[![a](b)](c)", "![[a](b)](c)", "[r]", "![r]", "[r]: http://h", "```", '``` x" y="', "# ", "> ", "- ", "3. "),
    *("$", "$$", r"\(", r"\)", r"\[", r"\]"),
    *("|a|b|\n|:-:|--:|\n", "**", "`", "&lt;", "${x}", "😀", "\n", "\n\n", "    ", '"', "\\"),
]


def elements(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_an_items_markdown_holds_nothing_that_runs_or_loads(text):
    html = item_html(text)
    for tag, attributes in elements(html):
        assert tag in INERT and attributes.keys() <= {"class", "start"}
        assert attributes.get("class", "cui-").startswith("cui-")
    assert "$" not in html


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**a** <b>", "<p><strong>a</strong> &lt;b&gt;</p>"),
        ("[docs](https://h/é)", "<p>docs (https://h/é)</p>"),
        ("![a cat](https://h/c.png)", "<p>![a cat](https://h/c.png)</p>"),
        ("[1]: https://h/source", "<p>[1]: https://h/source</p>"),
        ("one\ntwo", "<p>one<br>\ntwo</p>"),
        ("# Plan", '<p class="cui-heading">Plan</p>'),
    ],
)
def test_a_worker_still_reads_all_that_an_item_says(text, html):
    assert item_html(text) == html


def test_guidelines_show_local_and_remote_pictures_and_open_links_in_a_new_tab(tmp_path):
    file = write_image(tmp_path / "good ones" / "é.png")
    text = "## Rules\n\n![a](<good ones/é.png>) ![b](https://h/b.png) [more](https://h) <i>\n\n#### Small"
    guidelines = Guidelines(tmp_path / "guide.md", text)
    assert guideline_pictures(guidelines) == [file]
    found = elements(guidelines_html(guidelines, lambda path: f"at/{path.name}"))
    assert [tag for tag, _ in found] == ["h3", "p", "img", "img", "a", "h4"]
    assert [found[2][1]["src"], found[3][1]["src"], found[4][1]["target"]] == ["at/é.png", "https://h/b.png", "_blank"]


@pytest.mark.parametrize(("source", "words"), [("gone.png", "cannot find"), ("study.toml", "is no picture")])
def test_a_picture_that_cannot_be_shown_is_refused(tmp_path, source, words):
    (tmp_path / "study.toml").touch()
    with pytest.raises(CrowdUIError, match=f"guide.md.*{words}"):
        guideline_pictures(Guidelines(tmp_path / "guide.md", f"![x]({source})"))


@pytest.mark.parametrize("text", ['<img src="a.png">', "![x](my file.png)"])
def test_a_picture_that_would_show_as_text_draws_a_warning(tmp_path, text):
    with pytest.warns(CrowdUIWarning, match="see as text"):
        guidelines_html(Guidelines(tmp_path / "guide.md", text), str)


@pytest.mark.parametrize(
    "tex",
    [
        r"\( a*b*c \)",
        r"\[ \{x\} \\[2pt] y \]",
        r"$a*b*c$",
        r"$\{1\} \, \%$",
        r"$$ _a_ \\ b $$",
        "$$\nx \\\\\n- y\n=\n+ z\n$$",
        "\\[ x\n- y \\]",
    ],
)
@pytest.mark.parametrize("before", ["", "So:\n", "1. So:\n\n"])
def test_maths_is_shown_as_it_was_typed(before, tex):
    html = item_html(before + indent(tex, "   " if before.startswith("1.") else "") + "\n\n**Done**")
    assert tex in unescape(html) and "<strong>Done</strong>" in html


@pytest.mark.parametrize(
    "text", ["$5 or **more**, $10", "From $5 to **$9**", "5$ or **more**, 9$", "$x `a$` **b**", "$$\n\n**a**\n\n$$"]
)
def test_prices_and_stray_dollars_are_not_maths(text):
    assert "<strong>" in item_html(text)
