//! What a person is asked about that is no paused request.

use std::time::Instant;

use cloche_policy::{AllowRule, Flow, Kind};
use cloche_protocol::{Code, Command, Extras, Failure};

use crate::Need;

const MAX_WAITING: usize = 32;

#[derive(Clone)]
pub struct Proposal {
    pub id: String,
    pub tab: String,
    pub subject: Subject,
    pub(crate) deadline: Instant,
}

#[derive(Clone)]
pub enum Subject {
    /// What the tab's page needs. Once approved, the page is loaded again.
    Needs(Vec<Need>),
    /// A command that would disclose, and has not run.
    Command {
        command: Box<Command>,
        extras: Box<Extras>,
        flows: Vec<Flow>,
    },
    Hosts(Vec<AllowRule>),
}

impl Subject {
    pub fn flows(&self) -> Vec<Flow> {
        match self {
            Self::Needs(needs) => needs.iter().flat_map(|need| need.flows.clone()).collect(),
            Self::Command { flows, .. } => flows.clone(),
            Self::Hosts(_) => Vec::new(),
        }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Hosts(_) => Kind::Host,
            _ if self.flows().is_empty() => Kind::Write,
            _ => Kind::Disclosure,
        }
    }

    fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Needs(one), Self::Needs(other)) => {
                one.iter().map(|it| &it.name).eq(other.iter().map(|it| &it.name))
            }
            (Self::Command { command: one, .. }, Self::Command { command: other, .. }) => {
                one == other
            }
            (Self::Hosts(one), Self::Hosts(other)) => one == other,
            _ => false,
        }
    }
}

#[derive(Default)]
pub struct Proposals(Vec<Proposal>);

impl Proposals {
    /// Gives it back, or the same one that waits already.
    pub(crate) fn add(&mut self, new: Proposal, now: Instant) -> Result<Proposal, Failure> {
        self.0.retain(|own| own.deadline > now);
        if let Some(same) =
            self.0.iter().find(|own| own.tab == new.tab && own.subject.is_same_as(&new.subject))
        {
            return Ok(same.clone());
        }
        if self.0.len() >= MAX_WAITING {
            let problem = format!("{MAX_WAITING} approvals wait already. Wait for a decision.");
            return Err(Failure::new(Code::LimitExceeded, problem));
        }
        self.0.push(new.clone());
        Ok(new)
    }

    pub fn waiting(&self, now: Instant) -> impl Iterator<Item = &Proposal> {
        self.0.iter().filter(move |own| own.deadline > now)
    }

    /// For its decision, which can be made once.
    pub(crate) fn take(&mut self, id: &str, now: Instant) -> Option<Proposal> {
        self.0.extract_if(.., |own| own.id == id && own.deadline > now).next()
    }

    /// Gives their ids. Hosts do not depend on the page that is shown.
    pub(crate) fn drop_those_of(&mut self, tab: &str) -> Vec<String> {
        let is_over =
            |own: &mut Proposal| own.tab == tab && !matches!(own.subject, Subject::Hosts(_));
        self.0.extract_if(.., is_over).map(|own| own.id).collect()
    }
}
