"""Tasks that answer each move, or that go by the clock."""

import functools
import math
import re
import time
from collections.abc import Iterator

from ..player import Player, Point, Stuck, first

WINS = ["012", "345", "678", "036", "147", "258", "048", "246"]


def _for_seconds(seconds: float) -> Iterator[None]:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        yield None


def guess_number(it: Player) -> None:
    low, high, field = 0, 9, it.refs("spinbutton")[0]
    while low <= high:
        guess = (low + high) // 2
        it.call("type", target=field, text=str(guess), submit=True)
        if "Correct" in (feedback := it.read("#feedback")):
            return
        low, high = (guess + 1, high) if "higher" in feedback else (low, guess - 1)
    raise Stuck("the answers contradict each other")


def generate_number(it: Player) -> None:
    kind, bound = it.asked(r"(less|greater|odd|even)\D*(\d*)")
    for _ in _for_seconds(12):
        it.press("Generate")
        number, limit = int(it.read("#display-number")), int(bound or 0)
        if {"less": number < limit, "greater": number > limit, "odd": number % 2, "even": not number % 2}[kind]:
            it.submit()
            return
    raise Stuck("no such number came")


def find_greatest(it: Player) -> None:
    cards, values = [f".card:nth-child({place})" for place in (1, 2, 3)], []
    for card in cards:
        it.click(card)
        values.append(int(it.read(card)))
    it.click(cards[values.index(max(values))])
    it.submit()


def hot_cold(it: Player) -> None:
    bands = {"HOT": (0, 5), "WARM": (5, 10), "COLD": (10, 40), "ICE COLD": (40, math.inf)}
    places: list[Point] = [(x, y) for x in range(5, 155) for y in range(55, 170)]
    while places:
        probe = places[len(places) // 2]
        it.call("hover", x=probe[0], y=probe[1])
        if (signal := it.read("#display")) == "HOT":
            it.click_at(probe)
            return
        near, far = bands[signal]
        places = [place for place in places if near <= math.dist(place, probe) < far]
    raise Stuck("no place fits the signals")


def simon_says(it: Player) -> None:
    order: list[str] = []
    last = ""
    for _ in _for_seconds(3.6):
        lit = "".join(re.findall(r'id="(button-\d)"[^>]*class="push', it.read("#area", "html")))
        order += [lit] if lit and lit != last else []
        last = lit
    for button in order:
        it.click(f"#{button}")


def stock_market(it: Player) -> None:
    limit, buy = float(it.asked(r"\$(\d+\.\d+)")[0]), it.refs("button")[0]
    for _ in _for_seconds(9):
        if (price := re.findall(r"\$([\d.]+)", it.read("#stock-price"))) and float(price[0]) <= limit:
            it.click(buy)
            return
    raise Stuck("the price was never seen low enough")


def chase_circle(it: Player) -> None:
    for _ in _for_seconds(9.9):
        x, y = first(it.elements("circle")).centre
        it.call("hover", x=x, y=y)


def moving_items(it: Player) -> None:
    for _ in _for_seconds(9.8):
        if circles := [circle for circle in it.elements("circle") if 10 < circle.centre[0] < 150]:
            it.click_at((circles[0].centre[0], min(circles[0].centre[1], 200)))
    if it.elements("circle"):
        raise Stuck("some circles got away")


def _has_won(board: str, mark: str) -> bool:
    return any(all(board[int(place)] == mark for place in line) for line in WINS)


def _moves(board: str, mark: str) -> dict[int, str]:
    return {place: board[:place] + mark + board[place + 1 :] for place in range(9) if board[place] == " "}


@functools.cache
def _chance(board: str) -> float:
    """Of a win, after our move, against an opponent who plays at random."""
    if _has_won(board, "x") or " " not in board:
        return _has_won(board, "x")
    replies = _moves(board, "o").values()
    best = (0 if _has_won(reply, "o") else max(map(_chance, _moves(reply, "x").values()), default=0) for reply in replies)
    return sum(best) / len(replies)


def tic_tac_toe(it: Player) -> None:
    while True:
        cells = [line for line in it.lines() if "ttt-" in line.marks]
        board = "".join((re.findall(r"mark-(.)", cell.marks) or [" "])[0] for cell in cells)
        if _has_won(board, "x"):
            return
        if _has_won(board, "o") or " " not in board:
            raise Stuck("the opponent did not let it win")
        moves = _moves(board, "x")
        it.click(cells[max(moves, key=lambda place: _chance(moves[place]))].ref)
