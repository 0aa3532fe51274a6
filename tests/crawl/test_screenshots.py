"""`screenshots = true`, from a real Chromium to the mail."""

from io import BytesIO

from PIL import Image

from sitewatch.content.appearance.screenshot import Screenshot
from tests.server import Reply, in_turn
from tests.sites import html, news

STYLE = '<link rel=stylesheet href="/site.css">'
LIVELY = """<img src="/hero.png" width=400 height=120 loading=lazy alt=Hero><p id=clock></p>
<p id=slide style="width:200px;height:40px"></p><div id=spinner>*</div>
<svg height=20><rect width=20 height=20><animate attributeName=x to=280 dur=9s /></rect></svg>
<marquee>Open on Sundays</marquee><progress></progress>
<script>
  let turn = 0;
  setInterval(() => clock.textContent = Date.now(), 100);
  setInterval(() => slide.style.background = `hsl(${turn++ * 70} 80% 50%)`, 100);
  spinner.animate({translate: ["0", "300px"]}, {duration: 700, iterations: Infinity});
</script>"""


def css(colour):
    return Reply(f"h1 {{ background: {colour} }}", type="text/css")


def png(colour):
    Image.new("RGB", (4, 4), colour).save(file := BytesIO(), "PNG")
    return Reply(file.getvalue(), type="image/png")


def screenshot(user, ref):
    return Screenshot.read(user.run("evidence", ref).bytes)


def colour_in(user, ref, area):
    x, y, width, height = area
    return screenshot(user, ref).pixels.getpixel((x + width // 2, y + height // 2))


def test_a_new_look_is_told_and_an_edit_has_its_pictures(user, server, mail):
    server["/"] = html("Home", LIVELY + "<p>Team: $249</p>", head=STYLE)
    server["/site.css"], server["/hero.png"] = css("#0000ff"), png("green")
    route = {"name": "desk", "to": [mail.url]}
    user.configure(server.url(), crawl=False, screenshots=True, tables={"route": [route]})
    user.check()
    server["/site.css"] = Reply(status=503)
    report = user.check("quick")
    assert news(report) == {} and "site.css could not be had" in str(report)

    # The page answers 304, and its hero is another at each request.
    server["/site.css"], server["/hero.png"] = css("#ff0000"), in_turn(png("pink"), png("green"))
    report = user.check("quick")
    [event], [page] = report["events"], report["changed"]
    assert (event["aspect"], page["aspects"]) == ("appearance", ["appearance"])
    [area] = event["areas"]
    assert colour_in(user, event["previous_screenshot_ref"], area) == (0, 0, 255)
    assert colour_in(user, event["screenshot_ref"], area) == (255, 0, 0)

    server["/"] = html("Home", "<h2>News</h2>" + LIVELY + "<p>Team: $299</p>", head=STYLE)
    server["/hero.png"] = png("pink")
    [edit] = [e for e in user.check("quick")["events"] if e["aspect"] != "text" or e["currency"]]
    assert edit["previous_screenshot_ref"] == event["screenshot_ref"] != edit["screenshot_ref"]
    assert edit["previous_areas"][0][1] < edit["areas"][0][1]
    assert "No longer reported" not in user.run("replay", "acme").out
    pictures = [part for part in mail.mails[-1].walk() if part.get_content_type() == "image/jpeg"]
    body = mail.mails[-1].get_body(["html"]).get_content()
    assert pictures and all(f"cid:{part['Content-ID'][1:-1]}" in body for part in pictures)


def test_steps_are_played_and_their_secrets_are_not_in_the_picture(user, server):
    form = """<p id=echo></p>
    <input id=zip oninput='echo.textContent = `For ${value}`; value = [...value].join("-")'>"""
    server["/"] = html("Home", form + "<p id=mine>Balance</p><h2>Tip</h2><p>Figs</p>")
    user.env["ZIP"] = "4711"
    steps = [{"fill": "#zip", "value": "${ZIP}"}]
    ignore = ["#mine", 'h2:lexbor-contains("Tip") + p /* at most 1 */']
    user.configure(server.url(), crawl=False, screenshots=True, steps=steps, ignore=ignore)
    user.check()
    [version] = user.json("history", server.url())["versions"]
    taken = screenshot(user, version["attachments"]["screenshot"][0]["digest"])
    shown = [box.text for box in taken.layout.root.walk()]
    assert {"${ZIP}", "For${ZIP}"} <= set(shown) and not {"Balance", "Figs"} & set(shown)


def test_without_a_browser_the_run_says_so_once_and_checks_the_text(user, server):
    server["/"], server["/a"] = html("Home", links=["/a"]), html("A", "<p>$249</p>")
    user.configure(server.url())
    user.check()
    server["/a"] = html("A", "<p>$299</p>")
    user.configure(server.url(), screenshots=True, tables={"browser": "no-such-browser"})
    done = user.run("check")
    assert (done.out + done.err).count("no-such-browser") == 1
    [event] = user.events()
    assert (event["current_value"], event["screenshot_ref"]) == ("$299", None)
    user.configure(server.url())
    assert "no-such-browser" not in str(user.check())
