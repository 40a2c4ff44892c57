//! The tasks of one connection, which end with it. A revoked connection must send nothing more.

use tokio_util::sync::{CancellationToken, DropGuard};

#[derive(Clone)]
pub(crate) struct Tasks(CancellationToken);

impl Tasks {
    /// They end when the guard is dropped.
    pub fn new() -> (Self, DropGuard) {
        let end = CancellationToken::new();
        (Self(end.clone()), end.drop_guard())
    }

    /// Gives none if it was ended.
    pub fn spawn<F>(&self, work: F) -> impl Future<Output = Option<F::Output>> + use<F>
    where
        F: Future<Output: Send> + Send + 'static,
    {
        let task = tokio::spawn(self.0.clone().run_until_cancelled_owned(work));
        async { task.await.ok()? }
    }
}

impl<F: Future<Output: Send> + Send + 'static> hyper::rt::Executor<F> for Tasks {
    fn execute(&self, work: F) {
        drop(self.spawn(work));
    }
}
