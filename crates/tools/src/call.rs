//! The one path for every call: identify, check the policy, record, run, redact, audit.

use std::sync::LazyLock;
use std::time::Instant;

use cloche_protocol::commands::{TabAction, Tabs};
use cloche_protocol::{Command, Delivery, Effect, Failure, Image, Reply, TabInfo};
use cloche_sessions::{Phase, Session, SessionSettings};
use futures::FutureExt;
use prometheus::{HistogramVec, register_histogram_vec};
use serde_json::Value;
use tracing::Instrument;

use crate::approvals::approval_json;
use crate::arguments::take_text;
use crate::audit::{Entry, effect};
use crate::outcome::Outcome;
use crate::sessions::Place;
use crate::tool::Request;
use crate::{Arguments, Call, Form, Question, Tool, Tools, catalogue, render};

static CALLS: LazyLock<HistogramVec> = LazyLock::new(|| {
    let help = "Tool calls, by tool and by ok or the failure's code.";
    let buckets = vec![0.01, 0.05, 0.25, 1.0, 5.0, 30.0];
    register_histogram_vec!("cloche_tool_call_seconds", help, &["tool", "code"], buckets)
        .expect("a new metric")
});

/// A tool's result.
#[derive(Default)]
pub struct Answer {
    pub text: String,
    pub image: Option<Image>,
    pub page: Option<cloche_protocol::PageState>,
    /// An alias answers in JSON, of which `text` is the text.
    pub json: Option<Value>,
    pub failure: Option<Failure>,
    /// The approval that the call ran into.
    pub approval: Option<Value>,
    /// What became of the write that the call was to send, or may have sent.
    pub delivery: Option<Delivery>,
    /// What to ask the client's user about it. The call is then made again, with the answer.
    pub question: Option<Question>,
}

/// A route's failure.
pub struct Refused {
    pub failure: Failure,
    pub session_id: String,
    pub approval: Option<Value>,
}

impl Tools {
    /// Calls a tool by its name or an alias. Fails only when there is no such tool.
    pub async fn call(
        &self,
        name: &str,
        arguments: Arguments,
        call: Call,
    ) -> Result<Answer, Failure> {
        let (tool, form) = catalogue::find(name).or_else(|unknown| {
            let mut entry = self.begin("tools.call", &call)?;
            entry.detail("name", name);
            entry.finish(Err(unknown))
        })?;
        let (outcome, json) = self.perform(tool, form, arguments, call.clone()).await;
        let text = match &json {
            Ok(Some(json)) => json.to_string(),
            other => render::text(&outcome, other.as_ref().err(), call.base_url.as_deref()),
        };
        Ok(Answer {
            text,
            failure: json.as_ref().err().cloned(),
            json: json.ok().flatten(),
            approval: outcome.held.as_ref().map(|held| approval_json(&held.approval, &call)),
            question: outcome.held.as_ref().and_then(|held| self.question(held, &call)),
            delivery: outcome.reply.delivery,
            image: outcome.reply.image,
            page: outcome.reply.page,
        })
    }

    /// Calls one of a tool's forms.
    pub async fn call_form(
        &self,
        tool: &Tool,
        form: &Form,
        arguments: Arguments,
        call: Call,
    ) -> Result<Value, Refused> {
        let (outcome, json) = self.perform(tool, Some(form), arguments, call.clone()).await;
        json.map(Option::unwrap_or_default).map_err(|failure| outcome.refused(failure, &call))
    }

    async fn perform(
        &self,
        tool: &Tool,
        form: Option<&Form>,
        mut arguments: Arguments,
        mut call: Call,
    ) -> (Outcome, Result<Option<Value>, Failure>) {
        let started = Instant::now();
        let base = call.link_base().unwrap_or_default().to_owned();
        let remote_access = call.remote_access.clone();
        let mut outcome = Outcome { base, remote_access, ..Outcome::default() };
        // What the dashboard asks for every few seconds.
        let is_poll =
            call.over_rest && matches!(tool.name, "browser_list_sessions" | "browser_get_session");
        let is_for_people =
            is_poll || matches!(tool.name, "browser_save_auth_profile" | "browser_resume_session");
        let entry = match is_for_people {
            true => Ok(self.begin_for_approver(tool.name, &call)),
            false => self.begin(tool.name, &call),
        };
        let mut entry = match entry {
            Ok(entry) => entry,
            Err(failure) => return (outcome, Err(failure)),
        };
        let result = async {
            let request = read(tool, form, &mut arguments, &mut call);
            if request.is_err() {
                // So that the session's tenant sees this refusal too.
                let _ = self.existing_session(&call, &mut entry).boxed().await;
            }
            self.run(request?, &call, &mut entry, &mut outcome).boxed().await?;
            Ok(form.map(|form| (form.shape)(&arguments, &outcome)))
        };
        let span = crate::span::of_tool(tool.name);
        let result: Result<_, Failure> = result.instrument(span.clone()).await;
        if let Err(Failure { so_far: Some(so_far), .. }) = &result {
            outcome.absorb(Reply::clone(so_far));
        }
        entry.reply(&outcome.reply);
        outcome.held.iter().for_each(|held| entry.concerns(&held.approval));
        call.risk.iter().for_each(|risk| entry.detail("risk", &risk.to_string()));
        let code = result.as_ref().map_or_else(|failure| failure.code.to_string(), |_| "ok".into());
        crate::span::finish(span, outcome.session_id(), &code);
        let took = started.elapsed();
        CALLS.with_label_values(&[tool.name, &code]).observe(took.as_secs_f64());
        let polled = || format!("{} {}", tool.name, call.session_id.as_deref().unwrap_or_default());
        if is_poll && result.is_ok() && self.polls.is_repeat_of(&call.caller, &polled()) {
            entry.discard();
            return (outcome, result);
        }
        // Arguments and answers stay out of the log: they hold passwords and page content.
        let (session, millis) = (outcome.session_id(), took.as_millis() as u64);
        tracing::info!(tool = tool.name, session, code, millis, "call");
        (outcome, entry.finish(result))
    }

