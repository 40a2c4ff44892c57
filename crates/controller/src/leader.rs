//! Runs the reconcilers in the one replica that holds the Lease.

use std::time::Duration;

use cloche_api::Tenants;
use futures::future::BoxFuture;
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::Service;
use kube::api::{Patch, PatchParams};
use kube::{Api, Client, Resource};
use kube_lease_manager::{LeaseManagerBuilder, LeaseManagerError};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::metrics::METRICS;
use crate::{Keys, Settings, reconcilers};

/// Leaves the rest of the five seconds that a shutdown may take.
const RELEASE_DEADLINE: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
pub enum LeadError {
    #[error("cannot use the Lease that elects the leader: {0}")]
    Lease(#[from] LeaseManagerError),
    #[error("a vital task of the controller has ended")]
    TaskEnded,
    #[error("cannot serve these namespaces: {0}")]
    Tenants(String),
}

/// Runs until `stop`. A replica that loses the Lease stands by again.
pub fn run(
    client: Client,
    settings: Settings,
    keys: Keys,
    stop: CancellationToken,
) -> BoxFuture<'static, Result<(), LeadError>> {
    Box::pin(async move {
        if !settings.isolation_proof {
            tracing::warn!(
                "THE ISOLATION PROOF IS OFF: pages load even where NetworkPolicy is ignored"
            );
        }
        let namespaces =
            [std::slice::from_ref(&settings.session_namespace), &settings.other_namespaces]
                .concat();
        let tenants =
            Tenants::new(&namespaces, settings.caps.clone()).map_err(LeadError::Tenants)?;
        let seconds = settings.lease_duration.as_secs().max(3);
        let manager = LeaseManagerBuilder::new(client.clone(), &settings.lease)
            .with_namespace(&settings.system_namespace)
            .with_duration(seconds)
            .with_grace(seconds / 2)
            .build();
        let Some(manager) = stop.run_until_cancelled(manager).await else { return Ok(()) };
        let (mut leading, election) = manager?.watch().await;
        let terms = async {
            loop {
                METRICS.leader.set(0);
                leading.wait_for(|leads| *leads).await.ok()?;
                METRICS.leader.set(1);
                tracing::info!("this replica leads");
                tokio::spawn(tie_lease_to_release(client.clone(), settings.clone()));
                tokio::select! {
                    () = reconcilers::run(&client, &settings, &tenants, &keys) => return None::<()>,
                    _ = async { leading.wait_for(|leads| !leads).await.is_ok() } => {
                        tracing::warn!("this replica has lost the Lease");
                        METRICS.forget_warm();
                    }
                }
            }
        };
        let ended_by_itself = stop.run_until_cancelled(terms).await.is_some();
        // Closing the channel hands the Lease back, so the next leader need not wait it out.
        drop(leading);
        let _ = tokio::time::timeout(RELEASE_DEADLINE, election).await;
        if ended_by_itself { Err(LeadError::TaskEnded) } else { Ok(()) }
    })
}

/// Helm does not know of the Lease. Owned by the proxy's Service, it goes when the release does.
async fn tie_lease_to_release(client: Client, settings: Settings) {
    let Settings { system_namespace: namespace, egress_service, lease, .. } = &settings;
    let tie = async {
        let service =
            Api::<Service>::namespaced(client.clone(), namespace).get(egress_service).await?;
        let patch =
            Patch::Merge(json!({ "metadata": { "ownerReferences": [service.owner_ref(&())] } }));
        Api::<Lease>::namespaced(client, namespace)
            .patch(lease, &PatchParams::default(), &patch)
            .await
    };
    if !matches!(tokio::time::timeout(settings.lease_duration, tie).await, Ok(Ok(_))) {
        tracing::warn!(lease, "the Lease has no owner, and will outlast an uninstall");
    }
}
