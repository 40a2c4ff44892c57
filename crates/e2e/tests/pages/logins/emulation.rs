//! The user agent, locale and time zone hold wherever a page's code runs.

use serde_json::json;

use super::rig::{OTHER, Rig, SHOP};
use super::site::Site;

const AGENT: &str = "Mozilla/5.0 (Windows NT 10.0) Tester/1";
const SEEN: &str = "Tester/1,de-DE,1.234,5,Asia/Tokyo,-540";

fn tell(name: &str) -> String {
    let seen = "[navigator.userAgent.split(' ').pop(), navigator.language, (1234.5).toLocaleString(), \
        Intl.DateTimeFormat().resolvedOptions().timeZone, new Date().getTimezoneOffset()]";
    format!("fetch('/report/{name}?text=' + {seen})")
}

on_both_programs! {
    async fn every_tab_frame_and_worker_is_emulated_from_its_first_request(program) {
        let site = Site::start().await;
        let start = [
            "await setCookie('kept=1')".to_owned(),
            tell("first"),
            format!("frame({:?})", site.page(OTHER, &tell("frame"))),
            format!("open({:?})", site.page(SHOP, &tell("popup"))),
            format!("open({:?}, '', 'noopener')", site.page(OTHER, &tell("stranger"))),
            format!("new Worker(scriptOf({:?}))", tell("worker")),
            format!("new SharedWorker(scriptOf({:?}))", tell("shared")),
            format!("navigator.serviceWorker.register(scriptOf({:?}))", tell("service")),
        ];
        let options = json!({
            "userAgent": AGENT, "locale": "de-DE", "timezone": "Asia/Tokyo",
            "startUrl": site.page(SHOP, &start.join(";")),
        });
        let rig = Rig::start(program, &site, options).await;
        let mut faults = Vec::new();
        for name in ["first", "frame", "popup", "stranger", "worker", "shared", "service"] {
            let seen = site.report(name).await.query["text"].clone();
            faults.extend((seen != SEEN).then(|| format!("{name}: {seen}")));
        }

        // The popup shares a process with the tab that set its locale and time zone.
        let tabs = rig.tabs(json!({ "action": "close", "index": 0 })).await;
        let popup = tabs.iter().find(|tab| tab["url"].as_str().unwrap().contains(SHOP)).unwrap();
        rig.tabs(json!({ "action": "select", "index": popup["index"] })).await;
        rig.open(SHOP, &tell("later")).await;
        assert_eq!(site.report("later").await.query["text"], SEEN);

        for heard in site.heard() {
            let sent = ["user-agent", "accept-language", "sec-ch-ua"].map(|name| heard.header(name));
            faults.extend((sent != [AGENT, "de-DE,de;q=0.9", ""]).then(|| format!("{}: {sent:?}", heard.path)));
            assert!(heard.path != "/script" || heard.header("cookie") == "kept=1");
        }
        assert!(faults.is_empty(), "{faults:#?}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_locale_alone_leaves_the_user_agent_as_it_is() {
    let site = Site::start().await;
    let rig = Rig::start(crate::page::SHELL, &site, json!({ "locale": "fr" })).await;
    rig.open(SHOP, "report('page', navigator.language)").await;
    let heard = site.report("page").await;
    assert_eq!([&heard.query["text"], heard.header("accept-language")], ["fr", "fr"]);
    assert!(heard.header("user-agent").contains("Chrome/"));
}
