//! A session's settings, and giving up its pod and getting another.

use cloche_api::StoredSession;
use cloche_backends::KubernetesBackend;
use cloche_protocol::{Code, Isolation};
use cloche_sessions::{Phase, SessionControl, SessionSettings, SessionSource};
use cloche_testkit::cluster::{Browser, Installation, eventually, variable};
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use kube::api::Patch;
use serde_json::{Value, json};

use crate::gateway::{PATIENT, new, replica};
use crate::warm::warm_pods;

async fn stored(cluster: &Installation) -> StoredSession {
    cluster.get("s").await.unwrap()
}

async fn save_when_asked(gateway: &KubernetesBackend) {
    let asked = async || gateway.get("s").await.unwrap().wants_suspend.then_some(());
    eventually("the wish to be suspended", asked).await;
    gateway.suspend("s").await.unwrap();
    assert_ne!(gateway.get("s").await.unwrap().phase, Phase::Active);
}

async fn set_finalizers(cluster: &Installation, pod: &Pod, finalizers: Value) {
    let patch = Patch::Merge(json!({"metadata": {"finalizers": finalizers}}));
    cluster.api::<Pod>().patch(&pod.name_any(), &Default::default(), &patch).await.unwrap();
}

async fn next_pod(cluster: &Installation, old: &Pod) -> Pod {
    let is_new = |pod: &Pod| pod.uid() != old.uid();
    eventually("another pod", async || Some(cluster.pod_of("s").await).filter(is_new)).await
}

/// Gives the new browser, which must await a restore.
async fn resume(cluster: &Installation, gateway: &KubernetesBackend) -> Browser {
    let (resumed, browser) =
        tokio::join!(gateway.resume("s", None), cluster.run_pod("s", Isolation::Proven));
    assert_eq!(resumed.unwrap().endpoint, gateway.get("s").await.unwrap().endpoint);
    assert!(browser.state().bindings[0].setup.awaits_restore);
    browser
}

#[tokio::test]
async fn only_suspended_and_headed_can_be_changed() {
    let cluster = Installation::new().await;
    let apply = async |name: &str, spec| cluster.try_apply::<StoredSession>(name, spec).await;
    apply("bare", json!({})).await.unwrap();
    for (field, value) in [
        ("userAgent", json!("Agent/1")),
        ("locale", json!("de-DE")),
        ("timezone", json!("Europe/Berlin")),
        ("authProfile", json!("shop")),
        ("proxyPersona", json!("eu")),
        ("trace", json!(true)),
    ] {
        let name = field.to_lowercase();
        apply(&name, json!({ field: value })).await.unwrap();
        apply(&name, json!({ field: value, "suspended": true, "headed": true })).await.unwrap();
        for (name, edit) in [("bare", json!({ field: value })), (&name, json!({}))] {
            assert!(apply(name, edit).await.unwrap_err().contains("cannot be changed"), "{field}");
        }
    }
    for (field, wrong) in [("userAgent", "a\r\nb"), ("locale", "de_DE"), ("authProfile", "../x")] {
        assert!(apply("wrong", json!({ field: wrong })).await.unwrap_err().contains(field));
    }
}

