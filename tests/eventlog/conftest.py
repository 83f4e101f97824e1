import pytest


@pytest.fixture
def write(tmp_path):
    """Write a file, from text or bytes, and return its path."""

    def write(content, name="log.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
