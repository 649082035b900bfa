"""Reading an AppTest's page."""

import html
import re


def labelled(widgets, label):
    return next(widget for widget in widgets if unescaped(widget.label).startswith(label))


def unescaped(markdown):
    return re.sub(r"\\(.)", r"\1", markdown)


def words(app):
    """The page's text, without its markup."""
    assert not app.exception
    kinds = ("markdown", "caption", "info", "warning", "error", "success")
    texts = [unescaped(element.value) for kind in kinds for element in app.get(kind)]
    texts += [
        re.sub("<[^>]*>", " ", element.proto.body)
        for element in app.get("html")
        if "<style>" not in element.proto.body
    ]
    return " ".join(html.unescape(" ".join(texts)).split())


def ask(app):
    return after_jobs(app.button(key="ask").click().run())


def after_jobs(app):
    """The page's text, once the work that it started has ended."""
    assert all(job.wait(60) for job in app.session_state["held_jobs"])
    return words(app.run())


def paste(app, text):
    app.text_area(key="pasted").set_value(text)
    return labelled(app.button, "Read this text").click().run()
