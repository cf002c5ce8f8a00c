"""Reading files as people save them, a block at a time.

`text_file` turns bytes into lines; `json_records`, `csv_records` and `records` turn lines into
records; `fields` picks the texts of a record; `sources` and `pairs` line several inputs up.
"""
