"""Use cases of the proxy: give a front end's request its person's memory, and keep the turn."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar
from uuid import uuid4

from laoyou.app import history
from laoyou.app.chat import CLOCK_SKEW, LAST_WORDS_TOKENS, Chat, Turn
from laoyou.app.contexts import Contexts
from laoyou.app.devices import Devices
from laoyou.app.rooms import Rooms
from laoyou.domain.errors import Conflict, ModelFailed, Unavailable
from laoyou.domain.limits import check_label
from laoyou.domain.messages import Message, NewMessage
from laoyou.domain.people import DEFAULT_AVATAR, Bond, Device, User
from laoyou.history import front_ends, requests, resending, working
from laoyou.history.log import CONVERSATION_GAP
from laoyou.history.requests import Asking, Item
from laoyou.history.tenures import Tenure, Tenures
from laoyou.language.script import essence, language_of
from laoyou.memory import dialogue, recalled, wishes
from laoyou.memory.block import Block
from laoyou.memory.prompts import phrase
from laoyou.memory.recalled import Recalled
from laoyou.memory.transcript import language_spoken
from laoyou.store import memories, messages, users

if TYPE_CHECKING:
    from laoyou.llm.relay import Relay

T = TypeVar("T")
OUR_MODEL = "laoyou"
RECALL_SECONDS = 1.5
"""Some front ends give up after five. An index or a model that is still loading is done without."""
log = logging.getLogger(__name__)


@dataclass(slots=True)
class Exchange:
    """One request. Send `request` on, calling `keep` meanwhile, and `finish` when the answer ends."""

    request: dict[str, Any]
    sent: Sequence[Item]
    """Its messages, less anyone else's, and before memory joins them."""
    asked: Asking
    at: datetime
    user_id: str | None = None
    """None for a guest, and where nothing is to be kept."""
    avatar_id: str = DEFAULT_AVATAR
    source: str = "relay"
    """How its messages' ids begin. One client's retry replaces no turn of another's."""
    tenure: Tenure | None = None
    is_still_there: Callable[[], bool] = lambda: True
    found: Recalled = field(default_factory=Recalled)
    forgettings: int | None = None
    turn: Turn | None = None
    forgot: bool | None = None


def _regardless(work: Callable[[], T], what: str) -> T | None:
    """The person is answered whatever happens to their memory."""
    try:
        return work()
    except Exception as error:  # noqa: BLE001
        log.warning("%s failed (%s), and the request went on without it.", what, type(error).__name__)
        return None


