//! A call that is on its way through one gateway while another suspends its session.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use cloche_policy::identity::Role;
use cloche_protocol::Effect;
use cloche_services::Spec;
use cloche_sessions::SessionSource;
use cloche_testkit::{DEADLINE, Site, http};
use futures::StreamExt;
use serde_json::json;
use tokio::time::timeout;

use super::cluster::AsCluster;
use super::{call, local_backend, open, policy_for, start_tools, store_in, tool};

const PAGE: &str = "<input id=field oninput='localStorage.typed = `yes`'>
    <script>document.title = `typed ${localStorage.typed}`</script>";

#[tokio::test(flavor = "multi_thread")]
async fn a_call_that_lands_after_the_save_runs_in_the_resumed_browser_or_else_in_the_same() {
    let (site, data) = (Site::start(), tempfile::tempdir().unwrap());
    http().put(site.url("/own/field")).body(PAGE).send().await.unwrap();
    let from = json!({ "name": "word", "key": "word" });
    let word =
        json!({ "name": "word", "secretKeyRef": from, "hosts": ["127.0.0.1"], "anyField": true });
    let policy = policy_for(&site, json!({ "actions": { "mode": "Allow" }, "secrets": [word] }));
    let backend = Arc::new(AsCluster::new(local_backend(vec![policy], data.path()).await));
    let store = store_in(data.path()).await;
    let [one, other] = [(); 2].map(|()| start_tools(backend.clone(), store.clone(), None));
    let id = open(&one, &site.url("/own/field")).await;
    let suspend = || tool(&one, &id, "browser_suspend_session", json!({}));
    let type_in = |key| {
        let asked =
            json!({ "target": "#field", "text": "{{secret:word}}", "idempotency_key": key });
        tool(&other, &id, "browser_type", asked)
    };

    let (views, spec) =
        (&one.services.views, Spec::new("sessions.watch", Role::Agent, Effect::Reads));
    let events = one.pipeline.run(spec, call(&id), |cx| async move { views.events(&cx).await });
    let mut events = pin!(events.await.unwrap());
    let (call_held, saved_held) =
        (backend.before_secret.shut.lock().await, backend.before_suspend.shut.lock().await);
    let suspend_meanwhile = async {
        backend.before_secret.reached.notified().await;
        let let_the_call_land = async {
            backend.before_suspend.reached.notified().await;
            drop(call_held);
            while events.next().await.unwrap().data["command"] != "Cloche.type" {}
            drop(saved_held);
        };
        tokio::join!(suspend(), let_the_call_land).0
    };
    let race = async { tokio::join!(type_in("late"), suspend_meanwhile) };
    let (typed, suspended) = timeout(DEADLINE, race).await.unwrap();
    assert_eq!((typed.error(), suspended.error()), (None, None));
    let reloaded = tool(&one, &id, "browser_reload", json!({})).await;
    assert_eq!(reloaded.page.unwrap().title, "typed yes");

    let browser = backend.get(&id).await.unwrap().endpoint;
    backend.fails_to_suspend.store(true, Ordering::SeqCst);
    assert!(suspend().await.text.contains("the API server is down"));
    assert_eq!(type_in("after").await.error(), None);
    assert_eq!(backend.get(&id).await.unwrap().endpoint, browser);
    one.services.shut_down().await;
}
