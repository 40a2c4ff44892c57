//! Runs the commands that need the page, one at a time.
//!
//! ```text
//! Driver (lasts) --> Call (one command) --> Step (it, or one of its steps) --> Handler
//! ```
//!
//! An action goes: find the target, aim, note what is shown, give the input, wait for the work that
//! it caused, and report the difference.

mod action;
mod approval;
mod changes;
mod handler;
mod intent;
mod journal;
mod proposals;
mod settle;
mod step;
mod targets;
mod tracing;

use std::sync::Arc;

use cloche_policy::Kind;
use cloche_protocol::commands::{
    Batch, Decide, Freeze, Lighthouse, Perform, RequestAccess, RequestTakeover, Restore, SaveState,
};
use cloche_protocol::outputs::{Empty, Restored};
use cloche_protocol::recording::RecordedAction;
use cloche_protocol::saved::Piece;
use cloche_protocol::{Binding, Code, Command, Effect, Extras, Failure, Response, StepResult};
use futures::FutureExt;
use parking_lot::Mutex;

use self::action::Action;
pub use self::action::new_page_snapshot;
pub use self::approval::{held, held_failure, illustrate};
pub use self::handler::{Handler, StepCommand, as_step};
pub use self::intent::{Intent, StepKind, Subject};
use self::journal::{Journal, note_start};
pub use self::settle::settle;
pub use self::step::{Step, dialog_open};
pub use self::targets::{FieldKind, Targets, opening};
use self::tracing::traced;
use crate::commands::{batch, lighthouse, saving, sites};
use crate::idempotency::KeyedCalls;
use crate::live::request_takeover;
use crate::page::{Page, Refs};
use crate::state::Browser;
use crate::{Done, Result, respond};

/// What lasts from one command to the next.
pub struct Driver {
    browser: Arc<Browser>,
    refs: Refs,
    front: Option<(String, usize)>,
    journal: Journal,
    /// The action that a dialog has cut short, which goes on when that is answered.
    interrupted: Option<Action>,
    transfer: saving::Transfer,
    /// Whether a suspension is saving this browser, or has saved it.
    is_frozen: bool,
}

/// One command, and what came with it.
pub struct Call<'a> {
    pub page: Page<'a>,
    pub binding: &'a Binding,
    pub extras: &'a Extras,
    journal: &'a mut Journal,
    interrupted: &'a mut Option<Action>,
}

/// What a command may run in spite of.
#[derive(Default)]
struct Despite {
    /// It changes nothing that a saved state holds. A snapshot does: it gives out refs.
    freeze: bool,
    /// It neither disturbs a person who has control, nor shows what they type.
    person: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum StepMode {
    Plain,
    /// The next step reads the page, which makes this one's snapshot needless.
    BeforeRead,
    /// An exported script is not to repeat it.
    Unrecorded,
}

impl Driver {
    pub fn new(browser: Arc<Browser>) -> Self {
        let (refs, journal, transfer) = Default::default();
        Self { browser, refs, front: None, journal, interrupted: None, transfer, is_frozen: false }
    }

    pub async fn run(
        &mut self,
        command: &Command,
        extras: &Extras,
        binding: &Binding,
    ) -> Result<Response> {
        let step = as_step(command);
        let kind = step.map(|step| step.intent().kind).unwrap_or_default();
        let person = kind == StepKind::Status || matches!(command, Command::RequestTakeover(_));
        self.check_restored()?;
        self.admit(Despite { freeze: kind.needs_no_page(), person }, binding)?;
        let (call, _) = &mut self.call(extras, binding);
        Ok(match (command, step) {
            (_, Some(step)) => call.step(step, StepMode::Plain).await.0,
            (Command::Batch(it), _) => respond::<Batch>(batch::run(call, it).boxed().await),
            (Command::Perform(it), _) => respond::<Perform>(sites::perform(call, it).boxed().await),
            (Command::Lighthouse(it), _) => {
                respond::<Lighthouse>(lighthouse::run(call, it).boxed().await)
            }
            (Command::RequestAccess(it), _) => {
                respond::<RequestAccess>(proposals::request_access(call, it).boxed().await)
            }
            (Command::RequestTakeover(RequestTakeover { reason }), _) => {
                let takeover = request_takeover(call.page.browser, reason);
                respond::<RequestTakeover>(Ok(Done::silent(takeover)))
            }
            (other, None) => {
                return Err(Failure::invalid(format!("{} needs no page.", other.method())));
            }
        })
    }

