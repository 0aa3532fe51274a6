"""A git repository with a readable text file for each page, robots.txt and sitemap."""
