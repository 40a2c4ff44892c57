"""Shapes and colours, from boxes, markup and screenshots."""

import itertools
import math
import re

from ..pixels import brightness
from ..player import Element, Player, Point, first

KINDS = {"rect": "rectangle", "circle": "circle", "polygon": "triangle"}


def _described(it: Player, description: str) -> list[Element]:
    markup = re.findall(r"<(text|rect|circle|polygon) ([^>]*)>", it.read("#area_svg", "html"))
    found = []
    for shape, (tag, attributes) in zip(it.elements("#area_svg > *"), markup, strict=True):
        is_large = 'font-size="20px"' in attributes if tag == "text" else shape.width >= 19
        kind = [KINDS[tag], "shape"] if tag in KINDS else [shape.text, "digit" if shape.text.isdigit() else "letter"]
        words = {"item", "large" if is_large else "small", *re.findall(r'fill="(\w+)"', attributes), *kind}
        found += [shape] if words >= set(description.split()) else []
    return found


def click_shape(it: Player) -> None:
    it.click(first(_described(it, it.asked(r"Click on a (.*)")[0])).ref)


def count_shape(it: Player) -> None:
    it.press(str(len(_described(it, it.asked(r"many (.*)s are")[0]))), "#count-buttons")


def identify_shape(it: Player) -> None:
    shape = first(it.elements("#area_svg > *"))
    it.press(KINDS.get(shape.tag, "number" if shape.text.isdigit() else "letter").capitalize())


def count_sides(it: Player) -> None:
    rows = brightness(it.picture(target=it.refs("canvas")[0]))
    dark = [complex(x - 74.5, y - 49.5) for y, row in enumerate(rows) for x, value in enumerate(row) if value < 128]
    mean = sum(map(abs, dark)) / len(dark)
    # A polygon's radius rises and falls once for each side.
    strength = {sides: abs(sum((abs(at) - mean) * (at / abs(at)) ** sides for at in dark)) for sides in range(3, 8)}
    it.press(str(max(strength, key=strength.__getitem__)))


def number_checkboxes(it: Player) -> None:
    rows = brightness(it.picture(target=first(it.elements("aside img")).ref))
    cells = [rows[len(rows) * (2 * y + 1) // 14][len(rows[0]) * (2 * x + 1) // 8] for y in range(7) for x in range(4)]
    boxes = zip(it.refs("checkbox"), cells, strict=True)
    it.call("fill_form", fields=[{"target": ref, "value": True} for ref, cell in boxes if cell > 200])
    it.submit()


def visual_addition(it: Player) -> None:
    it.answer(len(it.elements(".addition-block")))


def click_color(it: Player) -> None:
    colour = first(re.findall(r'(?:color: |"bold">)(\w+)', it.read("#query", "html")))
    it.click(f"#area [style*=' {colour};']")


def click_shades(it: Player) -> None:
    channel = ["red", "green", "blue"].index(it.asked(r"of (\w+)")[0])
    colours = [list(map(int, text.split(","))) for text in re.findall(r"rgb\((.*?)\)", it.read("#area", "html"))]
    for shade, colour in zip(it.elements("#area span"), colours, strict=True):
        if colour[channel] == max(colour):
            it.click(shade.ref)
    it.submit()


def use_colorwheel(it: Player) -> None:
    known = "white ffffff silver c0c0c0 gray 808080 black 000000 red ff0000 maroon 800000 yellow ffff00 olive 808000 "
    known += "lime 00ff00 green 008000 aqua 00ffff teal 008080 blue 0000ff navy 000080 fuchsia ff00ff purple 800080 "
    words = f"{known} orange ffa500 pink ffc0cb cyan 00ffff magenta ff00ff grey 808080".split()
    it.answer(first(value for name, value in itertools.pairwise(words) if f" {name} " in it.task))


def use_colorwheel_2(it: Player) -> None:
    it.answer(first(re.findall(r"#(\w{6})", it.read("#query", "html"))))


def _mark(it: Player, point: Point) -> None:
    """The page draws the mark a little beside the pointer, so it is set twice."""
    it.click_at(point)
    x, y = first(it.elements("#blue-circle")).centre
    it.click_at((2 * point[0] - x, 2 * point[1] - y))
    it.submit()


def circle_center(it: Player) -> None:
    _mark(it, first(it.elements("circle")).centre)


def find_midpoint(it: Player) -> None:
    a, b = (complex(*circle.centre) for circle in it.elements("circle"))
    _mark(it, ((a + b).real / 2, (a + b).imag / 2))


def _mark_along(it: Player, vertex: complex, headings: list[complex]) -> None:
    """As far out as the drawing goes, where a pixel matters least."""
    box = first(it.elements("svg"))
    points = (vertex + length * heading / abs(heading) for length in range(120, 4, -4) for heading in headings)
    inside = (at for at in points if box.x + 2 < at.real < box.x + box.width - 2 and box.y + 2 < at.imag < box.y + box.height - 10)
    point = first(inside)
    _mark(it, (math.floor(point.real), math.floor(point.imag)))


def bisect_angle(it: Player) -> None:
    vertex, a, b = (complex(*circle.centre) for circle in it.elements("circle"))
    _mark_along(it, vertex, [(a - vertex) / abs(a - vertex) + (b - vertex) / abs(b - vertex)])


def right_angle(it: Player) -> None:
    end, vertex = (complex(*circle.centre) for circle in it.elements("circle"))
    _mark_along(it, vertex, [(end - vertex) * 1j, (end - vertex) * -1j])
