//! History, tabs, scrolling and the viewport.

use cloche_testkit::ref_of;
use serde_json::json;

use crate::page::{IMPATIENT, Page, holds, lacks, side_by_side};

on_both_browsers! {
    async fn back_forward_and_reload_show_their_page(page) {
        page.go("/basic").await;
        page.fails("navigate_back", json!({}), "not_found").await;
        page.go("/login").await;
        holds(&page.ok("navigate_back", json!({})).await, &["/basic", "button \"Count\""]);
        holds(&page.ok("click", json!({ "target": "#count" })).await, &["Clicked 1"]);
        lacks(&page.ok("reload", json!({})).await, &["Clicked 1"]);
        holds(&page.ok("navigate_forward", json!({})).await, &["/login", "Username"]);
        page.fails("navigate_forward", json!({}), "not_found").await;
        holds(&page.go("/login#part").await, &["/login#part", "Username"]);
        holds(&page.ok("navigate_back", json!({})).await, &["/login \""]);
    }

    async fn a_popup_is_named_and_can_be_used(page) {
        let opener = page.go("/popup").await;
        holds(&page.click(&opener, "Open popup").await, &["New tab", "/popup/inner"]);
        let popup = page.ok("tabs", json!({ "action": "select", "index": 1 })).await;
        holds(&page.fails("click", json!({ "target": ref_of(&opener, "Open popup") }), "stale_ref").await, &["tab 0"]);
        page.click(&popup, "button \"Approve\"").await;
        page.site.passes("popup").await;
        holds(&page.ok("tabs", json!({ "action": "close" })).await, &["Open popup"]);

        let closing = page.put(r#"<button onclick="window.close()">Finish</button>"#).await;
        let shown = page.show(&format!(r#"<a target="_blank" href="{closing}">Open</a>"#)).await;
        holds(&page.click(&shown, "Open").await, &["New tab", &closing]);
        let popup = page.ok("tabs", json!({ "action": "select", "index": 1 })).await;
        page.click(&popup, "Finish").await;
        holds(&page.snapshot().await, &["link \"Open\""]);
    }

    async fn closing_the_last_tab_leaves_a_blank_one(page) {
        page.go("/basic").await;
        holds(&page.ok("tabs", json!({ "action": "close", "index": 0 })).await, &["0: \"about:blank\""]);
        holds(&page.ok("tabs", json!({ "action": "new", "url": page.site.url("/login") })).await, &["1: ", "(active)", "Username"]);
    }

    async fn scrolling_moves_the_page_or_the_pane_and_says_where(page) {
        page.go("/shop").await;
        holds(&page.ok("scroll", json!({ "deltaY": 5000 })).await, &["5000 px down", "Product 4"]);
        holds(&page.ok("scroll", json!({ "target": "li:last-child" })).await, &["Product 200"]);
        holds(&page.ok("scroll", json!({})).await, &["Nothing moved"]);
        page.show(r#"<div id="pane" style="height:200px;overflow:auto" onscroll="fetch('/delayed?seconds=0.2').then(r => r.text()).then(say)">
            <p style="height:3000px">Top</p></div>"#).await;
        holds(&page.ok("scroll", json!({ "target": "#pane", "deltaY": 400 })).await, &["400 px down", "Result is ready"]);
    }

    async fn a_resize_reaches_the_page(page) {
        page.show("<script>onresize = () => say(`${innerWidth} by ${innerHeight}`)</script>").await;
        holds(&page.ok("resize", json!({ "width": 500, "height": 400 })).await, &["500 by 400"]);
    }
}

#[test]
fn a_site_that_is_down_or_silent_is_a_failure_with_its_cause() {
    side_by_side(async |program| {
        let page = Page::open(program, IMPATIENT).await;
        holds(
            &page
                .fails(
                    "navigate",
                    json!({ "url": page.site.url("/delayed?seconds=900") }),
                    "timeout",
                )
                .await,
            &["did not load"],
        );
        if page.site.authority().is_none() {
            let secure = json!({ "url": format!("https://{}/", page.site.host()) });
            holds(
                &page.fails("navigate", secure, "navigation_failed").await,
                &["TLS with", "inspect: false"],
            );
        }
        holds(&page.go("/status?code=500").await, &["HTTP 500"]);
    });
}
