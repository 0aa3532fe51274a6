"""A git repository with a readable text file for each page, robots.txt and sitemap.

A run calls mirroring.py. update.py then commits each site's backlog.py, as files.py words it.
"""
