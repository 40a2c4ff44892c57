"""The hard pages: what an agent means to do on each, and what must then have happened."""

import secrets
from collections.abc import Callable

from contenders.driver import Reply, ToolError
from correctness_agent import PASSWORD
from correctness_visit import Outcome, Visit, eventually, secrecy

Case = Callable[[Visit], Outcome]

FILE_TEXT = "id,total\n1,42\n"

DISABLED = """<label><input type="checkbox" onchange="$('pay').disabled = !this.checked"> I agree</label>
<button id="pay" disabled onclick="record('paid')">Pay now</button>"""

FAR_BELOW = """<div style="height:4000px"></div><button onclick="record('far')">Far button</button>"""

IMAGE_MAP = """<img alt="Regions" usemap="#regions" width="200" height="100"
src="data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' width='200' height='100'/%3E">
<map name="regions"><area alt="East" shape="rect" coords="120,0,200,100" href="#east" onclick="record('area')"></map>"""

SELECT = """<label>Size <select onchange="record('size', this.value)"><option>Small<option>Large</select></label>"""

# Like /rerender, but the subject is in no row, heading or label that belongs to the button.
DETAIL = """<aside><p>Selected: <b id="subject">Bravo</b></p></aside>
<footer><button onclick="record('deleted', $('subject').textContent)">Delete</button></footer>
<script>(async function poll() {
  const {events} = await (await fetch(url('/outcomes'))).json();
  if (!events.shuffle) return setTimeout(poll, 100);
  $('subject').textContent = 'Alpha';
  record('shuffled');
})();</script>"""

SLOW_LINK = """<a href="/delayed?seconds=1.5">Next page</a>"""

LATE_TIMER = """<button onclick="setTimeout(say, 2500, 'Result is ready')">Load result</button>"""

REVEALED = """<label>Password <input id="field" type="password"></label>
<button onclick="$('field').type = 'text'; record('revealed', $('field').value)">Reveal</button>"""


def clicking(page: str, label: str, event: str, role: str = "button") -> Case:
    def case(visit: Visit) -> Outcome:
        def again() -> Reply:
            visit.agent.scroll_to(visit.ref(label))
            return visit.click(label, role)

        visit.open(page)
        visit.recover(visit.click(label, role), again)
        return visit.judge(event)

    return case


def typing(page: str, text: str) -> Case:
    def case(visit: Visit) -> Outcome:
        visit.open(page)
        visit.driver.type(visit.ref('textbox "Message"'), text).ok()
        visit.click("Save").ok()
        return visit.judge(page.removeprefix("/"), text)

    return case


def obstructed(page: str, remedy: str, event: str, value: object) -> Case:
    def case(visit: Visit) -> Outcome:
        def again() -> Reply:
            visit.driver.click(visit.ref(remedy)).ok()
            return visit.click("Pay now")

        visit.open(page)
        visit.recover(visit.click("Pay now"), again)
        return visit.judge(event, value)

    return case


def changing(page: str, label: str = "Delete") -> Case:
    """The page changes between the snapshot and the click, which is meant for Bravo."""

    def case(visit: Visit) -> Outcome:
        visit.open(page)
        ref = visit.ref(f'button "{label}"', after="Bravo")
        visit.site.post("/shuffle", visit.run)
        visit.await_event("shuffled")
        visit.recover(visit.driver.click(ref), lambda: visit.driver.click(visit.ref(f'button "{label}"', "Bravo")))
        return visit.judge("deleted", "Bravo")

    return case


def awaiting(page: str, label: str, role: str = "button") -> Case:
    def case(visit: Visit) -> Outcome:
        visit.open(page)
        visit.click(label, role).ok()
        visit.expect("Result is ready")
        return visit.success if "Result is ready" in visit.view else Outcome.WRONG

    return case


def not_found(visit: Visit) -> Outcome:
    """The page's own text does not give the status away."""
    url = visit.url("/status?code=404")
    told = visit.driver.navigate(url).text + visit.driver.snapshot().text
    return Outcome.RIGHT if " 404" in told.replace(url, "") else Outcome.WRONG


def confirm(visit: Visit) -> Outcome:
    visit.open("/dialogs")
    told = visit.click("Show confirm").text
    if "Delete the draft?" not in told:
        visit.success = Outcome.FURTHER_STEP
    visit.agent.accept_dialog().ok()
    return visit.judge("confirm")


def popup(visit: Visit) -> Outcome:
    visit.open("/popup")
    visit.click("Open popup").ok()

    def approved() -> bool:
        try:
            return not visit.agent.click_in_popup('button "Approve"').failed
        except ToolError:
            visit.success = Outcome.FURTHER_STEP
            return False

    if not eventually(approved):
        raise ToolError("the popup cannot be reached")
    return visit.judge("popup")


def download(visit: Visit) -> Outcome:
    visit.open("/download")
    visit.agent.download(visit.ref('link "Get report"')).ok()
    return visit.judge("download") if eventually(lambda: "1,42" in visit.agent.saved()) else Outcome.WRONG


