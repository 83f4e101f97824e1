"""Texts that differ only in their digits have one *outline*, in which each part lies where it does in them.

A pattern is matched once for each outline, and what it finds is then cut out of every text by position.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays

# Every form of time allows a 1 in each place. The two control characters are kept free to be marks.
_ONES = bytes.maketrans(b"0123456789\x01\x02", b"1111111111  ")
_HEXADECIMAL = r"\b[1a-f]{8}(?:-[1a-f]{4}){3}-[1a-f]{12}\b|(?:\b|1x|_)[1a-f]*(?:1[a-f]|[a-f]1)[1a-f]*\b"


def outlines(texts: pa.Array) -> pa.DictionaryArray:
    """
    >>> outlines(pa.array(["job 17 faded: 0c4e", "job 42 faded: 9ab7"])).dictionary.to_pylist()
    ['job 11 faded: 1111']
    """
    found = _with_content(texts, arrays.content(texts).to_pybytes().translate(_ONES)).dictionary_encode()
    marked = pc.replace_substring_regex(found.dictionary, _HEXADECIMAL, "\x01\\0\x01")
    codes = np.frombuffer(arrays.content(marked), np.uint8)
    if not (is_mark := codes == 1).any():
        return found
    is_digit = np.logical_xor.accumulate(is_mark) & (codes >= ord("a")) & (codes <= ord("f"))
    content = np.where(is_digit, np.uint8(ord("1")), codes)[~is_mark]
    return _with_content(found.dictionary, content.tobytes()).dictionary_encode().take(found.indices)


def _with_content(texts: pa.Array, content: bytes) -> pa.Array:
    bounds = arrays.offsets(texts)
    buffers = [None, pa.py_buffer(bounds - bounds[0]), pa.py_buffer(content)]
    return pa.Array.from_buffers(pa.string(), len(texts), buffers)
