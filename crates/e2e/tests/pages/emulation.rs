//! A session's device, colour scheme and position.

use serde_json::json;

use crate::page::holds;

on_both_browsers! {
    async fn a_phone_in_the_dark_somewhere_is_what_a_page_sees_and_it_can_be_used(page) {
        let settings = json!({ "device": "phone", "color_scheme": "dark", "geolocation": { "latitude": 52.5, "longitude": 13.4 } });
        let session = page.gateway.open(settings).await;
        let facts = "[screen.width, navigator.maxTouchPoints > 0, /Android.*Mobile/.test(navigator.userAgent), matchMedia('(prefers-color-scheme: dark)').matches, at.coords.latitude]";
        // With no viewport tag, a phone shrinks the page.
        let body = format!(r#"<button id="b" style="margin:500px 0 0 800px" onclick="navigator.geolocation.getCurrentPosition(at => record('seen', {facts}))">Where</button>"#);
        let url = page.site.url(&page.put(&body).await);
        page.gateway.ok(&session, "browser_navigate", json!({ "url": url })).await;
        page.gateway.ok(&session, "browser_click", json!({ "target": "#b" })).await;
        page.records("seen", json!([[412, true, true, true, 52.5]])).await;
        let (status, refusal) = page.gateway.rest("POST /sessions", json!({ "geolocation": { "latitude": 91, "longitude": 0 } })).await;
        assert_eq!(status, 400);
        holds(&refusal.to_string(), &["-90 to 90"]);
    }
}
