//! What the agent is doing.

use cloche_policy::Kind;
use cloche_policy::risk::Source;
use cloche_protocol::{Dialog, Failure, quote};

use crate::Request;

#[derive(Clone, Default)]
pub struct AgentAction {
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
    /// Whether one of its writes was approved, which satisfies the model's label and its control's.
    pub approved: bool,
    /// Why the navigation that it led to was refused.
    pub refusal: Option<Failure>,
    /// Whether it loads a page again, by reloading or through the history, and that has not come yet.
    pub revisits: bool,
    /// Whether it has led to a request for a page or for data.
    pub has_requested: bool,
}

impl AgentAction {
    /// The answer to a dialog is input too, and the question says what the action does.
    pub fn answer_dialog(&mut self, dialog: &Dialog, accept: bool, label: Option<Kind>) {
        self.owns_scripts = true;
        self.source.label = self.source.label.max(label);
        if accept && dialog.kind != "alert" {
            let question = quote(&dialog.message, 200);
            self.source.control += &format!(" {question}");
            self.description += &format!(", then accept {question}");
        }
    }

    /// Whether the request is for the page of this action's own tab.
    pub(crate) fn navigates_by(&self, request: &Request) -> bool {
        request.is_document() && self.tab == request.frame.id
    }
}
