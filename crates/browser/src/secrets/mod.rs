//! The secrets and sensitive texts that this session has typed, and keeping them out of sight.
//!
//! Text is scrubbed where it enters, before anything clips or searches it: page text through
//! `page/redaction.js`, and the logs as they are stored. `replies` then checks all that leaves.

mod challenge;
mod download;
mod headers;
mod pixels;
mod redactor;
mod replies;
mod values;

use std::collections::VecDeque;
use std::sync::Arc;

pub use challenge::{Challenge, Login, split_login};
use cloche_policy::redaction::Redaction;
use cloche_policy::secrets::placeholders;
use cloche_protocol::commands::HandleDialog;
use cloche_protocol::{Binding, Code, Command, Failure};
pub use download::scrub_download;
pub use headers::is_credential_header;
pub use pixels::black_out;
pub use redactor::{OVERLAP_BYTES, Redactor, merged};
pub use replies::ReplyRedactor;
use values::Values;

const MAX_SECRETS: usize = 500;
const MAX_TYPED: usize = 100;
const MAX_VALUE_BYTES: usize = 8 * 1024;

#[derive(Default)]
pub struct Secrets {
    /// The policy's, which are never forgotten.
    secrets: Vec<String>,
    /// Those of them that came with a call, and so are known to a caller.
    pub given: Vec<String>,
    /// Passwords and sensitive text that the agent gave. The oldest give way.
    typed: VecDeque<String>,
    /// Those of them that a person typed, which are hidden here and stored nowhere.
    of_people: Vec<String>,
    searched: Redactor,
    /// Rises whenever what is to be hidden changes.
    pub version: u64,
    has_run_scripts: bool,
    /// A page has turned a password field into a plain one.
    pub has_shown_password: bool,
    /// So what looks like a field in a body of plain text may be the agent's own text.
    pub has_typed_equals: bool,
    pub login: Option<Login>,
    /// The policy's own rules.
    redaction: Redaction,
}

impl Secrets {
    /// Whether a secret of the policy has been given to a site.
    pub fn in_use(&self) -> bool {
        !self.secrets.is_empty()
    }

    /// The secrets and the typed texts, oldest first, for a saved login to carry.
    pub fn values(&self) -> (Vec<String>, Vec<String>) {
        let typed = self.typed.iter().rev().filter(|text| !self.of_people.contains(text));
        (self.secrets.clone(), typed.cloned().collect())
    }

    /// Hides only what the agent cannot have chosen: the policy's secrets, and people's passwords.
    pub fn unknown_to_agent(&self) -> Redactor {
        let own = self.secrets.iter().filter(|value| !self.given.contains(value));
        Redactor {
            secrets: Values::new(own.map(String::as_str), true).into(),
            typed: Values::new(self.of_people.iter().map(String::as_str), false).into(),
            ..Redactor::default()
        }
    }

    /// For a secret that a caller gave. One that is the policy's too stays the policy's.
    pub fn admit_given(&mut self, value: &str) -> Result<(), Failure> {
        let is_new = !self.secrets.iter().any(|known| known == value);
        self.admit_secret(value)?;
        self.given.extend(is_new.then(|| value.to_owned()));
        Ok(())
    }

    /// Must come before the value reaches a page.
    pub fn admit_secret(&mut self, value: &str) -> Result<(), Failure> {
        if self.has_run_scripts {
            return Err(Failure::new(
                Code::BlockedByPolicy,
                "this session has run a script or a capture, which could be listening for a secret. \
                 Open a new session, and use no script, raw CDP or capture in it.",
            ));
        }
        if self.secrets.iter().any(|known| known == value) {
            return Ok(());
        }
        if value.len() > MAX_VALUE_BYTES || self.secrets.len() >= MAX_SECRETS {
            return Err(Failure::new(
                Code::LimitExceeded,
                format!(
                    "a session takes {MAX_SECRETS} secrets and codes of up to {MAX_VALUE_BYTES} \
                     bytes. Use a shorter one, or open a new session."
                ),
            ));
        }
        self.secrets.push(value.to_owned());
        self.searched.secrets = Arc::new(Values::new(self.secrets.iter().map(|it| &**it), true));
        self.version += 1;
        Ok(())
    }

