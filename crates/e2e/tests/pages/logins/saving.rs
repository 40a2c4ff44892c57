//! What one browser saves, the next is signed in with.

use cloche_protocol::Code;
use cloche_protocol::tokens::Scope;
use cloche_testkit::{DEADLINE, eventually};
use futures::{SinkExt, StreamExt};
use serde_json::json;
use tokio_tungstenite::tungstenite::Message;

use super::rig::{OTHER, Rig, SECRET, SHOP, signed_in};
use super::site::Site;
use crate::responses::Expect;

const WORKER: &str = "fetch('/report/worker'); onfetch = () => { fetch('/report/worker') }";
const ODD_VALUES: &str = "
    const hmac = extractable => crypto.subtle.generateKey({name: 'HMAC', hash: 'SHA-256'}, extractable, ['sign']);
    const loop = {set: new Set([1n]), none: undefined, nan: NaN, file: new File(['text'], 'a.txt'), key: await hmac(true)};
    loop.self = loop;
    await put('things', loop, [new Date(1), 'odd']);
    await put('things', await hmac(false), 'sealed');
    const things = await store('things');
    for (let at = 0; at < 250; at++) things.put('é'.repeat(3000), at);
    await done(things.transaction);
    localStorage.half = '\\ud83d'";
const READ_ODD_VALUES: &str = "
    const things = await store('things');
    const [count, it] = [await done(things.count()), await done(things.get([new Date(1), 'odd']))];
    await report('odd', [count, it.self === it, it.set.has(1n), 'none' in it, it.nan, it.file.name,
        await it.file.text(), it.key.algorithm.name, localStorage.half === '\\ud83d'])";

