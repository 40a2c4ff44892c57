//! People who watch a session or take it over.
//!
//! ```text
//! operator, or a share link's holder --LiveViews::admit--> Admission --connect--> View <--> the browser
//! agent --Takeovers::request--> a link for a person, and a wait for the hand-back
//! ```

mod shares;
mod takeover;
mod view;
mod viewers;

use std::sync::Arc;

use cloche_protocol::commands::{Console, Level, Network};
use cloche_protocol::outputs::{ConsoleMessage, LoggedRequest};
use cloche_protocol::{Event, Failure};
use cloche_sessions::{BrowserClient, Policies, Session};
use cloche_store::Store;
use futures::Stream;
use serde_json::Value;
pub use shares::*;
pub use takeover::*;
use tokio::sync::broadcast::error::RecvError;
pub use view::{Admission, View, ViewKind, ViewerInput};

use self::viewers::Viewers;
use crate::sessions::{Activity, SessionResolver};
use crate::tickets::Tickets;
use crate::{Context, Nothing};

const MAX_LOG_LINES: usize = 200;

crate::outputs! {
    Logs {
        session_id: String,
        console: Vec<ConsoleMessage>,
        page_errors: Vec<String>,
        requests: Vec<LoggedRequest>,
    }
}

pub struct LiveViews {
    pub(crate) store: Store,
    pub(crate) policies: Policies,
    pub(crate) client: Arc<BrowserClient>,
    pub(crate) activity: Arc<Activity>,
    pub(crate) resolver: Arc<SessionResolver>,
    pub(crate) tickets: Arc<Tickets>,
    pub(crate) viewers: Viewers,
}

impl LiveViews {
    pub async fn admit(
        self: &Arc<Self>,
        cx: &Context,
        kind: ViewKind,
    ) -> Result<Admission, Failure> {
        let session = self.resolver.of(cx).await?;
        let person = (kind != ViewKind::Thumbnail).then(|| cx.caller().clone());
        Ok(Admission {
            slot: self.viewers.add(&session.id, false)?,
            views: self.clone(),
            session,
            kind,
            person,
        })
    }

    fn admit_watcher(self: &Arc<Self>, session: Session) -> Result<Admission, Failure> {
        let slot = self.viewers.add(&session.id, true)?;
        Ok(Admission { views: self.clone(), session, kind: ViewKind::Live, person: None, slot })
    }

    /// The agent notices nothing. The policy's grants are the agent's, and do not bind an operator.
    pub async fn logs(&self, cx: &Context, _: Nothing) -> Result<Logs, Failure> {
        let (session, limit) = (self.resolver.of(cx).await?, Some(MAX_LOG_LINES));
        let console = self.client.peek(&session, &Console { level: Level::Debug, limit }).await?;
        let network = self
            .client
            .peek(&session, &Network { r#static: true, limit, ..Network::default() })
            .await?;
        let failed = Network { failed: true, limit, ..Network::default() };
        let mut requests = self.client.peek(&session, &failed).await?.entries;
        // Those that a busy page has pushed out of the newest.
        requests.retain(|it| {
            it.blocked && network.entries.first().is_some_and(|oldest| it.id < oldest.id)
        });
        requests.extend(network.entries);
        Ok(Logs {
            session_id: session.id,
            console: console.messages,
            page_errors: console.page_errors,
            requests,
        })
    }

    /// A session's events from now until it ends.
    pub async fn events(&self, cx: &Context) -> Result<impl Stream<Item = Event> + use<>, Failure> {
        let watching = self.client.watch(&self.resolver.of(cx).await?).await?;
        Ok(futures::stream::unfold(watching, |(mut events, link)| async {
            let event = match events.recv().await {
                Ok(event) => event,
                Err(RecvError::Lagged(_)) => Event { kind: "lagged".into(), data: Value::Null },
                Err(RecvError::Closed) => return None,
            };
            Some((event, (events, link)))
        }))
    }
}
