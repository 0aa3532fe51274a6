"""Which form is filled, and what is sent."""

import pytest

from sitewatch.login.forms import Page

FIELDS = {"username": "watcher", "password": "secret"}
BOTH = '<input name="u"><input name="p" type="password">'
SEARCH = '<form action="/s"><input name="q"><button>Search</button></form>'
NEWSLETTER = '<form method="post"><input name="email"><button>Subscribe</button></form>'
REGISTER = """<form method="post" action="/users"><input name="username">
<input name="password" type="password"><button>Register</button></form>"""
CHANGE = (
    '<form method="post"><input type="password" name="a"><input type="password" name="b"></form>'
)


def form(controls, attributes='method="post"'):
    return f"<form {attributes}>{controls}</form>"


def login(more="", attributes='method="post"'):
    return form(BOTH + more, attributes)


def sent(html, fields=FIELDS):
    found = Page(html, "https://acme.example/login").form_for(fields)
    values = {control: fields[name] for name, control in found.entries(fields).items()}
    return "&".join(f"{name}={value}" for name, value in found.data(values))


@pytest.mark.parametrize(
    ("html", "body"),
    [
        (SEARCH + NEWSLETTER + REGISTER + CHANGE + login(), "u=watcher&p=secret"),
        (
            form('<input name="wpName"><input name="wpPassword" type="password">'),
            "wpName=watcher&wpPassword=secret",
        ),
        (login('<input type="hidden" name="t" value="+\\">'), "u=watcher&p=secret&t=+\\"),
        (
            login('<button name="no">Cancel</button><button name="do" value="1">Log in</button>'),
            "u=watcher&p=secret&do=1",
        ),
        (login('<input type="image" name="go">'), "u=watcher&p=secret&go.x=1&go.y=1"),
        (
            login('<input type="checkbox" name="a" checked><input type="checkbox" name="b">'),
            "u=watcher&p=secret&a=on",
        ),
        (
            login('<select name="s"><option>x<option selected>y</select><input name="d" disabled>'),
            "u=watcher&p=secret&s=y",
        ),
        (
            form('<input name="u"><input name="email" hidden><input name="p" type="password">'),
            "u=watcher&email=&p=secret",
        ),
        (
            form('<input name="login"><input name="firm"><input name="p" type="password">'),
            "login=watcher&firm=&p=secret",
        ),
        (
            '<form id=f></form><input form=f name="u"><input form="f" name="p" type="password">',
            "u=watcher&p=secret",
        ),
        (login("<button>Go</button>", 'action="/login?next=/search"'), "u=watcher&p=secret"),
        (login("<button>Go</button>", 'action="/research/subscribers"'), "u=watcher&p=secret"),
        (
            form(f'<input name="q"><button name="find">Go</button>{BOTH}<button name="ok">OK'),
            "q=&u=watcher&p=secret&ok=",
        ),
        (
            form(f'<button name="sso">Sign in with Google</button>{BOTH}<button name="ok">Next'),
            "u=watcher&p=secret&ok=",
        ),
        (
            login('<button name="ok">Next</button><button name="g">Log in as a guest</button>'),
            "u=watcher&p=secret&ok=",
        ),
        (
            form(f'<p hidden><input name="email"><input name="x" type="password"></p>{BOTH}'),
            "email=&x=&u=watcher&p=secret",
        ),
        (
            form('<input name="u"><p hidden><input name="p" type="password"></p>'),
            "u=watcher&p=secret",
        ),
        (form(f'<input type="hidden" name="password">{BOTH}'), "password=&u=watcher&p=secret"),
        (
            form('<input name="customer_code"><input name="p" type="password">'),
            "customer_code=watcher&p=secret",
        ),
    ],
)
def test_what_is_sent(html, body):
    assert sent(html) == body


def test_an_address_is_not_entered_in_the_footer_of_a_page_whose_scripts_build_the_form():
    footer = "<footer>" + form('<input name="email"><button>Go</button>') + "</footer>"
    assert Page(footer, "https://acme.example/login").form_for(FIELDS) is None


def test_the_forms_own_names_and_further_fields():
    html = login(
        '<input type="hidden" name="keep" value="0"><input type="checkbox" name="keep" value="1">'
        '<select name="realm"><option value="1">Guests<option value="2">Staff</select>'
    )
    fields = {"u": "watcher", "p": "secret", "keep": "true", "realm": "Staff"}
    assert sent(html, fields) == "u=watcher&p=secret&keep=0&keep=1&realm=2"


@pytest.mark.parametrize("html", [SEARCH, NEWSLETTER, REGISTER, CHANGE])
def test_no_other_form_is_filled(html):
    page = Page(html, "https://acme.example/")
    assert page.form_for(FIELDS) is None and not page.asks_to_sign_in


@pytest.mark.parametrize(
    ("html", "leans"),
    [
        (login('<input type="hidden" name="force">') + "<script>u.focus()</script>", False),
        (login('<input type="hidden" name="csrf">') + '<script src="a.js"></script>', True),
        (login('<input type="hidden" id="z">') + '<script>$("#z").val(1)</script>', True),
        (login() + '<script>f.addEventListener("submit", send)</script>', True),
        (login(attributes='method="post" onsubmit="hash()"'), True),
    ],
)
def test_whether_scripts_have_a_part(html, leans):
    page = Page(html, "https://acme.example/")
    assert page.form_for(FIELDS).leans_on(page.inline_scripts) is leans


@pytest.mark.parametrize(
    ("html", "has_one"),
    [
        (login('<div class="cf-turnstile"></div>'), True),
        (login('<img src="/captcha.png"><input name="word">'), True),
        (login('<img src="/c.png" alt="CAPTCHA"><input name="word">'), True),
        (login('<div id="captcha-box"></div>'), False),
        (login() + form('<input name="email"><div class="g-recaptcha"></div>'), False),
    ],
)
def test_only_the_forms_own_captcha_counts(html, has_one):
    page = Page(html, "https://acme.example/")
    assert page.has_captcha(page.form_for(FIELDS)) is has_one
