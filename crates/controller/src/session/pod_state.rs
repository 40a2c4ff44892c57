//! Reads a pod's status, as the scheduler and the kubelet write it.

use std::net::{IpAddr, SocketAddr};

use cloche_lifecycle::{Cause, PodState, Reason};
use k8s_openapi::api::core::v1::{ContainerStateTerminated, Pod, PodCondition, PodStatus};
use serde_json::Value;

use crate::Settings;

/// How containerd and CRI-O say that the registry has answered, and has no such image.
const NO_SUCH_IMAGE: [&str; 3] = ["code = NotFound", "manifest unknown", "no match for platform"];

pub(crate) fn pod_address(pod: &Pod, settings: &Settings) -> Option<SocketAddr> {
    let ip = pod.status.as_ref()?.pod_ip.as_ref()?.parse().ok()?;
    Some(SocketAddr::new(ip, settings.browser_port))
}

pub(super) fn deleted() -> Cause {
    Cause::new(Reason::PodDeleted, "the browser's pod was deleted. Open a new session.")
}

pub(crate) fn pod_state(pod: &Pod) -> PodState {
    let status = pod.status.clone().unwrap_or_default();
    let container = status.container_statuses.iter().flatten().find(|one| one.name == "browser");
    let state = container.and_then(|container| container.state.clone()).unwrap_or_default();
    let evicted = eviction(&status)
        .map(|words| Cause::new(Reason::Evicted, format!("the pod was evicted: {words}")));
    if let Some(cause) =
        evicted.or_else(|| pod.metadata.deletion_timestamp.as_ref().map(|_| deleted()))
    {
        let runs = state.running.is_some() && status.phase.as_deref() == Some("Running");
        return if runs { PodState::Evicted(cause) } else { PodState::Ended(cause) };
    }
    if let Some(exit) = &state.terminated {
        return PodState::Ended(exit_cause(exit));
    }
    if matches!(status.phase.as_deref(), Some("Failed" | "Succeeded")) {
        let words = words(&status.reason, &status.message);
        return PodState::Ended(Cause::new(
            Reason::BrowserExited,
            format!("the pod has ended: {words}"),
        ));
    }
    if state.running.is_some() && status.pod_ip.iter().any(|ip| ip.parse::<IpAddr>().is_ok()) {
        return PodState::Running;
    }
    if let Some(unplaced) = condition(&status, "PodScheduled", "False") {
        let message = format!("no node takes the pod: {}", words(&None, &unplaced.message));
        return PodState::Starting(Cause::new(Reason::Unschedulable, message));
    }
    let waiting = state.waiting.unwrap_or_default();
    let words = words(&waiting.reason, &waiting.message);
    match waiting.reason.as_deref() {
        Some(
            reason @ ("ErrImagePull" | "ImagePullBackOff" | "InvalidImageName"
            | "ErrImageNeverPull"),
        ) => {
            let message = format!(
                "the browser image cannot be pulled. Check browser.image and imagePullSecrets. {words}"
            );
            // The kubelet tries again, and a registry's outage or rate limit passes.
            let is_permanent = ["InvalidImageName", "ErrImageNeverPull"].contains(&reason)
                || NO_SUCH_IMAGE.iter().any(|sign| words.contains(sign));
            let state = if is_permanent { PodState::Ended } else { PodState::Starting };
            state(Cause::new(Reason::ImagePullFailed, message))
        }
        None | Some("ContainerCreating") => {
            PodState::Starting(Cause::new(Reason::PodStarting, "the pod is starting"))
        }
        Some(_) => {
            PodState::Starting(Cause::new(Reason::PodStarting, format!("the pod waits: {words}")))
        }
    }
}

fn eviction(status: &PodStatus) -> Option<String> {
    if status.reason.as_deref() == Some("Evicted") {
        return Some(words(&None, &status.message));
    }
    condition(status, "DisruptionTarget", "True").map(|by| words(&by.reason, &by.message))
}

fn exit_cause(exit: &ContainerStateTerminated) -> Cause {
    if exit.reason.as_deref() == Some("OOMKilled") {
        let message =
            "the browser ran out of memory. Raise pod.resources.limits.memory in its policy.";
        return Cause::new(Reason::OutOfMemory, message);
    }
    // The message is the end of the log, whose last line is the cause, plain or as JSON.
    let line =
        exit.message.as_deref().and_then(|log| log.trim().lines().last()).unwrap_or_default();
    let entry: Value = serde_json::from_str(line).unwrap_or_default();
    let said = entry["message"].as_str().or(entry["fields"]["message"].as_str()).unwrap_or(line);
    let message = format!("the browser exited with code {}. {said}", exit.exit_code);
    Cause::new(Reason::BrowserExited, message.trim_end())
}

fn condition<'a>(status: &'a PodStatus, kind: &str, value: &str) -> Option<&'a PodCondition> {
    status.conditions.iter().flatten().find(|found| found.type_ == kind && found.status == value)
}

fn words(reason: &Option<String>, message: &Option<String>) -> String {
    reason.iter().chain(message).map(String::as_str).collect::<Vec<_>>().join(": ")
}