#[tokio::test]
async fn settings_reach_the_browser_and_what_the_policy_does_not_list_gets_no_pod() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    let egress = json!({"direct": [{"cidr": "10.30.0.0/24", "ports": [443]}]});
    let spec = json!({"egress": egress, "authProfiles": ["shop-*"], "proxyPersonas": ["eu"]});
    cluster.policy("shop", spec).await;
    for (name, spec, reason) in [
        ("profile", json!({"authProfile": "bank"}), "ProfileRefused"),
        ("persona", json!({"proxyPersona": "us"}), "PersonaRefused"),
        ("zone", json!({"timezone": "Mars/Olympus"}), "InvalidSpec"),
    ] {
        cluster.session(name, spec).await;
        cluster.failure(name, reason).await;
    }
    assert!(cluster.all::<Pod>().await.is_empty());

    let gateway = replica(&cluster, PATIENT).await;
    let settings = SessionSettings {
        user_agent: Some("Agent/1".into()),
        locale: Some("de-DE".into()),
        timezone: Some("Europe/Berlin".into()),
        emulation: serde_json::from_str(r#"{"device": "phone", "colorScheme": "dark", "geolocation": {"latitude": 52.5, "longitude": 13}}"#).unwrap(),
        auth_profile: Some("shop-ada".into()),
        proxy_persona: Some("eu".into()),
        trace: true,
        headed: true,
        restores: true,
    };
    let (opened, browser) = tokio::join!(
        gateway.open_with(new(&cluster, "s"), settings.clone()),
        cluster.run_pod("s", Isolation::Proven)
    );
    assert_eq!(opened.unwrap().settings, settings);
    let binding = browser.state().bindings[0].clone();
    assert!(binding.setup.awaits_restore && binding.setup.trace);
    assert_eq!(binding.setup.timezone, settings.timezone);
    assert!(binding.policy.egress.direct.is_empty());
}

#[tokio::test]
async fn a_pod_is_freed_only_after_the_save_and_the_next_proves_its_isolation_again() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({})).await;
    let gateway = replica(&cluster, PATIENT).await;
    let first = cluster.ready_session("s", json!({})).await;
    assert!(!first.state().bindings[0].setup.awaits_restore);
    let (pod, expiry) = (cluster.pod_of("s").await, stored(&cluster).await.status.expires_at);

    cluster.session("s", json!({"suspended": true})).await;
    assert_eq!(cluster.session_says("s", "Suspended", "WaitingForSave").await.status, "False");
    first.state().idle_millis = u64::MAX;
    let waiting = stored(&cluster).await;
    let calls = first.state().calls;
    eventually("two more looks", async || (first.state().calls >= calls + 2).then_some(())).await;
    assert_eq!(stored(&cluster).await.resource_version(), waiting.resource_version());
    assert_eq!(cluster.pod_of("s").await.uid(), pod.uid());

    save_when_asked(&gateway).await;
    assert_eq!(cluster.session_says("s", "Suspended", "Suspended").await.status, "True");
    let asleep = stored(&cluster).await;
    assert!(cluster.all::<Pod>().await.is_empty() && asleep.running_under().is_none());
    assert_eq!((&asleep.status.pod_name, &asleep.status.address), (&None, &None));
    cluster.policy("shop", json!({"egress": {"allow": [{"host": "new.test"}]}})).await;
    cluster.ready_session("other", json!({})).await;
    assert_eq!(stored(&cluster).await.resource_version(), asleep.resource_version());

    cluster.session("s", json!({"suspended": false})).await;
    let second = cluster.run_pod("s", Isolation::NotEnforced).await;
    cluster.session_says("s", "Ready", "NetworkPolicyNotEnforced").await;
    assert!(second.state().bindings.is_empty());
    second.state().isolation = Isolation::Proven;
    cluster.session_says("s", "Ready", "BrowserReady").await;
    let binding = second.state().bindings[0].clone();
    assert!(binding.setup.awaits_restore && binding.policy.egress.allow.len() == 1);
    assert_eq!(stored(&cluster).await.status.expires_at, expiry);
}

#[tokio::test]
async fn an_idle_session_is_suspended_gives_up_its_place_and_is_admitted_afresh() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    let limits = json!({"maxSessions": 1, "idleTimeout": "1s", "suspendAfter": "2s"});
    let listing = json!({"limits": limits, "authProfiles": ["ada"]});
    cluster.policy("shop", listing.clone()).await;
    let gateway = replica(&cluster, PATIENT).await;
    let first = cluster.ready_session("s", json!({"authProfile": "ada"})).await;
    first.state().idle_millis = 2000;
    save_when_asked(&gateway).await;
    cluster.session_says("s", "Suspended", "Suspended").await;

    let _other = cluster.ready_session("other", json!({})).await;
    assert_eq!(gateway.resume("s", None).await.unwrap_err().code, Code::LimitExceeded);
    gateway.close("other").await.unwrap();
    cluster.policy("shop", json!({"limits": limits})).await;
    assert_eq!(gateway.resume("s", None).await.unwrap_err().code, Code::BlockedByPolicy);
    assert_eq!(gateway.get("s").await.unwrap().phase, Phase::Suspended);
    cluster.policy("shop", listing).await;
    resume(&cluster, &gateway).await;
}

