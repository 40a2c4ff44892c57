//! The control link to one session's child.

use std::error::Error;
use std::time::Duration;

use cloche_protocol::link::{Endpoint, Link};
use cloche_protocol::tokens::{Scope, SigningKey};
use cloche_protocol::{Binding, Status};

use super::child::Child;

const LINK_DEADLINE: Duration = Duration::from_secs(60);

pub(super) struct Browser {
    pub child: Child,
    /// Once the child has said where it listens.
    pub endpoint: Option<Endpoint>,
    link: Option<Link>,
}

impl Browser {
    pub fn new(child: Child) -> Self {
        Self { child, endpoint: None, link: None }
    }

    /// Returns when the child has come up, or with the cause of its end.
    pub async fn changed(&mut self) -> Result<(), String> {
        if self.endpoint.is_some() {
            return Err(self.child.exit().await);
        }
        let ready = self.child.ready().await?;
        let (pod_id, fingerprint) = (self.child.pod_id.clone(), Some(ready.fingerprint));
        self.endpoint = Some(Endpoint { address: ready.address, pod_id, fingerprint });
        Ok(())
    }

    /// Binds it first, if there is a `binding`. After an error the next call makes a new link.
    pub async fn status(
        &mut self,
        binding: Option<Binding>,
        key: &SigningKey,
    ) -> Result<Status, Box<dyn Error + Send + Sync>> {
        let endpoint = self.endpoint.as_ref().ok_or("it has not started")?;
        let link = match self.link.take() {
            Some(link) => link,
            None => Link::connect(endpoint, key, Scope::Control, LINK_DEADLINE).await?,
        };
        let status = match &binding {
            Some(it) => link.bind(key.binding(&endpoint.pod_id, it)?, LINK_DEADLINE).await?,
            None => link.status(LINK_DEADLINE).await?,
        };
        if binding.is_some() && status.bound.is_none() {
            return Err("the browser did not take its policy".into());
        }
        self.link = Some(link);
        Ok(status)
    }
}
