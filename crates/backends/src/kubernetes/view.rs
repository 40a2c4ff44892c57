//! A `BrowserSession` as the gateway sees it.

use cloche_api::{
    BrowserSession, BrowserSessionSpec, ISOLATED, OWNER_ANNOTATION, READY, RESTORES_ANNOTATION,
    Reason, SUSPENDED, SandboxMode, StoredSession,
};
use cloche_policy::web_url;
use cloche_protocol::link::{Endpoint, Fingerprint};
use cloche_protocol::{Code, Failure};
use jiff::Timestamp;
use kube::ResourceExt;

use cloche_sessions::{NewSession, Phase, Sandbox, Session, SessionSettings};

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
    let endpoint = endpoint(session).filter(|_| status.is_true(READY) && !session.is_saved());
    let unready = status.condition(READY).filter(|_| endpoint.is_none());
    let spec = session.spec.clone().unwrap_or_default();
    let awaits_save = status.condition(SUSPENDED).filter(|_| endpoint.is_some());
    Session {
        id: session.name_any(),
        name: session.annotations().get(NAME_ANNOTATION).cloned(),
        owner: session.annotations().get(OWNER_ANNOTATION).cloned(),
        namespace: session.namespace().unwrap_or_default(),
        policy: status.policy.clone().or(spec.policy).unwrap_or_default(),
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
        awaits_restore: endpoint.is_some()
            && (status.resumed
                || spec.auth_profile.is_some()
                || session.annotations().contains_key(RESTORES_ANNOTATION)),
        wants_suspend: awaits_save.is_some(),
        is_evicted: awaits_save.is_some_and(|it| it.reason == Reason::Evicted.to_string()),
        endpoint,
        viewport: spec.viewport.unwrap_or_default(),
        settings: SessionSettings {
            user_agent: spec.user_agent,
            locale: spec.locale,
            timezone: spec.timezone,
            trace: spec.trace,
            auth_profile: spec.auth_profile,
            proxy_persona: spec.proxy_persona,
            headed: if status.pod_name.is_some() { status.headed } else { spec.headed },
            restores: session.annotations().contains_key(RESTORES_ANNOTATION),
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
        Phase::Failed => refusal(stored).map(Err),
    }
}

/// What its Ready condition says against it.
pub(super) fn refusal(stored: &StoredSession) -> Option<Failure> {
    let ready = stored.status.condition(READY)?;
    let own_codes = [
        (Reason::LimitExceeded, Code::LimitExceeded),
        (Reason::QuotaExceeded, Code::LimitExceeded),
        (Reason::StartUrlRefused, Code::BlockedByPolicy),
        (Reason::ProfileRefused, Code::BlockedByPolicy),
        (Reason::PersonaRefused, Code::BlockedByPolicy),
        (Reason::InvalidSpec, Code::InvalidArgument),
    ];
    Some(match own_codes.into_iter().find(|(reason, _)| reason.to_string() == ready.reason) {
        Some((_, code)) => Failure::new(code, &ready.message),
        None => Failure::new(Code::SessionFailed, format!("{}: {}", ready.reason, ready.message)),
    })
}