class Proxy:
    def __init__(self, rooms: Rooms, contexts: Contexts, chat: Chat, devices: Devices) -> None:
        self._rooms, self._contexts, self._chat, self._devices = rooms, contexts, chat, devices
        self._tenures = Tenures(rooms.db)
        self._recalling = ThreadPoolExecutor(4, "laoyou-proxy")

    @property
    def relay(self) -> "Relay":
        if self._rooms.relay is None:
            raise Unavailable("No language model is connected. Set LAOYOU_LLM_URL and LAOYOU_LLM_MODEL.")
        return self._rooms.relay

    def prepare(
        self,
        request: Any,
        user_id: str | None = None,
        avatar_id: str = DEFAULT_AVATAR,
        device: Device | None = None,
        *,
        recalls: bool = True,
        keeps: bool = True,
    ) -> Exchange:
        """At a device, the person is whoever is there. With no person, it is a guest's."""
        _, sent = self.relay, requests.items_of(request)
        passed = {name: value for name, value in request.items() if name != "user"}
        if passed.get("model") in (None, "", OUR_MODEL):
            passed["model"] = self._rooms.settings.llm_model
        exchange = Exchange(passed, sent, requests.asking(sent), self._rooms.clock(), avatar_id=avatar_id)
        if front_ends.is_chore(requests.text_of(sent[0])) and len(requests.in_turns(sent)) <= 2:
            return exchange
        if device:
            user_id = self._at_device(exchange, device)
        if user_id is None or not recalls:
            return exchange
        check_label("user", user_id), check_label("avatar_id", exchange.avatar_id)
        exchange.user_id = user_id if keeps else None
        if wishes.find(exchange.asked.words):  # it is granted before anything is recalled
            self.keep(exchange)
        _regardless(lambda: self._remind(exchange, user_id), "Recall")
        return exchange

    def _at_device(self, exchange: Exchange, device: Device) -> str | None:
        rooms, device_id = self._rooms, device.device_id
        try:
            user = self._devices.person(device)
        except Conflict:
            user = None
        # A household's speaker box may know that it is not its owner talking.
        speaker = requests.speaker_in(exchange.sent)
        if user and device.owner_id and speaker is not None and not _is_called(user, speaker):
            user = None
        who = str(user.pk) if user else f"guest {rooms.presence.visit(device_id)} {speaker and hash(speaker)}"
        exchange.tenure = self._tenures.of(device_id, who)
        if self._tenures.is_shared(device_id, who):
            newcomer = {"role": "user", "content": phrase("sat_down", rooms.settings.language)}
            own = exchange.sent = exchange.request["messages"] = exchange.tenure.own(exchange.sent, newcomer)
            exchange.asked = requests.asking([item for item in own if item is not newcomer])
        exchange.avatar_id, exchange.source = device.avatar_id, f"relay-{device_id[:8]}"
        if user:
            exchange.is_still_there = lambda: self._devices.is_still_at(device, user.user_id)
        return user.user_id if user else None

    def _remind(self, exchange: Exchange, user_id: str) -> None:
        rooms, asked = self._rooms, exchange.asked
        with rooms.db.read() as tx:
            user = users.find(tx, user_id)
            if user is None:
                return
            bond, exchange.forgettings = Bond(user.pk, exchange.avatar_id), users.forgettings(tx, user.pk)
            tail = messages.tail(tx, bond, resending.TAIL, exchange.at + CLOCK_SKEW)
            struck = messages.struck(tx, bond, resending.TAIL) if exchange.forgettings else []
        items = resending.without_forgotten(exchange.request["messages"], [*struck, *tail])
        exchange.request["messages"] = items
        language = language_of([asked.words], language_spoken(tail, rooms.settings.language))
        compared = resending.Comparison(asked, tail, exchange.at)
        in_view, own = compared.in_view(), _own(exchange, compared)
        recent: list[Message] = []
        if not in_view:  # it keeps no history, or this person has only now sat down
            lately = [m for m in tail if m.text and m not in own and exchange.at - m.at <= CONVERSATION_GAP]
            recent = working.latest(lately, LAST_WORDS_TOKENS)
        standing = self._contexts.block(user_id, bond.avatar_id)
        if exchange.forgot is not None:
            exchange.found = Recalled(phrase("forgotten" if exchange.forgot else "not_forgotten", language))
        elif asked.words:
            without = [message.pk for message in (*in_view, *own, *recent)]
            exchange.found = (
                _regardless(lambda: self._recall(bond, asked, standing, without), "Recall") or Recalled()
            )
        scene = dialogue.Scene(user.name, language, exchange.at, standing.text, recent)
        more = "\n".join(filter(None, [exchange.found.text, dialogue.last_words(scene, "just_before")]))
        exchange.request["messages"] = requests.with_memory(
            items, dialogue.briefing(scene) if standing.text or user.name or more else "", more
        )

    def _recall(self, bond: Bond, asked: Asking, standing: Block, without: Sequence[int]) -> Recalled:
        search = self._recalling.submit(self._contexts.bring_to_mind, bond, asked.words, standing, without)
        try:
            return recalled.render(search.result(RECALL_SECONDS), standing, self._rooms.settings.block_tokens)
        finally:
            search.cancel()

    def keep(self, exchange: Exchange) -> None:
        """Put what the person said on disk, once."""
        if exchange.user_id is not None and exchange.turn is None:
            user_id = exchange.user_id
            exchange.turn = _regardless(lambda: self._write(exchange, user_id), "Storing a turn")

    def _write(self, exchange: Exchange, user_id: str) -> Turn | None:
        rooms, asked = self._rooms, exchange.asked
        with rooms.db.write() as tx:
            is_known = (
                exchange.forgettings is not None or exchange.tenure
            )  # and so may have been erased since
            user = users.find(tx, user_id) if is_known else users.ensure(tx, user_id, rooms.clock())
            if user is None:
                return None
            bond = Bond(user.pk, exchange.avatar_id)
            tail = messages.tail(tx, bond, resending.TAIL, exchange.at)
            own = _own(exchange, resending.Comparison(asked, tail, exchange.at))
            said = own[0].id if own and asked.is_tool_round else None
            if asked.words and said is None:
                pks = [message.pk for message in own]
                memories.uncite(tx, user.pk, memories.citing(tx, pks) if pks else [], pks)
                messages.mark_replaced(tx, user.pk, pks)
                new = NewMessage(
                    "user", asked.words, said := f"{exchange.source}-{uuid4().hex}", at=exchange.at
                )
                exchange.forgot = history.write(rooms, tx, bond, [new], answered=False).forgot
            forgettings = (
                users.forgettings(tx, user.pk) if exchange.forgettings is None else exchange.forgettings
            )
            return Turn(bond, None, answers=said, reply_id=said and f"{said}:reply", forgettings=forgettings)

    def finish(
        self, exchange: Exchange, reply: str, failure: str | None = None, *, whole: bool = True
    ) -> None:
        """`reply` is what was relayed of the answer."""
        words = requests.storable(front_ends.spoken(reply))
        if exchange.tenure:
            exchange.tenure.note(exchange.sent, words)
        if exchange.turn:
            turn = exchange.turn.drawing_on(exchange.found.results)
            error = ModelFailed(failure) if failure else None
            _regardless(lambda: self._chat.finish(turn, words, error, whole=whole), "Storing a reply")

    def close(self) -> None:
        self._recalling.shutdown(cancel_futures=True)


def _own(exchange: Exchange, compared: resending.Comparison) -> Sequence[Message]:
    """The stored turn that this request continues or takes the place of."""
    turn = compared.unanswered() if exchange.asked.is_tool_round else compared.replaced()
    is_ours = turn and turn[0].role == "user" and turn[0].id.rpartition("-")[0] == exchange.source
    return turn if is_ours and exchange.asked.words else ()


def _is_called(user: User, name: str) -> bool:
    return essence(name) in {essence(user.name or ""), essence(user.user_id)} - {""}
