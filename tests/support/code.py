"""What students and staff send: attempts at the word-count exercise, and zips."""

import io
import zipfile

ALMOST = """\
def count_words(text):
    counts = {}
    for word in text.split():
        counts[word] = counts.get(word, 0) + 1
    return counts"""
SOLVED = ALMOST.replace("text.split", "text.lower().split")


def fenced(code):
    return f"```python\n{code}\n```"


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()
