# Scanning blocks of a text file.
