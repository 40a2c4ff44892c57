//! One step: look, ask the model, and make its call as the caller, through the pipeline.

use cloche_protocol::{Code, Failure, clip};
use cloche_store::ApprovalStatus;
use cloche_tools::{Answer, Arguments, Call, CallStatus, Tool};
use futures::future::BoxFuture;
use genai::chat::MessageContent;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::agents::{Agents, TAKE_STEP, bound};
use super::{Run, Status, Step, offer};
use crate::Usage;

const MAX_REMARK_BYTES: usize = 1000;
const MAX_ANSWER_BYTES: usize = 32_000;
const WAIT_FOR_APPROVAL: &str = "browser_wait_for_approval";

impl Agents {
    /// Takes one step, if the run can. It does not wait for a person's decision.
    pub fn advance<'a>(&'a self, run: &'a mut Run, call: &'a Call) -> BoxFuture<'a, ()> {
        Box::pin(self.advance_once(run, call))
    }

    async fn advance_once(&self, run: &mut Run, call: &Call) {
        let (started, mut step) = (Instant::now(), Step::new(Status::Acted, run.page.clone()));
        let taken = match run.status {
            Status::Acted => self.take_step(run, &mut step, call).await,
            Status::ApprovalRequired => match self.hear_decision(run, &mut step, call).await {
                Ok(false) => return,
                heard => heard.map(drop),
            },
            _ => return,
        };
        if let Err(failure) = taken {
            step.fail(failure);
            (run.status, run.error) = (Status::Error, step.error.clone());
        }
        run.usage += step.usage;
        run.spent.tokens = run.spent.tokens.saturating_add(step.usage.total_tokens);
        run.spent.time += started.elapsed();
        run.steps.push(step);
        if run.status == Status::Acted {
            run.status = run.limit_reached().unwrap_or(Status::Acted);
        }
    }

    async fn take_step(&self, run: &mut Run, step: &mut Step, call: &Call) -> Result<(), Failure> {
        let deadline = Instant::now() + run.time_left();
        let granted = self.admit_as(TAKE_STEP, run, call).await?;
        if run.transcript.compact() || !run.has_looked {
            let seen = self.look(run, call).await?;
            *step = Step::new(Status::Acted, run.page.clone());
            if run.status != Status::Acted {
                step.decide("browser_snapshot", &json!({}));
                step.execute(&seen);
                step.status = run.status;
                return Ok(());
            }
        }
        let Ok(said) =
            timeout_at(deadline, self.ask(run, &granted, deadline, &mut step.usage)).await
        else {
            (run.status, step.status) = (Status::TimeLimitReached, Status::TimeLimitReached);
            return Ok(());
        };
        let said = said?;
        run.spent.steps += 1;
        let text = said.joined_texts().filter(|text| !text.trim().is_empty());
        let Some(asked) = said.tool_calls().first().map(|&asked| asked.clone()) else {
            step.raw_text = text.map(|text| clip(&text, MAX_ANSWER_BYTES));
            step.finish();
            run.status = Status::Done;
            return Ok(());
        };
        step.raw_text = text.map(|text| clip(&text, MAX_REMARK_BYTES));
        step.decide(&asked.fn_name, &asked.fn_arguments);
        let mut arguments = asked.fn_arguments.as_object().cloned().unwrap_or_default();
        // With a key of its own choosing, it could be given the stored reply to another's call.
        arguments.remove("idempotency_key");
        let mut answer = match offer::check(&asked.fn_name, &arguments, &run.session_id) {
            Ok(()) => self.call(run, &asked.fn_name, arguments, call).await,
            Err(refusal) => self.refuse(run, &asked.fn_name, refusal, call).await,
        };
        step.execute(&answer);
        run.transcript.record(said, for_model(&answer));
        run.transcript.picture = answer.image.take();
        run.follow(&answer)?;
        if asked.fn_name == "browser_request_human_takeover" && answer.error().is_none() {
            run.status = Status::Takeover;
        }
        if run.status == Status::Takeover {
            step.status = Status::Takeover;
        }
        Ok(())
    }

    async fn ask(
        &self,
        run: &mut Run,
        granted: &[&Tool],
        deadline: Instant,
        usage: &mut Usage,
    ) -> Result<MessageContent, Failure> {
        let (provider, model) = (run.task.provider, run.model.as_deref());
        let tools = offer::offered(granted, self.models.takes_pictures(provider));
        let request = run.transcript.request(&run.task).with_tools(tools.clone());
        let had_picture = run.transcript.picture.take().is_some();
        match self.models.ask(provider, model, request, deadline, usage).await {
            // Many models read only text, and no API says so beforehand.
            Err(failure) if had_picture && failure.code == Code::Unavailable => {
                run.transcript.tell("The screenshot cannot be shown to you. Use snapshots.");
                let request = run.transcript.request(&run.task).with_tools(tools);
                self.models.ask(provider, model, request, deadline, usage).await
            }
            said => said,
        }
    }

    async fn look(&self, run: &mut Run, call: &Call) -> Result<Answer, Failure> {
        let secrets = self.tools.secret_lines(bound(run, call)).await;
        let seen = self.call(run, "browser_snapshot", Arguments::new(), call).await;

        let (mut lines, mut refs) = (Vec::from_iter(secrets.iter().map(String::as_str)), 0);
        for line in for_model(&seen).lines() {
            refs += u32::from(line.contains("[ref="));
            if run.task.observation_limit.is_some_and(|most| refs > most) {
                lines.push("(There is more: use browser_find or browser_snapshot.)");
                break;
            }
            lines.push(line);
        }
        run.transcript.show("The page now:", &lines.join("\n"));
        run.follow(&seen)?;
        run.has_looked = run.status == Status::Acted;
        Ok(seen)
    }

    /// Sends the held write if it is approved. False while nobody has decided.
    async fn hear_decision(
        &self,
        run: &mut Run,
        step: &mut Step,
        call: &Call,
    ) -> Result<bool, Failure> {
        let id = Value::from(run.approval_id());
        let arguments = Arguments::from_iter([
            ("approval_id".into(), id.clone()),
            ("timeout".into(), 0.into()),
        ]);
        let answer = self.call(run, WAIT_FOR_APPROVAL, arguments, call).await;
        if matches!(&answer.status, CallStatus::Held(held, _) if id == held.approval.id) {
            return Ok(false);
        }
        step.decide(WAIT_FOR_APPROVAL, &json!({ "approval_id": id }));
        step.execute(&answer);
        let was_rejected =
            answer.approval.as_ref().is_some_and(|it| it.status == ApprovalStatus::Rejected);
        match answer.error() {
            // The approval is kept, so that a resumed run tries again.
            Some(failure) if failure.code == Code::Unavailable => return Err(failure.clone()),
            // A person's no is an outcome like any other.
            Some(Failure { code: Code::ApprovalClosed, .. }) if was_rejected => {
                (step.status, step.error) = (Status::Acted, None);
            }
            _ => {}
        }
        let held = run.approval.take().unwrap_or_default();
        let action = held["action"].as_str().unwrap_or_default();
        run.transcript.show(
            "An action of yours was held for a person's approval. Do not repeat it. The outcome:",
            &format!("Action: {action}\n{}", for_model(&answer)),
        );
        (run.status, run.has_looked) = (Status::Acted, false);
        run.follow(&answer).map(|()| true)
    }
}

impl Run {
    /// Stops the run where the model can do nothing about an answer.
    fn follow(&mut self, answer: &Answer) -> Result<(), Failure> {
        self.page = answer.page.clone().or(self.page.take());
        match &answer.status {
            CallStatus::Held(..) => {
                (self.status, self.approval) =
                    (Status::ApprovalRequired, Some(json!(answer.approval)))
            }
            CallStatus::Failed(Failure { code: Code::HumanInControl, .. }) => {
                self.status = Status::Takeover
            }
            CallStatus::Failed(failure)
                if matches!(failure.code, Code::SessionNotFound | Code::SessionFailed) =>
            {
                return Err(failure.clone());
            }
            _ => {}
        }
        Ok(())
    }
}

/// The usual text of a held write names a tool that this model does not have.
fn for_model(answer: &Answer) -> &str {
    match answer.status {
        CallStatus::Held(..) => "approval_required: a write is held until a person decides.",
        _ => &answer.text,
    }
}
