//! What the one path does for a built-in model, besides its calls.

use cloche_protocol::Failure;

use crate::{Call, Tool, Tools, catalogue};

impl Tools {
    /// Records that the call's session is about to be shown to `model`, and gives the tools that
    /// its policy grants. `ready` is told only to a caller who reaches the session.
    pub async fn admit_model(
        &self,
        action: &str,
        model: &str,
        ready: Result<(), Failure>,
        call: &Call,
    ) -> Result<Vec<&'static Tool>, Failure> {
        let mut entry = self.begin(action, call)?;
        entry.detail("model", model);
        let granted = async {
            let policy = self.policy_of(&self.existing_session(call, &mut entry).await?)?;
            ready?;
            entry.record_start().await?;
            let is_granted = |tool: &&Tool| {
                tool.profile <= self.settings.profile
                    && tool.grant.is_none_or(|grant| policy.actions.grants.contains(&grant))
            };
            Ok(catalogue().iter().filter(is_granted).collect())
        };
        let granted = granted.await;
        entry.finish(granted)
    }

    /// Records a call that a model made and may not make, and gives the refusal back.
    pub async fn refuse_model(&self, tool: &str, refusal: Failure, call: &Call) -> Failure {
        if let Ok(mut entry) = self.begin("agent.call", call) {
            entry.detail("name", tool);
            let _ = self.existing_session(call, &mut entry).await;
            let _ = entry.finish::<()>(Err(refusal.clone()));
        }
        refusal
    }

    pub fn admit_listing_providers(&self, call: &Call) -> Result<(), Failure> {
        self.begin("agent.providers", call)?.finish(Ok(()))
    }
}
