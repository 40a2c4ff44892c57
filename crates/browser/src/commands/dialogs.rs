//! Answering a dialog.

use cloche_protocol::commands::HandleDialog;
use cloche_protocol::recording::RecordedAction;

use crate::driver::{Handler, Intent, Step, StepKind, Targets};
use crate::{Done, Result};

impl Handler for HandleDialog {
    /// The answer is given before this runs, since an open dialog ends any step.
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        step.finish().await
    }

    fn intent(&self) -> Intent {
        Intent::of_kind(StepKind::Answer(self.clone()))
    }

    fn recorded(&self, _: &Targets) -> Option<Vec<RecordedAction>> {
        Some(vec![RecordedAction::Answer { accept: self.accept, text: self.prompt_text.clone() }])
    }
}
