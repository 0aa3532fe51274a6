import pytest

from tests.content.pages import version_of

OWN = "We have moved the yard to the north pier."
OTHER = "This sentence stands on every page of the site, whatever that page is about."
H1 = "<h1>A new yard</h1>"


@pytest.mark.parametrize(
    "body",
    [
        f"{H1}<p>Posted on: Wed 03 June 2026 by Ann Lee (Harbour), Bob Ray (Acme)</p><p>{OWN}</p>",
        f"{H1}<p>This entry was written by Ann on June 3, 2026.</p><p>{OWN}</p>",
        f"{H1}<p>Ann Lee · 4 minute read · Filed under Yards, News and Piers</p><p>{OWN}</p>",
        f"<p>{OTHER}</p>{H1}<p>{OWN}</p><p>{OWN * 3}</p>",
        f'{H1}<div role="note"><p>{OTHER}</p></div><p>{OWN}</p>',
        f"{H1}<aside><p>{OTHER}</p></aside><h2>Why</h2><p>{OWN}</p>",
        f'<meta name="description" content="{OWN}">{H1}<p>{OTHER}</p><p>{OWN}</p>',
    ],
)
def test_a_page_is_summed_up_by_its_own_first_paragraph(body):
    assert version_of(f"<main>{body}</main>").summary == OWN


@pytest.mark.parametrize(
    "body",
    [
        f"<article>{H1}<p>3 June 2026</p><p>We moved</p></article><div><p>{OTHER}</p></div>",
        f"{H1}<p>We moved</p><form><p>{OTHER}</p><textarea></textarea></form>",
        f"{H1}<p>We moved</p><article><h2><a href=/a>Older</a></h2><p>{OTHER}</p></article>",
    ],
)
def test_a_short_post_is_not_summed_up_by_what_follows_it(body):
    assert version_of(f"<main>{body}</main>").summary == "We moved"


def test_a_sentence_with_a_date_is_no_dateline():
    text = "From 3 June 2026 the yard is at the north pier, beside the ferry."
    assert version_of(f"<main>{H1}<p>{text}</p><p>{OWN}</p></main>").summary == text
