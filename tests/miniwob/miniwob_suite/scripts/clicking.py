"""Buttons, links, tabs, menus and dialogs."""

import time

from ..player import Player, Stuck, first


def click_button(it: Player) -> None:
    it.press(it.asked(r'"(.*)"')[0])


unicode_test = click_link = click_button


def click_test(it: Player) -> None:
    it.press(it.asked(r"button ?(\w*)")[0] or "Click Me!")


def click_button_sequence(it: Player) -> None:
    it.press("ONE")
    it.press("TWO")


def button_delay(it: Player) -> None:
    one, two = it.refs("button")
    due = time.monotonic() + int(it.asked(r"wait (\d)")[0])
    it.click(one)
    time.sleep(max(0, due - time.monotonic()))
    it.click(two)


def click_checkboxes(it: Player) -> None:
    wanted = it.asked(r"Select (.*) and click")[0].split(", ")
    if fields := [{"target": line.ref, "value": True} for line in it.lines() if line.name in wanted]:
        it.call("fill_form", fields=fields)
    it.submit()


click_option = click_checkboxes


def click_widget(it: Player) -> None:
    kind = it.asked(r'"(.*)"')[0]
    selectors = {"text": "input[type=input]", "radio": "[type=radio]", "checkbox": "[type=checkbox]"}
    it.click(first(it.elements(f"#area {selectors.get(kind, kind)}")).ref)


def focus_text(it: Player) -> None:
    it.click(it.refs("textbox")[int(it.asked(r"the (\d?)")[0] or 1) - 1])


def click_collapsible(it: Player) -> None:
    it.click(it.refs("tab")[0])
    it.submit()


def click_collapsible_2(it: Player) -> None:
    wanted = it.asked(r'"(.*)"')[0]
    for tab in it.refs("tab"):
        it.click(tab)
        for line in it.lines():
            if line.ref and line.text == wanted:
                it.click(line.ref)
                return
    raise Stuck("no tab shows the link")


def click_tab_2(it: Player) -> None:
    if it.refs("tab"):
        click_collapsible_2(it)
    else:
        click_button(it)


def click_tab(it: Player) -> None:
    it.press(it.asked(r"(Tab #\d)")[0])


def click_dialog(it: Player) -> None:
    it.press(it.asked(r'"(.*)"')[0].replace("x", "Close"), "[role=dialog]")


def click_menu(it: Player) -> None:
    *menus, item = it.asked(r"Select (.*)")[0].split(">")
    for menu in menus:
        it.call("hover", target=it.named(menu))
    it.press(item)


def click_menu_2(it: Player) -> None:
    icon = it.read("#query", "html").partition("ui-icon ")[2].partition('"')[0]
    it.press("Menu")
    it.call("hover", target=it.named("Playback"))
    if icon:
        it.click(f"#menu div:has(> .{icon})")
    else:
        it.press(it.asked(r'labeled "(.*)"')[0])


def click_pie(it: Player) -> None:
    it.click_at(first(it.elements("#wheelnav-divWheel-spreader")).centre)
    it.call("wait_for", time=1.6)
    lines, name = it.lines(), it.asked(r'"(.*)"')[0]
    place = first(place for place, line in enumerate(lines) if line.text == name)
    # The label of the slice that starts out chosen is drawn anew under the pointer, and gets no release.
    for line in (lines[place], lines[place - 2]):
        if "got no click" not in it.attempt("click", target=line.ref).text or it.is_over():
            return
    raise Stuck("the reply says that the slice got no click")


def navigate_tree(it: Player) -> None:
    name = it.asked(r'"(.*)"')[0]
    while not (found := [item for item in it.elements("#tree span") if item.text == name]):
        it.click(first(it.elements(".expandable-hitarea")).ref)
    it.click(found[0].ref)


def ascending_numbers(it: Player) -> None:
    for number in sorted(it.elements("svg text"), key=lambda number: number.text):
        it.click_at(number.centre)


def grid_coordinate(it: Player) -> None:
    it.click(it.find(lambda line: it.asked(r"(\(.*\))")[0] in line.marks))


def odd_or_even(it: Player) -> None:
    lines = it.lines()
    for place, line in enumerate(lines):
        if line.name == "Odd":
            it.click(line.ref if int(lines[place + 1].text) % 2 else lines[place + 2].ref)
    it.submit()
