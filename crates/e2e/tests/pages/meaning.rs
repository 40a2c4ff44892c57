//! All visible text is in a snapshot with its meaning, and all that a person could operate has a ref.

use cloche_testkit::ref_of;
use serde_json::json;

use crate::page::{IMPATIENT, holds, lacks};

on_both_browsers! {
    async fn text_that_nobody_can_see_is_marked_and_not_waited_for(page, IMPATIENT) {
        let shown = page.show(r#"<p style="opacity:0">Payment received</p><p style="font-size:0">Seven</p><p>Total</p>"#).await;
        holds(&shown, &["text [unseen]: \"Payment received\"", "text [unseen]: \"Seven\"", "text: \"Total\""]);
        holds(&page.ok("read", json!({})).await, &["(unseen: Payment received)"]);
        page.fails("wait_for", json!({ "text": "Payment received", "timeout": 0 }), "timeout").await;
    }

    async fn visible_text_is_always_somewhere(page) {
        let shown = page.show(r#"<style>.new::before { content: "New" }</style><label><input type="radio"><table><tr><td>Gold plan</table></label>
            <label><input type="radio"><table><tr><th>Plan<tr><td>Silver</table></label><p aria-hidden="true">Only 3 left</p><p><b class="new"></b></p>
            <button aria-label="Close"><span aria-hidden="true">×</span></button>"#).await;
        holds(&shown, &["radio \"Gold plan\"", "Silver", "Only 3 left", "\"New\""]);
        lacks(&shown, &["×"]);
    }

    async fn struck_text_is_marked_however_it_is_struck(page) {
        let shown = page.show(r##"<p><del>$45</del><ins>$59</ins></p><a href="#"><span style="text-decoration:line-through">Was <b>9</b></span> 7</a><p>10<sup>2</sup></p>"##).await;
        holds(&shown, &["~~$45~~$59", "~~Was 9~~ 7", "10^2"]);
        holds(&page.ok("read", json!({ "format": "text" })).await, &["~~$45~~$59", "~~Was 9~~ 7", "10^2"]);
    }

    async fn each_value_of_a_table_stands_under_its_own_heading(page) {
        let shown = page.show(r#"<table><tr><th>Region<th aria-sort="descending">Units<th hidden>Id<th>Note
            <tr><td rowspan="2">North<td>11<td hidden>1<td rowspan="2">Cold<tr><td>21<tr><td colspan="2">Sum<td>32</table>"#).await;
        holds(&shown, &["\"Units\" [sort=descending]", "\"North\" [rowspan=2]"]);
        holds(&page.ok("read", json!({})).await, &["| Region | Units | Note |", "| North | 11 | Cold |\n| North | 21 | Cold |\n| Sum |  | 32 |"]);
    }

    async fn what_has_no_name_has_a_hint_and_all_that_can_be_used_has_a_ref(page) {
        let shown = page.show(r#"<style>span { display: inline-block; width: 16px; height: 16px }</style>
            <span class="bin" onclick="record('hit', 'bin')"></span><span class="star" onclick="0"></span>
            <div style="cursor:pointer">Ada <a>Edit</a></div><p onmouseover="0">Help</p><div tabindex="0">Tile</div>
            <table><tr><th>Day<tbody onclick="record('hit', event.target.textContent)"><tr><td>14<td>15</table>
            <div style="height:30px;overflow:auto"><p>One<p>Two<p>Three</div><input type="range" min="5" max="50" aria-label="Size">"#).await;
        holds(&shown, &["[hint=\"star\"]", "\"Edit\" [clickable] [ref", "\"Help\" [hoverable] [ref", "\"Tile\" [focusable] [ref", "[scrollable] [ref", "[min=5] [max=50]"]);
        page.click(&shown, "[hint=\"bin\"]").await;
        page.click(&shown, "cell \"15\"").await;
        page.records("hit", json!(["bin", "15"])).await;
    }

    async fn the_main_content_comes_before_a_long_menu_which_is_then_folded(page) {
        let links = String::from_iter((1..=60).map(|it| format!("<li><a href='#{it}'>A section of the site with a long name, {it}</a>")));
        let rows = String::from_iter((1..=200).map(|it| format!("<tr><td><a href='#'>Post {it}</a><td>Draft")));
        let body = format!(r#"<nav aria-label="Side" style="float:left;font-size:6px"><ul>{links}</ul></nav><main><table><tr><th>Title<th>State{rows}</table></main>"#);
        let first = page.show(&body).await;
        assert!(first.find("Post 10\"").expect(&first) < first.find("navigation \"Side\"").expect(&first), "{first}");
        let second = page.show(&body).await;
        holds(&second, &["Post 10\"", "navigation \"Side\" [folded"]);
        lacks(&second, &["A section"]);
        holds(&page.ok("snapshot", json!({ "target": ref_of(&second, "Side") })).await, &["long name, 60"]);
        holds(&page.snapshot().await, &["long name, 1\""]);
    }

    async fn names_follow_the_specification(page) {
        let shown = page.show(r#"<button aria-owns="o">Save </button><span id="o">draft</span>
            <h1>One <span style="visibility:hidden">two <span style="visibility:visible">three</span></span></h1>
            <label><input type="checkbox">Remind me <span role="combobox" tabindex="0" aria-label="Count">2</span> times</label>"#).await;
        holds(&shown, &["button \"Save draft\"", "heading \"One three\"", "checkbox \"Remind me 2 times\""]);
    }
}
