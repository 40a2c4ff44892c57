//! A reply tells what happened during the action, and "Changes: none" is a promise.

use cloche_testkit::ref_of;
use serde_json::json;

use crate::page::{holds, lacks};

on_both_browsers! {
    async fn what_the_page_announced_is_told_even_if_it_has_gone(page) {
        let shown = page.show(r#"<div role="alert" id="a"></div><button>Idle</button>
            <button onclick="$('a').textContent = 'Not saved'; setTimeout(() => $('a').textContent = '', 300)">Save</button>
            <button onclick="const t = Object.assign(document.createElement('div'), {className: 'toast', textContent: 'Sent'}); document.body.append(t); setTimeout(() => t.remove(), 100)">Send</button>"#).await;
        holds(&page.click(&shown, "Save").await, &["~ announced: \"Not saved\""]);
        holds(&page.click(&shown, "Send").await, &["~ announced: \"Sent\""]);
        holds(&page.click(&shown, "Idle").await, &["Changes: none"]);
    }

    async fn a_banner_outside_the_view_is_told_as_it_comes_and_goes(page) {
        page.show(r#"<p id="b" style="display:none">Card declined</p><div style="height:3000px"></div>
            <button id="go" onclick="$('b').style.display = $('b').style.display === 'none' ? 'block' : 'none'">Go</button>"#).await;
        holds(&page.ok("click", json!({ "target": "#go" })).await, &["+ text: \"Card declined\""]);
        holds(&page.ok("click", json!({ "target": "#go" })).await, &["~ hidden: \"Card declined\""]);
    }

    async fn a_class_the_focus_an_order_and_a_position_are_changes(page) {
        let shown = page.show(r#"<button onclick="this.classList.toggle('on')">Bold</button><input aria-label="Title">
            <ul id="l"><li>Tea</li><li>Milk</li></ul><button onclick="$('l').append($('l').firstChild)">Swap</button>
            <div id="box" style="position:absolute;left:300px;top:300px;width:40px;height:40px" onpointerdown="this.setPointerCapture(event.pointerId)"
              onpointermove="if (event.buttons) this.style.top = event.clientY - 20 + 'px'">Box</div>"#).await;
        holds(&page.click(&shown, "Bold").await, &["~ button \"Bold\"", "class \"+on\""]);
        holds(&page.ok("press_key", json!({ "key": "Tab" })).await, &["~ focus: textbox \"Title\""]);
        holds(&page.click(&shown, "Swap").await, &["~ order of 2: 1 \"Milk\", 2 \"Tea\""]);
        holds(&page.ok("drag", json!({ "startTarget": "#box", "endTarget": "320,420" })).await, &["now at 300,400"]);
    }

    async fn a_popups_list_that_is_cut_ends_in_a_more_line(page) {
        let rows = String::from_iter((1..=60).map(|it| format!("<li style='height:40px'><a href='#'>Row {it}</a>")));
        let shown = page.show(&format!(r#"<button onclick="$('p').hidden = false">Open</button><ul id="p" hidden style="height:300px;overflow:auto">{rows}</ul>"#)).await;
        let reply = page.click(&shown, "Open").await;
        let cursor = reply.split("[cursor=").nth(1).and_then(|rest| rest.split(']').next()).expect(&reply);
        holds(&page.ok("snapshot", json!({ "cursor": cursor })).await, &["Row 60"]);
    }

    async fn a_page_that_is_drawn_anew_tells_the_one_word_and_keeps_its_refs(page) {
        let shown = page.show(r#"<div id="app"></div><script>const draw = word => $('app').innerHTML = `<p>${word}</p>`
            + Array.from({ length: 15 }, (_, at) => `<button onclick="record('hit', ${at}); draw('Closed')">Step ${at}</button>`).join(''); draw('Open')</script>"#).await;
        let reply = page.click(&shown, "Step 3").await;
        assert!(reply.ends_with("Changes:\n- text: \"Open\"\n+ text: \"Closed\""), "{reply}");
        page.click(&shown, "Step 9").await;
        page.records("hit", json!([3, 9])).await;
    }

    async fn the_browsers_complaint_about_a_field_is_told_each_time(page) {
        let shown = page.show(r#"<form><input type="number" min="10" value="3" aria-label="Count"><button>Send</button></form>"#).await;
        holds(&shown, &["[min=10]"]);
        holds(&page.click(&shown, "Send").await, &["[invalid]", "greater than or equal to 10"]);
        holds(&page.ok("press_key", json!({ "key": "Enter" })).await, &["the browser refused", "greater than or equal to 10"]);
    }

    async fn an_xml_or_svg_page_blames_no_script(page) {
        for (kind, text) in [("image/svg%2Bxml", "<svg xmlns='http://www.w3.org/2000/svg'><text y='20'>Plan</text></svg>"), ("text/xml", "<a>Plan</a>")] {
            let hex = String::from_iter(text.bytes().map(|byte| format!("{byte:02x}")));
            let reply = page.go(&format!("/bytes?type={kind}&hex={hex}")).await;
            lacks(&reply, &["threw"]);
            holds(&reply, &["Plan"]);
        }
    }

    async fn the_agents_own_effect_keeps_a_ref_and_the_next_of_a_queue_does_not(page) {
        let shown = page.show(r#"<ul><li>Tea <b>0</b> <button onclick="record('tea', ++this.previousElementSibling.textContent)">+</button></ul>
            <ol><li>Order <b>1001</b> <button onclick="++this.previousElementSibling.textContent">Ship</button></ol>"#).await;
        page.click(&shown, "\"+\"").await;
        page.click(&shown, "\"+\"").await;
        page.records("tea", json!([1, 2])).await;
        page.click(&shown, "Ship").await;
        page.fails("click", json!({ "target": ref_of(&shown, "Ship") }), "stale_ref").await;
    }
}
