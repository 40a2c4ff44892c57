//! `notifications/cancelled` over HTTP. rmcp cannot match it to its call, since it keeps no
//! sessions here. It works where both reach the same replica.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use cloche_tools::Call;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

/// By connection, caller and request id.
#[derive(Default)]
pub(super) struct Running(Mutex<HashMap<String, Weak<CancellationToken>>>);

impl Running {
    /// Cancels the call that `message` names. Or else gives the token of the call that it is, which
    /// is known here while the call runs: clients hang up first, and cancel afterwards.
    pub fn note(&self, call: &Call, message: &Value) -> Option<Arc<CancellationToken>> {
        let connection = call.connection.as_ref()?.id();
        let key = |id: &Value| json!([connection, call.caller.name, id]).to_string();
        let mut running = self.0.lock();
        running.retain(|_, token| token.strong_count() > 0);
        if message["method"] == "notifications/cancelled" {
            running.get(&key(&message["params"]["requestId"]))?.upgrade()?.cancel();
        }
        let token = (message["method"] == "tools/call").then(Arc::default)?;
        running.insert(key(&message["id"]), Arc::downgrade(&token));
        Some(token)
    }
}