    pub async fn decide(
        &mut self,
        decide: &Decide,
        extras: &Extras,
        binding: &Binding,
    ) -> Result<Response> {
        self.check_restored()?;
        self.admit(Despite { freeze: true, person: !decide.send }, binding)?;
        let (call, _) = &mut self.call(extras, binding);
        let (browser, now) = (call.page.browser, std::time::Instant::now());
        if browser.read(|state| state.guard.site_actions.is_waiting(&decide.hold, now)) {
            return Ok(respond::<Decide>(sites::decide_recipe(call, decide).boxed().await));
        }
        if decide.send
            && browser
                .read(|state| state.guard.proposals.waiting(now).any(|it| it.id == decide.hold))
        {
            return proposals::carry_out(call, decide).boxed().await;
        }
        if decide.send {
            return Ok(call.step(decide, StepMode::Plain).await.0);
        }
        browser.update(|state| state.with_guard(|guard, cx| guard.reject(&decide.hold, cx)));
        Ok(respond::<Decide>(Ok(Done::new("The write was dropped.", Empty {}))))
    }

    pub fn freeze(&mut self, Freeze { frozen }: Freeze) -> Result<Done> {
        self.check_restored()?;
        self.is_frozen = frozen;
        Ok(Done::default())
    }

    pub async fn save(
        &mut self,
        command: SaveState,
        calls: &Mutex<KeyedCalls>,
        binding: &Binding,
    ) -> Result<Done<Piece>> {
        self.check_restored()?;
        self.admit(Despite { freeze: true, person: true }, binding)?;
        self.transfer.save(&self.browser, command, self.refs.last(), calls).boxed().await
    }

    pub async fn restore(
        &mut self,
        command: Restore,
        calls: &Mutex<KeyedCalls>,
        binding: &Binding,
    ) -> Result<Done<Restored>> {
        self.admit(Despite::default(), binding)?;
        let extras = Extras::default();
        let (call, transfer) = &mut self.call(&extras, binding);
        transfer.restore(call, command, calls).boxed().await
    }

    fn call<'a>(
        &'a mut self,
        extras: &'a Extras,
        binding: &'a Binding,
    ) -> (Call<'a>, &'a mut saving::Transfer) {
        let Self { browser, refs, front, journal, interrupted, transfer, .. } = self;
        let page = Page { browser, policy: &binding.policy, refs, front };
        (Call { page, binding, extras, journal, interrupted }, transfer)
    }

    fn check_restored(&self) -> Result<()> {
        if self.browser.read(|state| state.logins.awaits_restore) {
            let problem = "this session's saved logins have not been loaded yet. Try again.";
            return Err(Failure::new(Code::AwaitsRestore, problem));
        }
        Ok(())
    }

    fn admit(&self, despite: Despite, binding: &Binding) -> Result<()> {
        if self.is_frozen && !despite.freeze {
            let problem = "this session is being suspended, and the call did not run. Try again.";
            return Err(Failure::new(Code::AwaitsRestore, problem));
        }
        match self.browser.read(|state| state.control.refusal()) {
            Some(refusal) if !despite.person => return Err(refusal),
            _ => note_start(&self.browser, binding),
        }
        Ok(())
    }
}

impl Call<'_> {
    fn with_extras<'a>(&'a mut self, extras: &'a Extras) -> Call<'a> {
        let Self { page, binding, journal, interrupted, .. } = self;
        Call { page: page.reborrow(), binding, extras, journal, interrupted }
    }

    /// Also says whether the page got all of the step's input.
    pub async fn step(&mut self, command: &dyn StepCommand, mode: StepMode) -> (Response, bool) {
        let (browser, intent) = (self.page.browser, command.intent());
        let is_recorded = mode != StepMode::Unrecorded
            && (command.effect() != Effect::Reads || intent.kind == StepKind::Wait);
        let begun = is_recorded.then(|| {
            browser.update(|state| state.recording.begin(&state.tabs, RecordedAction::Unknown))
        });
        let mut step = Step {
            page: self.page.reborrow(),
            binding: self.binding,
            extras: self.extras,
            targets: begun.as_ref().map(|it| Targets::wanted(it.tab.1)).unwrap_or_default(),
            can_disclose: command.effect() != Effect::Reads
                && !matches!(intent.kind, StepKind::Release(_)),
            closed_flows: Vec::new(),
            intent,
            gives_input: command.effect() == Effect::Acts,
            action: None,
            delivered: false,
            is_read_next: mode == StepMode::BeforeRead,
        };
        let response = traced(&mut step, command, self.interrupted).boxed().await;
        browser.update(|state| state.guard.memory.flows.show(step.page.policy));
        // One that is held before it starts is recorded when it runs.
        let is_proposed = matches!(&response.result, StepResult::Held(it) if it.kind == Kind::Disclosure)
            && !step.delivered;
        if let Some(begun) = begun.filter(|_| !is_proposed) {
            let steps = step.targets.steps_of(command, &begun, response.failure().is_none());
            browser.update(|state| {
                self.journal.note(state, &step.intent.kind, steps, &response.result)
            });
        }
        (response, step.delivered)
    }
}
