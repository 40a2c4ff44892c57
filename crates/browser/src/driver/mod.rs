//! Runs the `Cloche.*` commands, one at a time.
//!
//! An action goes: find the target, aim, note what is shown, give the input, wait for the work that
//! it caused, and report the difference.

mod action;
mod batch;
mod changes;
mod diagnostics;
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
use cloche_protocol::{Binding, Code, Command, Dialog, Extras, Failure, Hold, Reply};
use futures::future::BoxFuture;
pub use logs::look_quietly;

use crate::state::Browser;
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
    /// Whether the running command has sent an approved write.
    sent: bool,
    refs: refs::Refs,
    journal: journal::Journal,
    /// Outlives its command when a dialog interrupts it.
    action: Option<action::Action>,
    /// Whether the running command has given all of its input.
    delivered: bool,
    /// The tab that Chromium has in front.
    front: Option<(String, usize)>,
}

/// Commands that need no page, and so need not wait their turn.
pub fn without_page(browser: &Browser, command: &Command) -> Option<Outcome> {
    Some(match command {
        Command::ReadFile(command) => transfer::read_file(browser, command),
        Command::WriteFile(command) => transfer::write_file(browser, command),
        Command::ReadTrace(command) => recording::read_trace(browser, command),
        Command::ReadActs(_) => journal::read_acts(browser),
        _ => return None,
    })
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
            sent: false,
            refs: refs::Refs::default(),
            journal: journal::Journal::default(),
            action: None,
            delivered: false,
            front: None,
        }
    }

    pub async fn run(&mut self, command: Command, extras: Extras, binding: &Binding) -> Outcome {
        if self.policy != binding.policy {
            self.policy = binding.policy.clone();
        }
        self.placement = binding.placement;
        self.check_restored(&command)?;
        if let Some(refusal) = self.browser.read(|state| state.control.refusal())
            && !spares_person(&command)
        {
            return Err(refusal);
        }
        self.extras = extras;
        self.note_start(binding);
        let mut outcome = match command {
            Command::Decide(it) if self.holds_recipe(&it.hold) => self.decide_recipe(it).await,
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
        self.tell_of_writes(&mut outcome);
        outcome
    }

    /// A dialog stops its page, and with it every call in flight. So it ends the command at once,
    /// as does a held write that the page is stuck on.
    async fn run_step(&mut self, command: Command) -> Outcome {
        let browser = self.browser.clone();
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
        let outcome = tokio::select! {
            outcome = self.dispatch(command) => outcome,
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

    fn dispatch(&mut self, command: Command) -> BoxFuture<'_, Outcome> {
        match command {
            Command::Navigate(command) => {
                Box::pin(async move { self.navigate(&command.url).await })
            }
            Command::Back(_) => Box::pin(self.travel(-1)),
            Command::Forward(_) => Box::pin(self.travel(1)),
            Command::Reload(_) => Box::pin(self.reload()),
            Command::Tabs(command) => Box::pin(self.tabs(command)),
            Command::Resize(command) => Box::pin(self.resize(command)),
            Command::Scroll(command) => Box::pin(self.scroll(command)),
            Command::WaitFor(command) => Box::pin(self.wait_for(command)),
            Command::Snapshot(command) => Box::pin(self.snapshot(command)),
            Command::Find(command) => Box::pin(self.find(command)),
            Command::Read(command) => Box::pin(self.read(command)),
            Command::Query(command) => Box::pin(self.query(command)),
            Command::Survey(command) => Box::pin(self.survey(command)),
            Command::Screenshot(command) => Box::pin(self.screenshot(command)),
            Command::PrintPdf(command) => Box::pin(self.print_pdf(command)),
            Command::Observe(command) => Box::pin(self.observe(command)),
            Command::Network(command) => Box::pin(self.network(command)),
            Command::Click(command) => Box::pin(self.click(command)),
            Command::Hover(command) => Box::pin(self.hover(command)),
            Command::Drag(command) => Box::pin(self.drag(command)),
            Command::Type(command) => Box::pin(self.type_text(command)),
            Command::PressKey(command) => Box::pin(self.press_key(command)),
            Command::FillForm(command) => Box::pin(self.fill_form(command)),
            Command::SelectOption(command) => Box::pin(self.select_option(command)),
            Command::Upload(command) => Box::pin(self.upload(command)),
            Command::HandleDialog(_) => Box::pin(self.finish()),
            Command::Decide(command) => Box::pin(self.decide(command)),
            Command::Evaluate(command) => Box::pin(self.evaluate(command)),
            Command::GetCookies(command) => Box::pin(self.get_cookies(command)),
            Command::SetCookies(command) => Box::pin(self.set_cookies(command)),
            Command::GetStorage(command) => Box::pin(self.get_storage(command)),
            Command::SetStorage(command) => Box::pin(self.set_storage(command)),
            Command::Console(command) => {
                Box::pin(async move { logs::console(&self.browser, &command) })
            }
            Command::ListDownloads(_) => {
                Box::pin(async { Ok(transfer::list_downloads(&self.browser)) })
            }
            Command::PageInfo(_) => Box::pin(async { Ok(Reply::default()) }),
            Command::HeapSnapshot(_)
            | Command::HeapDiff(_)
            | Command::CollectGarbage(_)
            | Command::CpuProfile(_)
            | Command::PerformanceTrace(_)
            | Command::Coverage(_)
            | Command::WebVitals(_)
            | Command::ListScripts(_)
            | Command::ReadScript(_)
            | Command::SearchScripts(_) => Box::pin(self.diagnose(command)),
            Command::Batch(_)
            | Command::Lighthouse(_)
            | Command::ReadFile(_)
            | Command::WriteFile(_)
            | Command::SaveState(_)
            | Command::Restore(_)
            | Command::ReadTrace(_)
            | Command::ReadActs(_)
            | Command::Perform(_)
            | Command::RequestTakeover(_) => Box::pin(async move {
                without_page(&self.browser, &command)
                    .unwrap_or_else(|| Err(Failure::invalid("a batch holds only page tools.")))
            }),
        }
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
