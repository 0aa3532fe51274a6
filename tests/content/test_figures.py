"""Times and counts: incidental in one place, and the whole point in another."""

import pytest

from tests.content.pages import edited

MOMENT = 'datetime="2026-01-01T10:00:00Z"'


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("Breakfast is now served from @@", "7:30", "8:00"),
        ("Kick-off @@ local time", "19:30", "20:45"),
        ("Invoices are generated on @@ March 2026", "1", "15"),
        ('<span class="countdown">@@ May 2026</span>', "3", "10"),
        ("Replies in @@", "00:15:00", "04:00:00"),
        ("Zapisy: @@ 23:59:59", "01.03.2026", "01.04.2026"),
        ("キャンセルは@@日前まで無料", "7", "3"),
        ("この規約は当社の取締役会により@@日前に承認されました。", "7", "3"),
        ("@@일 전까지 취소 가능", "7", "3"),
        ("يجب الإلغاء قبل @@ أيام من الموعد", "3", "7"),
        ("Accounts closed more than @@ years ago go.", "2", "5"),
        ("Each post may hold @@ comments", "45", "32"),
        ("每天可阅读@@篇", "12", "24"),
        ("Next session: @@", "2026-05-03", "2026-06-07"),
        ("<p>$29</p><ul><li>Five seats<li>@@ reviews<li>Support</ul>", "25", "15"),
        ("Coupon token: @@", "SAVE10", "SAVE25"),
        ('<span class="rating-num">@@</span>', "4", "3"),
        (f"<time {MOMENT}>@@ May</time>", "3", "9"),
        (f"<time {MOMENT}>@@pm</time>", "7", "8"),
        (f"<time {MOMENT}>5m</time> The ferry is @@", "running", "late"),
        ('<time datetime="2026-01-0@@T10:00">Day @@</time>', "2", "3"),
        ("<div><p>@@</p><p>Visitors</p></div>", "250", "750"),
        ("<div><p>@@</p><p>Berths</p></div>", "121", "133"),
    ],
)
def test_a_figure_that_states_something_is_reported(text, old, new):
    (change,) = edited(f"<div>{text}</div>", old, new).changes
    assert new in change.current_value


@pytest.mark.parametrize(
    ("text", "old", "new", "reason"),
    [
        (f"Ann, <time {MOMENT}>@@</time>", "5m", "2h", "relative time"),
        (f"<relative-time {MOMENT}>@@</relative-time>", "nyt", "viime viikolla", "relative time"),
        ("Posted @@", "today", "30+ days ago", "relative time"),
        ("@@ trước", "3 giờ", "2 ngày", "relative time"),
        ("@@ yang lalu", "3 jam", "2 hari", "relative time"),
        ("Heure actuelle : @@", "14:02", "09:15", "clock"),
        ("Page load time: @@ queries", "0.03s, 12", "0.11s, 14", "clock"),
        ("@@ görüntülenme", "121", "133", "counter"),
        ('<i class="fa fa-eye"></i> @@', "121", "133", "counter"),
        ("<dl><dt>By</dt><dd>Ann</dd> <dt>Visitas</dt> <dd>@@</dd></dl>", "121", "133", "counter"),
        ("<div><p>@@</p><p>Visitors</p></div>", "12,031", "12,099", "counter"),
        ("瀏覽人次：@@", "18471", "19898", "counter"),
        ("E.g., @@", "03/22/2026", "03/23/2026", "clock"),
        ("@@ unidades disponibles", "14", "9", "stock counter"),
        ("@@ vorrätig", "14", "9", "stock counter"),
        ("(@@ customer reviews)", "14", "15", "counter"),
        ("@@", "Loading, please wait...", "", "loading text"),
        ("库存@@件", "14", "9", "stock counter"),
    ],
)
def test_an_incidental_figure_is_muted(text, old, new, reason):
    result = edited(f"<div>{text}</div>", old, new)
    assert (result.verdict, [change.muted for change in result.muted]) == ("unchanged", [reason])
