//! Noting what each command did, for an exported script.
//!
//! ```text
//! command --> acts --a dialog, or a held write--> waiting --answered, or sent--> final
//! ```

mod deeds;

use std::collections::{HashMap, VecDeque};

use cloche_protocol::Delivery;
use cloche_protocol::acts::{Act, Deed, Locator, Selector};
use cloche_protocol::commands::Restore;
use cloche_protocol::{Binding, Code, Command, Effect, Reply};
use serde::Deserialize;
use serde_json::{Value, json};

use super::forms::FieldKind;
use super::page::unless_gone;
use super::refs::Element;
use super::{Driver, Outcome};
use crate::secrets::Outgoing;
use crate::state::{Browser, push_bounded};

const MAX_WAITING: usize = 64;

#[derive(Default)]
pub struct Journal {
    /// Set while a command runs whose targets are wanted: whether they are fields.
    seeks_fields: Option<bool>,
    places: HashMap<String, Place>,
    /// How many fields of the running form are filled.
    pub filled: usize,
    /// Whether the running command's key goes to a field for secrets.
    key_is_secret: bool,
    is_restoring: bool,
    before_dialog: Vec<Act>,
    /// By the hold that they wait for.
    held: VecDeque<(String, Vec<Act>)>,
}

struct Place {
    number: u64,
    locator: Locator,
    kind: FieldKind,
    is_secret: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Described {
    selector: Selector,
    kind: FieldKind,
    is_secret: bool,
}

pub fn read_acts(browser: &Browser) -> Outcome {
    browser.read(|state| {
        Outgoing::new(state).scrub(Reply { acts: state.acts.newest(), ..Reply::default() })
    })
}

impl Driver {
    pub(super) fn note_start(&self, Binding { viewport, setup, .. }: &Binding) {
        if self.browser.read(|state| state.acts.is_empty()) {
            let start = Deed::Start {
                viewport: *viewport,
                user_agent: setup.user_agent.clone(),
                locale: setup.locale.clone(),
                timezone: setup.timezone.clone(),
            };
            self.browser.update(|state| state.note_deed(start));
        }
    }

    /// A state comes in pieces, and only the last one loads it.
    pub(super) async fn noted_restore(&mut self, piece: Restore, binding: &Binding) -> Outcome {
        self.journal.is_restoring = true;
        let outcome = self.restore(piece, binding).await;
        self.journal.is_restoring = false;
        self.browser.update(|state| {
            if outcome.is_ok() && !state.awaits_restore() {
                let url = state.tabs.iter().map(|tab| tab.page.url.clone()).collect();
                state.note_deed(Deed::Restore { url });
            }
        });
        outcome
    }

