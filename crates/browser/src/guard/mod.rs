//! The request guard: every request is judged before it leaves, whatever the page or the model says.
//!
//! ```text
//! Fetch.requestPaused, Network.webSocketCreated --> judge --> sent, refused or dropped
//!                                                     \--> held --Cloche.decide--> sent or dropped
//! ```
//!
//! A write is held only while an action has a [`Claim`]. Any other that needs approval is dropped.

mod approver;
mod deliveries;
mod holds;
mod judge;
mod outgoing;
mod permits;
mod recipes;
mod report;
mod sockets;

use std::collections::{HashSet, VecDeque};

pub use approver::{Masker, PasswordField};
use cloche_policy::Kind;
use cloche_policy::risk::Source;
use cloche_protocol::{Dialog, Failure};
pub use holds::expire_holds;
pub use judge::interception;
pub use outgoing::Outgoing;
pub use recipes::{Cover, HeldRecipe, MAX_HELD_RECIPES};
pub use sockets::admit_socket;

#[derive(Default)]
pub struct Guard {
    pub claim: Option<Claim>,
    held: Vec<holds::Held>,
    permits: Vec<permits::Permit>,
    recipes: Vec<HeldRecipe>,
    pub cover: Option<Cover>,
    /// The endpoints that an approver has allowed for the rest of the session.
    remembered: HashSet<String>,
    /// The shapes of the writes that pages made with no action running.
    unprompted: VecDeque<u64>,
    /// The tabs whose page has been given a file, and has not sent one since.
    pub given_file: HashSet<String>,
    /// The addresses of pages whose GET was approved as a write.
    pub write_urls: VecDeque<(String, Kind)>,
    pub deliveries: deliveries::Deliveries,
    sockets: sockets::Sockets,
    report: report::Report,
}

/// The action that is running, to which new writes belong.
#[derive(Clone, Default)]
pub struct Claim {
    /// The same for an action and for all that follows from approving its writes.
    pub id: String,
    pub tab: String,
    /// Tabs that were open before. Their writes are not this action's.
    pub earlier_tabs: Vec<String>,
    pub description: String,
    pub origin: String,
    pub source: Source,
    /// Whether scripts' writes are its own: it gave the page input, and that page is still there.
    pub owns_scripts: bool,
    /// Whether one of its writes was approved, which satisfies the model's label.
    pub approved: bool,
    /// Why the navigation that it led to was refused.
    pub refusal: Option<Failure>,
    /// Whether it loads a page again, by reloading or through the history, and that has not come yet.
    pub revisits: bool,
}

impl Claim {
    /// The answer to a dialog is input too, and the question says what the action does.
    pub fn answer_dialog(&mut self, dialog: &Dialog, accept: bool, label: Option<Kind>) {
        self.owns_scripts = true;
        self.source.label = self.source.label.max(label);
        if accept && dialog.kind != "alert" {
            let question = crate::text::quote(&dialog.message, 200);
            self.source.control += &format!(" {question}");
            self.description += &format!(", then accept {question}");
        }
    }
}
