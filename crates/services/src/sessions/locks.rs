//! Keeping a session's calls from running while its browser changes: with a read-write lock in
//! this process, and with a lease in the store between replicas.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use cloche_protocol::{Code, Failure};
use cloche_store::{Error, Lease, Store};
use parking_lot::Mutex;
use tokio::sync::{OwnedRwLockReadGuard, OwnedRwLockWriteGuard, RwLock};
use tokio::time::{sleep, timeout};

use crate::{detached, unavailable};

const LOCK_DEADLINE: Duration = Duration::from_secs(300);
const LEASE_POLL: Duration = Duration::from_millis(100);
const LOOK_DEADLINE: Duration = Duration::from_secs(2);

/// The session's browser stays until this is dropped.
pub(crate) type SharedLock = OwnedRwLockReadGuard<()>;

/// The right to change a session's browser. It passes on if its process dies.
pub(crate) struct ExclusiveLock {
    local: OwnedRwLockWriteGuard<()>,
    lease: Lease,
}

pub(crate) struct SessionLocks {
    pub store: Store,
    pub local: Mutex<HashMap<String, Arc<RwLock<()>>>>,
}

fn lease_name(id: &str) -> String {
    format!("session {id}")
}

fn busy(id: &str) -> Failure {
    Failure::new(Code::Timeout, format!("session {id} is busy with another call. Try again."))
}

impl SessionLocks {
    pub async fn shared(&self, id: &str) -> Result<SharedLock, Failure> {
        timeout(LOCK_DEADLINE, self.lock(id).read_owned()).await.map_err(|_| busy(id))
    }

    pub async fn exclusive(&self, id: &str) -> Result<ExclusiveLock, Failure> {
        Ok(ExclusiveLock { local: self.exclusive_here(id).await?, lease: self.lease(id).await? })
    }

    /// Nothing if another replica has it. Unless `is_urgent`, also nothing if a call runs here.
    pub async fn try_exclusive(&self, id: &str, is_urgent: bool) -> Option<ExclusiveLock> {
        let local = match is_urgent {
            true => self.exclusive_here(id).await.ok()?,
            false => self.lock(id).try_write_owned().ok()?,
        };
        Some(ExclusiveLock { local, lease: self.store.lease(&lease_name(id)).await.ok()?? })
    }

    pub async fn exclusive_here(&self, id: &str) -> Result<OwnedRwLockWriteGuard<()>, Failure> {
        timeout(LOCK_DEADLINE, self.lock(id).write_owned()).await.map_err(|_| busy(id))
    }

    pub async fn lease(&self, id: &str) -> Result<Lease, Failure> {
        let wait = async {
            loop {
                match self.store.lease(&lease_name(id)).await.map_err(unavailable)? {
                    Some(lease) => return Ok(lease),
                    None => sleep(LEASE_POLL).await,
                }
            }
        };
        timeout(LOCK_DEADLINE, wait).await.map_err(|_| busy(id))?
    }

    /// Whether something in this process has it exclusively, or waits for that.
    pub fn is_exclusive_here(&self, id: &str) -> bool {
        self.lock(id).try_read().is_err()
    }

    /// A call that only reads goes on without the store, so no answer counts as no.
    pub async fn is_leased(&self, id: &str) -> bool {
        matches!(timeout(LOOK_DEADLINE, self.store.is_leased(&lease_name(id))).await, Ok(Ok(true)))
    }

    pub fn is_held_here(&self, id: &str) -> bool {
        self.lock(id).try_write().is_err()
    }

    pub fn prune(&self) {
        self.local.lock().retain(|_, lock| Arc::strong_count(lock) > 1);
    }

    fn lock(&self, id: &str) -> Arc<RwLock<()>> {
        self.local.lock().entry(id.to_owned()).or_default().clone()
    }
}

impl ExclusiveLock {
    /// The work goes on if its caller leaves. It stops only if the lease is lost, and then the next
    /// holder goes on from what it finds, as after a crash.
    pub async fn run<T: Send + 'static>(
        self,
        work: impl Future<Output = Result<T, Failure>> + Send + 'static,
    ) -> Result<(T, SharedLock), Failure> {
        let work = Box::pin(work);
        detached(async move {
            let done = tokio::select! {
                done = work => done,
                () = self.lease.lost() => Err(unavailable(Error::LeaseLost)),
            };
            self.lease.release().await;
            Ok((done?, self.local.downgrade()))
        })
        .await?
    }
}
