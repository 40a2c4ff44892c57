//! Open links to browsers. Only a cache: any replica can open any of them again.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use cloche_policy::{Grant, Policy};
use cloche_protocol::commands::DIAGNOSIS_DEADLINE;
use cloche_protocol::link::{Endpoint, Link, LinkError};
use cloche_protocol::tokens::{Scope, SigningKey};
use cloche_protocol::{Command, Extras, Reply};

pub(crate) const CONNECT_DEADLINE: Duration = Duration::from_secs(20);
/// Networks forget quiet connections without telling either end.
const MAX_QUIET: Duration = Duration::from_secs(60);
/// Past this, a link lasts for one call.
const MAX_KEPT: usize = 1024;

#[derive(Default)]
pub(crate) struct Links(Mutex<HashMap<Endpoint, (Link, Instant)>>);

impl Links {
    pub async fn get(&self, endpoint: &Endpoint, key: &SigningKey) -> Result<Link, LinkError> {
        if let Some((link, used)) = self.links().get_mut(endpoint).filter(|it| is_sound(it)) {
            *used = Instant::now();
            return Ok(link.clone());
        }
        let link = Box::pin(Link::connect(endpoint, key, Scope::Drive, CONNECT_DEADLINE)).await?;
        let mut links = self.links();
        if links.len() < MAX_KEPT || links.contains_key(endpoint) {
            links.insert(endpoint.clone(), (link.clone(), Instant::now()));
        }
        Ok(link)
    }

    pub fn close_quiet(&self) {
        self.links().retain(|_, kept| is_sound(kept));
    }

    pub async fn run(
        &self,
        endpoint: &Endpoint,
        key: &SigningKey,
        command: &Command,
        extras: &Extras,
        policy: &Policy,
    ) -> Result<Reply, LinkError> {
        // The browser keeps the real deadlines. This one leaves room for calls queued before.
        let within = longest(command, policy) + Duration::from_secs(90);
        let attempt = async || {
            let outcome = self.get(endpoint, key).await?.run(command, extras.clone(), within).await;
            if !matches!(outcome, Ok(_) | Err(LinkError::Refused(_))) {
                self.links().remove(endpoint);
            }
            outcome
        };
        match attempt().await {
            Err(LinkError::Unreachable(_)) => attempt().await,
            outcome => outcome,
        }
    }

    fn links(&self) -> MutexGuard<'_, HashMap<Endpoint, (Link, Instant)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn is_sound((link, used): &(Link, Instant)) -> bool {
    !link.is_closed() && used.elapsed() < MAX_QUIET
}

fn longest(command: &Command, policy: &Policy) -> Duration {
    let action = policy.limits.action_timeout.duration();
    match command {
        Command::Batch(batch) => batch.steps.iter().map(|step| longest(step, policy)).sum(),
        Command::WaitFor(_) => action + Duration::from_secs(50),
        Command::SaveState(_) => Duration::from_secs(60),
        Command::Restore(_) => 6 * action + Duration::from_secs(60),
        _ if command.grant() == Some(Grant::Diagnostics) => 3 * action + DIAGNOSIS_DEADLINE,
        _ => 3 * action,
    }
}
