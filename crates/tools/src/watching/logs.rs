//! The console and the network log, read so that the agent notices nothing.

use cloche_protocol::commands::{Console, Level, Network};
use cloche_protocol::{Command, Extras, Failure};
use cloche_sessions::Session;
use serde_json::{Value, json};

use crate::drive::endpoint_of;
use crate::{Call, Tools, bounds};

const MAX_LINES: usize = 200;

impl Tools {
    pub async fn logs(&self, id: &str, call: &Call) -> Result<Value, Failure> {
        let mut entry = self.begin_for_approver("sessions.logs", call);
        let logs = async {
            let session = self.operated_session(id, call, &mut entry).await?;
            let console = Console { level: Level::Debug, limit: Some(MAX_LINES) };
            let network = Network { r#static: true, limit: Some(MAX_LINES), ..Network::default() };
            let console = self.read_quietly(&session, console.into()).await?;
            let network = self.read_quietly(&session, network.into()).await?;
            Ok(json!({
                "session_id": id,
                "console": console["messages"],
                "page_errors": console["page_errors"],
                "requests": network["entries"],
            }))
        };
        let logs = logs.await;
        self.finish_poll(entry, &format!("logs {id}"), call, logs)
    }

    /// The policy's grants are the agent's, and do not bind an operator.
    async fn read_quietly(&self, session: &Session, command: Command) -> Result<Value, Failure> {
        let (endpoint, policy) = (endpoint_of(session)?, self.policy_of(session)?);
        let (key, quiet) =
            (self.backend.gateway_key(), Extras { quiet: true, ..Extras::default() });
        match self.links.run(endpoint, key, &command, &quiet, &policy).await {
            Ok(reply) => Ok(bounds::reply(reply)?.data),
            Err(error) => Err(self.explain(session, error).await),
        }
    }
}