#[tokio::test]
async fn a_switch_to_headed_keeps_its_place_and_one_pod_across_a_controller_restart() {
    let cluster = Installation::new().await;
    let controller = cluster.controller().await;
    cluster.policy("shop", json!({"limits": {"maxSessions": 1}})).await;
    let gateway = replica(&cluster, PATIENT).await;
    let _first = cluster.ready_session("s", json!({})).await;
    let old = cluster.pod_of("s").await;
    set_finalizers(&cluster, &old, json!(["example.com/slow"])).await;
    cluster.session("s", json!({"headed": true})).await;
    save_when_asked(&gateway).await;
    eventually("the deletion", async || cluster.pod_of("s").await.metadata.deletion_timestamp)
        .await;

    drop(controller);
    let _controller = cluster.controller().await;
    cluster.session("other", json!({})).await;
    cluster.failure("other", "LimitExceeded").await;
    assert_eq!(cluster.all::<Pod>().await.len(), 1);
    set_finalizers(&cluster, &old, json!([])).await;
    let headed = next_pod(&cluster, &old).await;
    let _second = resume(&cluster, &gateway).await;
    assert!(gateway.get("s").await.unwrap().settings.headed);
    assert_eq!(variable(&headed, "CLOCHE_HEADED").unwrap(), "true");
    let [old, headed] = [old, headed].map(|pod| pod.spec.unwrap().containers.remove(0));
    assert_eq!(headed.image.unwrap(), cluster.settings.headed_image);
    assert_eq!((headed.ports, headed.security_context), (old.ports, old.security_context));
}

#[tokio::test]
async fn a_resume_whose_pod_cannot_start_leaves_the_session_suspended_as_it_was() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({})).await;
    let gateway = replica(&cluster, PATIENT).await;
    cluster.session("s", json!({"suspended": true})).await;
    cluster.session_says("s", "Suspended", "Suspended").await;
    assert!(cluster.all::<Pod>().await.is_empty());

    let no_image = async {
        let waiting = json!({"waiting": {"reason": "InvalidImageName"}});
        cluster.report(&cluster.pod_of("s").await, waiting, json!({})).await;
    };
    let (failed, ()) = tokio::join!(gateway.resume("s", Some(true)), no_image);
    assert!(failed.unwrap_err().message.contains("ImagePullFailed"));
    cluster.session_says("s", "Suspended", "Suspended").await;
    let _browser = resume(&cluster, &gateway).await;
    assert!(!gateway.get("s").await.unwrap().settings.headed);
}

#[tokio::test]
async fn an_evicted_browser_is_saved_while_its_pod_stays_and_resumes_in_another() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({})).await;
    let gateway = replica(&cluster, PATIENT).await;
    let _first = cluster.ready_session("s", json!({})).await;
    let pod = cluster.pod_of("s").await;
    assert!(pod.spec.as_ref().unwrap().termination_grace_period_seconds >= Some(60));
    // In place of the kubelet, which keeps a pod for its grace period.
    set_finalizers(&cluster, &pod, json!(["cloche.test/stopping"])).await;
    cluster.delete::<Pod>(&pod.name_any()).await;

    cluster.session_says("s", "Suspended", "Evicted").await;
    let evicted = async || Some(gateway.get("s").await.unwrap()).filter(|it| it.is_evicted);
    assert!(eventually("the gateway to know", evicted).await.endpoint.is_some());
    assert!(stored(&cluster).await.running_under().is_some(), "the proxy must tell it to stay");
    save_when_asked(&gateway).await;
    set_finalizers(&cluster, &pod, Value::Null).await;
    cluster.session_says("s", "Suspended", "Suspended").await;
    resume(&cluster, &gateway).await;
    assert_ne!(cluster.pod_of("s").await.uid(), pod.uid());
}

