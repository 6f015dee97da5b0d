#!/usr/bin/env python3
"""Checks the pages of a PDF as Poppler reads them.

No word may leave the margins or lie over another. Every page has the paper's size and the marking at its head and foot.
The first page holds all that is meant for it, and the body stays under 25 pages.

Usage: report_check.py PDF PAPER MARKING
"""

import html
import re
import subprocess
import sys

PAPERS = {"a4": (595, 842), "letter": (612, 792)}
# In points: the narrowest margins, which are those of the matrix and the marking.
SIDE, EDGE = 32, 12
LONGEST_BODY = 24


def pages(path):
    boxes = subprocess.run(["pdftotext", "-bbox", path, "-"], check=True, capture_output=True, text=True).stdout
    for width, height, inside in re.findall(r'<page width="(.*?)" height="(.*?)">(.*?)</page>', boxes, re.S):
        found = re.findall(r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</word>', inside, re.S)
        words = [(*map(float, word[:4]), re.sub("[\u200b\u2067\u2069]", "", html.unescape(word[4]))) for word in found]
        yield float(width), float(height), [word for word in words if word[4]]


def overlaps(words):
    # Poppler gives each combining mark of a fixed-width font a width, which it does not take on the page.
    words = [word for word in words if "\u0301" not in word[4]]
    words = sorted(words, key=lambda word: word[1] + word[3])
    for position, one in enumerate(words):
        for other in words[position + 1 :]:
            if (other[1] + other[3]) - (one[1] + one[3]) > (one[3] - one[1]) * 0.8:
                break
            if min(one[2], other[2]) - max(one[0], other[0]) > 4:
                yield one[4], other[4]


def faults(path, paper, marking):
    texts = []
    for number, (width, height, words) in enumerate(pages(path), 1):
        texts.append("".join(word[4] for word in words))
        if tuple(sorted((round(width), round(height)))) != PAPERS[paper]:
            yield f"page {number} is not {paper}"
        for left, top, right, bottom, text in words:
            if left < SIDE or right > width - SIDE or top < EDGE or bottom > height - EDGE:
                yield f"page {number}: {text[:40]!r} leaves the margins"
        yield from (f"page {number}: {one[:40]!r} lies over {other[:40]!r}" for one, other in overlaps(words))
        for place, band in ("head", lambda word: word[3] < 48), ("foot", lambda word: word[1] > height - 42):
            if marking.replace(" ", "") not in "".join(word[4] for word in words if band(word)):
                yield f"page {number} has no marking at its {place}"
    if "CertificateSHA-256" not in texts[0]:
        yield "the first page runs over"
    appendices = [number for number, text in enumerate(texts) if "AppendixA.Control" in text and number > 1]
    body = appendices[0] if appendices else len(texts)
    if body > LONGEST_BODY:
        yield f"the body has {body} pages"
    print(f"{path}: {len(texts)} pages, {body} in the body")


if __name__ == "__main__":
    sys.exit("\n".join(list(faults(*sys.argv[1:]))[:40]) or None)