    /// A script could give a secret back in a form that no scrubbing knows.
    pub fn admit_script(&mut self) -> Result<(), Failure> {
        if self.in_use() {
            return Err(refused_after_secret("a script could read it", "Use the page tools"));
        }
        self.has_run_scripts = true;
        Ok(())
    }

    pub fn hide_for_person(&mut self, text: &str) {
        let version = self.version;
        self.hide_typed(text);
        if self.version != version {
            self.of_people.retain(|known| self.typed.contains(known));
            self.of_people.extend(self.typed.front().cloned());
        }
    }

    pub fn hide_typed(&mut self, text: &str) {
        let text = &text[..text.floor_char_boundary(MAX_VALUE_BYTES)];
        if text.trim().is_empty() || self.typed.iter().any(|known| known == text) {
            return;
        }
        self.typed.truncate(MAX_TYPED - 1);
        self.typed.push_front(text.to_owned());
        self.searched.typed = Arc::new(Values::new(self.typed.iter().map(|it| &**it), false));
        self.version += 1;
    }
}

/// A placeholder is never given to a page as text.
pub fn check_placeholders(command: &Command) -> Result<(), Failure> {
    match command {
        Command::Batch(batch) => batch.steps.iter().try_for_each(check_placeholders),
        Command::HandleDialog(HandleDialog { prompt_text: Some(text), .. })
            if !placeholders(text).is_empty() =>
        {
            Err(Failure::new(
                Code::BlockedByPolicy,
                "a secret cannot be typed into a dialog, only into a field.",
            ))
        }
        _ => Ok(()),
    }
}

pub fn refused_after_secret(danger: &str, instead: &str) -> Failure {
    Failure::new(
        Code::BlockedByPolicy,
        format!("this session has used a secret, and {danger}. {instead}, or open a new session."),
    )
}

/// What a text is, which decides whether the policy's classes apply. Typed values do anyway.
#[derive(Clone, Copy, PartialEq)]
pub enum ContentKind {
    /// Console lines, addresses, headers and bodies.
    Traffic,
    PageText,
    /// The text of a page that is about to be drawn.
    Picture,
    /// The same, for the person who decides on a write. Typed values do not apply.
    Approver,
    /// The same, for everyone else's copy of that write.
    HeldPage,
    /// Cookies, storage and files, which a grant hands over as they are.
    Granted,
}

impl Secrets {
    pub fn apply_policy(&mut self, binding: &Binding) {
        self.redaction.clone_from(&binding.policy.redaction);
        self.version += 1;
    }

    pub fn redactor(&self, content: ContentKind) -> Redactor {
        let redaction = &self.redaction;
        let has_classes = match content {
            ContentKind::Traffic => true,
            ContentKind::PageText => redaction.page_text,
            ContentKind::Picture => redaction.page_text || redaction.screenshots,
            ContentKind::HeldPage => {
                return Redactor { cards: true, ..self.redactor(ContentKind::Picture) };
            }
            ContentKind::Granted => false,
            ContentKind::Approver => return Redactor { cards: true, ..self.unknown_to_agent() },
        };
        let classes = has_classes.then(|| redaction.scrubber());
        Redactor { classes, ..self.searched.clone() }
    }

    /// Whether an approver's picture may show what the agent's must not.
    pub fn hides_more_from_agent(&self) -> bool {
        let Redactor { typed, classes, .. } = self.redactor(ContentKind::Picture);
        !typed.is_empty() || classes.is_some() || !self.given.is_empty()
    }

    /// Hides typed secrets, and what the policy's redaction finds, in an address or a body.
    pub fn redact(&self, text: &str) -> String {
        self.redactor(ContentKind::Traffic).text(text)
    }

    pub fn redact_clipped(&self, text: &str, bytes: usize) -> String {
        self.redactor(ContentKind::Traffic).clipped(text, bytes)
    }
}
