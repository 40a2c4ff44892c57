//! An action is confirmed by its own effect.

use cloche_testkit::ref_of;
use serde_json::json;

use crate::page::{holds, lacks};

/// It indents each typed line as the one before, and takes a paste as it is if `pastes`.
fn editor(pastes: bool) -> String {
    format!(
        r#"<textarea id="code"></textarea><script>const code = $('code');
        code.oninput = () => {{ code.value = code.value.replace(/\n/g, '\n  '); code.oninput = null; }};
        if ({pastes}) code.onpaste = e => {{ e.preventDefault(); code.value = e.clipboardData.getData('text/plain'); }};</script>"#
    )
}

on_both_browsers! {
    async fn a_code_fills_all_of_its_boxes_or_fails(page) {
        let boxes = |count: usize, passing: &str| format!(r#"<form id="f">{}</form><script>const boxes = [...$('f').elements];
            boxes.forEach((box, at) => box.oninput = () => {{ {passing} }})</script>
            <button onclick="record('code', boxes.map(box => box.value).join(''))">Go</button>"#, "<input maxlength=1 size=1>".repeat(count));
        let typing = json!({ "target": "input:first-child", "text": "481592" });
        for passing in ["setTimeout(() => boxes[at + 1]?.focus(), 40)", "boxes[at + 1]?.focus()", ""] {
            let shown = page.show(&boxes(6, passing)).await;
            lacks(&page.ok("type", typing.clone()).await, &["Note:"]);
            page.click(&shown, "Go").await;
        }
        page.records("code", json!(["481592", "481592", "481592"])).await;
        page.show(&boxes(4, "setTimeout(() => boxes[at + 1]?.focus())")).await;
        holds(&page.fails("type", typing, "not_actionable").await, &["4 of its 6 characters"]);
    }

    async fn a_button_that_a_blur_pushes_away_is_still_clicked_once(page) {
        let shown = page.show(r#"<input aria-label="Name" onblur="$('m').hidden = false"><p id="m" hidden style="height:80px">Too short</p>
            <div onclick="event.target === this && record('saved', 'beside')"><button onclick="record('saved')">Save</button></div>"#).await;
        page.ok("type", json!({ "target": ref_of(&shown, "Name"), "text": "A" })).await;
        holds(&page.click(&shown, "Save").await, &["Too short"]);
        page.records("saved", json!([true])).await;
    }

    async fn a_press_that_makes_no_click_says_so(page) {
        let shown = page.show(r#"<button onmousedown="this.replaceWith(this.cloneNode(true))" onclick="record('clicked')">Redrawn</button>
            <button style="display:block" onmousedown="this.style.marginTop = (parseInt(this.style.marginTop || 0) + 60) + 'px'">Shy</button>"#).await;
        holds(&page.click(&shown, "Redrawn").await, &["got no click"]);
        holds(&page.fails("click", json!({ "target": ref_of(&shown, "Shy") }), "not_actionable").await, &["got no click"]);
        assert_eq!(page.recorded("clicked").await, json!([]));
    }

    async fn a_tab_is_clicked_on_the_link_that_it_wraps(page) {
        let shown = page.show(r##"<ul role="tablist"><li role="tab"><a href="#" onclick="record('tab')">Orders</a></ul>"##).await;
        page.click(&shown, "tab \"Orders\"").await;
        page.records("tab", json!([true])).await;
    }

    async fn a_field_that_locks_or_gives_up_the_focus_is_an_error(page) {
        for handler in ["onfocus='this.disabled = true'", "onfocus='this.readOnly = true'", "onkeydown='this.blur()'", "oninput='this.disabled = true'"] {
            page.show(&format!("<input id=a {handler}>")).await;
            page.fails("type", json!({ "target": "#a", "text": "Ada" }), "not_actionable").await;
        }
    }

    async fn an_editor_that_indents_by_itself_gets_the_text_as_it_is_or_fails(page) {
        let typing = json!({ "target": "#code", "text": "a:\n  b:\n    c: 1\nd: 2" });
        page.show(&editor(true)).await;
        page.ok("type", typing.clone()).await;
        holds(&page.ok("read", json!({ "target": "#code" })).await, &["a:\n  b:\n    c: 1\nd: 2"]);
        page.show(&editor(false)).await;
        holds(&page.fails("type", typing, "not_actionable").await, &["indentation of line"]);
    }

    async fn a_select_behind_a_drawn_widget_points_to_the_widget(page) {
        let widget = |style: &str, handler: &str| format!(r#"<select id="s" style="{style}" onchange="{handler}"><option>Tea<option>Coffee</select>
            <div id="w" onclick="0">Tea</div>"#);
        let (clipped, choice) = ("position:absolute;width:1px;height:1px;padding:0;border:0;clip:rect(0 0 0 0)", json!({ "target": "#s", "values": ["Coffee"] }));
        page.show(&widget(clipped, "")).await;
        holds(&page.ok("select_option", choice.clone()).await, &["Note:", "draws it as div \"Tea\""]);
        page.show(&widget(clipped, "$('w').textContent = this.value")).await;
        lacks(&page.ok("select_option", choice.clone()).await, &["Note:"]);
        page.show(&widget("display:none", "")).await;
        holds(&page.fails("select_option", choice, "not_actionable").await, &["drawn as div \"Tea\""]);
    }

    async fn a_forms_last_field_is_committed_and_enter_still_sends_it(page) {
        page.show(r#"<form onsubmit="event.preventDefault(); record('sent')"><input id="a" onchange="$('n').disabled = false"><button id="n" disabled>Next</button></form>"#).await;
        holds(&page.ok("fill_form", json!({ "fields": [{ "target": "#a", "value": "Ada" }] })).await, &["+ button \"Next\" [ref"]);
        page.ok("press_key", json!({ "key": "Enter" })).await;
        page.records("sent", json!([true])).await;
    }
}
