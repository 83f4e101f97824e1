"""Texts that differ only in their digits have one *outline*, in which each part lies where it does in them.

A pattern is matched once for each outline, and what it finds is then cut out of every text by position.
"""

import re

import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays

# Every form of time allows a 1 in each place. The two control characters are marks in shapes.
_ALIKE = bytes.maketrans(b"0123456789\x01\x02", b"1111111111  ")
_HASHES = ("x" * 8 + "-xxxx" * 3 + "-" + "x" * 12, "x" * 32, "x" * 16)


def outlines(texts: pa.Array) -> pa.DictionaryArray:
    """
    >>> outlines(pa.array(["job 17 done", "job 42 done"])).dictionary.to_pylist()
    ['job 11 done']
    """
    bounds = arrays.offsets(texts)
    content = arrays.content(texts).to_pybytes().translate(_ALIKE)
    buffers = [None, pa.py_buffer(bounds - bounds[0]), pa.py_buffer(content)]
    found = pa.Array.from_buffers(pa.string(), len(texts), buffers).dictionary_encode()
    for form in _HASHES:
        pattern = re.sub("x+", lambda run: f"[1a-f]{{{len(run[0])}}}", form)
        if pc.any(pc.match_substring_regex(found.dictionary, pattern)).as_py():
            alike = pc.replace_substring_regex(found.dictionary, rf"\b{pattern}\b", form.replace("x", "1"))
            found = arrays.encoded(alike).take(found.indices)
    return found