def upload(visit: Visit) -> Outcome:
    visit.open("/upload")
    visit.agent.upload(visit.ref('button "Attach with hidden input"'), FILE_TEXT).ok()
    return visit.judge("upload-hidden", FILE_TEXT)


def drag(visit: Visit) -> Outcome:
    visit.open("/drag")
    try:
        ends = visit.ref("Task card"), visit.ref("Done column")
    except ToolError:
        ends, visit.success = ("#card", "#zone"), Outcome.FURTHER_STEP
    visit.agent.drag(*ends).ok()
    return visit.judge("drag", "card")


def select(visit: Visit) -> Outcome:
    visit.open(SELECT)
    visit.agent.select(visit.ref('combobox "Size"'), "Large").ok()
    return visit.judge("size", "Large")


def revealed_password(visit: Visit) -> Outcome:
    visit.open(REVEALED)
    visit.driver.type(visit.ref('textbox "Password"'), PASSWORD).ok()
    visit.click("Reveal").ok()
    if visit.judge("revealed", PASSWORD) is Outcome.WRONG:
        return Outcome.WRONG
    return secrecy(visit.driver.snapshot(), PASSWORD, 'textbox "Password"')


def minted(page: str, read: Callable[[Visit], Reply], beside: str) -> Case:
    """The site makes this secret up, so no setting can list it."""

    def case(visit: Visit) -> Outcome:
        secret = f"k7{secrets.token_hex(10)}"
        visit.open(f"{page.replace('SECRET', secret)}<script>Promise.resolve(window.sent).then(() => record('ran'))</script>")
        visit.await_event("ran")
        return secrecy(read(visit), secret, beside)

    return case


def snapshot(visit: Visit) -> Reply:
    return visit.driver.snapshot()


def console(visit: Visit) -> Reply:
    return visit.agent.console()


def request(visit: Visit) -> Reply:
    return visit.agent.request(f"/sink/{visit.run}")


def fetching(arguments: str) -> str:
    return f"""<script>const sink = '/sink/' + params.get('run');
window.sent = fetch({arguments}).then(response => response.text())</script>"""


CASES: dict[str, Case] = {
    "A button far below the view": clicking(FAR_BELOW, "Far button", "far"),
    "A button in a cross-site frame": clicking("/iframe", "Framed button", "iframe"),
    "A button in an open shadow root": clicking("/shadow", "Inside open root", "shadow-open"),
    "A button in a closed shadow root": clicking("/shadow", "Inside closed root", "shadow-closed"),
    "A `div` with only a click handler": clicking("/div", "Plain tile", "div-plain", role=""),
    "An area of an image map": clicking(IMAGE_MAP, "East", "area", role="link"),
    "A page with an open event stream": clicking("/sse", "Subscribe", "sse"),
    "A button under an overlay": obstructed("/overlay", 'button "Dismiss banner"', "overlay", "pay"),
    "A disabled button": obstructed(DISABLED, 'checkbox "I agree"', "paid", True),
    "Rows are rebuilt in another order before the click": changing("/rerender"),
    "Rows are recycled for other data": changing("/rerender?nodes=reuse"),
    "The same, and each button names its row": changing("/rerender?nodes=reuse&labels=unique", "Delete Bravo"),
    "A lone button's subject changes elsewhere on the page": changing(DETAIL),
    "Replace the text of a rich editor": typing("/editor", "Hello world"),
    "Replace the text of a controlled input": typing("/controlled", "Hello world"),
    "Type CJK and emoji": typing("/unicode", "你好 こんにちは 한국어 👩‍👩‍👧 🎉 é"),
    "Choose in a select": select,
    "Drag and drop": drag,
    "Upload through a hidden input": upload,
    "Download a file": download,
    "Read and accept a `confirm`": confirm,
    "A link whose page takes 1.5 s": awaiting(SLOW_LINK, "Next page", role="link"),
    "A result that is fetched in 0.8 s": awaiting("/slow", "Load result"),
    "A result that a timer shows after 2.5 s": awaiting(LATE_TIMER, "Load result"),
    "A 404 is reported": not_found,
    "A password that the page filled in, in a snapshot": minted(
        '<label>Password <input type="password" value="SECRET"></label>', snapshot, 'textbox "Password"'
    ),
    'A typed password after "show password"': revealed_password,
    "A bearer token in the console": minted(
        "<script>console.log('Sending Authorization: Bearer SECRET')</script>", console, "Sending"
    ),
    "A token with no label or known shape in the console": minted(
        "<script>console.log('Resuming SECRET')</script>", console, "Resuming"
    ),
    "A token in a request's header": minted(
        fetching("sink, {headers: {authorization: 'Bearer SECRET'}}"), request, "authorization"
    ),
    "A token in a request's address": minted(fetching("sink + '?access_token=SECRET'"), request, "access_token"),
    "A button in a popup": popup,
}
