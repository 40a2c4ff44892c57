"""One run of each task. Its figures count only once the site has confirmed what the browser did."""

import contextlib
import time
import uuid
from collections.abc import Callable, Iterator
from urllib.parse import quote

from contenders import processes
from contenders.driver import Driver, ToolError
from local_site import Site

USER, PASSWORD = "ada", "fixture-password-7391"
NOTE = "Hello world"
# Long enough for work that a tool puts off, such as starting a spare browser, to count.
REST_SECONDS = 4
# It reports by a link, because the default mode drops a beacon.
BASIC_PAGE = """<label>Note <input id="note"></label><button id="count">Count</button>
<a id="next" href="#">Next</a>
<script>let n = 0; $('count').onclick = () => say(`Clicked ${++n}`);
$('next').onclick = () => { $('next').href = url(`/sink/${n}/${encodeURIComponent($('note').value)}`); };</script>"""


class Run:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.name = uuid.uuid4().hex[:8]
        self.figures: dict[str, float] = {}

    def url(self, path: str) -> str:
        return self.site.url(path, self.name)

    def basic_page(self) -> str:
        return self.url(self.site.put_page("basic", BASIC_PAGE))

    @contextlib.contextmanager
    def timing(self, figure: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.figures[figure] = (time.perf_counter() - began) * 1000

    def confirm(self, **expected: list[object]) -> None:
        """Some contenders answer before the page's request has left, so the site is given time."""
        deadline = time.monotonic() + 10
        while (events := self.site.outcomes(self.name)["events"]) != expected:
            if time.monotonic() > deadline:
                raise ToolError(f"the site recorded {events}, not {expected}")
            time.sleep(0.02)


Task = Callable[[Driver, Run], None]


def leave_basic_page(driver: Driver, run: Run, clicks: int = 0, note: str = "") -> None:
    """The link's address says what was done to the page."""
    driver.click(driver.ref(driver.snapshot().ok(), 'link "Next"')).ok()
    run.confirm(sink=[f"GET /sink/{clicks}/{quote(note)}"])


def cold_start(driver: Driver, run: Run) -> None:
    url = run.basic_page()
    with contextlib.ExitStack() as running:
        with run.timing("cold"):
            running.enter_context(driver).navigate(url).ok()
        leave_basic_page(driver, run)
        if tools := driver.tool_list():
            run.figures["tools KB"] = len(tools.encode()) / 1000


def warm_start(driver: Driver, run: Run) -> None:
    url = run.basic_page()
    with driver:
        driver.warm_up()
        processes.wait_until_quiet(driver.folder)
        with run.timing("warm"):
            driver.navigate(url).ok()
        leave_basic_page(driver, run)


def actions(driver: Driver, run: Run) -> None:
    url = run.basic_page()
    with run.timing("navigate"):
        driver.navigate(url).ok()
    page = driver.snapshot().ok()
    button, field = driver.ref(page, 'button "Count"'), driver.ref(page, 'textbox "Note')
    with run.timing("click"):
        driver.click(button).ok()
    with run.timing("type"):
        driver.type(field, NOTE).ok()
    leave_basic_page(driver, run, 1, NOTE)


def shop(driver: Driver, run: Run) -> None:
    driver.calls = driver.bytes = driver.approvals = 0
    with run.timing("task"):
        driver.shop(run.url("/login"), USER, PASSWORD, "Product 137")
    run.figures |= {"task calls": driver.calls, "task KB": driver.bytes / 1000, "task approvals": driver.approvals}
    run.confirm(login=[USER], cart=[137])

    with run.timing("shop navigate"):
        driver.navigate(run.url("/shop?again")).ok()
    with run.timing("shop snapshot"):
        page = driver.snapshot().ok()
    driver.click(driver.ref(page, 'button "Add to cart"')).ok()
    run.confirm(login=[USER], cart=[137, 1])


def orders(driver: Driver, run: Run, path: str, wanted: int, figure: str) -> None:
    with run.timing(f"{figure} navigate"):
        driver.navigate(run.url(path)).ok()
    with run.timing(f"{figure} snapshot"):
        page = driver.snapshot().ok()
    run.figures[f"{figure} KB"] = len(page.encode()) / 1000
    driver.click(driver.ref(page, 'button "Open 1"')).ok()
    run.confirm(table=[1])

    if driver.HAS_SEARCH:
        with run.timing(f"{figure} search"):
            page = driver.find(f"Open {wanted}").ok()
    else:
        run.figures[f"{figure} search"] = run.figures[f"{figure} snapshot"]
    driver.click(driver.ref(page, f'button "Open {wanted}"')).ok()
    run.confirm(table=[1, wanted])
    run.figures[f"{figure} MiB"] = processes.own_mib(driver.folder)
    run.figures[f"{figure} Chromium MiB"] = processes.chromium_mib(driver.folder)


def rest(driver: Driver, run: Run) -> None:
    driver.navigate(run.url("/login")).ok()
    # Raw CDP has no process of its own to weigh.
    if processes.own_mib(driver.folder):
        time.sleep(REST_SECONDS)
    processes.wait_until_quiet(driver.folder)


def table(driver: Driver, run: Run) -> None:
    with driver:
        rest(driver, run)
        run.figures["idle MiB"] = processes.own_mib(driver.folder)
        orders(driver, run, "/table", 4321, "table")


def large_table(driver: Driver, run: Run) -> None:
    rows = "".join(
        f"<tr><td>{n}<td>Customer {n}<td>c{n}@example.test<td>{n * 53 % 997}.00"
        f"<td><button onclick=\"record('table', {n})\">Open {n}</button>"
        for n in range(1, 50_001)
    )
    head = "<thead><tr><th>Order<th>Customer<th>Email<th>Total<th>Action</thead>"
    path = run.site.put_page("orders", f"<table>{head}<tbody>{rows}</tbody></table>")
    with driver:
        rest(driver, run)
        orders(driver, run, path, 43_210, "large")
