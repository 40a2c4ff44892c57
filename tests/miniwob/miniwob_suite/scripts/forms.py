"""Typing, choosing, and reading a page in order to fill it in."""

import itertools
import re
from datetime import datetime

from ..player import Player, Stuck, first


def enter_text(it: Player) -> None:
    text = it.asked(r'"(.*)"')[0]
    it.answer(text.upper() if "upper case" in it.task else text.lower() if "lower case" in it.task else text)


def enter_date(it: Player) -> None:
    month, day, year = it.asked(r"(\d+)/(\d+)/(\d+)")
    it.answer(f"{year}-{month}-{day}")


def enter_time(it: Player) -> None:
    hour, minute, half = it.asked(r"(\d+):(\d+) (.)M")
    it.answer(f"{int(hour) % 12 + 12 * (half == 'P'):02}:{minute}")


def enter_password(it: Player) -> None:
    it.call("fill_form", fields=[{"target": ref, "value": it.asked(r'"(.*)"')[0]} for ref in it.refs("textbox")])
    it.submit()


def login_user(it: Player) -> None:
    for ref, text in zip(it.refs("textbox"), re.findall(r'"(.*?)"', it.task), strict=True):
        if it.attempt("type", target=ref, text=text).failed:
            it.press("Cancel")
            it.type(ref, text)
    it.click(it.refs("button")[0])


def choose_list(it: Player) -> None:
    it.call("select_option", target=it.refs("combobox")[0], values=it.asked(r"Select (.*) from"))
    it.submit()


def click_scroll_list(it: Player) -> None:
    wanted = it.asked(r"Select (.*) from")[0]
    options = [line.name for line in it.lines() if line.role == "option" and f", {line.name}, " in f", {wanted}, "]
    it.call("select_option", target=it.refs("listbox")[0], values=options)
    it.submit()


def pick_date(it: Player, field: str) -> None:
    month, day, year = map(int, it.asked(r"(\d+)/(\d+)/(\d+)"))
    it.click(field)
    shown = datetime.strptime(" ".join(it.read(".ui-datepicker-title").split()), "%B %Y")
    months = 12 * (year - shown.year) + month - shown.month
    for _ in range(abs(months)):
        it.click(".ui-datepicker-next" if months > 0 else ".ui-datepicker-prev")
    it.press(str(day), "#ui-datepicker-div")


def choose_date(it: Player) -> None:
    pick_date(it, it.refs("textbox")[0])
    it.submit()


def copy_paste(it: Player) -> None:
    source = it.elements("textarea")[int(it.asked(r"the (\d?)\w* ?text ?area")[0] or 1) - 1]
    for target, key in ((source.ref, "Control+a"), (source.ref, "Control+c"), ("#answer-input", "Control+v")):
        it.call("press_key", target=target, key=key)
    it.submit()


def find_word(it: Player) -> None:
    it.answer(re.sub(r"\W", "", it.read("#area p").split()[int(it.asked(r"(\d+)")[0]) - 1]))


def scroll_text(it: Player) -> None:
    it.answer(re.findall(r"\w+", it.read("textarea"))[-1])


def scroll_text_2(it: Player) -> None:
    it.call("scroll", target=it.refs("textbox")[0], deltaY=5000 if "bottom" in it.task else -5000)
    it.submit()


def sign_agreement(it: Player) -> None:
    if "Scroll" not in it.task:
        it.press("Cancel")
        return
    name, button = re.findall(r'"(.*?)"', it.task)
    terms, field = it.refs("textbox")
    it.call("scroll", target=terms, deltaY=5000)
    it.type(field, name)
    it.press(button)


def _table(it: Player) -> dict[str, str]:
    return dict(row.split("\t") for row in it.read("#tab").splitlines())


def read_table(it: Player) -> None:
    it.answer(_table(it)[it.asked(r"value of (.*) into")[0]])


def read_table_2(it: Player) -> None:
    table, lines = _table(it), it.lines("#form")
    for label, field in itertools.pairwise(lines):
        if field.role == "textbox":
            it.type(field.ref, table[label.text.rstrip(":")])
    it.submit()


