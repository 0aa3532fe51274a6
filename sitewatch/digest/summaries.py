"""A model's summaries in a digest. They are only read here: language_model/ has them written."""

from msgspec.structs import replace

from sitewatch.config.model import Config
from sitewatch.digest.contents import Digest
from sitewatch.store import model_records
from sitewatch.store.database import Store
from sitewatch.wording.text import inert_url, one_line
from sitewatch.wording.verdicts import unanswered


def with_summaries(store: Store, config: Config, digest: Digest) -> Digest:
    """The digest with each site's stored summary, and the names of the sites that lack theirs."""
    if not config.model:
        return digest
    entries, found, lacking = digest.entries, [], []
    for site in config.sites:
        if events := model_records.sendable(store, site, entries):
            if summary := model_records.summary_of(store, site.name, events):
                found.append(summary)
            else:
                lacking.append(site.name)
    base = config.review_url and inert_url(config.review_url.rstrip("/"))
    cited = (id for summary in found for each in summary.sentences for id in each.event_ids)
    links = {id: f"{base}/events/{id}" for id in cited} if base else {}
    return replace(digest, summaries=found, unsummarized=lacking, event_links=links)


def model_gaps(digest: Digest) -> str:
    """What the model should have done for this digest and did not, in words. Mostly empty."""
    sites = one_line(", ".join(digest.unsummarized), 200)
    gaps = [sites and f"The model gave no summary of {sites}.", unanswered(digest.entries)]
    return " ".join(filter(None, gaps))
