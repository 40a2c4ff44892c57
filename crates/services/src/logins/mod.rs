//! Logins and proxy personas.
//!
//! ```text
//! browser --save--> profile | named state | start state (suspension) --restore--> browser
//! ```
//!
//! Only the gateway has the store, so every state passes through here, sealed while it rests.

mod entries;
mod personas;
mod profiles;
mod saving;
mod vault;

pub use personas::*;
pub use profiles::*;
pub use saving::*;
pub use vault::AuthState;
pub(crate) use vault::{StartState, Vault};

crate::inputs! {
    /// Needed only where a name could mean several namespaces.
    Within { .. namespace: String, }
    Named { name: String, .. namespace: String, }
}
