"""Small applications: mail, feeds, shops and a calendar."""

import re

from ..player import Ambiguous, Line, Player, Stuck, first
from .forms import pick_date


def _hinted(lines: list[Line], hint: str) -> str:
    return first(line.ref for line in lines if re.search(rf'hint="[^"]*\b{hint}\b', line.marks))


def _mail_action(task: str) -> str:
    signs = {"reply": '"', "trash": "delet|trash|remov|rid of|erase", "star": r"important|\bstar|mark|flag"}
    return next((action for action, sign in signs.items() if re.search(sign, task, re.IGNORECASE)), "forward")


def email_inbox(it: Player) -> None:
    lines, action = it.lines(), _mail_action(it.task)
    asked = re.sub(r'".*"', "", it.task)
    senders = [sender.text for sender in it.elements(".email-sender")]
    likely = re.findall(r"(?:from|by) ([\w-]+)|([\w-]+)(?:'s| sent)", asked)
    sender = first(word for word in [*map("".join, likely), *re.findall(r"[\w-]+", asked)] if word in senders)
    if senders.count(sender) > 1:
        raise Ambiguous
    row = lines[first(place for place, line in enumerate(lines) if line.text == sender) :]
    if action in ("trash", "star"):
        it.click(_hinted(row, action))
        return
    it.click(row[0].ref)
    it.press(action.capitalize())
    if action == "reply":
        it.type(it.refs("textbox")[0], it.asked(r'"(.*)"')[0])
    else:
        it.type(it.refs("textbox")[0], _recipient(asked, sender))
    it.click(_hinted(it.lines(), f"send-{action}"))


def _recipient(task: str, sender: str) -> str:
    """A word with a capital that begins no sentence, or else the first word."""
    rest = task.replace(sender, "", 1)
    names: list[str] = re.findall(r"(?<![.?!] )(?<!^)\b[A-Z][\w-]+", rest) + re.findall(r"[A-Z][\w-]+", rest)
    return first(names)


def _posts_by(it: Player, user: str) -> list[list[Line]]:
    lines = it.lines()
    return [lines[place:] for place, line in enumerate(lines) if re.search(rf"{re.escape(user)}(?![a-z])", line.text)]


def social_media(it: Player) -> None:
    user, action = it.asked(r'(@\S+), click on the "(.*)"')
    post = first(_posts_by(it, user))
    if action in ("Reply", "Retweet", "Like"):
        it.click(_hinted(post, action.lower()))
    else:
        it.click(_hinted(post, "more"))
        it.click(it.find(lambda line: line.text.startswith(action)))


def social_media_all(it: Player) -> None:
    action, count, user = it.asked(r'"(.*)" button on (\w+) posts? by (@\S+)')
    for post in _posts_by(it, user)[: None if count == "all" else int(count)]:
        it.click(_hinted(post, action.lower()))
    it.submit()


social_media_some = social_media_all


def _book(it: Player) -> None:
    text, buttons = it.read("#area"), [line for line in it.lines() if line.name.startswith("Book") and line.ref]
    minutes = [60 * int(hours) + int(rest) for hours, rest in re.findall(r"(\d+)h (\d+)m", text)]
    figures = minutes if re.search("shortest|longest", it.task) else list(map(int, re.findall(r"\$(\d+)", text)))
    it.click(buttons[figures.index((min if re.search("shortest|cheapest", it.task) else max)(figures))].ref)


buy_ticket = _book


def book_flight(it: Player) -> None:
    *fields, date = it.refs("textbox")
    for field, place in zip(fields, it.asked(r"from: (.*) to: (.*) on"), strict=True):
        it.type(field, place)
        it.click(first(item for item in it.elements(".ui-menu-item") if place in item.text).ref)
    pick_date(it, date)
    it.press("Search")
    _book(it)


def order_food(it: Player) -> None:
    lines = it.lines()
    count, kind = it.asked(r"Order (?:(\d) items that are (.*))?")
    names = [kind] * int(count) if count else [name.strip() for name in it.asked(r": (.*)")[0].split(",")]
    for name in names:
        item = lines[first(place for place, line in enumerate(lines) if line.text == name) :]
        it.click(first(line.ref for line in item if line.text == "+"))
    it.press("Order!")


def phone_book(it: Player) -> None:
    name, detail = it.asked(r"Find (.*) in the contact book and click on their (\w+)")
    for _ in range(5):
        if it.read(".name") == name:
            it.click(it.elements("#contact a")[["phone", "email", "address"].index(detail)].ref)
            return
        it.press(">")
    raise Stuck("no page shows the name")


def search_engine(it: Player) -> None:
    words, place = it.asked(r'enter "(.*?)".*the (\d)')
    it.type(it.refs("textbox")[0], words)
    it.press("Search")
    page, row = divmod(int(place) - 1, 3)
    if page:
        it.press(str(page + 1))
    it.click(it.refs("link", "#page-content")[row])


def daily_calendar(it: Player) -> None:
    amount, unit, name, hour, half = it.asked(r'a ([\d.]+) (\w+) event named "(.*)", between (\d+)(.)M')
    slots = round(float(amount) / (30 if unit == "mins" else 0.5))
    window = 2 * (int(hour) % 12 + 12 * (half == "P"))
    it.call("scroll", target=f"#hh-{window + 4}")
    events, rows = it.elements(".event"), it.elements(".half-hour")
    is_free = [all(not event.y <= row.centre[1] <= event.y + event.height for event in events) for row in rows]
    start = first(at for at in range(window, window + 9 - slots) if all(is_free[at : at + slots]))
    it.call("hover", target=f"#hh-{start}")
    it.call("mouse_down")
    it.call("hover", target=f"#hh-{start + slots - 1}", x=20, y=10)
    it.call("mouse_up")
    it.type(it.refs("textbox")[0], name)
    it.press("Create")
