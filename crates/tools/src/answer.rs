//! An operation's reply, ready for MCP or REST.

use cloche_protocol::{Code, Delivery, Failure, Image, PageState};
use cloche_services::approvals::{ApprovalView, Question};
use cloche_services::{Context, Held, Outcome, Reply};
use serde_json::Value;

use crate::PageEvents;
use crate::render::{self, Text};

#[derive(Default)]
pub struct Answer {
    pub status: CallStatus,
    /// For a model.
    pub text: String,
    pub image: Option<Image>,
    /// For a program, from an operation that is done.
    pub json: Option<Value>,
    /// For a program, from one that is not: what happened in the page meanwhile.
    pub so_far: Option<Box<PageEvents>>,
    pub page: Option<PageState>,
    /// The approval that the call ran into.
    pub approval: Option<Box<ApprovalView>>,
    /// What became of the write that the call was to send, or may have sent.
    pub delivery: Option<Delivery>,
    /// What to ask the client's user about a held write. The call is then made again, with the answer.
    pub question: Option<Question>,
}

#[derive(Default)]
pub enum CallStatus {
    #[default]
    Done,
    /// With how to go on, which MCP and REST give in the place of an error.
    Held(Box<Held>, Failure),
    Failed(Failure),
}

pub(crate) enum Output {
    Text(Text),
    Json(Value),
}

impl Answer {
    pub fn failed(failure: Failure) -> Self {
        let text = cloche_services::one_line(&failure.to_string());
        Self { text, status: CallStatus::Failed(failure), ..Self::default() }
    }

    /// What MCP and REST give as its error.
    pub fn error(&self) -> Option<&Failure> {
        match &self.status {
            CallStatus::Done => None,
            CallStatus::Held(_, failure) | CallStatus::Failed(failure) => Some(failure),
        }
    }

    pub(crate) fn new<T>(
        cx: &Context,
        mut reply: Reply<T>,
        output: impl FnOnce(T, &Reply) -> Output,
    ) -> Self {
        render::word_report(&mut reply.report, cx.call.channel);
        Self::of(cx, reply.and_then(|done, rest| Ok(output(done, rest))))
    }

    fn of(cx: &Context, reply: Reply<Output>) -> Self {
        cx.audit().reply(&reply);
        let (call, (outcome, reply)) = (&cx.call, reply.into_parts());
        let approval = outcome.approval().map(|it| ApprovalView::new(it, call).into());
        let (status, output) = match outcome {
            Outcome::Done(output) => (CallStatus::Done, Some(output)),
            Outcome::Held(held) => {
                let next_step = held.explain(call);
                (CallStatus::Held(held, next_step), None)
            }
            Outcome::Failed(failure, _) if failure.code == Code::CaptchaDetected => (
                CallStatus::Failed(render::pointing_to_takeover(failure, reply.session_id(), call)),
                None,
            ),
            Outcome::Failed(failure, _) => {
                (CallStatus::Failed(render::worded(failure, call.channel)), None)
            }
        };
        let mut answer = Self { status, approval, ..Self::default() };
        match output {
            Some(Output::Json(json)) => answer.json = Some(json),
            Some(Output::Text(text)) => answer.text = render::text(&reply, None, text, call),
            None => {
                answer.text = render::text(&reply, answer.error(), Text::default(), call);
                let events =
                    PageEvents { text: reply.report.text.clone(), ..PageEvents::of(&reply) };
                answer.so_far = (events != PageEvents::default()).then(|| events.into());
            }
        }
        Self {
            image: reply.report.image,
            page: reply.report.page,
            delivery: reply.delivery,
            ..answer
        }
    }
}
