"""How a page looks: screenshots, what differs between two, and crops of that. Imports Pillow."""
