//! Finds out how one warm pod is doing.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use cloche_api::{Reason, StoredPolicy};
use cloche_lifecycle::{Cause, PodState, check_version, unproven};
use cloche_protocol::link::LinkError;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;

use super::pool::{Entry, Proof};
use crate::children::pod::{is_free, shape, template_of};
use crate::context::{Context, Error};
use crate::session::{Browser, BrowserReport, pod_address, pod_state};

/// How often a ready browser is asked whether it is still there.
pub(super) const RECHECK: Duration = Duration::from_secs(60);

pub(super) enum Finding {
    /// Deleted, or claimed.
    Gone,
    Reserved,
    Outdated(Box<Pod>),
    Broken(Box<Pod>, Cause),
    /// With what holds it up, and how soon to look again.
    Starting(Box<Pod>, Option<Cause>, Duration),
    Ready {
        pod: Box<Pod>,
        is_new: bool,
    },
}

/// `template` is that of the pods that the policy would get now, if any.
pub(super) async fn inspect(
    (name, mut entry): (String, Entry),
    policy: &StoredPolicy,
    template: Option<&str>,
    context: &Context,
) -> Result<Finding, Error> {
    if entry.reserved {
        return Ok(Finding::Reserved);
    }
    if entry.pod.is_none() {
        entry.pod = context.api::<Pod>().get_opt(&name).await?.map(|mut pod| {
            (pod.spec, pod.metadata.managed_fields) = (None, None);
            Box::new(pod)
        });
    }
    let Some(pod) = entry.pod.clone().filter(|pod| is_free(pod)) else {
        context.warm.remove(&name);
        return Ok(Finding::Gone);
    };
    if template.is_none() || template_of(&pod) != template {
        return Ok(Finding::Outdated(pod));
    }
    let finding = match (pod_state(&pod), pod_address(&pod, &context.settings)) {
        (PodState::Running, Some(address)) => {
            examine(pod, address, &mut entry, shape(policy), context).await
        }
        (PodState::Evicted(cause) | PodState::Ended(cause), _) => Finding::Broken(pod, cause),
        (PodState::Starting(cause), _) => Finding::Starting(pod, Some(cause), RECHECK),
        _ => Finding::Starting(pod, None, RECHECK),
    };
    context.warm.settle(&name, &entry);
    Ok(finding)
}

async fn examine(
    pod: Box<Pod>,
    address: SocketAddr,
    entry: &mut Entry,
    shape: u64,
    context: &Context,
) -> Finding {
    let is_current =
        |proof: &&mut Proof| proof.at.elapsed() < RECHECK && proof.browser.is_connected();
    if let Some(proof) = entry.proof.as_mut().filter(is_current) {
        proof.shape = shape;
        return Finding::Ready { pod, is_new: false };
    }
    let last = entry.proof.take();
    let waited = entry.unready_since.get_or_insert_with(Instant::now).elapsed();
    let again = (waited / 10).clamp(Duration::from_millis(150), Duration::from_secs(5));
    let (browser, answer) = match ask(&pod, address, last.as_ref(), context).await {
        Ok(answered) => answered,
        Err(_) if waited < context.settings.start_timeout => {
            return Finding::Starting(pod, None, again);
        }
        Err(error) => {
            return Finding::Broken(pod, Cause::new(Reason::BrowserUnreachable, error.to_string()));
        }
    };
    if let Err(cause) = check_version(&answer.status) {
        return Finding::Broken(pod, cause);
    }
    if answer.status.bound.is_some() {
        return Finding::Broken(pod, Cause::new(Reason::PodRefused, "it has served a session"));
    }
    if let Some(cause) = unproven(answer.status.isolation, context.settings.isolation_proof) {
        return Finding::Starting(pod, Some(cause), again);
    }
    entry.unready_since = None;
    entry.proof = Some(Proof { browser, answer, at: Instant::now(), shape });
    Finding::Ready { pod, is_new: last.is_none() }
}

async fn ask(
    pod: &Pod,
    address: SocketAddr,
    last: Option<&Proof>,
    context: &Context,
) -> Result<(Browser, BrowserReport), LinkError> {
    let fingerprint = last.map(|proof| proof.answer.fingerprint.0.clone());
    let browser = Browser::connect(address, pod.uid(), fingerprint, context).await?;
    let answer = browser.status(context).await?;
    Ok((browser, answer))
}
