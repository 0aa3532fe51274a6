"""What leaves sitewatch: messages along routes, and the git mirror."""
