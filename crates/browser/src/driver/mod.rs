//! Runs the `Cloche.*` commands, one at a time.
//!
//! An action goes: find the target, aim, note what is shown, give the input, wait for the work that
//! it caused, and report the difference.

mod action;
mod batch;
mod changes;
mod diagnostics;
mod dispatch;
mod documents;
mod drag;
mod evaluate;
mod forms;
mod holding;
mod intent;
mod journal;
mod keyboard;
mod keys;
mod lighthouse;
mod logins;
mod logs;
mod mouse;
mod navigation;
mod observe;
mod page;
mod picture;
mod read;
mod recording;
mod refs;
mod scroll;
mod search;
mod secrets;
mod settle;
mod sites;
mod snapshot;
mod storage;
mod tabs;
mod target;
mod transfer;
mod waiting;
mod watchdog;

use std::sync::Arc;
use std::time::Duration;

use cloche_policy::{Placement, Policy};
use cloche_protocol::commands::TabAction;
use cloche_protocol::{Binding, Code, Command, Dialog, Extras, Failure, Hold, Reply, reply_in};
pub use dispatch::without_page;
pub use logs::look_quietly;

use crate::state::{Browser, State};
use crate::text::quote;

type Outcome<T = Reply> = Result<T, Failure>;

/// The default size of an answer, which leaves room within 12 KB for the lines around it.
const ANSWER_BYTES: usize = 11_000;
const MAX_ANSWER_BYTES: usize = 50_000;

pub struct Driver {
    browser: Arc<Browser>,
    policy: Policy,
    placement: Placement,
    /// What came with the running command.
    extras: Extras,
    intent: intent::Intent,
    /// The write that the running command is held on.
    hold: Option<Hold>,
    refs: refs::Refs,
    journal: journal::Journal,
    /// Whether a suspension is saving this browser, or has saved it.
    is_frozen: bool,
    /// Outlives its command when a dialog interrupts it.
    action: Option<action::Action>,
    /// Whether the running command has given all of its input.
    delivered: bool,
    /// Whether a batch's next step reads the page, which makes this one's snapshot needless.
    is_read_next: bool,
    /// The tab that Chromium has in front.
    front: Option<(String, usize)>,
}

impl Driver {
    pub fn new(browser: Arc<Browser>) -> Self {
        let (policy, placement) = (Policy::default(), Placement::Cluster);
        Self {
            browser,
            policy,
            placement,
            extras: Extras::default(),
            intent: intent::Intent::default(),
            hold: None,
            refs: refs::Refs::default(),
            journal: journal::Journal::default(),
            is_frozen: false,
            action: None,
            delivered: false,
            is_read_next: false,
            front: None,
        }
    }

    pub async fn run(&mut self, command: Command, extras: Extras, binding: &Binding) -> Outcome {
        if self.policy != binding.policy {
            self.policy = binding.policy.clone();
        }
        self.placement = binding.placement;
        self.check_restored(&command)?;
        if let Command::Freeze(freeze) = command {
            self.is_frozen = freeze.frozen;
            return Ok(Reply::default());
        }
        self.check_not_frozen(&command)?;
        if let Some(refusal) = self.browser.read(|state| state.control.refusal())
            && !spares_person(&command)
        {
            return Err(refusal);
        }
        self.extras = extras;
        self.note_start(binding);
        let mut outcome = match command {
            Command::Decide(it)
                if self.browser.read(|state| state.guard.holds_recipe(&it.hold)) =>
            {
                self.decide_recipe(it).await
            }
            Command::Perform(recipe) => self.perform(recipe).await,
            Command::Decide(decide) if !decide.send => Ok(self.reject(&decide.hold)),
            Command::RequestTakeover(asked) => {
                let takeover = self.browser.update(|state| state.request_takeover(&asked.reason));
                Ok(Reply { data: serde_json::json!(takeover), ..Reply::default() })
            }
            Command::SaveState(save) => self.save_state(save).await,
            Command::Restore(restore) => self.noted_restore(restore, binding).await,
            Command::Lighthouse(asked) => self.lighthouse(asked).await,
            Command::Batch(batch) => self.batch(batch).await,
            command => self.step(command).await,
        };
        self.extras = Extras::default();
        reply_in(&mut outcome).hold = self.hold.take();
        outcome
    }

