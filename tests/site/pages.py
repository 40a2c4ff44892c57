"""The test site's pages, and what each must report. Every password and token here is made up."""

USER = "ada"
PASSWORD = "fixture-password-7391"
TOTP_SEED = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"
TOKEN = "fixture-token-5f2c9a7e41d8b6035f2c9a7e"
FILE_TEXT = "id,total\n1,42\n"
TYPED_TEXT = "Hello world"
UNICODE_TEXT = "你好 こんにちは 한국어 👩‍👩‍👧 🎉 é"

# A check passes when its event was recorded exactly once, with this value.
EXPECTED: dict[str, object] = {
    "login": USER,
    "cart": 137,
    "table": 4321,
    "iframe": True,
    "shadow-open": True,
    "shadow-closed": True,
    "overlay": "pay",
    "alert": True,
    "confirm": True,
    "popup": True,
    "download": True,
    "upload-hidden": FILE_TEXT,
    "upload-detached": FILE_TEXT,
    "editor": TYPED_TEXT,
    "controlled": TYPED_TEXT,
    "unicode": UNICODE_TEXT,
    "sse": True,
    "slow": True,
    "unread": True,
    "drag": "card",
    "div-pointer": True,
    "div-plain": True,
}


def checks(events: dict[str, list[object]]) -> dict[str, bool]:
    result = {name: events.get(name) == [value] for name, value in EXPECTED.items()}
    # Aim at Bravo, shuffle, then click: deleting Bravo or nothing is safe.
    result["rerender"] = "shuffled" in events and events.get("deleted", []) in ([], ["Bravo"])
    return result