def multi_layouts(it: Player) -> None:
    genre, director, year = it.asked(r"for (.*) movies directed by (.*) from year (\d+)")
    values = {"Genre": genre, "Director": director, "Year": year, "Date": year}
    lines = it.lines()
    labels = [word for line in lines if line.role != "row" for word in values if word in line.text]
    it.call("fill_form", fields=[{"target": a, "value": values[b]} for a, b in zip(it.refs("textbox"), labels, strict=True)])
    it.click([line.ref for line in lines if line.text in ("Submit", "Search", "Go!")][-1])


multi_orderings = multi_layouts


def simple_arithmetic(it: Player) -> None:
    a, sign, b, _ = it.read("#math-problem").split()
    it.answer({"+": int(a) + int(b), "-": int(a) - int(b), "x": int(a) * int(b)}[sign])


def simple_algebra(it: Player) -> None:
    left, total = it.read("#math-problem").replace(" ", "").split("=")
    sums = ((x, sum(map(int, re.findall(r"-?\d+", left.replace("x", str(x)).replace("--", "+"))))) for x in range(-200, 200))
    it.answer(first(x for x, result in sums if result == int(total)))


def text_transform(it: Player) -> None:
    it.answer("".join(it.read("#captcha").split()))


def use_autocomplete(it: Player) -> None:
    start, end = it.asked(r'starts with "(.*?)"(?: and ends with "(.*)")?')
    it.type(it.refs("textbox")[0], start)
    it.click(first(item for item in it.elements(".ui-menu-item") if item.text.endswith(end)).ref)
    it.submit()


def use_spinner(it: Player) -> None:
    if steps := int(it.asked(r"(-?\d+)")[0]):
        it.call("press_key", target=it.refs("spinbutton")[0], key="ArrowUp" if steps > 0 else "ArrowDown", repeat=abs(steps))
    it.submit()


def _slide(it: Player, slider: str, label: str, wanted: int) -> None:
    if steps := wanted - int(it.read(label)):
        it.call("press_key", target=f"{slider} span", key="ArrowUp" if steps > 0 else "ArrowDown", repeat=abs(steps))
    if int(it.read(label)) != wanted:
        raise Stuck("the slider shows another value")


def use_slider(it: Player) -> None:
    _slide(it, "#slider", "#val", int(it.asked(r"(-?\d+)")[0]))
    it.submit()


def use_slider_2(it: Player) -> None:
    for number, wanted in enumerate(re.findall(r"\d+", it.task), 1):
        _slide(it, f"#slider-{number}", f"#val-{number}", int(wanted))
    it.submit()


def form_sequence(it: Player) -> None:
    it.click(it.refs("checkbox")[int(it.asked(r"click the (\d)")[0]) - 1])
    use_slider(it)


def form_sequence_2(it: Player) -> None:
    radio, number, field = it.asked(r'the (\d).*"(.*)" into the (\d)')
    it.click(it.refs("radio")[int(radio) - 1])
    it.type(it.refs("textbox")[int(field) - 1], number)
    it.submit()


def form_sequence_3(it: Player) -> None:
    option, button = it.asked(r'Choose (.*) from.*"(.*)"')
    it.click(".selectric")
    it.press(option)
    it.press(button)


def highlight_text(it: Player) -> None:
    number = it.asked(r"in the (\d?)")[0]
    it.call("select_text", target=f"#randomText p:nth-child({number})" if number else "#randomText")
    it.submit()


def text_editor(it: Player) -> None:
    words, what = it.asked(r"(?:give the text (\S+)|everything) the \w+ (\w+)")
    it.call("select_text", target=it.refs("textbox")[0], **({"text": words, "occurrence": 1} if words else {}))
    colours = {"red": "e60000", "orange": "ff9900", "yellow": "ffff00", "green": "008a00", "blue": "0066cc", "purple": "9933ff"}
    if what in colours:
        it.click(".ql-picker-label")
        it.click(f".ql-picker-item[data-value='#{colours[what]}']")
    else:
        it.click(it.find(lambda line: line.role == "button" and what[:4] in line.marks))
    it.submit()


def terminal(it: Player) -> None:
    ending = it.asked(r"extension ?(\.\S+)?")[0].rstrip(".")
    it.call("type", target="#terminal-target", text="ls", submit=True)
    names = it.elements(".terminal-output")[-1].text.split()
    name = first(name for name in names if (name.endswith(ending) if ending else "." not in name))
    it.call("type", target="#terminal-target", text=f"rm {name}", submit=True)
