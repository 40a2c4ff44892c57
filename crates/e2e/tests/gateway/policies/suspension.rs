//! The local backend's half of suspending, with real browsers.

use std::time::Duration;

use cloche_backends::{LocalBackend, LocalConfig};
use cloche_policy::Policy;
use cloche_protocol::Code;
use cloche_protocol::link::Link;
use cloche_protocol::tokens::Scope;
use cloche_sessions::{Backend, NewSession, Phase, SessionControl, SessionSettings, SessionSource};
use serde_json::json;
use tokio::time::{sleep, timeout};

const DEADLINE: Duration = Duration::from_secs(90);

fn new(id: &str) -> NewSession {
    let (id, namespace, policy) = (id.into(), "default".into(), "shop".into());
    NewSession {
        owner: None,
        id,
        namespace,
        policy,
        name: None,
        start_url: None,
        ttl: None,
        viewport: None,
    }
}

#[tokio::test]
async fn an_idle_session_waits_for_its_save_frees_its_browser_and_resumes_when_there_is_room() {
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    let data = tempfile::tempdir().unwrap();
    let limits = json!({"maxSessions": 1, "idleTimeout": "1ms", "suspendAfter": "200ms"});
    let policy = json!({"name": "shop", "namespace": "default", "limits": limits});
    let config = LocalConfig {
        policies: vec![serde_json::from_value::<Policy>(policy).unwrap()],
        secrets: Default::default(),
        blocklists: Default::default(),
        program: env!("CARGO_BIN_EXE_cloche-e2e").into(),
        chromium: cloche_browser::find_chromium(None).unwrap(),
        data_dir: data.path().into(),
        gateway_port: None,
    };
    let backend = LocalBackend::start(config).await.unwrap();
    let folders = || std::fs::read_dir(&data).unwrap().count();
    let unlisted = SessionSettings { auth_profile: Some("bank".into()), ..Default::default() };
    assert_eq!(
        backend.open_with(new("s"), unlisted).await.unwrap_err().code,
        Code::BlockedByPolicy
    );

    let first = backend.open(new("s")).await.unwrap();
    let idle = async {
        while !backend.get("s").await.unwrap().wants_suspend {
            sleep(Duration::from_millis(50)).await;
        }
    };
    timeout(DEADLINE, idle).await.unwrap();
    assert_eq!(folders(), 1);
    backend.suspend("s").await.unwrap();
    assert_eq!((backend.get("s").await.unwrap().phase, folders()), (Phase::Suspended, 0));

    backend.open(new("other")).await.unwrap();
    assert_eq!(backend.resume("s", None).await.unwrap_err().code, Code::LimitExceeded);
    backend.close("other").await.unwrap();
    let (one, two) = tokio::join!(backend.resume("s", Some(true)), backend.resume("s", None));
    let second = one.unwrap();
    assert_eq!((&second.endpoint, folders()), (&two.unwrap().endpoint, 1));
    assert!(second.endpoint != first.endpoint && second.expires_at == first.expires_at);
    let endpoint = second.endpoint.unwrap();
    let link = Link::connect(&endpoint, backend.gateway_key(), Scope::Drive, DEADLINE).await;
    let status = link.unwrap().status(DEADLINE).await.unwrap();
    assert!(
        status.awaits_restore
            && second.awaits_restore
            && !first.awaits_restore
            && second.settings.headed
    );
    backend.shut_down().await;
}