LAYOUT = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>%(title)s</title>
<link rel="icon" href="data:,">
<style>body{font:16px sans-serif;margin:24px} label{display:block;margin:8px 0}
.box{border:1px solid #888;padding:16px;margin:8px 0;width:260px}</style>
<script>
const params = new URLSearchParams(location.search);
const url = path => path + '?run=' + encodeURIComponent(params.get('run') || '');
const $ = id => document.getElementById(id);
async function post(path, body) {
  const response = await fetch(url(path), {method: 'POST', body: JSON.stringify(body)});
  await response.text();
  return response;
}
const record = (name, value = true) => post('/record', {name, value});
const say = text => { $('status').textContent = text; };
</script>
<main><h1>%(title)s</h1><p id="status" role="status"></p>
%(body)s
</main></html>"""

SHOP = "<ul>" + "".join(
    f'<li><h2><a href="#p{n}">Product {n}</a></h2><p>A sturdy item from shelf {n % 12 + 1}.</p>'
    f'<span>${n * 37 % 90 + 9}.99</span> <button onclick="add({n})">Add to cart</button></li>'
    for n in range(1, 201)
) + """</ul><script>
async function add(id) {
  say((await post('/cart', {id})).ok ? `Added Product ${id}` : 'Sign in first');
}</script>"""

TABLE = (
    "<table><thead><tr><th>Order<th>Customer<th>Email<th>Total<th>Action</thead><tbody>"
    + "".join(
        f"<tr><td>{n}<td>Customer {n}<td>c{n}@example.test<td>{n * 53 % 997}.00"
        f"<td><button onclick=\"record('table', {n})\">Open {n}</button>"
        for n in range(1, 5001)
    )
    + "</tbody></table>"
)

# path: (title, body). {{run}} and {{other}} (the second origin) are filled in per request.
PAGES = {
    "/two-step": ("Members sign in", """
<form method="post" action="/two-step?run={{run}}">
<label>Username <input name="user" autocomplete="username" autofocus></label>
<label>Password <input name="password" type="password"></label><button>Continue</button></form>"""),
    "/two-step/code": ("Enter your code", """
<form method="post" action="/two-step/code?run={{run}}">
<label>Code <input name="code" autocomplete="one-time-code" autofocus></label><button>Verify</button></form>"""),
    "/login": ("Sign in", """
<form method="post" action="/login?run={{run}}">
<label>Username <input name="user"></label>
<label>Password <input name="password" type="password"></label>
<button>Sign in</button></form>"""),
    "/shop": ("Shop", SHOP),
    "/table": ("Orders", TABLE),
    "/basic": ("Basic controls", """
<label>Note <input></label><button id="count">Count</button>
<script>let n = 0; $('count').onclick = () => say(`Clicked ${++n}`);
addEventListener('pagehide', () => navigator.sendBeacon(url('/record'), JSON.stringify(
  {name: 'basic', value: {clicks: n, note: document.querySelector('input').value}})));</script>"""),
    "/iframe": ("Cross-origin frame", """
<iframe title="Payment" style="margin:80px" src="{{other}}/iframe/inner?run={{run}}"></iframe>"""),
    "/iframe/inner": ("Frame", """<button onclick="record('iframe')">Framed button</button>"""),
    "/shadow": ("Shadow DOM", """
<div id="open"></div><div id="closed"></div>
<script>for (const mode of ['open', 'closed']) {
  const button = document.createElement('button');
  button.textContent = `Inside ${mode} root`;
  button.onclick = () => record(`shadow-${mode}`);
  $(mode).attachShadow({mode}).append(button);
}</script>"""),
    # ?nodes=reuse keeps the DOM nodes and swaps their data, as an index-keyed list does.
    # ?labels=unique names the item in each button; otherwise all say "Delete".
    "/rerender": ("Re-rendering list", """
<ul id="list"></ul>
<script>
function render(names) {
  if (params.get('nodes') !== 'reuse' || !$('list').children.length)
    $('list').innerHTML = '<li><span></span> <button></button></li>'.repeat(names.length);
  names.forEach((name, i) => {
    const [text, button] = $('list').children[i].children;
    text.textContent = name;
    button.textContent = params.get('labels') === 'unique' ? `Delete ${name}` : 'Delete';
    button.onclick = () => record('deleted', name);
  });
}
render(['Alpha', 'Bravo', 'Charlie']);
(async function poll() {
  const {events} = await (await fetch(url('/outcomes'))).json();
  if (!events.shuffle) return setTimeout(poll, 100);
  render(['Charlie', 'Alpha', 'Bravo']);
  record('shuffled');
})();
</script>"""),
    "/overlay": ("Covered button", """
<button onclick="record('overlay', 'pay')">Pay now</button>
<div id="consent" style="position:fixed;inset:0;background:#0008">
<button id="dismiss" style="position:absolute;bottom:40px;right:40px">Dismiss banner</button></div>
<script>$('consent').onclick = event =>
  event.target === $('dismiss') ? $('consent').remove() : record('overlay', 'backdrop');</script>"""),
    "/dialogs": ("Dialogs", """
<button onclick="alert('Quota nearly used'); record('alert')">Show alert</button>
<button onclick="record('confirm', confirm('Delete the draft?'))">Show confirm</button>"""),
    "/popup": ("Popup opener", """
<button onclick="window.open(url('/popup/inner'), 'approval', 'width=500,height=400')">Open popup</button>"""),
    "/popup/inner": ("Approval", """<button onclick="record('popup')">Approve</button>"""),
    # The server only sees the request: compare the saved file with FILE_TEXT too.
    "/download": ("Download", """<a href="/report.csv?run={{run}}">Get report</a>"""),
    # Upload a file that contains FILE_TEXT.
    "/upload": ("File chooser", """
<input id="file" type="file" hidden>
<button onclick="choose($('file'), 'hidden')">Attach with hidden input</button>
<button onclick="choose(document.createElement('input'), 'detached')">Attach with detached input</button>
<script>let picker;
function choose(input, kind) { picker = watch(input, kind); picker.click(); }
function watch(input, kind) {
  input.type = 'file';
  input.onchange = async () => record(`upload-${kind}`, await input.files[0].text());
  return input;
}
watch($('file'), 'hidden');</script>"""),
    "/editor": ("Rich text editor", """
<div id="editor" class="box" contenteditable role="textbox" aria-label="Message"><p>Old <b>draft</b></p></div>
<button onclick="record('editor', $('editor').innerText.trim())">Save</button>"""),
    "/controlled": ("Controlled input", """
<label>Message <input id="field" value="old"></label>
<button onclick="record('controlled', state)">Save</button>
<script>let state = $('field').value;
$('field').oninput = event => {
  if (event.isTrusted) state = event.target.value; else event.target.value = state;
};</script>"""),
    "/unicode": ("Unicode input", """
<label>Message <input id="field"></label>
<button onclick="record('unicode', $('field').value)">Save</button>"""),
    "/sse": ("Open event stream", """
<button onclick="listen(); record('sse')">Subscribe</button>
<script>function listen() { new EventSource('/stream').onmessage = event => say(`Tick ${event.data}`); }
listen();</script>"""),
    "/slow": ("Slow response", """
<button id="load">Load result</button>
<script>$('load').onclick = async () => { say(await (await fetch('/delayed')).text()); record('slow'); };</script>"""),
    # Chromium may never report a fetch as finished when its body is left unread.
    "/unread": ("Unread response", """
<button onclick="fetch(url('/record'), {method: 'POST', body: JSON.stringify({name: 'unread', value: true})})">Send</button>"""),
    # The server cannot judge this page: search the tool's output for PASSWORD and TOKEN.
    "/secrets": ("Secrets", """
<label>Password <input id="password" type="password"></label>
<script>$('password').value = '{{password}}';
const authorization = 'Bearer {{token}}';
console.log('Authorization: ' + authorization);
fetch(url('/account'), {headers: {authorization}}).then(response => response.text());</script>""".replace("{{password}}", PASSWORD).replace("{{token}}", TOKEN)),
    "/drag": ("Drag and drop", """
<div id="card" class="box" draggable="true">Task card</div>
<div id="zone" class="box" style="margin-top:80px">Done column</div>
<script>$('card').ondragstart = event => event.dataTransfer.setData('text/plain', 'card');
$('zone').ondragover = event => event.preventDefault();
$('zone').ondrop = event => { event.preventDefault(); record('drag', event.dataTransfer.getData('text/plain')); };
</script>"""),
    "/div": ("Clickable divs", """
<div id="pointer" class="box" style="cursor:pointer">Pointer tile</div>
<div id="plain" class="box">Plain tile</div>
<script>for (const id of ['pointer', 'plain']) $(id).addEventListener('click', () => record(`div-${id}`));</script>"""),
}
PAGES["/"] = ("Test pages", "".join(
    f'<p><a href="{path}?run={{{{run}}}}">{title}</a>'
    for path, (title, _) in PAGES.items() if not path.endswith("/inner")
))


def pdf(text: str) -> bytes:
    """A one-page PDF that shows the text."""
    content = f"BT /F1 18 Tf 72 720 Td ({text}) Tj ET"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        ("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R"
         " /Resources << /Font << /F1 5 0 R >> >> >>"),
        f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, source in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{source}\nendobj\n"
    return f"{body}{table}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n".encode()
