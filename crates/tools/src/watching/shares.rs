//! Making and revoking share links, and letting their holders watch.

use std::time::Duration;

use cloche_policy::identity::Identity;
use cloche_protocol::{Code, Failure};
use cloche_sessions::Session;
use cloche_store::shares::Share;
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::seats::Seat;
use super::{Admission, Sight};
use crate::arguments::{decode, inputs};
use crate::audit::unavailable;
use crate::sessions::record_of;
use crate::{Arguments, Call, Tools};

const DEFAULT_MINUTES: f64 = 60.0;
const MAX_MINUTES: f64 = 7.0 * 24.0 * 60.0;
const MAX_PER_SESSION: usize = 50;
/// Another process may revoke a link, so the store is the only place to look.
const BETWEEN_CHECKS: Duration = Duration::from_secs(1);

inputs! { NewShare { .. ttl_minutes: f64, } }

/// Someone who has shown a token that works.
#[derive(Clone)]
pub struct Holder {
    share: Share,
    token: String,
}

impl Holder {
    /// Reaches nothing. It is the holder's name in the audit trail.
    pub fn identity(&self) -> Identity {
        Identity { name: format!("share:{}", self.share.id), ..Identity::default() }
    }
}

fn share_json(share: &Share) -> Value {
    json!({
        "id": share.id,
        "session_id": share.session_id,
        "scope": "observe",
        "created_at": share.created_at(),
        "created_by": share.created_by,
        "expires_at": share.expires_at().as_second(),
        "expires_in_seconds": share.expires_at().as_second() - Timestamp::now().as_second(),
    })
}

fn lifetime(arguments: Arguments) -> Result<Duration, Failure> {
    let minutes = decode::<NewShare>(arguments)?.ttl_minutes.unwrap_or(DEFAULT_MINUTES);
    if minutes > 0.0 && minutes <= MAX_MINUTES {
        return Ok(Duration::from_secs_f64(minutes * 60.0));
    }
    Err(Failure::invalid(format!("ttl_minutes must be above 0, and at most {MAX_MINUTES}.")))
}

impl Tools {
    pub async fn share(&self, id: &str, asked: Arguments, call: &Call) -> Result<Value, Failure> {
        let mut entry = self.begin_for_approver("shares.create", call);
        let made = async {
            let session = record_of(&self.operated_session(id, call, &mut entry).await?);
            let lifetime = lifetime(asked)?;
            if self.store.shares(&session).await.map_err(unavailable)?.len() >= MAX_PER_SESSION {
                let message = format!("this session has {MAX_PER_SESSION} links. Revoke one.");
                return Err(Failure::new(Code::LimitExceeded, message));
            }
            let added = self.store.add_share(&session, lifetime, &call.caller).await;
            let (share, token) = added.map_err(unavailable)?;
            let mut json = share_json(&share);
            // A fragment reaches no server, and so no log.
            json["url"] = format!("{}/ui/share#{token}", call.link_base().unwrap_or("")).into();
            json["token"] = token.into();
            Ok(json)
        };
        let made = made.await;
        entry.finish(made)
    }

    /// The links that still work.
    pub async fn shares(&self, id: &str, call: &Call) -> Result<Value, Failure> {
        let mut entry = self.begin_for_approver("shares.list", call);
        let listed = async {
            let session = record_of(&self.operated_session(id, call, &mut entry).await?);
            let working = self.store.shares(&session).await.map_err(unavailable)?;
            Ok(working.iter().map(share_json).collect())
        };
        let listed = listed.await;
        self.finish_poll(entry, &format!("shares {id}"), call, listed)
    }

    pub async fn revoke_share(&self, id: &str, share: &str, call: &Call) -> Result<Value, Failure> {
        let mut entry = self.begin_for_approver("shares.revoke", call);
        let revoked = async {
            let session = record_of(&self.operated_session(id, call, &mut entry).await?);
            let working = self.store.shares(&session).await.map_err(unavailable)?;
            let share = working.iter().find(|it| it.id == share).ok_or_else(|| {
                let message = "this session has no such link. It may have expired or been revoked.";
                Failure::new(Code::NotFound, message)
            })?;
            self.store.revoke_share(share, &call.caller).await.map_err(unavailable)?;
            Ok(json!({ "id": share.id, "revoked": true }))
        };
        let revoked = revoked.await;
        entry.finish(revoked)
    }

    /// Fails with `unauthorized` for a token that does not work.
    pub async fn holder_of(&self, token: &str) -> Result<Holder, Failure> {
        let why = match self.store.share_of(token).await.map_err(unavailable)? {
            None => "is not valid",
            Some(share) if share.is_revoked() => "was revoked",
            Some(share) if share.expires_at() <= Timestamp::now() => "has expired",
            Some(share) => return Ok(Holder { share, token: token.to_owned() }),
        };
        Err(Failure::new(Code::Unauthorized, format!("this link {why}. Ask for a new one.")))
    }

    /// Resolves once the link has expired, is revoked, or cannot be checked.
    pub async fn until_link_ends(&self, holder: &Holder) {
        while self.holder_of(&holder.token).await.is_ok() {
            sleep(BETWEEN_CHECKS).await;
        }
    }

    /// What a link is for.
    pub async fn describe_link(&self, Holder { share, .. }: &Holder) -> Result<Value, Failure> {
        let session = self.shared_session(share).await?;
        Ok(json!({
            "session_id": session.id,
            "name": session.name,
            "status": session.phase,
            "expires_at": share.expires_at().as_second(),
        }))
    }

    pub async fn admit_holder(&self, holder: &Holder) -> Result<Admission, Failure> {
        let (share, call) = (&holder.share, Call { caller: holder.identity(), ..Call::default() });
        let mut entry = self.begin_for_approver("sessions.view", &call);
        entry.place(&share.namespace, &share.policy, &share.session_id);
        let session = self.shared_session(share).await;
        match session.and_then(|session| Ok((Seat::take(&session.id, true)?, session))) {
            Ok((seat, session)) => {
                let tools = self.clone();
                Ok(Admission { tools, entry, session, sight: Sight::Live, person: None, seat })
            }
            Err(failure) => entry.finish(Err(failure)),
        }
    }

    async fn shared_session(&self, share: &Share) -> Result<Session, Failure> {
        let is_the_one = |it: &Session| {
            (&it.namespace, &it.policy, it.created_at.as_millisecond())
                == (&share.namespace, &share.policy, share.session_created_at)
        };
        match self.backend.get(&share.session_id).await {
            Ok(session) if is_the_one(&session) => Ok(session),
            Err(failure) if failure.code != Code::SessionNotFound => Err(failure),
            _ => Err(Failure::new(Code::SessionNotFound, "the session of this link has ended.")),
        }
    }
}
