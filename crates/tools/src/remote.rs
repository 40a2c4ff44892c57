//! How the gateway is reached from outside.

use cloche_protocol::Failure;
use serde::Serialize;

use crate::{Call, Tools};

#[derive(Clone, Default, Serialize)]
pub struct RemoteAccess {
    /// With a tunnel, whether it is up. Without, whether there is a public address.
    pub active: bool,
    pub api_url: Option<String>,
    /// The tunnel's state, if there is one.
    pub tunnel: Option<&'static str>,
}

impl Tools {
    pub fn remote_access(&self, call: &Call) -> Result<RemoteAccess, Failure> {
        self.begin("remote_access", call)?.finish(Ok(call.remote_access.clone()))
    }
}
