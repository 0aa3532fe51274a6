from datetime import UTC, datetime


def test_the_demo_tells_its_edits_mutes_its_noise_and_leaves_a_working_folder(user):
    user.now = datetime.now(UTC)
    out = user.run("demo").out
    assert "Team plan price: $249 → $299" in out
    assert "5 changed, 1 new" in out and out.count("A second region") == 1
    events = user.events("--config", "sitewatch-demo")
    structure = ["page_missing", "page_moved", "page_new", "page_new"]
    assert sorted(event["kind"] for event in events) == ["added", *["changed"] * 4, *structure]
    assert user.events("--config", "sitewatch-demo", "--muted")


def test_it_overwrites_nothing(user):
    user.config.write_text("# mine")
    assert "not empty" in user.run("demo", ".", status=2).err
    assert user.config.read_text() == "# mine"
