//! A click lands on what the snapshot showed, or says why not.

use cloche_testkit::{http, ref_of};
use serde_json::json;

use crate::page::{EVERY_GRANT, IMPATIENT, Page, holds, lacks, side_by_side};

on_both_browsers! {
    async fn an_agent_logs_in_and_adds_a_product_in_three_calls(page) {
        let login = page.go("/login").await;
        let found = page.ok("batch", json!({ "steps": [
            { "tool": "type", "arguments": { "target": ref_of(&login, "Username"), "text": "ada" } },
            { "tool": "type", "arguments": { "target": ref_of(&login, "Password"), "text": "fixture-password-7391", "submit": true } },
            { "tool": "find", "arguments": { "text": "Product 137" } },
        ] })).await;
        let added = page.click(&found, "Add to cart").await;
        holds(&added, &["+ status: \"Added Product 137\""]);
        assert!(login.len() + found.len() + added.len() < 5000);
        page.site.passes("cart").await;
    }

    async fn controls_in_frames_shadow_roots_and_plain_divs_take_clicks(page) {
        for (path, control, check) in [
            ("/iframe", "Framed button", "iframe"),
            ("/shadow", "Inside open root", "shadow-open"),
            ("/shadow", "Inside closed root", "shadow-closed"),
            ("/div", "Pointer tile", "div-pointer"),
            ("/div", "Plain tile", "div-plain"),
        ] {
            page.click(&page.go(path).await, control).await;
            page.site.passes(check).await;
        }
        let shown = page.show(r#"
            <div><template shadowrootmode="closed"><button onclick="record('hit', 'declared')">Declared</button></template></div>
            <x-outer><b>Slotted</b></x-outer><div id="property">By property</div>
            <ul id="list"><li>First entry<li>Second entry</ul><svg width="50" height="50"><circle id="dot" r="20" cx="25" cy="25" aria-label="Dot"/></svg>
            <script>
            const inner = document.querySelector('x-outer').attachShadow({mode: 'closed'}).appendChild(document.createElement('div'));
            inner.innerHTML = '<slot></slot>';
            inner.attachShadow({mode: 'closed'}).innerHTML = `<button onclick="record('hit', 'nested')"><slot></slot></button>`;
            $('property').onclick = () => record('hit', 'property');
            $('list').addEventListener('click', event => record('hit', event.target.textContent));
            $('dot').addEventListener('click', () => record('hit', 'svg'));
            </script>"#).await;
        for control in ["Declared", "Slotted", "By property", "Second entry", "Dot"] {
            page.click(&shown, control).await;
        }
        page.records("hit", json!(["declared", "nested", "property", "Second entry", "svg"])).await;
    }

    async fn a_button_far_down_in_a_scaled_frame_within_a_frame_takes_its_click(page) {
        let inner = page.put(r#"<div style="height:900px"></div><button onclick="record('deep'); say('Done')">Deep</button>"#).await;
        let middle = page.put(&format!(
            r#"<div style="height:700px"></div><iframe style="border:9px solid;padding:7px;transform:scale(.7)" src="{{{{other}}}}{inner}"></iframe>"#
        )).await;
        let shown = page.show(&format!(r#"<div style="height:2000px"></div><iframe width="500" height="300" src="{{{{other}}}}{middle}"></iframe>"#)).await;
        holds(&page.click(&shown, "Deep").await, &["Done"]);
        page.ok("click", json!({ "target": "button" })).await;
        page.records("deep", json!([true, true])).await;
    }

    async fn the_areas_of_an_image_map_are_links(page) {
        let shown = page.show(r##"<img usemap="#m" alt="Regions" width="300" height="100"
            src="data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="><map name="m" onclick="record('area', event.target.alt)">
            <area alt="West" href="#w" coords="0,0,40,40"><area alt="Middle" href="#m" shape="circle" coords="100,70,10">
            <area alt="East" href="#e" shape="poly" coords="250,0, 300,0, 300,60"></map>"##).await;
        for name in ["West", "Middle", "East"] {
            page.click(&shown, &format!("link \"{name}\"")).await;
        }
        page.records("area", json!(["West", "Middle", "East"])).await;
    }

    async fn a_list_that_renders_again_never_gets_the_wrong_row_clicked(page) {
        for (round, query) in ["nodes=reuse", "nodes=reuse&labels=unique", "nodes=new"].iter().enumerate() {
            let shown = page.go(&format!("/rerender?{query}&run={round}")).await;
            let bravo = ref_of(shown.split_once("Bravo").unwrap().1, "Delete");
            http().post(page.site.own_url(&format!("/shuffle?run={round}"))).send().await.unwrap();
            let outcomes = async || http().get(page.site.own_url(&format!("/outcomes?run={round}"))).send().await.unwrap().json::<serde_json::Value>().await.unwrap();
            cloche_testkit::eventually("the list was shuffled", async || outcomes().await["checks"]["rerender"] == true).await;
            // A newer snapshot must not give the old ref a new meaning.
            let fresh = page.snapshot().await;
            page.fails("click", json!({ "target": bravo }), "stale_ref").await;
            page.click(fresh.split_once("Bravo").unwrap().1, "Delete").await;
            assert_eq!(outcomes().await["events"]["deleted"], json!(["Bravo"]));
        }
    }

    async fn a_reused_node_is_stale_in_any_kind_of_row(page) {
        let delete = r#"<button onclick="record('deleted')">Delete</button>"#;
        for rows in [
            format!("<div><div><b>A</b></div><div>{delete}</div></div><div><div><b>B</b></div><div>{delete}</div></div>"),
            format!("<table><tr><td><a href='#'><b>A</b></a><td><ul><li>{delete}<li><button>Edit</button></ul></table>"),
            format!("<div class='card'><h3><b>A</b></h3><p>{delete}</p></div>"),
            format!("<ul><li><input id='name' value='A'> {delete}</ul>"),
            format!("<dialog open><h2>Remove <b>A</b>?</h2><p>{delete}</p></dialog>"),
        ] {
            let swap = "const b = document.querySelector('b'); if (b) b.textContent = 'Z'; else $('name').value = 'Z'";
            let shown = page.show(&format!(r#"<p><button onclick="{swap}">Swap</button></p><section>{rows}</section>"#)).await;
            page.click(&shown, "Swap").await;
            page.fails("click", json!({ "target": ref_of(&shown, "\"Delete\"") }), "stale_ref").await;
        }
        assert_eq!(page.recorded("deleted").await, json!([]));
    }

    async fn a_row_that_changes_as_the_pointer_arrives_is_not_clicked(page) {
        let shown = page.show(r#"<ul><li><b>Alpha</b>
            <button onpointerover="this.previousElementSibling.textContent = 'Bravo'" onclick="record('deleted')">Delete</button></ul>"#).await;
        page.fails("click", json!({ "target": ref_of(&shown, "Delete") }), "stale_ref").await;
        page.click(&page.snapshot().await, "Delete").await;
        page.records("deleted", json!([true])).await;
    }

    async fn a_ref_outlasts_changes_that_keep_its_meaning_and_never_its_page(page) {
        let shown = page.show(r#"<ul><li onmouseenter="this.insertAdjacentHTML('beforeend', '<button>Edit</button>')">Alpha <time id="t"></time>
            <input aria-label="Note"><button onclick="record('saved')">Save</button></ul>
            <script>setInterval(() => $('t').textContent = Date.now(), 30)</script>"#).await;
        page.ok("type", json!({ "target": ref_of(&shown, "Note"), "text": "new" })).await;
        page.click(&shown, "Save").await;
        page.click(&shown, "Save").await;
        page.records("saved", json!([true, true])).await;
        page.ok("reload", json!({})).await;
        page.fails("click", json!({ "target": ref_of(&shown, "Save") }), "stale_ref").await;
        page.fails("click", json!({ "target": "e999999" }), "stale_ref").await;
    }

    async fn a_covered_button_is_not_clicked_and_the_cover_is_named(page) {
        let shown = page.go("/overlay").await;
        let refusal = page.fails("click", json!({ "target": ref_of(&shown, "Pay now") }), "not_actionable").await;
        holds(&refusal, &["Pay now", "covered by div \"Dismiss banner\" with id \"consent\""]);
        page.click(&shown, "Dismiss banner").await;
        page.click(&shown, "Pay now").await;
        page.site.passes("overlay").await;
    }

    async fn buttons_modifiers_coordinates_and_hovering_reach_the_page(page) {
        let shown = page.show(r#"<style>#menu{display:none} #open:hover + #menu{display:block}</style>
            <div id="pad" style="position:fixed;left:300px;top:300px;width:100px;height:100px">Pad</div>
            <button id="open">Open</button><p id="menu">Menu entry</p>
            <script>for (const type of ['click', 'dblclick', 'contextmenu'])
              $('pad').addEventListener(type, e => type === 'click' && e.detail > 1 || record('seen', `${type} ${e.shiftKey} ${e.altKey}`))</script>"#).await;
        page.ok("click", json!({ "x": 350, "y": 350, "modifiers": ["Shift", "Alt"] })).await;
        page.ok("click", json!({ "target": "#pad", "button": "right" })).await;
        page.records("seen", json!(["click true true", "contextmenu false false"])).await;
        page.ok("click", json!({ "target": "#pad", "doubleClick": true })).await;
        assert!(page.recorded("seen").await.to_string().contains("dblclick false false"));
        lacks(&shown, &["Menu entry"]);
        holds(&page.ok("hover", json!({ "target": "#open" })).await, &["+ text: \"Menu entry\""]);
    }

    async fn native_and_scripted_drags_arrive(page) {
        let shown = page.go("/drag").await;
        page.ok("drag", json!({ "startTarget": ref_of(&shown, "Task card"), "endTarget": ref_of(&shown, "Done column") })).await;
        page.site.passes("drag").await;
        page.show(r#"<div id="a" class="box">A</div><div id="b" class="box" style="margin-top:1500px">B</div><script>
            let moves; $('a').onpointerdown = () => moves = 0; onpointermove = e => moves += e.buttons;
            onpointerup = e => record('dropped', [document.elementFromPoint(e.x, e.y).id, moves > 3]);</script>"#).await;
        page.ok("drag", json!({ "startTarget": "#a", "endTarget": "#b" })).await;
        page.records("dropped", json!([["b", true]])).await;
    }

    async fn bad_input_names_itself_and_leaves_the_session_usable(page) {
        page.go("/shop").await;
        for (tool, arguments, code, part) in [
            ("click", json!({ "target": "button" }), "invalid_argument", "matches 200 elements"),
            ("click", json!({ "target": "#nothing" }), "not_found", "#nothing"),
            ("click", json!({ "target": "li[" }), "invalid_argument", "li["),
            ("click", json!({ "x": 5000, "y": 1 }), "invalid_argument", "x is 5000"),
            ("click", json!({}), "invalid_argument", "target"),
            ("type", json!({ "target": "h1", "text": "x" }), "not_actionable", "takes no text"),
            ("press_key", json!({ "key": "Entr" }), "invalid_argument", "Entr"),
            ("resize", json!({ "width": 5, "height": 500 }), "invalid_argument", "width is 5"),
            ("tabs", json!({ "action": "select", "index": 7 }), "not_found", "index 7"),
            ("wait_for", json!({ "time": -1 }), "invalid_argument", "time is -1"),
            ("read", json!({ "page": 99 }), "invalid_argument", "page is 99"),
            ("find", json!({ "text": " " }), "invalid_argument", "text"),
            ("snapshot", json!({ "cursor": "next" }), "invalid_argument", "next"),
            ("handle_dialog", json!({ "accept": true }), "not_found", "no dialog"),
            ("navigate", json!({ "url": "example.com" }), "invalid_argument", "https://"),
        ] {
            holds(&page.fails(tool, arguments, code).await, &[part]);
        }
        holds(&page.ok("click", json!({ "target": "li:nth-child(3) button" })).await, &["Sign in first", "HTTP 401"]);
    }
}

#[test]
fn a_target_that_becomes_usable_is_waited_for() {
    side_by_side(async |program| {
        let page = Page::open(program, EVERY_GRANT).await;
        for (before, change) in [
            ("<button id=b disabled>", "$('b').disabled = false"),
            ("<div id=c style='position:fixed;inset:0'></div><button id=b>", "$('c').remove()"),
            ("<button id=b hidden>", "$('b').hidden = false"),
            (
                "<style>@keyframes m{to{margin-left:600px}}</style><button id=b style='animation:m 1s infinite'>",
                "$('b').style.animation = ''",
            ),
            (
                "<div style='position:fixed;top:0;height:55%;width:100%'></div><p style='height:3000px'></p><button id=b style='margin-bottom:900px'>",
                "",
            ),
        ] {
            let script = format!(
                "let ready = {}; setTimeout(() => {{ ready = true; {change} }}, 1200); $('b').onclick = () => record('clicked', ready)",
                change.is_empty()
            );
            page.show(&format!("{before}Go</button><script>{script}</script>")).await;
            page.ok("click", json!({ "target": "#b" })).await;
        }
        page.records("clicked", json!([true, true, true, true, true])).await;
    });
}

#[test]
fn a_target_that_stays_unusable_fails_with_the_reason() {
    side_by_side(async |program| {
        let page = Page::open(program, IMPATIENT).await;
        page.show(
            r#"<style>@keyframes m{to{margin-left:900px}}</style><div onclick="record('clicked')">
            <p><button id="off" disabled>Off</button><p><button id="gone" hidden>Gone</button>
            <p><button id="moving" style="animation:m 3s linear infinite">Moving</button></div>"#,
        )
        .await;
        for (target, reason) in
            [("#off", "is disabled"), ("#gone", "is not visible"), ("#moving", "keeps moving")]
        {
            holds(
                &page.fails("click", json!({ "target": target }), "not_actionable").await,
                &[reason],
            );
        }
        page.show(r#"<button id="b" onclick="record('clicked')">Go</button><script>
            (function move(left) { $('b').style.marginLeft = `${left}px`; requestAnimationFrame(() => move((left + 3) % 900)); })(0)</script>"#).await;
        holds(
            &page.fails("click", json!({ "target": "#b" }), "not_actionable").await,
            &["keeps moving"],
        );
        assert_eq!(page.recorded("clicked").await, json!([]));
    });
}
