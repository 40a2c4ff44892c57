//! What happens in a browser, as it happens.

use cloche_protocol::link::Link;
use cloche_protocol::tokens::Scope;
use cloche_protocol::{Event, Failure};
use futures::Stream;
use serde_json::Value;
use tokio::sync::broadcast::error::RecvError;

use crate::drive::endpoint_of;
use crate::links::CONNECT_DEADLINE;
use crate::{Call, Tools};

impl Tools {
    /// A session's events from now until it ends.
    pub async fn events(
        &self,
        id: &str,
        call: &Call,
    ) -> Result<impl Stream<Item = Event> + use<>, Failure> {
        let mut entry = self.begin("sessions.watch", call)?;
        let watching = async {
            let session = self.session(id, call, &mut entry).await?;
            let endpoint = endpoint_of(&session)?;
            // A link of its own, which closes when the watcher leaves.
            let watch = async {
                let key = self.backend.gateway_key();
                let link = Link::connect(endpoint, key, Scope::Drive, CONNECT_DEADLINE).await?;
                Ok((link.watch(CONNECT_DEADLINE).await?, link))
            };
            match watch.await {
                Ok(watching) => Ok(watching),
                Err(error) => Err(self.explain(&session, error).await),
            }
        };
        let watching = watching.await;
        Ok(futures::stream::unfold(entry.finish(watching)?, |(mut events, link)| async {
            let event = match events.recv().await {
                Ok(event) => event,
                Err(RecvError::Lagged(_)) => Event { kind: "lagged".into(), data: Value::Null },
                Err(RecvError::Closed) => return None,
            };
            Some((event, (events, link)))
        }))
    }
}
