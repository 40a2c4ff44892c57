//! A browser that awaits its logins, and what it loads of them.

use cloche_protocol::saved::SavedState;
use cloche_protocol::{Code, StartPage};
use serde_json::{Value, json};

use super::rig::{OTHER, Rig, SHOP};
use super::site::Site;
use crate::responses::{Expect, texts};

fn state(file: &Value) -> SavedState {
    SavedState::from_json(file.to_string().as_bytes()).unwrap()
}

fn origin(site: &Site, host: &str, user: &str) -> Value {
    let items = json!([{ "name": "user", "value": user }]);
    let origin = format!("http://{host}:{}", site.port);
    json!({ "origin": origin, "localStorage": items, "sessionStorage": items })
}

on_both_programs! {
    async fn only_what_the_policy_allows_is_loaded_once_and_before_the_start_address(program) {
        let site = Site::start().await;
        let start = site.page(SHOP, "whoIsIn('start')");
        let options = json!({ "awaitsRestore": true, "hosts": [SHOP], "startUrl": start });
        let rig = Rig::start(program, &site, options).await;
        let awaits = async || rig.run("pageInfo", json!({})).await.failed().code;
        assert_eq!(awaits().await, Code::AwaitsRestore);

        let mut broken = origin(&site, SHOP, "eve");
        let store = json!({ "name": "keyless", "records": [{ "value": "hush" }] });
        broken["indexedDB"] = json!([{ "name": "other", "version": 1, "stores": [store] }]);
        let failure = rig.restore(&state(&json!({ "origins": [broken] }))).await.failed();
        assert!(failure.message.starts_with("the saved logins were not loaded"), "{failure}");
        assert_eq!((awaits().await, site.connections()), (Code::AwaitsRestore, 0));

        let cookie = |name, host| json!({ "name": name, "value": "ann", "domain": host });
        let saved = state(&json!({
            "cookies": [cookie("session", SHOP), cookie("bad;name", SHOP), cookie("session", OTHER)],
            "origins": [origin(&site, SHOP, "ann"), origin(&site, OTHER, "ann")],
        }));
        let (one, two) = tokio::join!(rig.restore(&saved), rig.restore(&saved));
        assert_ne!(one.clone().output()["restored"], two.clone().output()["restored"]);
        let notices = texts([one.done().notices, two.done().notices].concat());
        assert!(notices[0].contains(OTHER) && notices[1].contains("refused 1"), "{notices:?}");
        assert_eq!(site.who("start").await, "local=ann tab=ann db= session=ann");
        assert_eq!(site.heard().iter().filter(|heard| heard.path == "/page").count(), 1);
        assert!(!rig.save().await.0.to_json().contains(OTHER));
        assert_eq!(rig.start_page().await, StartPage::Done);
    }

    async fn a_start_address_that_redirects_to_a_refused_host_is_reported_after_a_restore(program) {
        let site = Site::start().await;
        let start = format!("http://{SHOP}:{0}/away?to=http://{OTHER}:{0}/refused", site.port);
        let options = json!({ "awaitsRestore": true, "hosts": [SHOP], "startUrl": start });
        let rig = Rig::start(program, &site, options).await;
        rig.restore(&state(&json!({ "cookies": [] }))).await.done();
        let start_page = rig.start_page().await;
        assert!(matches!(&start_page, StartPage::Refused(why) if why.contains(OTHER)), "{start_page:?}");
        let paths = Vec::from_iter(site.heard().into_iter().map(|heard| heard.path));
        assert_eq!(paths, ["/away"]);
    }

    async fn a_tab_that_does_not_load_is_a_notice(program) {
        let site = Site::start().await;
        let rig = Rig::start(program, &site, json!({ "awaitsRestore": true, "hosts": [SHOP] })).await;
        let no_page = format!("http://{SHOP}:{0}/away?to=http://{OTHER}:{0}/refused", site.port);
        let tabs = [no_page.clone(), "file:///nothing".to_owned(), site.page(SHOP, "report('open')")];
        let mut tabs = tabs.map(|url| json!({ "url": url })).to_vec();
        tabs.push(json!({ "url": no_page, "active": true }));
        let notices = texts(rig.restore(&state(&json!({ "cookies": [], "tabs": tabs }))).await.done().notices);
        let starts = ["What was saved for an address that is not http", "Tab 0 did not", "Tab 2 did not"];
        assert!(notices.len() == 3 && notices.iter().zip(starts).all(|(it, start)| it.starts_with(start)), "{notices:?}");
        assert_eq!(site.report("open").await.method, "GET");
        assert!(site.heard().iter().all(|heard| heard.path != "/refused"));
        assert_eq!(rig.tabs(json!({ "action": "list" })).await.len(), 3);
    }
}
