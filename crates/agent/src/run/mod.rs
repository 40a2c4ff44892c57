//! A run: a model's work on one goal in one session, as a value that can be stored between steps.
//!
//! ```text
//! Acted --advance--> Acted | Done | Takeover | Error | a limit
//!                \-> ApprovalRequired --a person decides, advance--> Acted
//! ```

mod advancing;
mod agents;
mod continuation;
mod limits;
mod offer;
mod step;
mod transcript;

use std::sync::Arc;
use std::time::Duration;

pub use agents::{Agents, START_RUN};
use cloche_protocol::{Failure, PageState};
use cloche_services::approvals::ApprovalView;
pub use continuation::RunRequest;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub(crate) use step::Step;
pub use step::StepView;

use self::limits::RunPermit;
use self::transcript::Transcript;
use crate::{Models, Provider, Task, Usage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It can go on. A new run is in this state too.
    Acted,
    Done,
    Takeover,
    ApprovalRequired,
    Error,
    MaxStepsReached,
    TimeLimitReached,
    TokenLimitReached,
}

/// Holds the goal, what was typed and what pages said: seal it wherever it is stored.
#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    task: Task,
    pub(crate) session_id: String,
    pub status: Status,
    pub(crate) steps: Vec<Step>,
    pub(crate) usage: Usage,
    pub error: Option<Failure>,
    /// `None` where a CLI chooses.
    model: Option<String>,
    /// The approval whose outcome the model has yet to hear of, as `GET /approvals/{id}` has it.
    approval: Option<Value>,
    page: Option<PageState>,
    /// Whether the transcript shows the page as it is.
    has_looked: bool,
    spent: Spent,
    transcript: Transcript,
    #[serde(skip)]
    permit: Option<Arc<RunPermit>>,
}

cloche_services::outputs! {
    /// Auto Browser's result of a run.
    #[schemars(rename = "Run")]
    RunView {
        #[serde(flatten)]
        task: Heading,
        status: Status,
        answer: Option<String>,
        error: Option<String>,
        #[schemars(with = "Option<ApprovalView>")]
        approval: Option<Value>,
        usage: Usage,
        steps: Vec<StepView>,
    }
    Heading {
        #[schemars(with = "String")]
        provider: Provider,
        model: String,
        goal: String,
    }
}

/// What counts against the task's limits, since the start or the last resume.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Spent {
    steps: u32,
    time: Duration,
    tokens: u64,
}

impl Run {
    fn new(task: Task, session_id: &str, models: &Models) -> Self {
        Self {
            model: models.model(task.provider, task.provider_model.as_deref()).map(str::to_owned),
            task,
            session_id: session_id.to_owned(),
            status: Status::Acted,
            steps: Vec::new(),
            usage: Usage::default(),
            error: None,
            approval: None,
            page: None,
            has_looked: false,
            spent: Spent::default(),
            transcript: Transcript::default(),
            permit: None,
        }
    }

    pub fn last_step_error(&self) -> Option<Failure> {
        self.steps.last()?.error.clone()
    }

    /// The model's last word, once it is done.
    pub(crate) fn answer(&self) -> Option<&str> {
        self.steps.last().filter(|_| self.status == Status::Done)?.raw_text.as_deref()
    }

    pub(crate) fn approval_id(&self) -> Option<&str> {
        self.approval.as_ref().filter(|_| self.status == Status::ApprovalRequired)?["id"].as_str()
    }

    /// Lets a run that was stopped go on, with its limits counted anew.
    pub(crate) fn resume(&mut self) {
        if self.status == Status::Done {
            return;
        }
        self.status = match self.approval {
            Some(_) => Status::ApprovalRequired,
            None => Status::Acted,
        };
        (self.error, self.spent, self.has_looked) = (None, Spent::default(), false);
        self.transcript.tell(
            "The run was stopped, and now goes on. An action that is not listed above may have \
             run, so check the page before you repeat one.",
        );
    }

    pub fn view(&self) -> RunView {
        RunView {
            task: self.heading(),
            status: self.status,
            answer: self.answer().map(str::to_owned),
            error: self.error.as_ref().map(ToString::to_string),
            approval: self.approval.clone(),
            usage: self.usage,
            steps: self.steps.iter().map(|step| step.view(self.heading())).collect(),
        }
    }

    pub fn last_step(&self) -> StepView {
        let none = Step::new(self.status, self.page.clone());
        StepView {
            approval: Some(self.approval.clone()),
            ..self.steps.last().unwrap_or(&none).view(self.heading())
        }
    }

    fn heading(&self) -> Heading {
        let model = self.model.clone().unwrap_or_else(|| "default".to_owned());
        Heading { provider: self.task.provider, model, goal: self.task.goal.clone() }
    }

    fn time_left(&self) -> Duration {
        Duration::from_secs(self.task.max_seconds.into()).saturating_sub(self.spent.time)
    }

    fn limit_reached(&self) -> Option<Status> {
        if self.spent.steps >= self.task.max_steps {
            Some(Status::MaxStepsReached)
        } else if self.spent.tokens >= self.task.max_tokens.into() {
            Some(Status::TokenLimitReached)
        } else {
            self.time_left().is_zero().then_some(Status::TimeLimitReached)
        }
    }
}
