"""Webhooks, against a real receiver."""

import socket
from base64 import b64encode
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import update
from standardwebhooks import Webhook, WebhookVerificationError

from kinesia.alerts import webhooks
from kinesia.alerts.signing import make_secret
from kinesia.contracts.alerts import KEEP_FOR, RETRY_FOR
from kinesia.contracts.identities import IdentityChange
from kinesia.stores import deliveries
from kinesia.stores.alerts import DeliveryRow
from kinesia.stores.backups import BackupStore
from kinesia.stores.database import now
from tests.alerts.scene import endless_server, event, on_both_databases, person
from tools.receivers import WebhookReceiver
from tools.stack import wait_for


def set_all(scene, **values):
    with scene.store.database.write() as session:
        session.execute(update(DeliveryRow).values(**values))


def test_a_webhook_is_signed_and_carries_the_login(scene, deliver, receiver):
    rule = scene.rule(to=receiver.url.replace("//", "//ann:p%40ss@") + "?token=abc", name="Zoë's")
    deliver()
    scene.report(event("fall", score=0.9), person(1, "lying", "bed", identity=scene.enrol("Ann")))
    [hook] = receiver.wait()
    alert = Webhook(rule.secret).verify(hook.body, hook.headers)
    with pytest.raises(WebhookVerificationError):
        Webhook(make_secret()).verify(hook.body, hook.headers)
    assert alert["id"] == hook.headers["webhook-id"]
    assert (alert["type"], alert["rule"], alert["score"]) == ("fall", "Zoë's", 0.9)
    assert alert["message"] == "Ann: fall in bed on camera hall"
    assert hook.path == "/hook?token=abc"
    assert hook.headers["Authorization"] == "Basic " + b64encode(b"ann:p@ss").decode()
    assert scene.tried(rule).state == "delivered"


def test_it_is_retried_with_one_id_through_a_restart_and_an_emptied_redis(scene, deliver, receiver):
    rule, first, receiver.status = scene.rule(), deliver(), 503
    scene.report(event("fall"))
    assert scene.tried(rule).error == "The webhook answered 503."
    assert scene.store.health(rule.id) == (1, "The webhook answered 503.")
    first.stop()
    scene.redis.flushall()
    receiver.status = 200
    deliver()
    wait_for(lambda: scene.tried(rule).state == "delivered", "the retry", 60)
    assert len(receiver.received) == scene.tried(rule).attempts > 1
    assert len({hook.headers["webhook-id"] for hook in receiver.received}) == 1
    assert scene.store.health(rule.id) == (0, None)


@on_both_databases
def test_several_deliverers_send_each_alert_once(scene, deliver, receiver):
    rule = scene.rule()
    for _ in range(3):
        deliver()
    scene.report(*(event("fall", track=track) for track in range(30)))
    wait_for(lambda: scene.store.counts()["delivered"] == 30, "the deliveries", 60)
    assert sorted(hook.alert["track"] for hook in receiver.received) == list(range(30))
    assert {delivery.attempts for delivery in scene.deliveries(rule)} == {1}


@on_both_databases
def test_another_takes_over_from_a_deliverer_that_died(scene):
    rule = scene.rule()
    scene.report(event("fall"))
    lost = scene.store.claim(rule.id, retry=False)
    scene.change(rule, name="Changing a rule leaves the lease alone")
    assert scene.store.claim(rule.id, retry=True) is None
    set_all(scene, leased_until=now())
    again = scene.store.claim(rule.id, retry=True)
    assert again.alert.id == lost.alert.id
    scene.store.record(lost, "It woke up late.")
    assert scene.store.claim(rule.id, retry=True) is None
    assert scene.deliveries(rule)[0].error is None


def test_a_destination_that_hangs_delays_no_other(scene, deliver, receiver, monkeypatch):
    monkeypatch.setattr(webhooks, "ATTEMPT_SECONDS", 600)
    with WebhookReceiver() as hanging:
        hanging.answering.clear()
        for _ in range(3):
            scene.rule(to=hanging.url)
        scene.rule()
        deliver()
        scene.report(*(event("fall", track=track) for track in range(10)))
        assert len(receiver.wait(10)) == 10
        assert len(hanging.wait(12)) == 12


def test_no_redirect_is_followed(scene, deliver, receiver):
    with WebhookReceiver() as elsewhere:
        receiver.status, receiver.headers = 307, {"Location": elsewhere.url}
        rule = scene.rule()
        deliver()
        scene.report(event("fall"))
        assert "No redirect is followed" in scene.tried(rule).error
        assert elsewhere.received == []


