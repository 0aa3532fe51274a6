"""What the review page alone does: a site's tree, and rules taught by clicking."""
