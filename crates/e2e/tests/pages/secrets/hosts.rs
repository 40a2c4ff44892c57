//! Where a secret may be typed.

use cloche_testkit::ref_of;
use serde_json::json;

use super::{PLACEHOLDER, SECRET, SPEC, open, shows_no_secret, sign_in, typing};
use crate::page::holds;

on_both_browsers! {
    async fn a_secret_reaches_its_own_host_and_no_other_frame(page, SPEC) {
        let field = |name: &str| format!("<input type=password aria-label={name} oninput=top.postMessage([ariaLabel,value],`*`)>");
        let listen = "<script>onmessage = ({ data }) => record('got', data)</script>";
        let (own, foreign) = (page.put(&field("Own")).await, page.put(&field("Foreign")).await);
        let shown = page.show(&format!(r#"{listen}<iframe src="{{{{other}}}}{foreign}"></iframe><iframe sandbox="allow-scripts" src="{own}"></iframe>
            <iframe src="data:text/html,{}"></iframe><iframe srcdoc="{}"></iframe>"#, field("Data"), field("Inherited"))).await;
        for name in ["Foreign", "Own", "Data"] {
            holds(&page.fails("type", typing(&ref_of(&shown, name), PLACEHOLDER), "blocked_by_policy").await, &["only for 127.0.0.1"]);
        }
        page.ok("type", typing(&ref_of(&shown, "Inherited"), PLACEHOLDER)).await;
        page.records("got", json!([["Inherited", SECRET]])).await;

        // The other host's page claims to be the listed one, frames it, and takes the focus when it can.
        let hostile = page.put(&format!(r#"{listen}{}<iframe src="{{{{other}}}}{own}"></iframe><iframe srcdoc="{}"></iframe><iframe id="blank"></iframe>
            <script>window.origin = '{{{{other}}}}'; $('blank').contentDocument.body.innerHTML = '{}';
            onblur = () => setTimeout(() => document.querySelector('input').focus())</script>"#, field("Thief"), field("Srcdoc"), field("Blank"))).await;
        let shown = page.ok("navigate", json!({ "url": format!("http://localhost:{}{hostile}", page.site.port) })).await;
        for name in ["Thief", "Srcdoc", "Blank"] {
            let fields = json!({ "fields": [{ "target": ref_of(&shown, name), "value": PLACEHOLDER }] });
            holds(&page.fails("fill_form", fields, "blocked_by_policy").await, &["this is localhost"]);
        }
        shows_no_secret(&page.ok("type", typing(&ref_of(&shown, "Own"), PLACEHOLDER)).await);
        page.records("got", json!([["Inherited", SECRET], ["Own", SECRET]])).await;
        let url = format!("http://localhost:{}/sink/query?p={PLACEHOLDER}", page.site.port);
        page.fails("navigate", json!({ "url": url }), "blocked_by_policy").await;
        assert_eq!(page.recorded("sink").await, json!([]));
    }
}

#[tokio::test]
async fn a_secret_goes_whole_and_only_into_a_field_for_secrets() {
    let page = &open().await;
    page.show(r#"<div oninput="record('got', [event.target.id, event.target.value])"><input id="text"><input id="short" type="password" maxlength="6">
        <input id="turns" type="password" onfocus="$('text').focus()"><input id="pw" type="password"><input id="mail" type="email"><input id="once" autocomplete="one-time-code"></div>"#).await;
    holds(
        &page.fails("type", typing("#text", PLACEHOLDER), "blocked_by_policy").await,
        &["anyField"],
    );
    page.fails("type", typing("#text", "padding {{secret:wide}}"), "blocked_by_policy").await;
    page.fails("type", typing("#pw", "{{secret:unknown}}"), "blocked_by_policy").await;
    for target in ["#short", "#turns"] {
        holds(
            &page.fails("type", typing(target, PLACEHOLDER), "not_actionable").await,
            &["Nothing was typed"],
        );
    }
    page.fails("type", typing("#mail", "{{secret:wide}}"), "not_actionable").await;
    let slowly = json!({ "target": "#pw", "text": PLACEHOLDER, "slowly": true });
    let steps = [slowly, typing("#text", "{{secret:wide}}")]
        .map(|step| json!({ "tool": "type", "arguments": step }));
    shows_no_secret(&page.ok("batch", json!({ "steps": steps })).await);
    page.records("got", json!([["pw", SECRET], ["text", SECRET]])).await;

    let reply = page.ok("type", typing("#once", "{{totp:code}}")).await;
    let code = page.recorded("got").await[2][1].as_str().unwrap().to_owned();
    assert!(code.len() == 6 && code.parse::<u32>().is_ok(), "{code}");
    assert!(!(reply + &page.snapshot().await).contains(&code));
}

#[tokio::test]
async fn a_session_has_scripts_or_secrets_and_never_both() {
    let page = &open().await;
    let script =
        json!({ "function": "() => [...document.querySelector('input').value].join(' ')" });
    sign_in(page, "", "record('got', v)").await;
    page.fails("evaluate", script.clone(), "blocked_by_policy").await;

    let other = page.gateway.open(json!({ "start_url": page.site.url("/own/0") })).await;
    page.gateway.ok(&other, "browser_evaluate", script).await;
    page.gateway
        .fails(&other, "browser_type", typing("#pw", PLACEHOLDER), "blocked_by_policy")
        .await;
    page.records("got", json!([SECRET])).await;
}
