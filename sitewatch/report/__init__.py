"""Reports, digests and messages: values in, text out."""
