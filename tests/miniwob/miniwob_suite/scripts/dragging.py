"""Dragging and drawing."""

import math
import re

from ..player import Player, Stuck, at, first

HEADINGS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}


def drag_box(it: Player) -> None:
    small, large = it.elements("#draggable > div")
    # The large box may lie over the small one.
    if abs(small.centre[0] - large.centre[0]) < 35 and abs(small.centre[1] - large.centre[1]) < 35:
        it.drag(at(large.centre), at((30 if small.centre[0] > 80 else 125, large.centre[1])))
    it.drag(small.ref, at(first(it.elements("#draggableLarge")).centre))
    it.submit()


def drag_circle(it: Player) -> None:
    shape, (across, down) = first(it.elements("svg > *")), HEADINGS[it.asked(r"(left|right|up|down)")[0]]
    it.drag(at(shape.centre), at((shape.centre[0] + 25 * across, shape.centre[1] + 25 * down)))
    it.submit()


drag_single_shape = drag_circle


def drag_items(it: Player) -> None:
    items = it.elements("#sortable li")
    name, where = it.asked(r"Drag (.*?) ((?:to|up|down|left|right) .*)")
    start, columns = [item.text for item in items].index(name), 3 if len(items) == 9 else 1
    if steps := re.match(r"(\w+) by", where):
        end = start + HEADINGS[steps[1]][0] + columns * HEADINGS[steps[1]][1]
    elif number := re.search(r"\d", where):
        end = int(number[0]) - 1
    else:
        row = 0 if "top" in where else len(items) // columns - 1 if "bottom" in where else 1
        end = columns * row + (0 if "left" in where else columns - 1 if "right" in where else columns // 2)
    # The list puts it before or after the item under it by the way that it was last moving.
    it.drag(items[start].ref, items[end].ref, [(items[end].centre[0], items[start].centre[1])] * (columns > 1))


def drag_sort_numbers(it: Player) -> None:
    for place in range(3):
        rest = it.elements("#sortable li")[place:]
        if (least := min(rest, key=lambda item: int(item.text))) != rest[0]:
            it.drag(least.ref, rest[0].ref)
    it.submit()


def drag_shapes(it: Player) -> None:
    what = it.asked(r"all (\w+)")[0]
    selector = {"rectangles": "rect", "circles": "circle", "triangles": "polygon"}.get(what, f"[fill={what}]")
    wanted = {shape.ref for shape in it.elements(f"svg {selector}")}
    boxes = it.elements("#shape-container")
    for place, shape in enumerate(it.elements("svg > :not(#shape-container)")):
        if shape.ref in wanted or len(boxes) > 1:
            x, y = boxes[shape.ref not in wanted].centre
            it.drag(at(shape.centre), at((x - 10 + 6 * place, y + 2)))
    it.submit()


def drag_cube(it: Player) -> None:
    wanted, (x, y) = it.asked(r'"(\d)"')[0], first(it.elements(".viewport")).centre
    for _ in range(20):
        if it.read(".active") == wanted:
            it.submit()
            return
        side = first(side for side in it.elements(".cube > div") if side.text == wanted).centre
        across, down = x - side[0], y + 12 - side[1]
        length = math.hypot(across, down) or 1
        it.drag(at((x, y)), at((x + 40 * across / length, y + 40 * down / length)))
        it.call("wait_for", time=0.5)
    raise Stuck("that side never came to the front")


def draw_circle(it: Player) -> None:
    x, y = first(it.elements("#circ")).centre
    start, *path = [(x + 20 * math.cos(step / 5), y + 20 * math.sin(step / 5)) for step in range(33)]
    it.drag(at(start), at(path[-1]), path)
    it.submit()


def draw_line(it: Player) -> None:
    x, y = first(it.elements("#circ")).centre
    if "horizontal" in it.task:
        it.drag(at((5, y)), at((150, y)), [(x - 4, y)])
    else:
        it.drag(at((x, 56)), at((x, 200)), [(x, y - 4)])
    it.submit()


def resize_textarea(it: Player) -> None:
    by, (x, y) = 20 if "larger" in it.task else -20, first(it.elements(".ui-resizable-se")).centre
    it.drag(at((x, y)), at((x + by, y) if "width" in it.task else (x, y + by)))
    it.submit()
