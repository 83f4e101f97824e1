"""Log files as programs write them: lines of text, each with a header and a message."""
