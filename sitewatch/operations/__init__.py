"""What the commands, the web page and the Python API do. They share these, and add no logic."""