on_both_programs! {
    async fn a_profile_holds_every_storage_of_left_origins_frames_and_closed_tabs(program) {
        let site = Site::start().await;
        let first = Rig::start(program, &site, json!({})).await;
        let inner = format!("frame(pageAt('{SHOP}', `await signIn('dee'); report('nested')`))");
        let framed = format!("await signIn('bob'); {inner}");
        first.perform(SHOP, &format!("await signIn('ann'); frame({:?})", site.page(OTHER, &framed))).await;
        site.report("nested").await;
        first.perform(SHOP, ODD_VALUES).await;
        first.tabs(json!({ "action": "new" })).await;
        first.perform(OTHER, "await signIn('cy')").await;
        first.tabs(json!({ "action": "close" })).await;
        first.perform(OTHER, "").await;
        let (state, notices) = first.save().await;
        assert!(notices.len() == 1 && notices[0].contains("a non-extractable CryptoKey"), "{notices:?}");
        drop(first);

        // What a session was given is saved again, though it opened none of it.
        let connections = site.connections();
        let idle = Rig::restored(program, &site, &state.without_tabs()).await;
        let state = idle.save().await.0.without_tabs();
        drop(idle);
        let next = Rig::restored(program, &site, &state).await;
        assert_eq!(site.connections(), connections);
        assert_eq!(next.run("back", json!({})).await.failed().code, Code::NotFound);

        let framed = format!("await whoIsIn('frame'); frame(pageAt('{SHOP}', `whoIsIn('inner')`))");
        next.open(SHOP, &format!("await whoIsIn('shop'); frame({:?}); {READ_ODD_VALUES}", site.page(OTHER, &framed))).await;
        assert_eq!(site.who("shop").await, signed_in("ann"));
        assert_eq!(site.who("frame").await, "local=bob tab=bob db=bob chip=bob");
        assert_eq!(site.who("inner").await, "local=dee tab=dee db=dee chip=dee");
        assert_eq!(site.report("odd").await.query["text"], "251,true,true,true,NaN,a.txt,text,HMAC,true");
        next.open(OTHER, "whoIsIn('other')").await;
        assert_eq!(site.who("other").await, signed_in("cy"));
    }

    async fn a_fork_has_each_tab_at_its_real_address_and_keeps_typed_secrets_hidden(program) {
        let site = Site::start().await;
        let first = Rig::start(program, &site, json!({})).await;
        let field = "document.body.innerHTML = '<input type=password>';
            document.querySelector('input').oninput = event => localStorage.echo = event.target.value;
            sessionStorage.user = 'ann'";
        first.perform(SHOP, field).await;
        first.run("type", json!({ "target": "input", "text": "{{secret:shop}}" })).await.done();
        let popup = format!("sessionStorage.extra = 1; location = {:?}", site.page(OTHER, "report('left')"));
        first.perform(SHOP, &format!("open({:?})", site.page(SHOP, &popup))).await;
        site.report("left").await;
        let echo = "document.body.append('Echo ' + localStorage.echo); report('at' + sessionStorage.user, location.hash)";
        first.perform(SHOP, "sessionStorage.user = 'bob'").await;
        first.perform(SHOP, &format!("history.replaceState(0, '', {:?} + '#' + localStorage.echo)", site.page(SHOP, echo))).await;
        first.tabs(json!({ "action": "select", "index": 1 })).await;
        let state = first.save().await.0;
        assert!(!state.to_playwright().contains("typed") && state.hidden.secrets == [SECRET]);
        drop(first);

        let fork = Rig::restored(program, &site, &state).await;
        assert_eq!(site.report("atbob").await.query["text"], format!("#{SECRET}"));
        let tabs = fork.tabs(json!({ "action": "list" })).await;
        assert!(tabs.len() == 2 && tabs[1]["active"] == true, "{tabs:?}");
        assert_eq!(fork.run("back", json!({})).await.failed().code, Code::NotFound);
        fork.open(SHOP, "report('popup', sessionStorage.user + sessionStorage.extra)").await;
        assert_eq!(site.report("popup").await.query["text"], "ann1");
        fork.tabs(json!({ "action": "select", "index": 0 })).await;
        let shown = format!("{:?}", fork.run("snapshot", json!({})).await.done());
        assert!(shown.contains("Echo [hidden]") && !shown.contains(SECRET), "{shown}");
    }

    async fn saving_is_unseen_and_works_past_a_dialog_and_a_hung_page(program) {
        let site = Site::start().await;
        let rig = Rig::start(program, &site, json!({})).await;
        let register = format!("await navigator.serviceWorker.register(scriptOf({WORKER:?})); await navigator.serviceWorker.ready");
        rig.perform(OTHER, &format!("await signIn('cy'); {register}")).await;
        let buttons = r#"document.body.innerHTML = `<button id=ask onclick="sessionStorage.asked = 1; alert(1)">Ask</button>
            <button id=hang onclick="setTimeout(() => { navigator.sendBeacon('/report/hung'); for (;;); }, 3000)">Hang</button>`"#;
        rig.perform(SHOP, &format!("await signIn('ann'); {buttons}")).await;
        let seen = async || {
            let (network, console) = (rig.run("network", json!({})).await, rig.run("console", json!({})).await);
            (network.clone().done(), network.output(), console.clone().done(), console.output(), rig.tabs(json!({ "action": "list" })).await, site.heard().len())
        };
        assert!(rig.run("click", json!({ "target": "#ask" })).await.done().dialog.is_some());
        let before = seen().await;
        let summary = rig.save().await.0.summary();
        assert_eq!(seen().await, before);
        let counts = (summary.local_storage_items, summary.session_storage_items, summary.indexed_db_records);
        assert_eq!((counts, summary.cookies, summary.tabs), ((2, 3, 2), 4, 1));

        rig.run("handleDialog", json!({ "accept": true })).await.done();
        let _ = rig.run("click", json!({ "target": "#hang" })).await;
        site.report("hung").await;
        assert_eq!(rig.save().await.0.summary(), summary);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_state_past_the_limit_is_not_saved_in_part() {
    let rig = Rig::start(crate::page::SHELL, &Site::start().await, json!({})).await;
    rig.perform(SHOP, "await put('things', new Blob([new Uint8Array(33 << 20)]), 'cache')").await;
    let failure = rig.run("saveState", json!({ "offset": 0 })).await.failed();
    assert_eq!(failure.code, Code::LimitExceeded);
    assert!(failure.message.starts_with("nothing was saved: the storage of http://127.0.0.1"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_login_is_saved_while_a_person_has_control() {
    let rig = Rig::start(crate::page::SHELL, &Site::start().await, json!({})).await;
    rig.perform(SHOP, "await signIn('ann')").await;
    let opened = rig.browser.endpoint.open(&rig.browser.gateway, Scope::Drive, DEADLINE).await;
    let (mut person, shown) = opened.unwrap().split();
    tokio::spawn(shown.count());
    let hello = json!({ "id": 1, "method": "Cloche.live", "params": { "person": "ada" } });
    for message in [hello, json!({ "type": "take" })] {
        person.send(Message::text(message.to_string())).await.unwrap();
    }
    let is_refused = async || rig.run("scroll", json!({})).await.failure().is_some();
    eventually("the person has control", is_refused).await;
    assert_eq!(rig.save().await.0.summary().indexed_db_records, 1);
}
