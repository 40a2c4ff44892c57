//! Having a session to oneself, among this process's calls and among all replicas.

use std::time::Duration;

use cloche_protocol::{Code, Failure};
use cloche_store::{Error, Lease};
use tokio::time::{sleep, timeout};

use super::beds::{Alone, InUse, TURN_DEADLINE, busy};
use crate::Tools;
use crate::audit::unavailable;

const POLL: Duration = Duration::from_millis(100);
const LOOK_DEADLINE: Duration = Duration::from_secs(2);

/// The right to change a session's browser. It passes on if its process dies.
pub(super) struct Turn {
    here: Alone,
    everywhere: Lease,
}

fn lease_name(id: &str) -> String {
    format!("session {id}")
}

impl Turn {
    /// The work goes on if its caller leaves, or it would stay half done. It stops only if the
    /// lease is lost, and then the next holder goes on from what it finds, as after a crash.
    pub async fn run<T: Send + 'static>(
        self,
        work: impl Future<Output = Result<T, Failure>> + Send + 'static,
    ) -> Result<(T, InUse), Failure> {
        let whole = tokio::spawn(async move {
            let done = tokio::select! {
                done = work => done,
                () = self.everywhere.lost() => Err(unavailable(Error::LeaseLost)),
            };
            self.everywhere.release().await;
            Ok((done?, self.here.downgrade()))
        });
        whole.await.map_err(|cause| Failure::new(Code::Internal, cause.to_string()))?
    }
}

impl Tools {
    pub(super) async fn take_turn(&self, id: &str) -> Result<Turn, Failure> {
        Ok(Turn { here: self.beds.take(id).await?, everywhere: self.wait_for_lease(id).await? })
    }

    pub(super) async fn take_turn_if_free(&self, id: &str) -> Option<Turn> {
        let here = self.beds.take_if_quiet(id)?;
        Some(Turn { here, everywhere: self.store.lease(&lease_name(id)).await.ok()?? })
    }

    /// Gets in before later calls, unless another replica has it.
    pub(super) async fn take_turn_soon(&self, id: &str) -> Option<Turn> {
        let here = self.beds.take(id).await.ok()?;
        Some(Turn { here, everywhere: self.store.lease(&lease_name(id)).await.ok()?? })
    }

    pub(super) async fn wait_for_lease(&self, id: &str) -> Result<Lease, Failure> {
        let wait = async {
            loop {
                match self.store.lease(&lease_name(id)).await.map_err(unavailable)? {
                    Some(lease) => return Ok(lease),
                    None => sleep(POLL).await,
                }
            }
        };
        timeout(TURN_DEADLINE, wait).await.map_err(|_| busy(id))?
    }

    /// A call that only reads goes on without the store, so no answer counts as no.
    pub(super) async fn is_changing_elsewhere(&self, id: &str) -> bool {
        matches!(timeout(LOOK_DEADLINE, self.store.is_leased(&lease_name(id))).await, Ok(Ok(true)))
    }
}
