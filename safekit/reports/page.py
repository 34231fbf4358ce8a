"""A plain HTML page that needs nothing from the web."""

from html import escape

INDEX = "index.html"

_STYLE = """
:root { color-scheme: light dark; }
body { max-width: 1100px; margin: 2em auto; padding: 0 1em; font: 15px/1.5 system-ui, sans-serif; }
h2 { border-bottom: 1px solid #8884; }
figcaption, .muted { opacity: 0.7; font-size: 13px; }
"""


def page(title: str, body: str, style: str = "") -> str:
    """`body` is markup, in which the caller has escaped all text."""
    return (
        f"<!doctype html><html lang='en'><meta charset='utf-8'><title>{escape(title)}</title>"
        f"<style>{_STYLE}{style}</style><h1>{escape(title)}</h1>{body}</html>\n"
    )
