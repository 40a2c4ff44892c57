//! Logins: saving them, and starting browsers from them.
//!
//! ```text
//! browser --save--> profile | named state | start state (suspension) --restore--> browser
//! ```
//!
//! Only the gateway has the store, so every state passes through here, sealed while it rests.

mod beds;
mod opening;
mod personas;
mod profiles;
mod saved;
mod saving;
mod suspending;
mod tending;
mod turns;
mod waking;

pub(crate) use beds::{Beds, InUse};
use cloche_protocol::Failure;
pub(crate) use opening::{Fork, accept_state};
pub(crate) use personas::StoredPersonas;

use crate::audit::Entry;
use crate::outcome::Outcome;
use crate::{Call, Tools};

pub(crate) enum Ask {
    ListProfiles,
    GetProfile {
        name: String,
        namespace: Option<String>,
    },
    SaveProfile(String),
    SaveState(String),
    DescribeState,
    Fork(Fork),
    Suspend,
    Resume,
    /// With nothing said, to the other mode.
    Switch {
        headed: Option<bool>,
    },
}

impl Tools {
    pub(crate) async fn run_logins(
        &self,
        ask: Ask,
        call: &Call,
        entry: &mut Entry,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        match ask {
            Ask::ListProfiles => outcome.answer_with(self.visible_profiles(None, call).await?),
            Ask::GetProfile { name, namespace } => {
                let found = self.find_profile(&name, namespace.as_deref(), call, entry).await?;
                outcome.answer_with(self.profile_json(&found, call));
            }
            Ask::SaveProfile(name) => self.save_profile(name, call, entry, outcome).await?,
            Ask::SaveState(name) => self.save_state(name, call, entry, outcome).await?,
            Ask::DescribeState => self.describe_state(call, entry, outcome).await?,
            Ask::Fork(fork) => self.fork(fork, call, entry, outcome).await?,
            Ask::Suspend => self.suspend(call, entry, outcome).await?,
            Ask::Resume => self.resume(call, entry, outcome).await?,
            Ask::Switch { headed } => self.switch(headed, call, entry, outcome).await?,
        }
        Ok(())
    }
}
