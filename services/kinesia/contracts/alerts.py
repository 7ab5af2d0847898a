"""Alerts: rules that pick cameras' events, and the messages that they send."""

from datetime import timedelta
from typing import Annotated, Literal

from msgspec import Meta, Struct

from kinesia.contracts.common import Time
from kinesia.contracts.faces import NamedIdentity
from kinesia.contracts.streams import EventType

MAX_RULES = 100
# How many of a rule's alerts may wait to be delivered, and how many finished ones are kept.
MAX_DELIVERIES = 1000
RETRY_FOR = timedelta(days=1)
KEEP_FOR = timedelta(days=7)
ATTEMPT_SECONDS = 10

# The label of such an event is its zone.
ZONE_EVENTS = ("enter", "leave", "dwell")

_Text = Annotated[
    str,
    Meta(
        pattern=r"^[^\x00-\x1f\x7f-\x9f]+$(?!\n)", max_length=200, description="Text on one line."
    ),
]
_Address = Annotated[
    str,
    Meta(
        max_length=2000,
        description="A webhook's `http` or `https` URL, or `mqtt://user:password@host/topic` "
        "(or `mqtts`).",
    ),
]
_Cooldown = Annotated[
    float,
    Meta(
        ge=0,
        le=86_400,
        description="The seconds before the same camera, person and label may alert again.",
    ),
]
_Discovery = Annotated[bool, Meta(description="Over MQTT, announce the rule to Home Assistant.")]
_Secret = Annotated[
    str,
    Meta(
        pattern=r"^whsec_[A-Za-z0-9+/]{32,86}={0,2}$(?!\n)",
        description="Signs the webhooks: `whsec_`, and 24 to 64 random bytes in base64.",
    ),
]

DeliveryState = Literal["pending", "delivered", "failed"]


class AlertCondition(Struct, kw_only=True, forbid_unknown_fields=True):
    """Which events raise an alert. A field that is null picks any.

    With a `duration` in seconds, the alert is raised once a posture, a stay in a zone or a camera's
    silence has lasted that long. The `label` of an `identity` is the identity's id.
    """

    type: EventType
    label: _Text | None = None
    camera: _Text | None = None
    zone: _Text | None = None
    duration: Annotated[float, Meta(ge=0, le=86_400)] = 0


class NewRule(Struct, kw_only=True, forbid_unknown_fields=True):
    """Without a `name`, a rule is named after its condition. Without a `secret`, one is made."""

    name: _Text | None = None
    when: AlertCondition
    to: _Address
    cooldown: _Cooldown = 60
    discovery: _Discovery = True
    secret: _Secret | None = None


class RuleChange(Struct, kw_only=True, forbid_unknown_fields=True):
    """What is left out stays as it is, and so does a part of `to` that is still `***`."""

    name: _Text | None = None
    when: AlertCondition | None = None
    to: _Address | None = None
    cooldown: _Cooldown | None = None
    discovery: _Discovery | None = None
    secret: _Secret | None = None


class Alert(Struct, kw_only=True):
    """What a destination receives. `id` is the same in every attempt.

    `type` is the event's, or `test`. `timestamp` is when it happened, or when it had lasted for
    `duration`. `person` is set only for someone who agrees to be named on the map.
    """

    id: str
    type: str
    timestamp: Time
    message: str
    rule: str
    rule_id: str
    camera: str | None = None
    zone: str | None = None
    label: str | None = None
    duration: float = 0
    track: int | None = None
    score: float | None = None
    person: NamedIdentity | None = None


class Delivery(Struct, kw_only=True):
    """An alert, and how sending it went. `error` is the last attempt's."""

    alert: Alert
    state: DeliveryState
    attempts: int
    error: str | None
    next_attempt: Time | None
    finished: Time | None


class Rule(Struct, kw_only=True):
    """In `to`, `***` stands for what may be secret: the login, and a webhook's path and query.

    `pending` counts the alerts that are not delivered yet. `problem` says why the rule can no
    longer match, or why its last alert did not arrive.
    """

    id: str
    name: str
    when: AlertCondition
    to: str
    cooldown: float
    discovery: bool
    created: Time
    pending: int
    problem: str | None


class CreatedRule(Rule, kw_only=True):
    """A new rule. Its `secret` signs its webhooks, and is not shown again."""

    secret: str