#[tokio::test]
async fn a_session_that_fails_a_later_proof_is_saved_loses_its_pod_and_says_why() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({})).await;
    let gateway = replica(&cluster, PATIENT).await;
    let browser = cluster.ready_session("s", json!({})).await;
    let pod = cluster.pod_of("s").await;
    browser.state().takeover.person = Some("ada".into());
    browser.state().isolation = Isolation::NotEnforced;
    assert_eq!(
        cluster.session_says("s", cloche_api::ISOLATED, "IsolationLost").await.status,
        "False"
    );

    // The pod cannot take it back.
    browser.state().isolation = Isolation::Proven;
    save_when_asked(&gateway).await;
    assert_eq!(cluster.session_says("s", "Ready", "IsolationLost").await.status, "False");
    let is_gone = async || cluster.get::<Pod>(&pod.name_any()).await.is_none().then_some(());
    eventually("the pod to go", is_gone).await;
    resume(&cluster, &gateway).await;
    cluster.session_says("s", cloche_api::ISOLATED, "IsolationProven").await;
}

#[tokio::test]
async fn a_session_with_a_profile_opens_before_its_restore_and_is_ready_only_after_it() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({"authProfiles": ["ada"]})).await;
    let gateway = replica(&cluster, PATIENT).await;
    let settings = SessionSettings { auth_profile: Some("ada".into()), ..Default::default() };
    let (opened, browser) = tokio::join!(gateway.open_with(new(&cluster, "s"), settings), async {
        let browser = cluster.run_pod("s", Isolation::Checking).await;
        browser.state().is_restored = false;
        browser.state().isolation = Isolation::Proven;
        browser
    });
    let opened = opened.unwrap();
    assert!(opened.phase == Phase::Active && opened.endpoint.is_some() && opened.awaits_restore);
    assert_eq!(cluster.session_says("s", "Ready", "Restoring").await.status, "False");

    browser.state().is_restored = true;
    assert_eq!(cluster.session_says("s", "Ready", "BrowserReady").await.status, "True");
    assert!(!gateway.get_fresh("s").await.unwrap().awaits_restore);
}

#[tokio::test]
async fn a_suspension_waits_for_the_person_in_control() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({})).await;
    let gateway = replica(&cluster, PATIENT).await;
    let browser = cluster.ready_session("s", json!({})).await;
    browser.state().takeover.person = Some("ada".into());
    cluster.session("s", json!({"suspended": true})).await;
    cluster.session_says("s", "Suspended", "WaitingForPerson").await;
    assert!(!gateway.get_fresh("s").await.unwrap().wants_suspend);
    browser.state().takeover.person = None;
    save_when_asked(&gateway).await;
}

#[tokio::test]
async fn after_an_upgrade_an_old_browser_fails_an_old_warm_one_goes_and_a_suspended_session_resumes()
 {
    let cluster = Installation::new().await;
    let controller = cluster.controller().await;
    cluster.policy("shop", json!({})).await;
    let gateway = replica(&cluster, PATIENT).await;
    let live = cluster.ready_session("live", json!({})).await;
    let _saved = cluster.ready_session("s", json!({})).await;
    gateway.suspend("s").await.unwrap();
    cluster.session_says("s", "Suspended", "Suspended").await;
    cluster.policy("pool", json!({"warmBrowsers": 1})).await;
    let old = warm_pods(&cluster, 1, |_| true).await.remove(0);
    let warm = cluster.start(&old, Isolation::Proven).await;
    cluster.warm("pool", 1).await;

    drop(controller);
    [&live, &warm].iter().for_each(|browser| browser.state().domain_version -= 1);
    let _controller = cluster.controller().await;
    assert!(cluster.failure("live", "BrowserOutdated").await.contains("older release"));
    warm_pods(&cluster, 1, |pod| pod.uid() != old.uid()).await;
    resume(&cluster, &gateway).await;
}
