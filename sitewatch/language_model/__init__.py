"""The optional language model. Nothing here is imported without `[model]`.

client.py makes the calls, material.py words what is sent, and answers.py checks what comes back.
verdicts.py asks which events fit a site's `focus`, and summaries.py for the digest's summaries.
"""
