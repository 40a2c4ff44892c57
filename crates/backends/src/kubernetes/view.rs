//! A `BrowserSession` as the gateway sees it.

use cloche_api::{
    BrowserSession, BrowserSessionSpec, ISOLATED, OWNER_ANNOTATION, READY, RESTORES_ANNOTATION,
    Reason, SUSPENDED, SandboxMode, StoredSession,
};
use cloche_policy::web_url;
use cloche_protocol::link::{Endpoint, Fingerprint};
use cloche_protocol::{Code, Failure};
use cloche_sessions::{NewSession, Phase, Sandbox, Session, SessionSettings};
use jiff::Timestamp;
use kube::ResourceExt;

/// Holds the free-text name that a caller gave.
const NAME_ANNOTATION: &str = "cloche.dev/name";

pub(super) fn resource(
    session: NewSession,
    settings: SessionSettings,
) -> Result<BrowserSession, Failure> {
    let NewSession { id, name, owner, namespace: _, policy, start_url, ttl, viewport } = session;
    let start_url = start_url.as_deref().map(web_url).transpose();
    let start_url =
        start_url.map_err(|cause| Failure::invalid(cause.to_string()))?.map(String::from);
    let spec = BrowserSessionSpec {
        policy: Some(policy),
        start_url,
        ttl,
        viewport,
        user_agent: settings.user_agent,
        locale: settings.locale,
        timezone: settings.timezone,
        device: settings.emulation.device,
        color_scheme: settings.emulation.color_scheme,
        geolocation: settings.emulation.geolocation,
        auth_profile: settings.auth_profile,
        proxy_persona: settings.proxy_persona,
        headed: settings.headed,
        suspended: false,
        trace: settings.trace,
    };
    let mut resource = BrowserSession::new(&id, spec);
    let annotations = resource.annotations_mut();
    annotations.extend(name.map(|name| (NAME_ANNOTATION.to_owned(), name)));
    annotations.extend(owner.map(|owner| (OWNER_ANNOTATION.to_owned(), owner)));
    annotations.extend(settings.restores.then(|| (RESTORES_ANNOTATION.into(), "true".into())));
    Ok(resource)
}

/// A session is over at its expiry even if no controller is there to delete it.
pub(super) fn is_over(session: &StoredSession) -> bool {
    session.metadata.deletion_timestamp.is_some()
        || session.status.expires_at.as_ref().is_some_and(|end| end.0 <= Timestamp::now())
}

pub(super) fn describe(session: &StoredSession) -> Session {
    let status = &session.status;
    let endpoint = endpoint(session).filter(|_| status.is_serving() && !session.is_saved());
    let unready = status.condition(READY).filter(|_| endpoint.is_none());
    let spec = session.lifecycle_spec().unwrap_or_default();
    let asked = || session.spec.as_ref().ok()?.policy.clone();
    let suspension = status.cause(SUSPENDED).filter(|_| endpoint.is_some()).map(|it| it.reason);
    Session {
        id: session.name_any(),
        name: session.annotations().get(NAME_ANNOTATION).cloned(),
        owner: session.annotations().get(OWNER_ANNOTATION).cloned(),
        namespace: session.namespace().unwrap_or_default(),
        policy: status.policy.clone().or_else(asked).unwrap_or_default(),
        phase: match endpoint {
            Some(_) => Phase::Active,
            None if status.has_failed() => Phase::Failed,
            None if status.is_suspended() || session.is_saved() => Phase::Suspended,
            None => Phase::Starting,
        },
        reason: unready.map(|ready| format!("{}: {}", ready.reason, ready.message)),
        created_at: session.creation_timestamp().map_or(Timestamp::UNIX_EPOCH, |time| time.0),
        expires_at: status.expires_at.as_ref().map(|time| time.0),
        sandbox: status.sandbox.map(|mode| match mode {
            SandboxMode::Pod => Sandbox::Pod,
            SandboxMode::Chromium => Sandbox::Chromium,
        }),
        network_isolated: status.is_true(ISOLATED),
        awaits_restore: endpoint.is_some() && status.awaits_restore(),
        wants_suspend: suspension.is_some_and(Reason::asks_for_save),
        is_evicted: suspension.is_some_and(Reason::is_urgent),
        endpoint,
        viewport: spec.viewport,
        settings: SessionSettings {
            headed: if status.pod_name.is_some() { status.headed } else { spec.settings.headed },
            ..spec.settings
        },
    }
}

fn endpoint(session: &StoredSession) -> Option<Endpoint> {
    let status = &session.status;
    Some(Endpoint {
        address: status.address.clone()?,
        pod_id: status.pod_uid.clone()?,
        fingerprint: Some(Fingerprint(status.fingerprint.clone()?)),
    })
}

/// `None` while it is still starting.
pub(super) fn outcome(stored: &StoredSession) -> Option<Result<Session, Failure>> {
    let session = describe(stored);
    match session.phase {
        Phase::Starting => None,
        Phase::Active | Phase::Suspended => Some(Ok(session)),
        Phase::Failed => Some(Err(refusal(stored).unwrap_or_else(|| {
            Failure::new(Code::SessionFailed, session.reason.unwrap_or_default())
        }))),
    }
}

/// What its Ready condition says against it.
pub(super) fn refusal(stored: &StoredSession) -> Option<Failure> {
    stored.status.cause(READY).map(Failure::from)
}
