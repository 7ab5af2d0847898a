"""Reading and hiding destinations. Nothing here opens a connection."""

from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinesia.alerts.addresses import Address
from kinesia.errors import InvalidError

SCHEMES = st.sampled_from(["http", "https", "mqtt", "mqtts"])
TEXTS = st.text(st.characters(codec="utf-8"), max_size=20)


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("http://127.0.0.1:9000", "http://127.0.0.1:9000"),
        ("HTTPS://hooks.test/services/TOKEN", "https://hooks.test/***"),
        ("https://hooks.test/a@b/TOKEN", "https://hooks.test/***"),
        ("https://hooks.test?key=TOKEN", "https://hooks.test/***"),
        ("https://TOKEN@[::1]:8/", "https://***@[::1]:8/"),
        ("mqtt://ann:TO@KEN@broker.test/care/falls", "mqtt://***@broker.test/care/falls"),
    ],
)
def test_what_may_be_secret_is_hidden(given, shown):
    assert Address(given).shown() == shown


@pytest.mark.parametrize(
    "text",
    [
        "",
        "hooks.test/TOKEN",
        "file:///TOKEN",
        "ftp://hooks.test/TOKEN",
        "http:///TOKEN",
        "http://hooks.test:0/TOKEN",
        "http://hooks.test:70000/TOKEN",
        "http://hooks..test/TOKEN",
        "http://hooks.test/TOKEN\r\nHost: other",
        "mqtt://ann:12/TOKEN@broker.test",
        "mqtt://ann:TOKEN/@broker.test",
        "mqtt://ann:TOKEN#@broker.test",
        "mqtt://ann:TOKEN@broker.test/care/+",
        "mqtt://ann:TOKEN@broker.test/care/%23",
        "mqtt://ann:TOKEN@broker.test/care%00",
        "mqtt://ann:TOKEN@broker.test/$SYS",
    ],
)
def test_a_wrong_address_is_refused_unquoted(text):
    with pytest.raises(InvalidError) as refusal:
        Address(text)
    assert "TOKEN" not in refusal.value.detail
    assert refusal.value.__context__ is None


@given(SCHEMES, TEXTS, TEXTS)
def test_any_login_survives_being_shown_and_sent_back(scheme, user, password):
    login = (user, f"TOKEN{password}")
    address = Address(f"{scheme}://{':'.join(quote(part, '') for part in login)}@a.test/path")
    assert address.login == login
    assert "TOKEN" not in address.shown()
    assert Address(address.shown()).completed(address).url == address.url


@given(SCHEMES, st.text("@:/?#%[]. *1é\ud800", max_size=8), st.text("@:/?#%[]. *1", max_size=8))
def test_a_password_that_was_not_encoded_is_hidden_or_refused(scheme, before, after):
    try:
        told = Address(f"{scheme}://ann:{before}TOKEN{after}@a.test/path").shown()
    except InvalidError as error:
        told = error.detail
    assert "token" not in told.lower()


@pytest.mark.parametrize(
    "new",
    [
        "https://***@b.test/***",
        "http://***@a.test:443/x",
        "https://a.test:8/***",
        "https://bo:***@a.test",
    ],
)
def test_a_hidden_part_never_follows_to_another_server(new):
    with pytest.raises(InvalidError, match="whole address"):
        Address(new).completed(Address("https://ann:TOKEN@a.test/TOKEN"))
