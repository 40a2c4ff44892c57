//! Requests to the API server, with a deadline and with errors that are fit for an agent.

use std::time::Duration;

use cloche_api::StoredSession;
use cloche_protocol::{Code, Failure};
use kube::Api;
use kube::api::{DeleteParams, Preconditions};
use tokio::time::timeout;

const API_DEADLINE: Duration = Duration::from_secs(30);

/// Deletes that very session, and not a newer one of its name.
pub(super) async fn delete(
    api: &Api<StoredSession>,
    id: &str,
    uid: Option<String>,
) -> Result<(), Failure> {
    let params =
        DeleteParams::background().preconditions(Preconditions { uid, resource_version: None });
    call(async {
        match api.delete(id, &params).await {
            Err(kube::Error::Api(status)) if status.is_not_found() || status.is_conflict() => {
                Ok(())
            }
            outcome => outcome.map(drop),
        }
    })
    .await
}

pub(super) async fn call<T>(request: impl Future<Output = kube::Result<T>>) -> Result<T, Failure> {
    let cause = match timeout(API_DEADLINE, request).await {
        Ok(Ok(answer)) => return Ok(answer),
        Ok(Err(kube::Error::Api(status))) if status.is_invalid() => {
            return Err(Failure::invalid(status.message));
        }
        Ok(Err(kube::Error::Api(status))) if status.message.contains("exceeded quota") => {
            return Err(Failure::new(Code::LimitExceeded, format!("{}.", status.message)));
        }
        Ok(Err(error)) => error.to_string(),
        Err(elapsed) => elapsed.to_string(),
    };
    tracing::warn!(cause, "a call to the API server failed");
    let message = "the gateway cannot use the Kubernetes API. Try again. Its log has the cause.";
    Err(Failure::new(Code::Unavailable, message))
}
