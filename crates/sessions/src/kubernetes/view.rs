//! A `BrowserSession` as the gateway sees it.

use cloche_api::{ISOLATED, READY, Reason, SandboxMode, StoredSession};
use cloche_protocol::link::{Endpoint, Fingerprint};
use cloche_protocol::{Code, Failure};
use jiff::Timestamp;
use kube::ResourceExt;

use crate::{Phase, Sandbox, Session};

/// Holds the free-text name that a caller gave.
pub(super) const NAME_ANNOTATION: &str = "cloche.dev/name";

/// A session is over at its expiry even if no controller is there to delete it.
pub(super) fn is_over(session: &StoredSession) -> bool {
    session.metadata.deletion_timestamp.is_some()
        || session.status.expires_at.as_ref().is_some_and(|end| end.0 <= Timestamp::now())
}

pub(super) fn describe(session: &StoredSession) -> Session {
    let status = &session.status;
    let endpoint = endpoint(session).filter(|_| status.is_true(READY));
    let unready = status.condition(READY).filter(|_| endpoint.is_none());
    let asked = session.spec.as_ref().ok().and_then(|spec| spec.policy.clone());
    Session {
        id: session.name_any(),
        name: session.annotations().get(NAME_ANNOTATION).cloned(),
        namespace: session.namespace().unwrap_or_default(),
        policy: status.policy.clone().or(asked).unwrap_or_default(),
        phase: match endpoint {
            Some(_) => Phase::Active,
            None if status.has_failed() => Phase::Failed,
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
        endpoint,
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
    let ready = stored.status.condition(READY)?;
    let own_codes = [
        (Reason::LimitExceeded, Code::LimitExceeded),
        (Reason::StartUrlRefused, Code::BlockedByPolicy),
        (Reason::InvalidSpec, Code::InvalidArgument),
    ];
    let own_code = own_codes.into_iter().find(|(reason, _)| reason.to_string() == ready.reason);
    match (session.phase, own_code) {
        (Phase::Starting, _) => None,
        (Phase::Active, _) => Some(Ok(session)),
        (Phase::Failed, Some((_, code))) => Some(Err(Failure::new(code, &ready.message))),
        (Phase::Failed, None) => Some(Err(Failure::new(Code::SessionFailed, session.reason?))),
    }
}