    pub(super) async fn step(&mut self, command: Command) -> Outcome {
        let only_reads =
            command.effect() == Effect::Reads && !matches!(command, Command::WaitFor(_));
        if only_reads || self.journal.is_restoring {
            return self.traced_step(command).await;
        }
        let is_field = matches!(
            command,
            Command::Type(_) | Command::FillForm(_) | Command::SelectOption(_) | Command::Upload(_)
        );
        self.journal.places.clear();
        (self.journal.seeks_fields, self.journal.filled) = (Some(is_field), 0);
        self.journal.key_is_secret = false;
        let begun = self.browser.update(|state| state.act(Deed::Unknown));
        let outcome = self.traced_step(command.clone()).await;
        self.journal.seeks_fields = None;

        let is_held = outcome.as_ref().is_err_and(|it| it.code == Code::ApprovalRequired);
        let is_done = outcome.is_ok() || is_held;
        let mut acts = match &command {
            Command::HandleDialog(_) => std::mem::take(&mut self.journal.before_dialog),
            Command::Decide(decide) => self.journal.take_held(&decide.hold),
            _ => {
                self.end_dialog_wait();
                Vec::new()
            }
        };
        let delivery = match &command {
            Command::Decide(it) => {
                Some(self.browser.read(|state| state.guard.delivery_of(&it.hold)))
            }
            _ => None,
        };
        if let (Command::Decide(decide), Some(None)) = (&command, &delivery) {
            // It is still held, and its step still waits.
            push_bounded(&mut self.journal.held, (decide.hold.clone(), acts), MAX_WAITING);
            return outcome;
        }
        let is_sent =
            matches!(delivery.flatten(), Some(Delivery::Sent { .. } | Delivery::Unknown { .. }));
        if !is_sent && (!is_done || matches!(command, Command::Decide(_))) {
            acts.clear();
        }
        let deeds = self.journal.deeds_of(&command, is_done, begun.tab.1);
        acts.extend(deeds.into_iter().map(|deed| Act { deed, ..begun.clone() }));
        self.browser.update(|state| match self.hold.as_ref().filter(|_| is_held) {
            Some(hold) => {
                if is_sent {
                    state.note_gap("one write of a step, unless the rest were approved too");
                }
                // A page that is stuck on an earlier write has not taken this command.
                let earlier = self.journal.take_held(&hold.id);
                let waiting = if earlier.is_empty() { acts } else { earlier };
                push_bounded(&mut self.journal.held, (hold.id.clone(), waiting), MAX_WAITING);
            }
            None if !state.dialogs.is_empty() && self.journal.before_dialog.len() < MAX_WAITING => {
                self.journal.before_dialog.extend(acts);
            }
            None => acts.into_iter().for_each(|act| state.acts.add(act)),
        });
        outcome
    }

    /// For a dialog that went without an answer of the agent's.
    fn end_dialog_wait(&mut self) {
        self.browser.update(|state| {
            if state.dialogs.is_empty() {
                self.journal.before_dialog.drain(..).for_each(|act| state.acts.add(act));
            }
        });
    }

    /// Before the input, since the page may change or leave at once.
    pub(super) async fn note_place(&mut self, target: &str, element: &Element) -> Outcome<()> {
        let is_known =
            self.journal.places.get(target).is_some_and(|it| it.number == element.number);
        let Some(is_field) = self.journal.seeks_fields.filter(|_| !is_known) else { return Ok(()) };
        match self.place_of(element, is_field).await {
            Ok(place) => drop(self.journal.places.insert(target.to_owned(), place)),
            Err(failure) if matches!(failure.code, Code::PageCrashed | Code::Timeout) => {
                return Err(failure);
            }
            // The action meets the same trouble, and says it better.
            Err(_) => drop(self.journal.places.remove(target)),
        }
        Ok(())
    }

    async fn place_of(&mut self, element: &Element, is_field: bool) -> Outcome<Place> {
        let request = |number: u64, is_field: bool| json!({ "ref": number, "isField": is_field });
        let Described { selector, kind, is_secret } =
            self.call(&element.document, "locatorOf", request(element.number, is_field)).await?;
        let mut frames = Vec::new();
        for Element { document, number } in self.owners_of(&element.document).into_iter().rev() {
            let owner: Described =
                self.call(&document, "locatorOf", request(number, false)).await?;
            frames.push(owner.selector);
        }
        let locator = Locator { frames, element: selector };
        Ok(Place { number: element.number, locator, kind, is_secret })
    }

    /// Single keys, one call each, can spell a password.
    pub(super) async fn note_key(&mut self, key: &str) -> Outcome<()> {
        if !deeds::is_character(key) {
            return Ok(());
        }
        for document in self.documents().await? {
            let is_secret = self.call::<bool>(&document, "focusIsSecret", Value::Null).await;
            self.journal.key_is_secret |= is_secret.or_else(unless_gone)?;
        }
        Ok(())
    }
}

impl Journal {
    fn take_held(&mut self, hold: &str) -> Vec<Act> {
        let at = self.held.iter().position(|(id, _)| id == hold);
        at.and_then(|at| self.held.remove(at)).map(|(_, acts)| acts).unwrap_or_default()
    }
}