    async fn run(
        &self,
        request: Request,
        call: &Call,
        entry: &mut Entry,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        if let Some(answered) = &call.answered {
            return self.take_answer(answered, call, entry, outcome).boxed().await;
        }
        // A future is as large as its largest branch and is copied whole, so the rare are boxed.
        match request {
            Request::Page(command) => {
                entry.command(&command);
                let session = self.prepare(&command, call, entry, outcome).await?;
                self.drive(&session, command, call, outcome).await?;
            }
            Request::Repeat(command, id) => {
                entry.command(&command);
                self.execute_for(&id, &command, call, entry, outcome).boxed().await?;
            }
            Request::AwaitApproval(id, within) => {
                self.execute_once_approved(&id, within, call, entry, outcome).boxed().await?;
            }
            Request::AskForPerson(asked) => {
                self.ask_for_person(asked, call, entry, outcome).boxed().await?;
            }
            Request::FindByVision(description) => {
                self.find_by_vision(&description, call, entry, outcome).boxed().await?;
            }
            Request::ExportScript(language) => {
                outcome.answer = self.script_of(language, call, entry).boxed().await?;
                outcome.reply.text = outcome.answer["script"].as_str().map(str::to_owned);
            }
            Request::Site(errand) => self.run_errand(*errand, call, entry, outcome).boxed().await?,
            Request::BackgroundTab(url) => {
                let session = self.existing_session(call, entry).await?;
                outcome.session = Some(session.clone());
                self.open_behind(&session, url, call, entry, outcome).boxed().await?;
            }
            Request::Create(asked, look) => {
                let plan = self.plan_with_login(*asked, call, entry).boxed().await?;
                self.create(plan, look, call, entry, outcome).boxed().await?;
            }
            Request::Logins(ask) => self.run_logins(ask, call, entry, outcome).boxed().await?,
            Request::List(page) => self.list(page, call, outcome).boxed().await?,
            Request::Get => self.describe(call, entry, outcome).boxed().await?,
            Request::Close => {
                let session = outcome.session.insert(self.existing_session(call, entry).await?);
                entry.record_start().await?;
                self.keep_last_steps(session).boxed().await;
                self.close(session, &call.caller).boxed().await?;
                outcome.closed = true;
            }
        }
        Ok(())
    }

    /// Checks and records a command, and gives its session, opened now if this is its first use.
    async fn prepare(
        &self,
        command: &Command,
        call: &Call,
        entry: &mut Entry,
        outcome: &mut Outcome,
    ) -> Result<Session, Failure> {
        match self.place_for(command, call, entry, outcome).await? {
            Place::Existing(session) => {
                let session = *session;
                outcome.session = Some(session.clone());
                if session.phase == Phase::Failed {
                    crate::drive::endpoint_of(&session)?;
                }
                command.check(&*self.policy_of(&session)?)?;
                if effect(command) != Effect::Reads {
                    entry.record_start().await?;
                }
                Ok(session)
            }
            Place::New(new) => {
                entry.record_start().await?;
                self.open(new, SessionSettings::default(), call, outcome).boxed().await
            }
        }
    }

    async fn open_behind(
        &self,
        session: &Session,
        url: Option<String>,
        call: &Call,
        entry: &mut Entry,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let tabs = |action, index, url| Command::from(Tabs { action, index, url });
        let open = tabs(TabAction::New, None, url);
        entry.command(&open);
        entry.record_start().await?;
        let session = &self.awake(session, call).await?;
        let before = self.tell(session, &tabs(TabAction::List, None, None), &call.caller).await?;
        let before = serde_json::from_value::<Vec<TabInfo>>(before.data["tabs"].clone());
        let active = before.unwrap_or_default().iter().find(|tab| tab.active).map(|tab| tab.index);
        self.drive(session, open, call, outcome).await?;
        let back = tabs(TabAction::Select, active, None);
        outcome.absorb(self.tell(session, &back, &call.caller).await?);
        Ok(())
    }
}

/// Leaves in `arguments` what a form's reply is made from.
fn read(
    tool: &Tool,
    form: Option<&Form>,
    arguments: &mut Arguments,
    call: &mut Call,
) -> Result<Request, Failure> {
    call.take_from(arguments)?;
    crate::logins::accept_state(arguments);
    let Some(form) = form else { return tool.parse(std::mem::take(arguments)) };
    match (take_text(arguments, "approval_id")?, (form.parser)(arguments.clone())?) {
        (None, request) => Ok(request),
        (Some(id), Request::Page(command)) => Ok(Request::Repeat(command, id)),
        (Some(id), Request::Site(mut errand)) => {
            errand.approval_id = Some(id);
            Ok(Request::Site(errand))
        }
        (Some(_), _) => Err(Failure::invalid("approval_id goes with the action that was held.")),
    }
}
