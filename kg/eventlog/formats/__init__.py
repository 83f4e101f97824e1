"""One reader per format. Each divides a file into pieces that read into `Raw` tables of text."""
