//! Open links to browsers. Only a cache: any replica can open any of them again.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use cloche_protocol::link::{Endpoint, Link, LinkError};
use cloche_protocol::tokens::{Scope, SigningKey};
use parking_lot::Mutex;

use super::CONNECT_DEADLINE;

/// Networks forget idle connections without telling either end.
const MAX_IDLE: Duration = Duration::from_secs(60);
/// Past this, a link lasts for one call.
const MAX_KEPT: usize = 1024;

#[derive(Default)]
pub(super) struct Links(Mutex<HashMap<Endpoint, (Link, Instant)>>);

impl Links {
    pub async fn get(&self, endpoint: &Endpoint, key: &SigningKey) -> Result<Link, LinkError> {
        if let Some((link, used)) = self.0.lock().get_mut(endpoint).filter(|it| is_usable(it)) {
            *used = Instant::now();
            return Ok(link.clone());
        }
        let link = Box::pin(Link::connect(endpoint, key, Scope::Drive, CONNECT_DEADLINE)).await?;
        let mut links = self.0.lock();
        if links.len() < MAX_KEPT || links.contains_key(endpoint) {
            links.insert(endpoint.clone(), (link.clone(), Instant::now()));
        }
        Ok(link)
    }

    pub fn close(&self, endpoint: &Endpoint) {
        self.0.lock().remove(endpoint);
    }

    pub fn close_idle(&self) {
        self.0.lock().retain(|_, kept| is_usable(kept));
    }
}

fn is_usable((link, used): &(Link, Instant)) -> bool {
    !link.is_closed() && used.elapsed() < MAX_IDLE
}