    /// A dialog stops its page, and with it every call in flight. So it ends the command at once,
    /// as does a held write that the page is stuck on.
    async fn run_step(&mut self, command: Command) -> Outcome {
        let browser = self.browser.clone();
        let call_id = self.extras.call_id.clone();
        let is_cancelled =
            |state: &State| state.cancelled.iter().any(|it| Some(it) == call_id.as_ref());
        if browser.read(is_cancelled) {
            return Err(Failure::new(Code::Cancelled, "the call was cancelled before this step."));
        }
        let open = browser.read(|state| state.dialogs.front().cloned());
        self.intent = intent::Intent::of(&command);
        match (&command, open) {
            (Command::HandleDialog(answer), open) => self.answer_dialog(answer, open).await?,
            (command, Some(_)) if ignores_dialogs(command) => {
                return self.dispatch(command.clone()).await;
            }
            (_, Some((_, dialog))) => return Err(dialog_open(&dialog)),
            (_, None) => {
                self.delivered = false;
                browser.update(|state| state.guard.claim = None);
            }
        }
        let spares_person = spares_person(&command);
        let releases = matches!(command, Command::Decide(_));
        let awaits_writes = matches!(command, Command::Evaluate(_));
        let waits = matches!(command, Command::WaitFor(_));
        let must_end = |state: &State| (state.is_evicted || is_cancelled(state)).then_some(());
        let outcome = tokio::select! {
            outcome = self.dispatch(command) => outcome,
            () = browser.until(must_end), if waits => {
                self.action = None;
                let cause = "the wait was cancelled, or the browser is being moved. Wait again.";
                Err(Failure::new(Code::Cancelled, cause))
            }
            claim = holding::stalled(&browser, awaits_writes, releases) => {
                self.action = None;
                let stuck = Failure::new(Code::Timeout, "the page is waiting for a held write.");
                Err(self.ask_approval(&claim, Reply::default()).await.unwrap_or(stuck))
            }
            refusal = browser.until(|state| state.control.refusal()), if !spares_person => {
                browser.update(|state| state.guard.claim = None);
                return Err(refusal);
            }
            (_, dialog) = browser.until(|state| state.dialogs.front().cloned()) => {
                return if self.delivered { Ok(Reply::default()) } else { Err(dialog_open(&dialog)) };
            }
        };
        self.end_claim(outcome).await
    }

    fn action_timeout(&self) -> Duration {
        self.policy.limits.action_timeout.duration()
    }

    fn navigation_timeout(&self) -> Duration {
        3 * self.action_timeout()
    }

    fn notice(&self, sentence: impl Into<String>) {
        self.browser.update(|state| state.notice(sentence));
    }
}

/// Whether a command neither disturbs a person who has control, nor shows what they type.
fn spares_person(command: &Command) -> bool {
    match command {
        Command::Decide(decide) => !decide.send,
        other => matches!(
            other,
            Command::PageInfo(_) | Command::SaveState(_) | Command::RequestTakeover(_)
        ),
    }
}

fn ignores_dialogs(command: &Command) -> bool {
    match command {
        Command::Tabs(tabs) => tabs.action == TabAction::List,
        Command::Network(network) => network.id.is_none(),
        other => {
            matches!(other, Command::Console(_) | Command::ListDownloads(_) | Command::PageInfo(_))
        }
    }
}

fn dialog_open(dialog: &Dialog) -> Failure {
    let Dialog { kind, message } = dialog;
    let message = format!(
        "a dialog ({kind}: {}) blocks the page. Answer it with browser_handle_dialog.",
        quote(message, 200)
    );
    Failure::new(Code::DialogOpen, message)
}

/// A number that a caller may leave out, within its range.
fn in_range(
    name: &str,
    given: Option<usize>,
    default: usize,
    range: std::ops::RangeInclusive<usize>,
) -> Outcome<usize> {
    match given.unwrap_or(default) {
        value if range.contains(&value) => Ok(value),
        value => Err(Failure::invalid(format!(
            "{name} is {value}. Use {} to {}.",
            range.start(),
            range.end()
        ))),
    }
}

fn answer(text: impl Into<String>, data: serde_json::Value) -> Reply {
    Reply { text: Some(text.into()), data, ..Reply::default() }
}