@pytest.mark.parametrize(
    ("start", "error"),
    [
        (b"HTTP/1.1 200 OK\r\n\r\n", None),
        (b"HTTP/1.1 200 OK\r\nEndless: ", "did not answer within"),
        (b"token=abc is wrong\r\n\r\n", "no proper answer"),
    ],
    ids=["body", "header", "nonsense"],
)
def test_a_reply_that_never_ends_is_not_awaited(scene, deliver, monkeypatch, start, error):
    if error == "did not answer within":
        monkeypatch.setattr(webhooks, "ATTEMPT_SECONDS", 0.5)
    with endless_server(start, b"x") as port:
        rule = scene.rule(to=f"http://127.0.0.1:{port}/?token=abc")
        deliver()
        scene.report(event("fall"))
        delivery = scene.tried(rule)
    assert error in delivery.error if error else delivery.state == "delivered"
    assert "abc" not in (delivery.error or "")


def test_a_destination_that_is_down_is_told_without_its_secrets(scene, deliver, caplog):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        rule = scene.rule(to=f"http://ann:hunter2@127.0.0.1:{closed.getsockname()[1]}/hunter2")
        deliver()
        scene.report(event("fall"))
        assert "refused the connection" in scene.tried(rule).error
    assert "A delivery failed" in caplog.text
    assert "hunter2" not in str([vars(record) for record in caplog.records])


def test_https_needs_a_certificate_that_is_trusted(scene, deliver, certificate):
    with WebhookReceiver(certificate.server_context()) as secure:
        rule = scene.rule(to=secure.url)
        deliver()
        scene.report(event("fall"))
        assert "certificate is not trusted" in scene.tried(rule).error
        certificate.trust()
        assert secure.wait()[0].alert["type"] == "fall"


@on_both_databases
def test_a_name_is_looked_up_when_the_alert_is_sent(scene, deliver, receiver):
    rule, named = scene.rule(), scene.rule("identity")
    people = [scene.enrol(name) for name in ("Stays", "Withdraws", "Erased")]
    people.append(scene.enrol("Never agreed", on_map=False))
    for track, who in enumerate(people):
        told = event("identity", who, track, identity=who)
        scene.report(event("fall", track=track), told, person(track, identity=who))
    scene.identities.change(people[1], IdentityChange(on_map=False))
    scene.identities.erase(people[2], scene.redis)
    stored = str(scene.store.database.fetch("SELECT * FROM deliveries")).encode()
    stored += b"".join(file.read_bytes() for file in scene.settings.data_dir.glob("kinesia.db*"))
    assert [who.encode() in stored for who in people[::2]] == [True, False]
    deliver()
    wait_for(lambda: not scene.store.counts()["pending"], "the deliveries", 60)
    assert sorted(hook.alert["message"] for hook in receiver.received) == [
        "Stays: fall on camera hall",
        "Stays: recognised on camera hall",
        *["fall on camera hall"] * 3,
    ]
    assert [alert.person and alert.person.name for alert in scene.alerts(rule)] == [
        "Stays",
        *[None] * 3,
    ]
    assert len(scene.alerts(named)) == 1


@on_both_databases
def test_an_alert_is_given_up_when_too_old_and_later_pruned(scene):
    rule = scene.rule()
    scene.report(event("fall"))
    set_all(scene, created=now() - RETRY_FOR)
    assert scene.store.claim(rule.id, retry=False) is None
    scene.store.prune()
    [delivery] = scene.deliveries(rule)
    assert (delivery.state, delivery.next_attempt) == ("failed", None)
    set_all(scene, finished=now() - KEEP_FOR)
    scene.store.prune()
    assert scene.deliveries(rule) == []


@on_both_databases
def test_a_backlog_keeps_the_newest_alerts(scene, monkeypatch):
    monkeypatch.setattr(deliveries, "MAX_DELIVERIES", 3)
    rule = scene.rule()
    scene.report(*(event("fall", track=track) for track in range(8)))
    scene.store.prune()
    kept = [(one.alert.track, one.state) for one in scene.deliveries(rule)]
    assert kept == [(track, "failed" if track < 5 else "pending") for track in range(2, 8)]


@on_both_databases
def test_a_backup_carries_rules_and_pending_alerts_but_nobody_erased_since(
    scene, deliver, receiver, tmp_path
):
    rule, who, backups = scene.rule(), scene.enrol(), BackupStore(scene.settings)
    scene.report(event("fall"), person(identity=who))
    backups.save(tmp_path / "backup")
    scene.rules.delete(rule.id)
    scene.identities.erase(who, scene.redis)
    backups.restore(tmp_path / "backup", replace=True)
    assert scene.store.database.fetch("SELECT identity_id FROM deliveries") == [(None,)]
    deliver()
    [hook] = receiver.wait()
    assert Webhook(rule.secret).verify(hook.body, hook.headers)["message"] == "fall on camera hall"


@given(st.integers(1, 100_000), st.timedeltas(timedelta(0), RETRY_FOR))
def test_retries_are_never_rushed_and_never_far_apart(attempts, age):
    longest = 30 if age < timedelta(hours=1) else 300
    assert 0.8 <= deliveries.retry_delay(attempts, age).total_seconds() <= longest
