"""What `doctor` says of a site's login."""

from sitewatch.doctor.diagnosis import Diagnosis, Stage
from sitewatch.login.keeper import Keeper


def add_login(found: Diagnosis, keeper: Keeper) -> None:
    """Adds the stage `login`, with its steps, and a picture of where it failed in a browser."""
    if keeper.attempt:
        found.login_steps = keeper.attempt.steps
    if problem := keeper.problem:
        found.stages.append(Stage("login", "failed", problem.message, problem.cause))
        picture = keeper.files.picture
        found.picture = str(picture) if picture.exists() else None
    elif witness := keeper.witness:
        proof = f"{witness.url} shows what it does not show to a visitor."
        found.stages.append(Stage("login", "ok", f"{_how(keeper)} {proof}"))
    else:
        doubt = "No page has yet shown anything that it does not show to a visitor."
        found.stages.append(Stage("login", "warning", f"{_how(keeper)} {doubt}"))


def _how(keeper: Keeper) -> str:
    attempt = keeper.attempt
    if attempt is None:
        return "The session that was kept is in use."
    places = ", ".join(
        name if control in ("", name) else f"{name} as {control}"
        for name, control in attempt.entered.items()
    )
    way = "through a browser" if attempt.in_browser else "without a browser"
    return f"Signed in {way}, with {places}." if places else f"Signed in {way}."
