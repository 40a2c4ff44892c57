//! Making and revoking share links, and letting their holders watch.

use std::sync::Arc;
use std::time::Duration;

use cloche_policy::identity::Identity;
use cloche_protocol::{Code, Failure};
use cloche_sessions::{Phase, Session, SessionSource};
use cloche_store::Store;
use cloche_store::shares::Share;
use jiff::Timestamp;
use tokio::time::sleep;

use super::{Admission, LiveViews};
use crate::sessions::{SessionResolver, record_of};
use crate::{Context, Nothing, unavailable};

const DEFAULT_MINUTES: f64 = 60.0;
const MAX_MINUTES: f64 = 7.0 * 24.0 * 60.0;
const MAX_PER_SESSION: usize = 50;
/// Another process may revoke a link, so the store is the only place to look.
const BETWEEN_CHECKS: Duration = Duration::from_secs(1);

crate::inputs! {
    NewShare { .. ttl_minutes: f64, }
    ShareId { share: String, }
}

crate::outputs! {
    ShareLink {
        id: String,
        session_id: String,
        scope: &'static str,
        #[schemars(with = "String")]
        created_at: Timestamp,
        created_by: String,
        /// In Unix seconds.
        expires_at: i64,
        expires_in_seconds: i64,
    }
    NewShareLink {
        #[serde(flatten)]
        link: ShareLink,
        url: String,
        token: String,
    }
    RevokedShare {
        id: String,
        revoked: bool,
    }
    SharedSession {
        session_id: String,
        name: Option<String>,
        #[schemars(with = "String")]
        status: Phase,
        /// The link's end, in Unix seconds.
        expires_at: i64,
    }
}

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

impl From<Share> for ShareLink {
    fn from(share: Share) -> Self {
        let (created_at, expires_at) = (share.created_at(), share.expires_at().as_second());
        let expires_in_seconds = expires_at - Timestamp::now().as_second();
        let Share { id, session_id, created_by, .. } = share;
        Self {
            id,
            session_id,
            scope: "observe",
            created_at,
            created_by,
            expires_at,
            expires_in_seconds,
        }
    }
}

pub struct Shares {
    pub(crate) backend: Arc<dyn SessionSource>,
    pub(crate) store: Store,
    pub(crate) resolver: Arc<SessionResolver>,
    pub(crate) views: Arc<LiveViews>,
}

impl Shares {
    pub async fn create(
        &self,
        cx: &Context,
        NewShare { ttl_minutes }: NewShare,
    ) -> Result<NewShareLink, Failure> {
        let session = record_of(&self.resolver.of(cx).await?);
        let minutes = ttl_minutes.unwrap_or(DEFAULT_MINUTES);
        if minutes <= 0.0 || minutes > MAX_MINUTES {
            return Err(Failure::invalid(format!(
                "ttl_minutes must be above 0, and at most {MAX_MINUTES}."
            )));
        }
        if self.store.shares(&session).await.map_err(unavailable)?.len() >= MAX_PER_SESSION {
            let message = format!("this session has {MAX_PER_SESSION} links. Revoke one.");
            return Err(Failure::new(Code::LimitExceeded, message));
        }
        let added = self
            .store
            .add_share(&session, Duration::from_secs_f64(minutes * 60.0), cx.caller())
            .await;
        let (share, token) = added.map_err(unavailable)?;
        // A fragment reaches no server, and so no log.
        Ok(NewShareLink { link: share.into(), url: cx.call.link(&format!("share#{token}")), token })
    }

    /// The links that still work.
    pub async fn list(&self, cx: &Context, _: Nothing) -> Result<Vec<ShareLink>, Failure> {
        Ok(self.working(cx).await?.into_iter().map(ShareLink::from).collect())
    }

    pub async fn revoke(
        &self,
        cx: &Context,
        ShareId { share: id }: ShareId,
    ) -> Result<RevokedShare, Failure> {
        let share =
            self.working(cx).await?.into_iter().find(|it| it.id == id).ok_or_else(|| {
                let message = "this session has no such link. It may have expired or been revoked.";
                Failure::new(Code::NotFound, message)
            })?;
        self.store.revoke_share(&share, cx.caller()).await.map_err(unavailable)?;
        Ok(RevokedShare { id, revoked: true })
    }

    async fn working(&self, cx: &Context) -> Result<Vec<Share>, Failure> {
        self.store.shares(&record_of(&self.resolver.of(cx).await?)).await.map_err(unavailable)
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

    pub async fn describe(
        &self,
        cx: &Context,
        Holder { share, .. }: &Holder,
    ) -> Result<SharedSession, Failure> {
        let Session { id, name, phase, .. } = self.shared_session(cx, share).await?;
        Ok(SharedSession {
            session_id: id,
            name,
            status: phase,
            expires_at: share.expires_at().as_second(),
        })
    }

    pub async fn admit(
        &self,
        cx: &Context,
        Holder { share, .. }: &Holder,
    ) -> Result<Admission, Failure> {
        self.views.admit_watcher(self.shared_session(cx, share).await?)
    }

    async fn shared_session(&self, cx: &Context, share: &Share) -> Result<Session, Failure> {
        cx.audit().place(&share.namespace, Some(&share.policy));
        cx.audit().set_session(&share.session_id, None);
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
